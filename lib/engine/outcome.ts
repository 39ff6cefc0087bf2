import { InputError } from '../base/errors.ts'
import type { ObjectRef } from '../clients/kube/kinds.ts'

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

export interface OutcomeOptions {
  /** Reconciles the object again after this long at most, for a rotation or a wait with a known end. */
  recheckAfterSeconds?: number | undefined
  /** An object that the step keeps for the target without owning it. The dashboard links the two. */
  child?: (ObjectRef & { kind: string }) | undefined
  /** The changes that follow this wait, in words, for `pawl plan`: `create instance web-0`. */
  afterwards?: readonly string[] | undefined
}

/** What one reconcile of an object found. */
export interface Outcome extends OutcomeOptions {
  phase: Phase
  /** CamelCase. */
  reason: string
  /** What is awaited, or what to do. It SHOULD stay the same while nothing changes. */
  message: string
  /** The least wait that a service asked for. The engine sets it, with `Retrying`. */
  retryAfterSeconds?: number | undefined
}

export type OutcomeOf = (reason: string, message: string, options?: OutcomeOptions) => Outcome

/** A hundred years. Much later is no date that can be stored. */
const NEVER_SECONDS = 100 * 365 * 24 * 3600

const inPhase =
  (phase: Phase): OutcomeOf =>
  (reason, message, { recheckAfterSeconds, ...options } = {}) => {
    if (Number.isNaN(recheckAfterSeconds)) {
      throw new InputError(`The outcome ${reason} has a recheckAfterSeconds that is no number.`)
    }
    const isInSight = recheckAfterSeconds !== undefined && recheckAfterSeconds < NEVER_SECONDS
    return { phase, reason, message, ...options, ...(isInSight && { recheckAfterSeconds }) }
  }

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

export function isOutcome(value: unknown): value is Outcome {
  const { phase, reason, message } = Object(value)
  return PHASES.includes(phase) && typeof reason === 'string' && typeof message === 'string'
}

/** A settled object is not requeued; only a hint or the sweep brings it back. */
export function isSettled(phase: Phase | undefined): boolean {
  return phase === 'Available' || phase === 'Failed' || phase === 'Skipped'
}

/** Carries an outcome out of nested calls. */
export class Halt extends Error {
  override name = 'Halt'
  readonly outcome: Outcome

  constructor(outcome: Outcome) {
    // It is no fault, so nobody reads its stack, which is dear to capture.
    const { stackTraceLimit } = Error
    Error.stackTraceLimit = 0
    super(outcome.message)
    Error.stackTraceLimit = stackTraceLimit
    this.outcome = outcome
  }
}

/** Ends the reconcile with this outcome, from any depth: `found ?? halt(blocked(…))`. */
export function halt(outcome: Outcome): never {
  throw new Halt(outcome)
}
