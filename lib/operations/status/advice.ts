import type { Phase } from '../../engine/outcome.ts'
import type { Standing } from './standing.ts'

/** `where` holds the flags that lead to the cluster. With none, doctor asks the current context. */
const doctor = (where: readonly string[]): string => `\`${['pawl doctor', ...where].join(' ')}\``

export function fleetAdvice(where: readonly string[]): string {
  return `Check that the fleet is running and can reach this cluster: ${doctor(where)}.`
}

const ADVICE: Record<Phase, string> = {
  Failed: 'Change the object as the message says. Nothing is tried again until it changes.',
  Blocked: 'Do what the message says. pawl then goes on by itself.',
  Retrying: 'Nothing, if the fault passes.',
  Progressing: 'Wait. If it lasts, look at what the message names.',
  Available: 'Nothing.',
  Skipped: 'Nothing, unless pawl should act on it; the message says why it does not.',
}

export function nextLookOf(
  { nextLook, isHeld, isOverdue, reason }: Standing,
  moment: (at: number) => string,
): string {
  if (isHeld) return 'a reconcile is writing to it now'
  if (nextLook !== undefined) return `${moment(nextLook)}${isOverdue ? ', overdue' : ''}`
  return reason === 'Pending' ? 'at the next event or sweep' : 'when it changes, or at the resync'
}

export function adviceFor(
  { phase, reason, isOverdue }: Standing,
  where: readonly string[],
): string {
  if (reason === 'Pending') return `Wait for one sweep. ${fleetAdvice(where)}`
  if (isOverdue) return `${ADVICE[phase]} ${fleetAdvice(where)}`
  return phase === 'Retrying'
    ? `${ADVICE[phase]} If it lasts, run ${doctor(where)}.`
    : ADVICE[phase]
}
