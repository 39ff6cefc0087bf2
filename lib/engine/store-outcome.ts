import { sameJson } from '../base/json.ts'
import type { Envelope } from '../base/queue.ts'
import type { KubeObject } from '../clients/kube/objects.ts'
import type { Attempt, Decision } from './attempt.ts'
import { MIN_DELAY_SECONDS } from './backoff.ts'
import { historyAfter } from './changes/history.ts'
import type { Contest } from './contest.ts'
import { DROPPED, hintFor, onConflict } from './deduplicate.ts'
import { randomToken } from './engine.ts'
import type { ReconcileGate } from './gate.ts'
import type { Lease } from './lease.ts'
import { envelope } from './message.ts'
import { isSettled, type Outcome } from './outcome.ts'
import { isOverdue, type Reconciliation, type State } from './record.ts'
import { fingerprintOf, see, versionOf } from './seen.ts'
import { type Observation, recheckAfter, type Transition, transition } from './transition.ts'
import { waitAfter } from './wait.ts'

/** The holder can only conflict with the one mark that a hint leaves, or with an outside edit. */
const STORE_ATTEMPTS = 4
/** The sweep reads each again. */
const MAX_NOTED_SECRETS = 8

interface Found {
  outcome: Outcome
  /** As read, and as the step left it. Both are absent if it is gone or could not be read. */
  target: KubeObject | undefined
  written: KubeObject | undefined
  finalizerOn: string | undefined
  isUnread: boolean
}

interface Parts {
  /** As first read. */
  record: Reconciliation
  lease: Lease
  gate: ReconcileGate
  contest: Contest
}

/** Stores the outcome and frees the lease, unless there is nothing new. Decides what is sent next. */
export async function storeOutcome(
  attempt: Attempt,
  found: Found,
  parts: Parts,
): Promise<Decision> {
  const { outcome } = found
  const before = parts.record.status
  const observation = observe(attempt, found, parts)
  const reconciled = { disposition: 'reconciled', outcome, withheld: parts.gate.withheld } as const
  if (parts.lease.wasRequested || needsStoring(attempt, before, observation)) {
    return { ...reconciled, ...(await store(attempt, observation, parts)) }
  }

  // The outcome stands, so these notes need no confirming.
  const { version, secrets, finalizerOn } = observation
  const wait = waitAfter(before, outcome, observation)
  const notes = {
    version,
    secrets,
    finalizerOn,
    wait,
    recheckAt: recheckAfter(before, observation),
  }
  const isNoted = sameJson(before, { ...before, ...notes })
  if (!isNoted && !(await attempt.records.compareAndSwap(parts.record, notes))) {
    return onConflict(attempt)
  }
  const { delaySeconds } = transition(before, observation, { token: '', jitter: 0 })
  return { ...reconciled, requeueAfterSeconds: delaySeconds, next: [] }
}

function observe(
  { engine, cluster, settings, secretsRead }: Attempt,
  { outcome, target, written, finalizerOn, isUnread }: Found,
  { record: { status: before }, lease, gate }: Parts,
): Observation {
  const fingerprint = (object: KubeObject | undefined): string =>
    (isUnread && before.backoff?.target) || fingerprintOf(object, settings)
  const needsPerson = outcome.phase === 'Blocked' || outcome.phase === 'Failed'
  const secrets = [...secretsRead.values()].slice(0, MAX_NOTED_SECRETS)
  return {
    outcome,
    finalizerOn,
    secrets: needsPerson && secrets.length > 0 ? secrets : undefined,
    now: engine.clock.now(),
    seen: isUnread ? before.target : target && see(target.metadata, settings),
    version: isUnread ? before.version : target && versionOf(target.metadata),
    fingerprints: { read: fingerprint(target), written: fingerprint(written) },
    wrote: lease.wasRequested,
    keepLeaseUntil: gate.inDoubtSince && gate.inDoubtSince + cluster.graceSeconds * 1000,
  }
}

