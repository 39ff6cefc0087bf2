import * as z from 'zod'
import { parseInput } from '../../base/input/parse.ts'
import { tryJson } from '../../base/json.ts'

const jsonMap = z.string().transform(tryJson).pipe(z.record(z.string(), z.string()))

const environmentSchema = z.object({
  /** The deployed stage. It names the configuration in SSM, the intake queues and the metrics. */
  PAWL_STAGE: z.string().optional(),
  /** The path of a fleet.yaml, to be read in place of SSM. */
  PAWL_CONFIG: z.string().optional(),
  /** Queue URLs by step name, and `sweep`. A function is given those that it may send to. */
  PAWL_QUEUE_URLS: jsonMap,
  /** The most reconciles at once. */
  PAWL_BATCH_SIZE: z.coerce.number().int().positive().default(1),
  /** Set by the demo, whose cloud and registry are on loopback. */
  PAWL_ALLOW_LOOPBACK: z.stringbool().default(false),
})

export type Environment = z.infer<typeof environmentSchema>

/** All that a function reads of its environment, beyond what the AWS SDK does. */
export function readEnvironment(env: NodeJS.ProcessEnv): Environment {
  return parseInput(environmentSchema, env, "The function's environment")
}
