/** A failure that took less than this held nobody up. */
const HANG_MS = 3000
const PAUSE_MS = 15_000

/**
 * Keeps a cluster that accepts connections and never answers from filling every worker. After a
 * hang, one run at a time probes it, and the rest are put off at once.
 */
export class Breaker {
  readonly #pausedUntil = new Map<string, number>()

  allows(cluster: string, now: number): boolean {
    const until = this.#pausedUntil.get(cluster)
    if (until === undefined) return true
    if (now < until) return false
    this.#pausedUntil.set(cluster, now + PAUSE_MS)
    return true
  }

  note(cluster: string, run: { reachedRecord: boolean; durationMs: number }, now: number): void {
    if (run.reachedRecord || run.durationMs < HANG_MS) this.#pausedUntil.delete(cluster)
    else this.#pausedUntil.set(cluster, now + PAUSE_MS)
  }
}
