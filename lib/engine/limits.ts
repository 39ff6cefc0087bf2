/** How long a message's first try waits for the record. A cluster that hangs keeps a worker for that long. */
export const FIRST_REPLY_MS = 3000

/** A failure that took less than this delayed nobody. */
export const HANG_MS = FIRST_REPLY_MS - 500

/** After a step's deadline, storing its outcome may take this long. */
export const RECORD_SECONDS = 6

/** Kept back after a step's deadline, for the record and then the send. */
export const WRAP_UP_SECONDS = 15

/** Lambda's ceiling of 900 s, less what a function needs around its step. */
export const MAX_STEP_SECONDS = 880

/** Deliveries before SQS moves a message to the dead-letter queue. */
export const MAX_RECEIVES = 5

export const SWEEP_QUEUE = 'sweep'

/** A sweep that needs longer goes on in another invocation. */
export const SWEEP_SECONDS = 100

/** The time limit of a function whose work has this one. The extra five are for a cold start. */
export function functionSeconds(workSeconds: number): number {
  return workSeconds + WRAP_UP_SECONDS + 5
}

/** Of an outcome, and of a condition. */
export const LONGEST_MESSAGE = 2000
