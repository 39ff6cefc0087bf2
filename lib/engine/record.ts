import * as z from 'zod'
import { digest } from '../base/json.ts'
import { conditionList } from '../clients/kube/conditions.ts'
import type { ObjectRef } from '../clients/kube/kinds.ts'
import { kubeObject, objectMeta } from '../clients/kube/objects.ts'
import { systemNamespace } from './contract/description.ts'
import type { Key } from './message.ts'
import { PHASES } from './outcome.ts'

export const STEP_LABEL = 'pawl.dev/step'

/** Stored as RFC 3339 for people; epoch milliseconds in code. */
const instant = z.codec(z.iso.datetime({ offset: true }), z.number(), {
  decode: (text) => Date.parse(text),
  encode: (milliseconds) => new Date(milliseconds).toISOString(),
})

const seenSchema = z.object({
  uid: z.string(),
  generation: z.number(),
  deleting: z.boolean(),
  /** A digest of what steers a step without raising the generation. */
  steering: z.string(),
})

const repeatSchema = z.object({ write: z.string(), times: z.array(instant) })

const historyEntry = z.object({
  time: instant,
  by: z.enum(['fleet', 'invoke']),
  version: z.string(),
  verb: z.string(),
  resource: z.string(),
  diff: z.array(z.string()),
  /** No answer came, so it may not have been made. */
  inDoubt: z.literal(true).optional(),
})

const stateSchema = z
  .object({
    phase: z.enum(PHASES),
    reason: z.string(),
    message: z.string(),
    child: z.object({ kind: z.string(), namespace: z.string(), name: z.string() }),
    /** When the phase, reason or target last changed. */
    since: instant,
    /** When the object was last found changed or no longer settled. */
    startedAt: instant,
    target: seenSchema,
    /** See `versionOf`. */
    version: z.string(),
    /** The uid of the target that has, or has lost, the finalizer. */
    finalizerOn: z.string(),
    failures: z.number(),
    /** The reconcile that may write, and whether a hint has come meanwhile. */
    lease: z.object({ run: z.string(), until: instant, dirty: z.boolean() }),
    /** The one current requeue. */
    requeue: z.object({ token: z.string(), due: instant }),
    /** Hints wait until then, while the target keeps this fingerprint. `fullAt` is the brake's. */
    backoff: z.object({ until: instant, target: z.string(), fullAt: instant }),
    /** When the sweep is to bring a settled object back. */
    recheckAt: instant,
    /** The wait that is under way, as a digest, and when it began. */
    wait: z.object({ key: z.string(), since: instant }),
    /** What a Blocked or Failed reconcile read. The version is empty for one that did not exist. */
    secrets: z.array(z.object({ namespace: z.string(), name: z.string(), version: z.string() })),
    /** Recent writes that may be getting undone. */
    repeats: z.array(repeatSchema),
    /** The last changes, oldest first. */
    history: z.array(historyEntry),
    conditions: conditionList.unwrap(),
  })
  .partial()

export type Seen = z.infer<typeof seenSchema>
export type Repeat = z.infer<typeof repeatSchema>
export type State = z.infer<typeof stateSchema>
export type SecretRead = NonNullable<State['secrets']>[number]
export type HistoryEntry = z.infer<typeof historyEntry>
export type LeaseState = NonNullable<State['lease']>

/** Members whose stored names differ from those in the code. */
const STORED_AS: Record<string, string> = { lease: 'hold', requeue: 'timer' }

/** A member that cannot be read counts as absent, so that one bad edit does not stop the key. */
function decodeState({ hold, timer, ...others }: Record<string, unknown>): State {
  const members = Object.entries({ ...others, lease: hold, requeue: timer })
  const stored = Object.fromEntries(members.filter(([, value]) => value !== undefined))
  const whole = stateSchema.safeParse(stored)
  if (whole.success) return whole.data
  const damaged = new Set(whole.error.issues.map(({ path }) => path[0]))
  return stateSchema.parse(
    Object.fromEntries(Object.entries(stored).filter(([key]) => !damaged.has(key))),
  )
}

/** As a merge patch: a member that is `undefined` is removed. */
export function encodeState(members: State): Record<string, unknown> {
  const encoded = new Map(Object.entries(stateSchema.encode(members)))
  return Object.fromEntries(
    Object.keys(members).map((name) => [STORED_AS[name] ?? name, encoded.get(name) ?? null]),
  )
}

const specSchema = z.object({
  step: z.string(),
  namespace: z.string().default(''),
  name: z.string(),
})
const storedState = z.record(z.string(), z.unknown()).catch({})

export const recordSchema = kubeObject.extend({
  spec: specSchema,
  status: storedState.transform(decodeState).default(() => ({})),
})

/** As little of a record as the sweep needs, since it keeps all of one step's at once. */
export const briefRecord = z.object({
  metadata: objectMeta.pick({ namespace: true, name: true, uid: true, resourceVersion: true }),
  spec: specSchema,
  status: storedState
    .transform(({ message, history, repeats, conditions, ...rest }) => decodeState(rest))
    .default(() => ({})),
})

export type Reconciliation = z.infer<typeof recordSchema>
export type BriefRecord = z.infer<typeof briefRecord>

/** The cluster's name is left out: `invoke` and a fleet that call it differently share one lease. */
export function recordRef(app: string, { step, namespace, name }: Omit<Key, 'cluster'>): ObjectRef {
  return { namespace: systemNamespace(app), name: `${step}-${digest([step, namespace, name], 20)}` }
}

export function liveLease({ lease }: State, now: number): LeaseState | undefined {
  return lease && lease.until > now ? lease : undefined
}

/** Whether the current requeue should have come by now, and so was lost. */
export function isOverdue({ requeue }: State, now: number, graceSeconds: number): boolean {
  return requeue !== undefined && requeue.due + graceSeconds * 1000 <= now
}

/** Those of an earlier object of the same name do not count. */
export function failuresOf(state: State, uid: string | undefined): number {
  return state.target?.uid === uid ? (state.failures ?? 0) : 0
}
