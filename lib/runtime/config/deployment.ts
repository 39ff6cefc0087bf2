import { InputError } from '../../base/errors.ts'
import {
  checkStage,
  deadLetterName,
  intakeName,
  LONGEST_QUEUE_NAME,
  type Stack,
} from '../../clients/aws/names.ts'
import type { App } from '../../engine/contract/app.ts'
import { functionSeconds } from '../../engine/limits.ts'
import { type DeployConfig, deploySchema } from './deploy-schema.ts'
import { regionOf } from './deployable.ts'
import { checkNames } from './deployed-names.ts'
import type { FleetFile } from './fleet-file.ts'
import { stepSize, sweepSize, usualConcurrency, type WorkerSize } from './sizes.ts'

/** docs/performance.md has the figures behind these sizes. */
const WEBHOOK_MEMORY_MB = 512
const WEBHOOK_SECONDS = 30
/** For requests, of which Lambda then lets 500 a second through. The intakes' share comes on top. */
const WEBHOOK_CONCURRENCY = 50
/** The webhook's policy names each one, and IAM allows a role 10,240 characters. */
const MOST_INTAKES = 64
/** The least that Lambda allows, so that one flooding exporter leaves room for the rest. */
export const INTAKE_CONCURRENCY = 2
/** The longest period that the sweep's alarms can have. */
const LONGEST_SWEEP_SECONDS = 86_400
/** By the Lambda Developer Guide. */
const NO_FUNCTION_URLS =
  /^(ap-east-2|ap-south-2|ap-southeast-[4-7]|ca-west-1|eu-central-2|eu-south-2|il-central-1|me-central-1)$/

export interface FunctionPlan {
  /** A step, `sweep` or `webhook`. */
  name: string
  seconds: number
  memoryMb: number
  concurrency: number
}

/** A function with a queue of its own. */
export interface WorkerPlan extends FunctionPlan {
  batchSize: number
}

export interface IntakePlan {
  cluster: string
  sender: string
}

/** All that the stack is made from. It knows nothing of SST. */
export interface Deployment extends Pick<DeployConfig, 'vpc' | 'alarmTopic'>, Stack {
  region: string
  isProduction: boolean
  steps: WorkerPlan[]
  sweep: WorkerPlan
  sweepMinutes: number
  webhook: FunctionPlan
  webhookEndpoint: NonNullable<DeployConfig['webhookEndpoint']>
  intakes: IntakePlan[]
}

/** @throws InputError for what AWS would refuse halfway through. */
export function planDeployment(
  app: App,
  file: FleetFile,
  stage: string,
  env: NodeJS.ProcessEnv,
): Deployment {
  const { path, config } = file
  const { functions, productionStages, vpc, alarmTopic, webhookEndpoint } =
    config.deploy ?? deploySchema(app).parse({})
  if (config.sweepSeconds > LONGEST_SWEEP_SECONDS) {
    throw new InputError(`${path}: sweepSeconds: must be at most ${LONGEST_SWEEP_SECONDS} in AWS.`)
  }
  const region = regionOf(file, env)
  if (alarmTopic && alarmTopic.split(':')[3] !== region) {
    throw new InputError(
      `${path}: deploy.alarmTopic: an alarm can notify only a topic in its own region. Name one in ${region}.`,
    )
  }
  const stack = { app: app.name, stage: checkStage(stage) }
  const usual = usualConcurrency(config)
  const worker = (size: WorkerSize): WorkerPlan => ({
    ...size,
    concurrency: functions[size.name]?.concurrency ?? usual,
  })
  checkNames(stack, app, region)
  const intakes = intakesOf(file, stack)
  return {
    ...stack,
    region,
    isProduction: productionStages.includes(stage),
    vpc,
    alarmTopic,
    // Every step, in use or not, so that turning one on needs no deploy.
    steps: app.steps.map((step) => {
      const size = stepSize(app, config, step)
      return worker({
        ...size,
        seconds: Math.max(size.seconds, functionSeconds(step.timeoutSeconds)),
      })
    }),
    sweep: worker(sweepSize(config)),
    sweepMinutes: Math.ceil(config.sweepSeconds / 60),
    webhook: {
      name: 'webhook',
      seconds: WEBHOOK_SECONDS,
      memoryMb: functions.webhook?.memoryMb ?? WEBHOOK_MEMORY_MB,
      concurrency:
        functions.webhook?.concurrency ?? WEBHOOK_CONCURRENCY + intakes.length * INTAKE_CONCURRENCY,
    },
    webhookEndpoint: webhookEndpoint ?? (NO_FUNCTION_URLS.test(region) ? 'httpApi' : 'functionUrl'),
    intakes,
  }
}

function intakesOf({ path, config }: FleetFile, stack: Stack): IntakePlan[] {
  const intakes = Object.entries(config.clusters).flatMap(([cluster, { intake }]) =>
    intake ? { cluster, sender: intake.sender } : [],
  )
  if (intakes.length > MOST_INTAKES) {
    throw new InputError(
      `${path}: ${intakes.length} clusters have an intake, and a stage can have ${MOST_INTAKES}. Point the other exporters at the webhook.`,
    )
  }
  // A throttled batch counts as a delivery, so good events would end as dead letters.
  const taken = intakes.length * INTAKE_CONCURRENCY
  if ((config.deploy?.functions.webhook?.concurrency ?? Number.POSITIVE_INFINITY) <= taken) {
    throw new InputError(
      `${path}: deploy.functions.webhook.concurrency: must be over ${taken}, which the intake queues alone can take.`,
    )
  }
  for (const { cluster } of intakes) {
    const name = deadLetterName(intakeName(stack, cluster))
    const fail = (problem: string): never => {
      throw new InputError(`${path}: clusters.${cluster}.intake: ${problem}. Rename the cluster.`)
    }
    if (name.length > LONGEST_QUEUE_NAME) {
      fail(`the queue name ${name} is over SQS's ${LONGEST_QUEUE_NAME} characters`)
    }
    if (cluster.endsWith(deadLetterName(''))) fail('its queue would pass for a dead-letter queue')
  }
  return intakes
}
