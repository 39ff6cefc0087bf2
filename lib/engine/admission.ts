import { sameJson } from '../base/json.ts'
import type { StepMessage } from './message.ts'
import { type Hold, isOverdue, liveHold, type Seen, type State } from './record.ts'

/** Why a run is asked for. */
export type Trigger =
  | { kind: 'hint'; confirms?: true | undefined }
  | { kind: 'timer'; token: string }
  /** An earlier attempt died or could not reach the record, perhaps owing a timer or a hint. */
  | { kind: 'redelivery'; retry: number }
  /** A person asked, through `pawl invoke`. */
  | { kind: 'manual' }

export function triggerOf({ timer, retry, confirms }: StepMessage, receiveCount: number): Trigger {
  if (receiveCount > 1 || retry) return { kind: 'redelivery', retry: retry ?? 0 }
  return timer === undefined ? { kind: 'hint', confirms } : { kind: 'timer', token: timer }
}

export type Admission =
  | { action: 'run' }
  | { action: 'drop' }
  | { action: 'defer'; hold: Hold; markDirty: boolean; resend: boolean }

/** Whether a message may run, from the record alone. */
export function admit(
  trigger: Trigger,
  state: State,
  now: number,
  graceSeconds: number,
): Admission {
  const isReplacedTimer =
    trigger.kind === 'timer' &&
    state.phase !== undefined &&
    state.timer?.token !== trigger.token &&
    !isOverdue(state, now, graceSeconds)
  if (isReplacedTimer) return { action: 'drop' }

  const hold = liveHold(state, now)
  if (!hold) return { action: 'run' }
  return {
    action: 'defer',
    hold,
    // The holder may have read the target before this change, so its release must send a hint.
    markDirty: !hold.dirty && (trigger.kind === 'hint' || trigger.kind === 'redelivery'),
    // The holder may be dead, and then these are all that is left of the chain.
    resend: trigger.kind === 'timer' || trigger.kind === 'redelivery',
  }
}

/** While a step keeps throwing, hints about an unchanged target must not defeat the backoff. */
export function waitsForBackoff(
  trigger: Trigger,
  state: State,
  seen: Seen | undefined,
  { now, graceSeconds }: { now: number; graceSeconds: number },
): boolean {
  const hasLiveTimer = state.timer !== undefined && !isOverdue(state, now, graceSeconds)
  return (
    trigger.kind === 'hint' &&
    state.phase === 'Retrying' &&
    hasLiveTimer &&
    sameJson(state.target, seen)
  )
}

/**
 * A redelivery during the backoff owes the timer, but no look. Were it to look, each kill would
 * turn a batch of dropped hints into calls to a service that is failing already.
 * Returns when that timer is due.
 */
export function owesOnlyTimer(
  trigger: Trigger,
  { phase, hold, timer, target }: State,
  seen: Seen | undefined,
  now: number,
): number | undefined {
  const isBackingOff = phase === 'Retrying' && !hold && timer !== undefined && now < timer.due
  return trigger.kind === 'redelivery' && isBackingOff && sameJson(target, seen)
    ? timer.due
    : undefined
}
