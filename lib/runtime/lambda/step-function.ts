import { parseInput } from '../../base/input/parse.ts'
import type { AppDescription } from '../../engine/contract/description.ts'
import type { Step } from '../../engine/contract/step.ts'
import { createWorker } from '../../engine/worker.ts'
import { runMetrics } from '../metrics/embedded.ts'
import { fleetOf } from './configuration.ts'
import { onFirstUse } from './runtime.ts'
import { type BatchResponse, consumer, type LambdaContext, sqsEvent } from './sqs-event.ts'

/** The Lambda handler of one step's queue. */
export function stepFunction(
  app: AppDescription,
  step: Step,
): (event: unknown, context: LambdaContext) => Promise<BatchResponse> {
  const { name } = step
  const consume = onFirstUse(app, (runtime) => {
    const { engine, environment, publish } = runtime
    const worker = createWorker(step, fleetOf(runtime, name), engine, environment.PAWL_BATCH_SIZE)
    return consumer(worker, (reports) => publish((origin) => runMetrics(origin, name, reports)))
  })
  return async (event, context) => consume()(parseInput(sqsEvent, event, 'The event'), context)
}
