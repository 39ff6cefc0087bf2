import type { Queue } from '../../base/queue.ts'
import type { Delivery } from '../../engine/batch.ts'
import type { SweepTick } from '../../engine/sweep/sweep.ts'

/** Resolves to the ids of the messages that must come again. */
export type Consume = (
  queue: string,
  deliveries: Delivery[],
  hardDeadline: number,
) => Promise<string[]>

/** What AWS would invoke: the webhook, a consumer for each queue, and the sweep's schedule. */
export interface Functions {
  webhook(request: Request): Promise<Response>
  consume: Consume
  schedule(tick: SweepTick): Promise<void>
  stop(): Promise<void>
}

/** One queue, as its consumer needs it. */
export interface QueueSpec {
  /** A step, or `sweep`. */
  name: string
  batchSize: number
  /** The most messages under way at once. */
  concurrency: number
  /** How long a message may take. It follows the configuration. */
  seconds(): number
}

/** What a cluster may have under way however busy the others are: 4 of 80, or 1 of 8. */
export function ownSlots(concurrency: number): number {
  return Math.ceil(concurrency / 20)
}

/** The queues of a fleet, and what delivers their messages. */
export interface Broker {
  queue: Queue
  /** Its messages end with the process. */
  isVolatile: boolean
  /** Delivers until `stopping` aborts, and resolves once what was under way has ended. */
  run(consume: Consume, stopping: AbortSignal): Promise<void>
}
