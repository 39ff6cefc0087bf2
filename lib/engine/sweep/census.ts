import { formatRef, type ObjectRef } from '../../clients/kube/kinds.ts'
import { isSettled, type Phase } from '../outcome.ts'
import type { State } from '../record.ts'

/** For one step in one cluster. The rest are only counted. */
const MAX_NAMED = 20
const LONG_MS = 30 * 60_000
/** These wait for nobody's attention: somebody asked for them. */
const INTENDED = ['WouldWrite', 'Paused']

export interface Stuck extends ObjectRef {
  phase: Phase
  reason: string
  /** Epoch milliseconds. */
  since: number
}

/** Where one step's objects stand, by their records. */
export interface Census {
  step: string
  phases: Partial<Record<Phase, number>>
  /** Those stuck longest. */
  stuck: Stuck[]
  moreStuck: number
}

export type CountedState = Pick<State, 'phase' | 'reason' | 'since' | 'startedAt'>

/** Blocked or Failed, or unfinished for half an hour. Resolves to since when. */
export function stuckSince(state: CountedState, now: number): number | undefined {
  const { phase, reason = '', since = now, startedAt = since } = state
  if (!phase || INTENDED.includes(reason)) return undefined
  if (phase === 'Blocked' || phase === 'Failed') return since
  // Not `since`, which starts again whenever the reason flaps.
  return !isSettled(phase) && now - startedAt >= LONG_MS ? startedAt : undefined
}

export function takeCensus(
  step: string,
  records: Iterable<{ spec: ObjectRef; status: CountedState }>,
  now: number,
): Census {
  const phases: Census['phases'] = {}
  const stuck: Stuck[] = []
  for (const { spec: target, status: state } of records) {
    const { phase, reason = '' } = state
    if (!phase) continue
    phases[phase] = (phases[phase] ?? 0) + 1
    const since = stuckSince(state, now)
    if (since !== undefined)
      stuck.push({ namespace: target.namespace, name: target.name, phase, reason, since })
  }
  // A tie goes by name, so that an alert does not pass from one object to another.
  stuck.sort((a, b) => a.since - b.since || (formatRef(a) < formatRef(b) ? -1 : 1))
  const named = stuck.slice(0, MAX_NAMED)
  return { step, phases, stuck: named, moreStuck: stuck.length - named.length }
}
