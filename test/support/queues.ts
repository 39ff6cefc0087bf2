import { GetQueueAttributesCommand, ListQueuesCommand, type SQSClient } from '@aws-sdk/client-sqs'

/** Messages that are waiting, delayed or being worked on. */
export async function queueDepth(client: SQSClient, QueueUrl: string): Promise<number> {
  const { Attributes } = await client.send(
    new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['All'] }),
  )
  return ['', 'Delayed', 'NotVisible'].reduce(
    (sum, part) => sum + Number(Attributes[`ApproximateNumberOfMessages${part}`]),
    0,
  )
}

export async function countDeadLetters(client: SQSClient): Promise<number> {
  const { QueueUrls } = await client.send(new ListQueuesCommand({}))
  const urls = QueueUrls.filter((url) => url.endsWith('-dlq'))
  if (urls.length === 0) throw new Error('There is no dead-letter queue to look in.')
  return (await Promise.all(urls.map((url) => queueDepth(client, url)))).reduce(
    (sum, depth) => sum + depth,
  )
}
