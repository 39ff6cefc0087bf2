import type { SQSClient } from '@aws-sdk/client-sqs'
import { InputError, messageOf } from '../../base/errors.ts'
import { shellFlags } from '../../base/shell-word.ts'
import { sqsClientFor } from '../../clients/aws/endpoint.ts'
import { checkStage, deadLetterName, deployedName, intakeName } from '../../clients/aws/names.ts'
import { sqsClient } from '../../clients/aws/sqs.ts'
import type { App } from '../../engine/contract/app.ts'
import { stepNamed } from '../../engine/contract/description.ts'
import { SWEEP_QUEUE } from '../../engine/limits.ts'
import { DeadLetterQueue } from '../../operations/dlq/dead-letters.ts'
import { readFleetFile } from '../../runtime/config/fleet-file.ts'

export interface QueueChoice {
  stage?: string
  sqsEndpoint?: string
  queuePrefix?: string
  config?: string
  step?: string[]
}

export interface FoundQueue {
  /** A step, `sweep` or `intake`. */
  part: string
  /** The cluster, if it is an intake. */
  intakeOf?: string | undefined
  letters: DeadLetterQueue
}

/** The flags that lead another command to these queues. */
export function queueFlags({
  stage,
  sqsEndpoint,
  queuePrefix,
  config,
  step,
}: QueueChoice): string[] {
  const queues = { stage, 'sqs-endpoint': sqsEndpoint, 'queue-prefix': queuePrefix }
  return shellFlags({ ...queues, config, step: step?.join(',') })
}

export async function findQueues(
  app: App,
  choice: QueueChoice,
  env: NodeJS.ProcessEnv,
): Promise<FoundQueue[]> {
  const { stage, sqsEndpoint, queuePrefix = app.name, step } = choice
  if (stage === undefined && sqsEndpoint === undefined) {
    throw new InputError(
      'Say which queues: --stage for a deployed fleet, or --sqs-endpoint as given to `pawl serve`. ' +
        'The queue that it otherwise keeps in memory has no dead letters.',
    )
  }
  const fleet =
    choice.config === undefined ? undefined : (await readFleetFile(choice.config, app)).config
  const stack = stage === undefined ? undefined : { app: app.name, stage: checkStage(stage) }
  const parts = step?.map((each) => (each === SWEEP_QUEUE ? each : stepNamed(app, each).name))
  const wanted: { part: string; name: string; intakeOf?: string }[] = [
    ...new Set(parts ?? [...app.steps.map(({ name }) => name), SWEEP_QUEUE]),
  ].map((part) => ({
    part,
    name: stack ? deployedName(stack, part) : `${queuePrefix}-${part}`,
  }))
  for (const [intakeOf, { intake }] of Object.entries(fleet?.clusters ?? {})) {
    if (intake && stack && !parts)
      wanted.push({ part: 'intake', name: intakeName(stack, intakeOf), intakeOf })
  }

  const client: SQSClient = sqsEndpoint
    ? sqsClientFor(sqsEndpoint, env)
    : sqsClient({ region: fleet?.deploy?.region })
  const lookups = wanted.map(async ({ name, ...queue }) => {
    const letters = await DeadLetterQueue.find(client, name)
    return letters ? { ...queue, letters } : []
  })
  const found = await Promise.all(lookups).catch((error) => {
    throw new Error(
      `Cannot reach SQS: ${messageOf(error)}. Check the AWS credentials, the region and the endpoint.`,
    )
  })
  if (found.flat().length > 0) return found.flat()
  throw new InputError(
    `There is no queue such as ${deadLetterName(wanted[0]?.name ?? '')}. Check --stage or --queue-prefix, and the AWS account and region.`,
  )
}
