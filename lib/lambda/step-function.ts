import type { Step } from '../engine/step.ts'
import { createWorker } from '../engine/worker.ts'
import { parseInput } from '../input/parse.ts'
import { onFirstUse } from './runtime.ts'
import { type BatchResponse, consume, type LambdaContext, sqsEvent } from './sqs-event.ts'

/** The Lambda handler of one step's queue. */
export function stepFunction(
  step: Step,
): (event: unknown, context: LambdaContext) => Promise<BatchResponse> {
  const worker = onFirstUse(({ directory, engine }) => createWorker(step, directory, engine))
  return async (event, context) =>
    consume(await worker(), parseInput(sqsEvent, event, 'The event'), context)
}
