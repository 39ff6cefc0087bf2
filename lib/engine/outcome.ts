export const PHASES = [
  'Failed',
  'Blocked',
  'Retrying',
  'Progressing',
  'Available',
  'Skipped',
] as const

/** Worst first. */
export type Phase = (typeof PHASES)[number]

/** What one look at an object found. */
export interface Outcome {
  phase: Phase
  /** CamelCase. */
  reason: string
  /** What is awaited, or what to do. It SHOULD stay the same while nothing changes. */
  message: string
  /** When the wait is known to end, in epoch milliseconds. The next look is no later. */
  waitsUntil?: number
}

type OutcomeOf = (reason: string, message: string) => Outcome

const inPhase =
  (phase: Phase): OutcomeOf =>
  (reason, message) => ({ phase, reason, message })

/** Done for the current generation. */
export const available = inPhase('Available')
/** Waiting for something that is under way. */
export const progressing = inPhase('Progressing')
/** Waiting for a person. */
export const blocked = inPhase('Blocked')
/** Cannot work until the object changes. */
export const failed = inPhase('Failed')
/** Not ours, not applicable, or gone. */
export const skipped = inPhase('Skipped')

/** A settled object has no timer; only a hint or the resync looks at it again. */
export function isSettled(phase: Phase | undefined): boolean {
  return phase === 'Available' || phase === 'Failed' || phase === 'Skipped'
}

/** Carries an outcome out of nested calls. */
export class Halt extends Error {
  override name = 'Halt'
  readonly outcome: Outcome

  constructor(outcome: Outcome) {
    super(outcome.message)
    this.outcome = outcome
  }
}

/** Ends the run with this outcome, from any depth: `found ?? halt(blocked(…))`. */
export function halt(outcome: Outcome): never {
  throw new Halt(outcome)
}
