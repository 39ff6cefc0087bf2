import type { SQSClient } from '@aws-sdk/client-sqs'

const clusterOf = ({ Body }) => JSON.parse(Body).key.cluster

/**
 * A model of SQS's fair queues, which the embedded queue lacks: the cluster with the least waiting
 * goes first. It follows AWS's description, and has not been compared with the real thing.
 * Returns a function that ends it, and forgets the messages that were still waiting.
 */
export function modelFairQueue(client: SQSClient, url: string): () => void {
  const waiting = new Map<string, object[]>()
  const reorder = (next, context) => async (call) => {
    const { input } = call
    if (context.commandName !== 'ReceiveMessageCommand' || input.QueueUrl !== url) return next(call)
    let reply: { output: { Messages?: object[] } }
    do {
      const WaitTimeSeconds = waiting.size > 0 ? 0 : input.WaitTimeSeconds
      reply = await next({ ...call, input: { ...input, WaitTimeSeconds } })
      for (const message of reply.output.Messages ?? []) {
        const cluster = clusterOf(message)
        if (!waiting.has(cluster)) waiting.set(cluster, [])
        waiting.get(cluster).push(message)
      }
    } while (reply.output.Messages?.length === input.MaxNumberOfMessages)

    const Messages = []
    for (const [cluster, own] of [...waiting].sort(([, a], [, b]) => a.length - b.length)) {
      Messages.push(...own.splice(0, input.MaxNumberOfMessages - Messages.length))
      if (own.length === 0) waiting.delete(cluster)
    }
    return { ...reply, output: { ...reply.output, Messages } }
  }
  client.middlewareStack.add(reorder, { step: 'initialize', name: 'fairQueue' })
  return () => client.middlewareStack.remove('fairQueue')
}
