import type { Bench } from './row.ts'

/** Outermost first. */
const scopes = new Set<(() => unknown)[]>()

async function end(stops: (() => unknown)[]): Promise<void> {
  for (const stop of stops.splice(0).reverse()) {
    await Promise.resolve().then(stop).catch(console.error)
  }
  scopes.delete(stops)
}

let interruption: Promise<never> | undefined

/** Whatever `work` defers ends when it does. */
export async function withCleanUp<T>(
  settings: Omit<Bench, 'defer'>,
  work: (bench: Bench) => Promise<T>,
): Promise<T> {
  const stops = []
  scopes.add(stops)
  try {
    return await work({ ...settings, defer: (stop) => void stops.push(stop) })
  } finally {
    await (interruption ?? end(stops))
  }
}

/** Ends all that is running and exits, so that Ctrl-C leaves no server in the cloud. */
export function interrupt(): void {
  interruption ??= (async () => {
    console.error('Cleaning up')
    // The work that is cut short fails in many ways, none of which matters now.
    process.on('unhandledRejection', () => {})
    for (const stops of [...scopes].reverse()) await end(stops)
    process.exit(130)
  })()
}
