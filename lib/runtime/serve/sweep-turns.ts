export const CLUSTERS_AT_ONCE = 32
/** A turn ends once the cluster has finished nothing for this long, as when it hangs. */
export const STALL_MS = 1000
/** A cluster that has much to do keeps the next waiting no longer than this. */
export const TURN_MS = 4000
/** Of the event loop. Above it, a cluster is slow because this process is. */
const BUSY = 0.9

interface Turn {
  stall: NodeJS.Timeout
  limit: NodeJS.Timeout
}

/**
 * Lets a few clusters at a time be swept, and do what the sweep found. All at once, they would
 * outlast their connections and their time limits, and each retry would add to the crowd.
 */
export class SweepTurns {
  readonly #waiting = new Map<string, (() => void)[]>()
  readonly #turns = new Map<string, Turn>()
  readonly #onEnd: (cluster: string) => void

  constructor(onEnd: (cluster: string) => void) {
    this.#onEnd = onEnd
  }

  take(cluster: string, begin: () => void): void {
    this.#waiting.set(cluster, [...(this.#waiting.get(cluster) ?? []), begin])
    this.#advance()
  }

  noteProgress(cluster: string): void {
    this.#turns.get(cluster)?.stall.refresh()
  }

  end(cluster: string): void {
    if (!this.#forget(cluster)) return
    this.#advance()
    this.#onEnd(cluster)
  }

  /** Whether it has a turn that others wait for. More connections to it would then gain nothing. */
  isInCrowd(cluster: string): boolean {
    return this.#waiting.size > 0 && this.#turns.has(cluster)
  }

  #advance(): void {
    for (const [cluster, beginnings] of this.#waiting) {
      if (this.#turns.size >= CLUSTERS_AT_ONCE) return
      this.#waiting.delete(cluster)
      this.#forget(cluster)
      this.#turns.set(cluster, this.#timersFor(cluster))
      for (const begin of beginnings) begin()
    }
  }

  #timersFor(cluster: string): Turn {
    const atStart = performance.eventLoopUtilization()
    const stall = setTimeout(() => {
      if (performance.eventLoopUtilization(atStart).utilization > BUSY) stall.refresh()
      else this.end(cluster)
    }, STALL_MS).unref()
    return { stall, limit: setTimeout(() => this.end(cluster), TURN_MS).unref() }
  }

  #forget(cluster: string): boolean {
    const turn = this.#turns.get(cluster)
    clearTimeout(turn?.stall)
    clearTimeout(turn?.limit)
    return this.#turns.delete(cluster)
  }
}
