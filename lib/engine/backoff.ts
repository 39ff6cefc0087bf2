import { MAX_DELAY_SECONDS } from '../base/queue.ts'
import { isSettled, type Outcome } from './outcome.ts'

/** The least delay of any hop, so that no chain can spin. */
export const HOP_SECONDS = 1

const PATIENCE_SECONDS = 10 * 60
const CHAIN_SECONDS = 24 * 60 * 60
/** Polling at an eighth of the time waited so far overshoots the end by at most that share. */
const POLL_SHARE = 1 / 8

export interface Wait {
  now: number
  /** When the phase, reason or target last changed. */
  since: number
  /** Runs in a row that threw, this one included. */
  failures: number
  retryAfterSeconds?: number | undefined
  /** In [0, 1). */
  jitter: number
}

/** Whole seconds until the next look, or `undefined` if that is left to hints and the resync. */
export function nextDelay(outcome: Outcome, wait: Wait): number | undefined {
  const waited = (wait.now - wait.since) / 1000
  if (isSettled(outcome.phase) || waited >= CHAIN_SECONDS) return undefined
  const untilKnownEnd = ((outcome.waitsUntil ?? Number.POSITIVE_INFINITY) - wait.now) / 1000
  const delay = Math.min(Math.round(phaseDelay(outcome, waited, wait)), Math.ceil(untilKnownEnd))
  return clamp(delay, HOP_SECONDS, MAX_DELAY_SECONDS)
}

function phaseDelay({ phase }: Outcome, waited: number, wait: Wait): number {
  if (phase === 'Retrying') return retryDelay(wait)
  if (phase === 'Blocked') return clamp(waited, 30, 900)
  if (waited < PATIENCE_SECONDS) return clamp(waited * POLL_SHARE, 1, 15)
  return clamp(15 + (waited - PATIENCE_SECONDS) * POLL_SHARE, 15, 300)
}

export function retryDelay(wait: Pick<Wait, 'failures' | 'jitter' | 'retryAfterSeconds'>): number {
  const doubled = Math.min(2 ** (wait.failures - 1), 300)
  const jittered = Math.round(doubled * (1 - wait.jitter / 4))
  return clamp(Math.max(jittered, wait.retryAfterSeconds ?? 0), HOP_SECONDS, MAX_DELAY_SECONDS)
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most)
}
