import { digest, sameJson } from '../../base/json.ts'
import type { ObjectMeta } from '../../clients/kube/objects.ts'
import { secondsUntil } from '../backoff.ts'
import type { StepMessage } from '../message.ts'
import { isOverdue, liveLease, type State } from '../record.ts'
import { see, versionOf } from '../seen.ts'
import type { StepSettings } from '../settings.ts'
import type { Sweep } from './message.ts'

/** A cluster's settled objects come up in this many of a period's sweeps, so that packs are full. */
const RESYNC_GROUPS = 4

export interface SweepMoment extends Omit<Sweep, 'cursor'> {
  now: number
  graceSeconds: number
  /** Sweeps in one resync period. */
  rounds: number
}

export type DueState = Pick<
  State,
  'phase' | 'target' | 'version' | 'lease' | 'requeue' | 'recheckAt' | 'secrets'
>

/** The message that the sweep sends for a target. */
export interface Due extends Pick<StepMessage, 'timer' | 'retry' | 'isNew'> {
  delaySeconds: number
}

export const NOW: Due = { delaySeconds: 0 }

/** `undefined` if the target needs nothing before the next sweep. */
export function dueFor(
  target: ObjectMeta,
  state: DueState | undefined,
  settings: StepSettings,
  moment: SweepMoment,
): Due | 'resync' | undefined {
  const { now, graceSeconds, everySeconds, queueIsNew } = moment
  const beforeNextSweep = (time: number | undefined): Due | undefined =>
    time !== undefined && time <= now + everySeconds * 1000
      ? { delaySeconds: time > now ? secondsUntil(time, now) : 0 }
      : undefined
  if (!state) return { ...NOW, isNew: true }
  const { requeue } = state
  const lease = liveLease(state, now)
  // Its holder may be dead, and its messages lost.
  const atExpiry = beforeNextSweep(lease?.until)
  if (lease) return atExpiry && { ...atExpiry, retry: 1 }
  if (!state.phase || state.lease) return NOW

  const isEdited = state.version !== undefined && state.version !== versionOf(target)
  const isChanged = isEdited || !sameJson(state.target, see(target, settings))
  if (requeue && queueIsNew) {
    return { delaySeconds: isChanged ? 0 : secondsUntil(requeue.due, now), timer: requeue.token }
  }
  if (isChanged) return NOW
  if (requeue) return isOverdue(state, now, graceSeconds) ? NOW : undefined
  if (target.deletionTimestamp) return NOW
  return beforeNextSweep(state.recheckAt) ?? (isResyncRound(target, moment) ? 'resync' : undefined)
}

/** By hash, so that each object comes up once a period with no state kept. */
export function isResyncRound(
  { uid }: ObjectMeta,
  { cluster, round, rounds }: SweepMoment,
): boolean {
  const numberOf = (text: string): number => Number.parseInt(digest(text, 8), 16)
  const offset = Math.floor(((numberOf(uid) % RESYNC_GROUPS) * rounds) / RESYNC_GROUPS)
  return (numberOf(cluster) + offset) % rounds === round % rounds
}
