import { hasStatus } from '../../index.ts'

const TRIES = 5

/**
 * For a write to an object that many targets share, such as a Secret. `update` must read the
 * object itself: it runs again if the object has changed or gone by the time it writes.
 */
export async function retryOnConflict<T>(update: () => Promise<T>, tries = TRIES): Promise<T> {
  try {
    return await update()
  } catch (error) {
    if (tries === 1 || !hasStatus(error, 404, 409)) throw error
    return retryOnConflict(update, tries - 1)
  }
}
