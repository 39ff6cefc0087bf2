export const CLUSTERS_AT_ONCE = 32
/** A cluster that hangs or has much to do keeps the next waiting no longer than this. */
export const TURN_MS = 4000

/**
 * Lets a few clusters at a time be swept, and do what the sweep found. All at once, they would
 * outlast their connections and their time limits, and each retry would add to the crowd.
 */
export class SweepTurns {
  readonly #waiting = new Map<string, (() => void)[]>()
  readonly #timers = new Map<string, NodeJS.Timeout>()
  readonly #onEnd: (cluster: string) => void

  constructor(onEnd: (cluster: string) => void) {
    this.#onEnd = onEnd
  }

  take(cluster: string, begin: () => void): void {
    this.#waiting.set(cluster, [...(this.#waiting.get(cluster) ?? []), begin])
    this.#advance()
  }

  end(cluster: string): void {
    clearTimeout(this.#timers.get(cluster))
    if (!this.#timers.delete(cluster)) return
    this.#advance()
    this.#onEnd(cluster)
  }

  /** Whether it has a turn that others wait for. More connections to it would then gain nothing. */
  isInCrowd(cluster: string): boolean {
    return this.#waiting.size > 0 && this.#timers.has(cluster)
  }

  #advance(): void {
    for (const [cluster, beginnings] of this.#waiting) {
      if (this.#timers.size >= CLUSTERS_AT_ONCE) return
      this.#waiting.delete(cluster)
      clearTimeout(this.#timers.get(cluster))
      this.#timers.set(cluster, setTimeout(() => this.end(cluster), TURN_MS).unref())
      for (const begin of beginnings) begin()
    }
  }
}
