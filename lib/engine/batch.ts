import type * as z from 'zod'
import { messageOf } from '../base/errors.ts'
import type { Logger } from '../base/log.ts'
import { MAX_RECEIVES } from './limits.ts'
import { readMessage } from './message.ts'

/** A message as a queue hands it over. */
export interface Delivery {
  id: string
  body: string
  receiveCount: number
}

export interface Received<Message> extends Delivery {
  message: Message
}

export interface BatchWork<Message> {
  schema: z.ZodType<Message>
  /** Messages with the same key are handled together. */
  keyOf(message: Message): string
  handle(group: [Received<Message>, ...Received<Message>[]]): Promise<void>
}

/** Handles the groups of a batch side by side, and resolves to the ids that must come again. */
export async function workBatch<Message>(
  deliveries: readonly Delivery[],
  { schema, keyOf, handle }: BatchWork<Message>,
  log: Logger,
): Promise<string[]> {
  const failed: string[] = []
  const groups = new Map<string, [Received<Message>, ...Received<Message>[]]>()
  for (const delivery of deliveries) {
    const reading = readMessage(schema, delivery.body)
    if (reading.kind === 'message') {
      const received = { ...delivery, message: reading.message }
      const key = keyOf(reading.message)
      groups.set(key, [received, ...(groups.get(key) ?? [])])
      continue
    }
    failed.push(delivery.id)
    const { kind, ...detail } = reading
    log.error(`${kind} message`, { messageId: delivery.id, ...detail })
  }

  const handleGroup = async ([key, group]: [
    string,
    Parameters<typeof handle>[0],
  ]): Promise<void> => {
    try {
      await handle(group)
    } catch (error) {
      // Dead letters are for poison. After an outage this long, the sweep finds the key.
      const again = group.filter(({ receiveCount }) => receiveCount < MAX_RECEIVES)
      failed.push(...again.map(({ id }) => id))
      log.error('unfinished', {
        key,
        error: messageOf(error),
        leftTo: again.length > 0 ? 'queue' : 'sweep',
      })
    }
  }
  await Promise.all([...groups].map(handleGroup))
  return failed
}
