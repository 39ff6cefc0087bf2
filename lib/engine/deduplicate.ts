// What becomes of a message that does not lead to a reconcile now. None may be lost for that.
import type { Envelope } from '../base/queue.ts'
import type { KubeObject } from '../clients/kube/objects.ts'
import type { Attempt, Decision } from './attempt.ts'
import { MIN_DELAY_SECONDS, secondsUntil } from './backoff.ts'
import { randomToken } from './engine.ts'
import { envelope, keyText } from './message.ts'
import type { Outcome } from './outcome.ts'
import { isOverdue, type LeaseState, type Reconciliation, type State } from './record.ts'
import { fingerprintOf } from './seen.ts'

/** The holder nearly always lives and replaces the requeue, which then need not linger for minutes. */
const LEASED_REQUEUE_SECONDS = 5
/** Delays are whole seconds, so a requeue for some moment is due up to this much later. */
const ROUNDING_MS = 1000

export const DROPPED: Decision = { disposition: 'dropped', next: [] }

export const hintFor = ({ key }: Attempt): Envelope => envelope(key, MIN_DELAY_SECONDS)

/** An overdue record has lost its current requeue, so any will do. */
export function isReplacedRequeue({ trigger, engine, cluster }: Attempt, state: State): boolean {
  return (
    trigger.kind === 'requeue' &&
    state.phase !== undefined &&
    state.requeue?.token !== trigger.token &&
    !isOverdue(state, engine.clock.now(), cluster.graceSeconds)
  )
}

const stampOf = ({ metadata }: Reconciliation): string =>
  `${metadata.uid} ${metadata.resourceVersion}`

export function noteBegun({ key, begunAt }: Attempt, record: Reconciliation): void {
  begunAt?.set(keyText(key), stampOf(record))
}

/** Any reconcile that began after the outcome was stored does the confirming. */
export function isConfirmedAlready(
  { key, trigger, begunAt }: Attempt,
  record: Reconciliation,
): boolean {
  const confirms = trigger.kind === 'hint' && trigger.confirms === true
  return confirms && begunAt?.get(keyText(key)) === stampOf(record)
}

/** The record changed after it was read, so all else that was read may be stale. */
export function onConflict(attempt: Attempt): Decision {
  const { key, trigger } = attempt
  // A plain hint renews no requeue: neither one that a dead attempt owes, nor this one.
  const next =
    trigger.kind === 'redelivery'
      ? [envelope(key, MIN_DELAY_SECONDS, { retry: 1 })]
      : [hintFor(attempt)]
  if (trigger.kind === 'requeue')
    next.push(envelope(key, MIN_DELAY_SECONDS, { timer: trigger.token }))
  return { disposition: 'conflict', next }
}

export async function waitForLease(
  attempt: Attempt,
  record: Reconciliation,
  lease: LeaseState,
): Promise<Decision> {
  const { key, trigger, engine, records } = attempt
  const next: Envelope[] = []
  // The holder may have read the target before this change, so it must send a hint when it ends.
  const marksDirty = !lease.dirty && (trigger.kind === 'hint' || trigger.kind === 'redelivery')
  if (marksDirty && !(await records.compareAndSwap(record, { lease: { ...lease, dirty: true } }))) {
    next.push(hintFor(attempt))
  }
  // The holder may be dead, and then these are all that is left to bring the key back.
  const wait = secondsUntil(lease.until, engine.clock.now())
  if (trigger.kind === 'redelivery') next.push(envelope(key, wait, { retry: 1 }))
  if (trigger.kind === 'requeue') {
    next.push(envelope(key, Math.min(wait, LEASED_REQUEUE_SECONDS), { timer: trigger.token }))
  }
  return { disposition: 'leased', next }
}

/**
 * While a step keeps throwing or writing, messages about an unchanged target must not defeat the
 * backoff. One requeue at its end serves them all. Resolves to `undefined` if there is no backoff.
 */
export async function waitForBackoff(
  attempt: Attempt,
  record: Reconciliation,
  { target, failure }: { target: KubeObject | undefined; failure: Outcome | undefined },
): Promise<Decision | undefined> {
  const { key, trigger, engine, cluster, settings, records } = attempt
  const { backoff, requeue } = record.status
  const now = engine.clock.now()
  if (!backoff || backoff.until <= now) return undefined
  if (trigger.kind === 'requeue' || trigger.kind === 'manual') return undefined
  if (!failure && backoff.target !== fingerprintOf(target, settings)) return undefined

  const wait = secondsUntil(backoff.until, now)
  // A redelivery goes on, since the attempt that died may have stored a requeue and never sent it.
  if (trigger.kind === 'hint') {
    const isLive = requeue && !isOverdue(record.status, now, cluster.graceSeconds)
    if (isLive && requeue.due <= backoff.until + ROUNDING_MS) return DROPPED
    // As a requeue it would be confirmed in its turn, and so on for ever.
    if (trigger.confirms) return { ...DROPPED, next: [envelope(key, wait, { confirms: true })] }
  }
  const token = randomToken(engine)
  const renewed = await records.compareAndSwap(record, {
    requeue: { token, due: now + wait * 1000 },
  })
  return renewed
    ? { ...DROPPED, next: [envelope(key, wait, { timer: token })] }
    : onConflict(attempt)
}
