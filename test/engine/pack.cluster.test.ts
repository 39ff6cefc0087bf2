import { setTimeout as sleep } from 'node:timers/promises'
import { expect, it } from 'vitest'
import { MAX_PACKED, readMessage, stepMessage } from '../../lib/engine/message.ts'
import { progressing } from '../../lib/engine/outcome.ts'
import { pack } from '../../lib/engine/pack.ts'
import { until } from '../support/cluster.ts'
import { DONE, latch, probe, shapes } from './probe.ts'

async function withPack(count: number) {
  const t = await probe()
  const more = Array.from({ length: count - 1 }, (_, index) => t.addTarget(index + 1))
  const keys = [t.target, ...(await Promise.all(more))].map(t.keyOf)
  return { ...t, keys, packed: pack(keys, () => 0)[0] }
}

const keysOf = (envelopes) => envelopes.map(({ body }) => body.key)

it('many keys make several packs, which can be read and name each key once', () => {
  const keys = Array.from({ length: 2 * MAX_PACKED + 1 }, (_, index) => ({
    cluster: 'c',
    step: 's',
    namespace: `n${index}`,
    name: 'a',
  }))
  const read = pack(keys, () => 0).map(({ body }) => readMessage(stepMessage, JSON.stringify(body)))
  const named = read.flatMap(({ message: { key, also = [] } }) => [key, ...also])
  expect([read.length, named]).toMatchObject([3, keys.map(({ namespace }) => ({ namespace }))])
})

it.each([1, 3])('a pack is worked through %i at a time, as the batch size allows', async (size) => {
  const t = await withPack(5)
  const go = latch()
  t.script.behave = () => go.opened.then(() => DONE)
  const batch = t.newWorker(t.engine, t.fleet, size)(t.delivery(t.packed))
  await until(async () => t.script.runs >= size)
  await sleep(100)
  expect(t.script.runs).toBe(size)
  go.open()
  expect(await batch).toMatchObject({ failed: [], reports: { length: 5 } })
})

it('a pack that hangs keeps no other message of its batch waiting', async () => {
  const t = await withPack(3)
  const other = await t.addTarget('other')
  const go = latch()
  t.script.behave = async ({ metadata }) =>
    metadata.name === other.name ? DONE : go.opened.then(() => DONE)
  const batch = t.newWorker(t.engine, t.fleet, 2)(t.delivery(t.packed), t.hint(other))
  await until(async () => (await t.state(other))?.phase === 'Available')
  go.open()
  expect((await batch).reports).toHaveLength(4)
})

it('the keys that there is no time for are sent on, each by itself', async () => {
  const t = await withPack(3)
  t.script.behave = async () => {
    t.clock.advance(25)
    return DONE
  }
  expect((await t.a(t.delivery(t.packed))).failed).toEqual([])
  expect([keysOf(t.sent), shapes(t.sent)]).toEqual([t.keys.slice(1), ['hint+1', 'hint+1']])
})

it('a pack whose requeue was not sent comes again, and then goes on as single redeliveries', async () => {
  const t = await withPack(3)
  t.script.behave = async () => progressing('Waiting', 'Waiting.')
  const refusing = { ...t.engine, queue: { send: () => Promise.reject(new Error('Refused.')) } }
  const delivery = t.delivery(t.packed)
  expect((await t.newWorker(refusing)(delivery)).failed).toEqual([delivery.id])

  await t.a({ ...delivery, receiveCount: 2 })
  const singles = t.taken()
  expect([keysOf(singles), shapes(singles)]).toEqual([t.keys, Array(3).fill('retry+1')])
  await t.a(...singles.map((each) => t.delivery(each)))
  expect(shapes(t.taken())).toEqual(Array(3).fill('timer+1'))
})
