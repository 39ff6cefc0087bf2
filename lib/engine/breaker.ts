import { FIRST_REPLY_MS, HANG_MS } from './limits.ts'

/** A failure that took less than this was a first try, which may only have been impatient. */
const SURE_HANG_MS = 2 * FIRST_REPLY_MS
const PAUSE_MS = 15_000

/**
 * Keeps a cluster that accepts connections and never answers from filling every worker. After a
 * hang, one reconcile at a time probes it, and the rest are requeued at once.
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

  note(cluster: string, report: { reachedRecord: boolean; durationMs: number }, now: number): void {
    if (report.reachedRecord || report.durationMs < HANG_MS) this.#pausedUntil.delete(cluster)
    else if (report.durationMs >= SURE_HANG_MS) this.#pausedUntil.set(cluster, now + PAUSE_MS)
    else if (!this.#pausedUntil.has(cluster)) this.#pausedUntil.set(cluster, now)
  }
}
