import { ownSlots } from './functions.ts'

/** Work that takes longer is mostly waiting, for a cloud that hangs or for an import. */
export const SLOW_MS = 1000

interface Work {
  cluster: string
  messages: number
  isSlow: boolean
}

/**
 * What one replica has under way from one SQS queue. While slow work fills the slots, it goes on
 * receiving, so that a cluster with little under way never waits for the others.
 */
export class Slots {
  readonly #concurrency: number
  readonly #slowMs: number | undefined
  readonly #work = new Map<Work, Promise<void>>()
  #wake = (): void => undefined

  /** With no `slowMs`, work keeps its slot however long it takes. */
  constructor(concurrency: number, slowMs: number | undefined) {
    this.#concurrency = concurrency
    this.#slowMs = slowMs
  }

  /** Resolves to how many messages to ask for, once there is room for any. */
  async room(): Promise<number> {
    for (;;) {
      const free = this.#concurrency - this.#count(() => true)
      const bypass = this.#concurrency / 2 - this.#count(({ isSlow }) => !isSlow)
      const room = free > 0 ? free : Math.ceil(bypass)
      if (room > 0) return room
      await new Promise<void>((wake) => {
        this.#wake = wake
      })
    }
  }

  admits(cluster: string): boolean {
    const isFull = this.#count(() => true) >= this.#concurrency
    return !isFull || this.#count((work) => work.cluster === cluster) < ownSlots(this.#concurrency)
  }

  isSlow(cluster: string): boolean {
    return this.#count((work) => work.cluster === cluster && work.isSlow) > 0
  }

  /** `task` must not reject. */
  take(cluster: string, messages: number, task: Promise<void>): void {
    const work = { cluster, messages, isSlow: false }
    const turnSlow = (): void => {
      work.isSlow = true
      this.#wake()
    }
    const timer = this.#slowMs === undefined ? undefined : setTimeout(turnSlow, this.#slowMs)
    const ended = task.then(() => {
      clearTimeout(timer)
      this.#work.delete(work)
      this.#wake()
    })
    this.#work.set(work, ended)
  }

  async drained(): Promise<void> {
    await Promise.all(this.#work.values())
  }

  #count(matches: (work: Work) => boolean): number {
    return [...this.#work.keys()].filter(matches).reduce((sum, { messages }) => sum + messages, 0)
  }
}
