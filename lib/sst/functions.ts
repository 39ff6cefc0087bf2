import { resolve } from 'node:path'
import { deployedName, parameterFolder, type Reader } from '../clients/aws/names.ts'
import { idOf } from '../runtime/config/deployed-names.ts'
import type { Deployment, FunctionPlan } from '../runtime/config/deployment.ts'
import type { Queues } from './queues.ts'

/** What Lambda's poller needs on a queue. */
const CONSUME = ['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes']

/** All that a function may touch. Its policy and its environment both come from this. */
export interface Reach {
  reads: Reader
  consumes: readonly Queues[]
  /** By step name, or `sweep`. */
  sendsTo: ReadonlyMap<string, Queues>
}

export type Extras = Pick<sst.aws.FunctionArgs, 'url' | 'vpc' | 'concurrency' | 'transform'>

export function createFunction(
  deployment: Deployment,
  { name, seconds, memoryMb, batchSize = 1 }: FunctionPlan & { batchSize?: number },
  { reads, consumes, sendsTo }: Reach,
  more: Extras,
): sst.aws.Function {
  const { stage, region } = deployment
  const { partition } = aws.getPartitionOutput()
  const { accountId } = aws.getCallerIdentityOutput()
  const parameters = $interpolate`arn:${partition}:ssm:${region}:${accountId}:parameter${parameterFolder(deployment, reads)}/*`
  const arns = (all: Iterable<Queues>): $util.Output<string>[] =>
    [...all].map(({ queue }) => queue.arn)
  const urls = Object.fromEntries([...sendsTo].map(([key, { queue }]) => [key, queue.url]))
  return new sst.aws.Function(idOf(name), {
    ...more,
    name: deployedName(deployment, name),
    bundle: resolve('dist', 'functions', name),
    handler: 'index.handler',
    dev: false,
    runtime: 'nodejs24.x',
    architecture: 'arm64',
    timeout: `${seconds} seconds`,
    memory: `${memoryMb} MB`,
    // The functions write JSON lines of their own, metrics among them, which must arrive untouched.
    logging: { retention: '1 month', format: 'text' },
    environment: {
      PAWL_STAGE: stage,
      PAWL_QUEUE_URLS: $jsonStringify(urls),
      PAWL_BATCH_SIZE: String(batchSize),
    },
    // Not `link`, which grants `sqs:*`.
    permissions: [
      { actions: ['ssm:GetParameters'], resources: [parameters] },
      { actions: ['sqs:SendMessage'], resources: arns(sendsTo.values()) },
      { actions: CONSUME, resources: arns(consumes) },
    ].filter(({ resources }) => resources.length > 0),
    transform: {
      ...more.transform,
      // SST's own policy also trusts the account's root, and so most of its principals.
      role: {
        assumeRolePolicy: aws.iam.assumeRolePolicyForPrincipal({ Service: 'lambda.amazonaws.com' }),
      },
    },
  })
}

/** Without this, Lambda stops a chain of re-enqueues after about 16 hops, and says nothing. */
export function allowLoops({ name }: FunctionPlan, created: sst.aws.Function): void {
  new aws.lambda.FunctionRecursionConfig(`${idOf(name)}Loops`, {
    functionName: created.name,
    recursiveLoop: 'Allow',
  })
}
