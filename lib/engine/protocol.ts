import type { KubeObject } from '../clients/kube/objects.ts'
import type { Attempt, Decision } from './attempt.ts'
import { describeChange } from './changes/change.ts'
import { announce } from './changes/history.ts'
import { Contest } from './contest.ts'
import {
  DROPPED,
  isConfirmedAlready,
  isReplacedRequeue,
  noteBegun,
  onConflict,
  waitForBackoff,
  waitForLease,
} from './deduplicate.ts'
import { outcomeOf } from './failure.ts'
import { Conflict, ReconcileGate } from './gate.ts'
import { Lease } from './lease.ts'
import type { Outcome } from './outcome.ts'
import { liveLease } from './record.ts'
import { presentable, runStep, whenGone } from './step/run-step.ts'
import { storeOutcome } from './store-outcome.ts'

/**
 * One reconcile, from top to bottom: the protocol of docs/architecture.md.
 * @throws if the record is out of reach.
 */
export async function followProtocol(attempt: Attempt): Promise<Decision> {
  const { clock } = attempt.engine

  // The record is read before all else: if it is unchanged later, nobody else wrote in between.
  const stored = await attempt.readRecord()
  if (!stored && (await isGone(attempt))) {
    return { disposition: 'reconciled', outcome: whenGone(attempt), next: [] }
  }
  const record = stored ?? (await attempt.records.createEmpty())
  if (!record) return onConflict(attempt)

  if (isReplacedRequeue(attempt, record.status)) return DROPPED
  if (isConfirmedAlready(attempt, record)) return DROPPED
  const othersLease = liveLease(record.status, clock.now())
  if (othersLease) return waitForLease(attempt, record, othersLease)

  const { target, failure } = await readTarget(attempt)
  const waiting = await waitForBackoff(attempt, record, { target, failure })
  if (waiting) return waiting
  noteBegun(attempt, record)

  // The gate takes the lease at the step's first write.
  const lease = new Lease(attempt, record)
  const contest = Contest.of(record.status, target, clock.now())
  const gate = new ReconcileGate(attempt, { contest, takeLease: () => lease.take() })
  const { outcome, ...left } = target
    ? await runStep(attempt, target, gate, record.status)
    : {
        outcome: failure ?? whenGone(attempt),
        written: undefined,
        finalizerOn: record.status.finalizerOn,
      }
  if (gate.refusal instanceof Conflict) return onConflict(attempt)

  const found = { outcome: presentable(outcome, attempt), target, ...left, isUnread: !!failure }
  const announced = target && announce(attempt, target)
  return storeOutcome(attempt, found, { record, lease, gate, contest }).finally(() => announced)
}

/** A target that cannot be read is not gone. It gets a record, which then says why. */
async function isGone(attempt: Attempt): Promise<boolean> {
  const { trigger } = attempt
  if (trigger.kind === 'hint' && trigger.isNew) return false
  const { target, failure } = await readTarget(attempt)
  return !target && !failure
}

/** With neither member, the target is gone. */
function readTarget(attempt: Attempt): Promise<{ target?: KubeObject; failure?: Outcome }> {
  return attempt.readTarget().then(
    (target) => ({ target }),
    (error: unknown) => ({ failure: outcomeOf(error) }),
  )
}

/** What observe mode would find. It needs no record, and sends no message. */
export async function dryRun(attempt: Attempt): Promise<Decision> {
  const contest = Contest.of({}, undefined, attempt.engine.clock.now())
  const gate = new ReconcileGate(attempt, { contest, takeLease: async () => false })
  const target = await attempt.readTarget()
  const outcome = target ? (await runStep(attempt, target, gate)).outcome : whenGone(attempt)
  const { withheld } = gate
  const preview = withheld && (await describeChange(withheld, attempt.redactor))
  return { disposition: 'reconciled', outcome: presentable(outcome, attempt), preview, next: [] }
}
