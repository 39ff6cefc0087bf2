import { NetworkError } from '../base/http/errors.ts'

/** With no more clusters than this, their handshakes cost less than a wait for an answer. */
export const CROWD = 32

type Read = Promise<'answered' | 'silent'>

/**
 * While many clusters owe an answer, each gets no second connection until it has given one.
 * Otherwise the handshakes of those that hang would take the CPU from those that do not.
 */
export class SlowStart {
  readonly #unanswered = new Map<string, Read>()

  /** `read` must have a short time limit, since others wait for it. */
  note(cluster: string, read: Promise<unknown>): void {
    if (this.#unanswered.has(cluster)) return
    const ended: Read = read.then(
      () => 'answered',
      (error: unknown) => (error instanceof NetworkError ? 'silent' : 'answered'),
    )
    this.#unanswered.set(
      cluster,
      ended.finally(() => this.#unanswered.delete(cluster)),
    )
  }

  readToWaitFor(cluster: string): Read | undefined {
    return this.#unanswered.size > CROWD ? this.#unanswered.get(cluster) : undefined
  }
}
