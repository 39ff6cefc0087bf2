import { setTimeout as sleep } from 'node:timers/promises'
import { HANG_MS } from './limits.ts'

/** With no more clusters than this, their handshakes cost less than a wait for an answer. */
export const CROWD = 32
/** One more try is then let through, since the first may only have met a dead connection. */
const SECOND_TRY_MS = 1000

interface Wait {
  isSilent: Promise<boolean>
  end(isSilent: boolean): void
  hasSecondTry: boolean
}

/**
 * While many clusters owe an answer, each one's first tries wait until it has given one.
 * Otherwise the handshakes of those that hang would take the CPU from those that do not.
 */
export class SlowStart {
  readonly #waits = new Map<string, Wait>()

  /** `read` must have a short time limit, since others wait for it. */
  note(cluster: string, read: Promise<unknown>): void {
    const wait = this.#waits.get(cluster) ?? newWait()
    this.#waits.set(cluster, wait)
    const began = performance.now()
    const end = (isSilent: boolean): void => {
      if (this.#waits.get(cluster) === wait) this.#waits.delete(cluster)
      wait.end(isSilent)
    }
    read.then(
      () => end(false),
      () => end(performance.now() - began >= HANG_MS),
    )
  }

  /** Resolves to whether the cluster proved silent. `undefined` if there is no need to wait. */
  wait(cluster: string): Promise<boolean> | undefined {
    const wait = this.#waits.get(cluster)
    if (!wait || this.#waits.size <= CROWD) return undefined
    if (wait.hasSecondTry) return wait.isSilent
    wait.hasSecondTry = true
    return Promise.race([wait.isSilent, sleep(SECOND_TRY_MS, false)])
  }
}

function newWait(): Wait {
  let end: Wait['end'] = () => undefined
  const isSilent = new Promise<boolean>((resolve) => {
    end = resolve
  })
  return { isSilent, end, hasSecondTry: false }
}
