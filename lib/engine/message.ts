import * as z from 'zod'
// Through `z.core`, it would bring every locale into each bundle.
import { toDotPath } from 'zod/v4/core'
import { isObject, tryJson } from '../base/json.ts'
import { type Envelope, MAX_DELAY_SECONDS } from '../base/queue.ts'
import { dnsLabel, objectName } from '../clients/kube/names.ts'

export const MESSAGE_VERSION = 1

/** The most keys in one message. */
export const MAX_PACKED = 50

export const keySchema = z.object({
  cluster: dnsLabel,
  step: dnsLabel,
  namespace: z.literal('').or(dnsLabel),
  /** Empty for "every target in the namespace". */
  name: z.literal('').or(objectName),
})

export type Key = z.infer<typeof keySchema>

/** The related object whose change sent a key with no name. */
const causeSchema = z.object({ resource: z.string(), namespace: z.string(), name: z.string() })

export type Cause = z.infer<typeof causeSchema>

/** With neither `timer` nor `retry` it is a hint: "this object may have changed". */
export const stepMessage = z.object({
  v: z.literal(MESSAGE_VERSION),
  key: keySchema,
  /** Makes it a requeue, and is its token. */
  timer: z.string().max(64).optional(),
  /** How often it was sent again without the record knowing. It counts as a redelivery. */
  retry: z.int().positive().optional(),
  /** A hint that follows a reconcile to check its outcome. Unless it finds news, nothing follows it. */
  confirms: z.literal(true).optional(),
  /** A hint from a sweep that has just listed the target, and found no record of it. */
  isNew: z.literal(true).optional(),
  /** Makes it a pack: a hint for each of these targets too. */
  also: z
    .array(keySchema.pick({ namespace: true, name: true }))
    .max(MAX_PACKED - 1)
    .optional(),
  cause: causeSchema.optional(),
})

export type StepMessage = z.infer<typeof stepMessage>

export function keyText({ cluster, step, namespace, name }: Key): string {
  return `${cluster}/${step}/${namespace}/${name}`
}

export function envelope(
  key: Key,
  delaySeconds: number,
  extra: Omit<StepMessage, 'v' | 'key'> = {},
): Envelope {
  // Field by field, so that nothing but the key can ride along.
  const { cluster, step, namespace, name } = key
  return {
    queue: step,
    group: cluster,
    body: { v: MESSAGE_VERSION, key: { cluster, step, namespace, name }, ...extra },
    delaySeconds: Math.min(Math.ceil(delaySeconds), MAX_DELAY_SECONDS),
  }
}

export type Reading<Message> =
  | { kind: 'message'; message: Message }
  /** From a later release, during a deploy. */
  | { kind: 'newer'; version: number }
  | { kind: 'unreadable'; why: string }

/** Never quotes the body, which could be anything. */
export function readMessage<Message>(schema: z.ZodType<Message>, body: string): Reading<Message> {
  const json = tryJson(body)
  if (!isObject(json)) return { kind: 'unreadable', why: 'it is not a JSON object' }
  if (Number.isInteger(json.v) && Number(json.v) > MESSAGE_VERSION) {
    return { kind: 'newer', version: Number(json.v) }
  }
  const parsed = schema.safeParse(json)
  if (parsed.success) return { kind: 'message', message: parsed.data }
  const fields = parsed.error.issues.map(({ path }) => toDotPath(path))
  return { kind: 'unreadable', why: `it has no valid ${fields.join(', ')}` }
}
