import { DeleteQueueCommand, ReceiveMessageCommand, SendMessageCommand } from '@aws-sdk/client-sqs'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { ensureQueue, findQueue } from '../../lib/clients/aws/queues.ts'
import { type EmbeddedSqs, startEmbeddedSqs } from '../../lib/testing/aws/embedded-sqs.ts'
import { adviceIn } from '../support/advice.ts'
import { until } from '../support/cluster.ts'
import { pawl, start } from './cli.ts'

let sqs: EmbeddedSqs
beforeAll(async () => {
  sqs = await startEmbeddedSqs()
})
afterAll(() => sqs.stop())

const hint = (cluster: string, name = 'web') =>
  JSON.stringify({ v: 1, key: { cluster, step: 'ensure-image', namespace: 'team', name } })

function follow(message: string, command: string, typed?: string) {
  const words = adviceIn(message, command).replaceAll("'", '').split(' ')
  return start(words.slice(1), { typed }).ended
}

let stages = 0
async function stageWith(...bodies: string[]) {
  const stage = `s${++stages}`
  const name = `pawl-${stage}-ensure-image`
  const url = await ensureQueue(sqs.client, name, 5)
  const QueueUrl = await findQueue(sqs.client, `${name}-dlq`)
  for (const MessageBody of bodies)
    await sqs.client.send(new SendMessageCommand({ QueueUrl, MessageBody }))
  const flags = ['--stage', stage, '--sqs-endpoint', sqs.endpoint, '--step', 'ensure-image']
  const dlq = (...args: string[]) => pawl('dlq', ...args, ...flags)
  const list = async () => (await dlq('list', '--json')).lines
  const queued = async () => {
    const receive = new ReceiveMessageCommand({ QueueUrl: url, MaxNumberOfMessages: 10 })
    return ((await sqs.client.send(receive)).Messages ?? []).map(({ Body }) => Body)
  }
  return { stage, url, flags, dlq, list, queued }
}

test('list gives the key and the cause, quotes no body, and takes nothing', async () => {
  const { stage, dlq, list } = await stageWith(hint('a'), 'password=MARK', '{"v":2}')
  expect(await list()).toMatchObject(
    [
      { key: 'a/ensure-image/team/web', cause: 'KeptFailing', remedy: 'redrive' },
      { key: null, cause: 'Unreadable', remedy: 'drop' },
      { cause: 'NewerVersion' },
    ].map((each) => expect.objectContaining(each)),
  )
  const { out } = await dlq('list')
  expect(out).toContain('not a JSON object')
  expect(out).not.toContain('MARK')
  expect((await dlq('list', '--cluster', 'b')).err).toContain('see the other 3')
  const byPrefix = ['--queue-prefix', `pawl-${stage}`, '--sqs-endpoint', sqs.endpoint]
  expect((await pawl('dlq', 'list', '--json', ...byPrefix)).lines).toHaveLength(3)
})

test('redrive sends back what a worker can read, within the filter', async () => {
  const { dlq, list, queued } = await stageWith(hint('a'), hint('b'), 'junk')
  expect((await dlq('redrive', '--all', '--cluster', 'b')).code).toBe(0)
  expect(await queued()).toEqual([hint('b')])
  const rest = await dlq('redrive', '--all')
  expect([rest.code, rest.err]).toEqual([3, expect.stringContaining('pawl dlq drop')])
  expect(await queued()).toEqual([hint('a')])
  expect(await list()).toMatchObject([{ cause: 'Unreadable' }])
  await follow(rest.err, 'pawl dlq drop', 'y\n')
  expect(await list()).toEqual([])
})

test('the commands in its messages lead to the same queues and letters', async () => {
  const { dlq, list } = await stageWith(hint('a'), 'junk')
  const { id } = (await list()).find(({ remedy }) => remedy === 'drop')
  for (const mistake of [await dlq('drop'), await dlq('drop', 'no-such-id')])
    expect((await follow(mistake.err, 'pawl dlq list')).out).toContain(id)
  await follow((await dlq('redrive', id)).err, 'pawl dlq drop', 'y\n')
  expect(await list()).toMatchObject([{ cluster: 'a' }])
})

test('a redrive that cannot send, or is interrupted, loses nothing', async () => {
  const bodies = ['x', 'y', 'z'].map((name) => hint('a', name))
  const broken = await stageWith(...bodies)
  await sqs.client.send(new DeleteQueueCommand({ QueueUrl: broken.url }))
  expect((await broken.dlq('redrive', '--all')).code).toBe(3)
  expect(await broken.list()).toHaveLength(3)

  const cut = await stageWith(...bodies)
  const running = start(['dlq', 'redrive', '--all', ...cut.flags])
  const sent: unknown[] = []
  await until(async () => sent.push(...(await cut.queued())))
  running.interrupt()
  await running.ended
  expect([...sent, ...(await cut.queued()), ...(await cut.list())]).toHaveLength(3)
})

test('drop asks first, and takes only what was named', async () => {
  const { dlq, flags, list } = await stageWith(hint('a'), 'junk')
  const { id } = (await list()).find(({ remedy }) => remedy === 'drop')
  expect((await dlq('drop', id)).err).toContain('Add --yes')
  expect((await start(['dlq', 'drop', id, ...flags], { typed: 'n\n' }).ended).code).toBe(3)
  expect((await dlq('drop', 'no-such-id', id, '--yes')).code).toBe(2)
  expect(await list()).toHaveLength(2)
  expect((await start(['dlq', 'drop', id, ...flags], { typed: 'y\n' }).ended).code).toBe(0)
  expect(await list()).toMatchObject([{ cluster: 'a' }])
})

test('missing or wrong queues are named', async () => {
  expect((await pawl('dlq', 'list')).err).toContain('Say which queues')
  expect((await pawl('dlq', 'drop', '--sqs-endpoint', sqs.endpoint)).err).toContain('or with --all')
  const wrong = await pawl('dlq', 'list', '--stage', 'nope', '--sqs-endpoint', sqs.endpoint)
  expect([wrong.code, wrong.err]).toEqual([
    2,
    expect.stringContaining('no queue such as pawl-nope-'),
  ])
})
