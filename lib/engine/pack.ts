// Several hints in one message, since Lambda and SQS charge by the message.
import { chunks } from '../base/chunks.ts'
import type { Envelope } from '../base/queue.ts'
import { MIN_DELAY_SECONDS } from './backoff.ts'
import { type Engine, send } from './engine.ts'
import { envelope, type Key, MAX_PACKED, type StepMessage } from './message.ts'

/** For keys of one cluster and step. Each message gets a delay of its own. */
export function pack(keys: readonly Key[], delaySeconds: () => number): Envelope[] {
  return chunks(keys, MAX_PACKED).flatMap(([first, ...others]) => {
    const also = others.map(({ namespace, name }) => ({ namespace, name }))
    return first ? envelope(first, delaySeconds(), also.length > 0 ? { also } : {}) : []
  })
}

export interface PackWork {
  isRedelivered: boolean
  atOnce: number
  /** Whether a reconcile that began now could be cut off inside a write. */
  isLate(): boolean
  reconcile(key: Key): Promise<void>
}

/** Reconciles each key of a pack, or sends it on in a message of its own. */
export async function unpack(
  { key, also = [] }: StepMessage,
  { isRedelivered, atOnce, isLate, reconcile }: PackWork,
  engine: Engine,
): Promise<void> {
  const keys = [key, ...also.map((target) => ({ ...key, ...target }))]
  const sendOn = (extra: Pick<StepMessage, 'retry'>): Promise<void> =>
    send(
      engine,
      keys.map((each) => envelope(each, MIN_DELAY_SECONDS, extra)),
    )
  // The attempt that died may owe any of them a requeue, and one of them may be what killed it.
  if (isRedelivered) return sendOn({ retry: 1 })

  const next = (): Key | undefined => (isLate() ? undefined : keys.shift())
  const lane = async (): Promise<void> => {
    for (let each = next(); each; each = next()) await reconcile(each)
  }
  const lanes = Array.from({ length: atOnce }, lane)
  // A function is frozen when it answers, so a failure waits for the other lanes.
  await Promise.allSettled(lanes)
  await Promise.all(lanes)
  await sendOn({})
}