/** Whether the record must be written even though the step wrote nothing. */
function needsStoring(
  { trigger, cluster }: Attempt,
  state: State,
  { outcome: { phase, reason, message, child }, seen, now }: Observation,
): boolean {
  const isUnchanged = sameJson(
    [state.phase, state.reason, state.message, state.child, state.target],
    [phase, reason, message, child, seen],
  )
  // Any lease here has expired, and the sweep would enqueue the key for as long as it stays.
  if (!isUnchanged || state.lease) return true
  if (isSettled(phase)) return state.requeue !== undefined
  // Each failure lengthens the backoff, whatever asked for the reconcile.
  if (phase === 'Retrying') return true
  const owesRequeue = trigger.kind === 'requeue' || trigger.kind === 'redelivery'
  return owesRequeue || isOverdue(state, now, cluster.graceSeconds)
}

/** The requeue's token is stored first, and its message is sent only after that. */
async function store(
  attempt: Attempt,
  observation: Observation,
  { record: { status: before }, lease, contest }: Parts,
): Promise<Decision> {
  const { id, trigger, engine, records } = attempt
  // `invoke` has no queue, so it leaves a fleet's requeue valid.
  const keptToken = trigger.kind === 'manual' ? before.requeue?.token : undefined
  const dice = { token: keptToken ?? randomToken(engine), jitter: engine.random() }
  const repeats = contest.repeats(observation.now)
  const past = { hadOutcome: before.phase !== undefined, wrote: observation.wrote }

  let record: Reconciliation | undefined = lease.record
  for (let tries = 0; record && tries < STORE_ATTEMPTS; tries++) {
    const next = transition(record.status, observation, dice)
    const history = attempt.changes.length > 0 && {
      history: historyAfter(record.status.history, attempt),
    }
    if (await records.compareAndSwap(record, { ...next.members, repeats, ...history })) {
      const wasHinted = record.status.lease?.run === id && record.status.lease.dirty
      const { phase, startedAt = observation.now } = next.members
      const becameAvailable = phase === 'Available' && before.phase !== 'Available'
      return {
        disposition: 'reconciled',
        requeueAfterSeconds: next.delaySeconds,
        wasHinted,
        next: successors(attempt, next, { ...past, wasHinted }),
        secondsToAvailable: becameAvailable ? (observation.now - startedAt) / 1000 : undefined,
      }
    }
    const latest: Reconciliation | undefined = await records.read()
    const onlyRead = !lease.wasRequested && trigger.kind !== 'manual'
    if (onlyRead && latest && isStoredSince(before, latest.status, observation)) return DROPPED
    record = latest?.status.lease?.run === id ? latest : undefined
  }
  return onConflict(attempt)
}

/**
 * Whether another reconcile has stored the same wait meanwhile, with a requeue of its own. Those
 * that overlap then end there. Were each tried again, they would pile up on a service that is slow.
 */
function isStoredSince(before: State, latest: State, { outcome, seen }: Observation): boolean {
  const isRequeued = latest.requeue !== undefined && latest.requeue.token !== before.requeue?.token
  // A person acts on this message, and the requeue may be minutes away.
  if (outcome.phase === 'Blocked' && latest.message !== outcome.message) return false
  const found = [outcome.phase, outcome.reason, seen]
  return isRequeued && sameJson([latest.phase, latest.reason, latest.target], found)
}

interface Circumstances {
  wasHinted: boolean
  /** Whether the record had an outcome, which an edit's own hint may have found still true. */
  hadOutcome: boolean
  wrote: boolean
}

/** A confirming hint is sent once, or a write that is refused each time would be tried for ever. */
function successors(
  attempt: Attempt,
  { members, delaySeconds, isNews }: Transition,
  { wasHinted, hadOutcome, wrote }: Circumstances,
): Envelope[] {
  const { key, trigger } = attempt
  const isConfirming = trigger.kind === 'hint' && trigger.confirms
  const confirmation = envelope(key, MIN_DELAY_SECONDS, { confirms: true })
  if (delaySeconds !== undefined) {
    const requeue = envelope(key, delaySeconds, { timer: members.requeue?.token })
    if (delaySeconds === MIN_DELAY_SECONDS || members.lease) return [requeue]
    if (wasHinted) return [requeue, hintFor(attempt)]
    const isNewlyBlocked = members.phase === 'Blocked' && isNews && hadOutcome
    return isNewlyBlocked && !isConfirming ? [requeue, confirmation] : [requeue]
  }
  if (wasHinted) return [hintFor(attempt)]
  const isConfirmed = isConfirming && !isNews
  return isSettled(members.phase) && (hadOutcome || wrote) && !isConfirmed ? [confirmation] : []
}
