import { setImmediate as nextTick } from 'node:timers/promises'
import { expect, it, onTestFinished, vi } from 'vitest'
import { MAX_RECEIVES } from '../../lib/engine/limits.ts'
import { envelope } from '../../lib/engine/message.ts'
import { sweepEnvelope } from '../../lib/engine/sweep/message.ts'
import { memoryBroker } from '../../lib/runtime/serve/memory-broker.ts'
import { CLUSTERS_AT_ONCE, STALL_MS, TURN_MS } from '../../lib/runtime/serve/sweep-turns.ts'

const CONCURRENCY = 4

/** A broker whose consumer holds each key until the test ends it. Keys are `cluster/name`. */
function heldBroker(concurrency = CONCURRENCY) {
  const spec = { name: 'step', batchSize: 1, concurrency, seconds: () => 60 }
  const broker = memoryBroker([spec, { ...spec, name: 'sweep' }])
  const stopping = new AbortController()
  const started = []
  const underWay = new Map()
  const stopped = broker.run(async (_queue, deliveries) => {
    const { key, sweep } = JSON.parse(deliveries[0].body)
    const { cluster, name = 'sweep' } = key ?? sweep
    started.push({ key: `${cluster}/${name}`, deliveries })
    const fails = await new Promise((end) => underWay.set(`${cluster}/${name}`, end))
    return fails ? deliveries.map(({ id }) => id) : []
  }, stopping.signal)
  const settle = () => nextTick().then(() => nextTick())
  return {
    started,
    stopping,
    stopped,
    settle,
    sweep: (clusters) =>
      broker.queue.send(clusters.map((cluster) => sweepEnvelope({ cluster }))).then(settle),
    order: () => started.map(({ key }) => key),
    underWay: () => [...underWay.keys()],
    async send(keys: string, extra = {}, delaySeconds = 0) {
      const envelopes = keys.split(' ').map((key) => {
        const [cluster, name] = key.split('/')
        return envelope({ cluster, step: 'step', namespace: 'n', name }, delaySeconds, extra)
      })
      await broker.queue.send(envelopes).then(settle)
    },
    async end(key: string, { fails = false } = {}) {
      underWay.get(key)(fails)
      underWay.delete(key)
      await settle()
    },
  }
}

/** Stops the clock, in a process whose event loop is this busy. */
function stillTime(utilization = 0) {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  onTestFinished(() => vi.useRealTimers())
  const load = vi.spyOn(performance, 'eventLoopUtilization').mockReturnValue({ utilization })
  onTestFinished(() => load.mockRestore())
}

it('holds a waiting hint once, at its first place in the line', async () => {
  const { send, end, order, underWay } = heldBroker()
  await send('a/1 a/2 a/3 a/4 a/3 a/4 a/3')
  while (underWay().length > 0) await end(underWay()[0])
  expect(order()).toEqual(['a/1', 'a/2', 'a/3', 'a/4'])
})

it('works on a key once at a time, and then hands over each different message that came meanwhile', async () => {
  const { send, end, started } = heldBroker()
  await send('a/1')
  await send('a/1 a/1')
  await send('a/1', { timer: 'token' })
  expect(started).toHaveLength(1)
  await end('a/1')
  const timers = started[1].deliveries.map(({ body }) => JSON.parse(body).timer)
  expect(timers).toEqual([undefined, 'token'])
  await end('a/1')
  expect(started).toHaveLength(2)
})

it('leaves shared slots to others when one cluster hangs, and a slot of its own to each', async () => {
  const { send, underWay } = heldBroker()
  const count = (cluster) => underWay().filter((key) => key.startsWith(cluster)).length
  for (const cluster of 'abcdef') await send(`${cluster}/1 ${cluster}/2 ${cluster}/3`)
  expect([...'abcdef'].map(count)).toEqual([2, 2, 2, 2, 1, 1])
})

it('still gives a cluster four at once of a step with 80, when others that hang have all of those', async () => {
  const { send, underWay } = heldBroker(80)
  const flood = (cluster) => Array.from({ length: 50 }, (_, n) => `${cluster}/${n}`).join(' ')
  for (const cluster of 'abcd') await send(flood(cluster))
  const count = (cluster) => underWay().filter((key) => key.startsWith(cluster)).length
  expect([...'abcd'].map(count)).toEqual([40, 40, 12, 4])
})

it('gives a freed shared slot to the cluster that has waited longest', async () => {
  const { send, end, order } = heldBroker()
  for (const cluster of 'abcdef') await send(`${cluster}/1 ${cluster}/2 ${cluster}/3`)
  const before = order().length
  for (const key of ['a/1', 'b/1', 'e/1']) await end(key)
  expect(order().slice(before)).toEqual(['e/2', 'f/2', 'a/3'])
})

it('sweeps a few clusters at a time, and the next once one has done what its sweep found, or hangs', async () => {
  stillTime()
  const { send, sweep, end, order, settle } = heldBroker()
  const names = Array.from({ length: CLUSTERS_AT_ONCE + 2 }, (_, index) => `c${index}`)
  const swept = () => order().filter((key) => key.endsWith('/sweep')).length
  await sweep(names)
  await send('c0/1')
  await end('c0/sweep')
  expect(swept()).toBe(CLUSTERS_AT_ONCE)
  await send(`${names.at(-1)}/hinted`)
  expect(order().at(-1)).toBe(`${names.at(-1)}/hinted`)
  await end('c0/1')
  expect(swept()).toBe(CLUSTERS_AT_ONCE + 1)
  vi.advanceTimersByTime(STALL_MS)
  await settle()
  expect(swept()).toBe(names.length)
})

it("once a cluster's turn is over, its long work keeps none of its other work waiting", async () => {
  stillTime()
  const { send, sweep, end, underWay, settle } = heldBroker()
  await sweep(Array.from({ length: CLUSTERS_AT_ONCE + 1 }, (_, index) => `c${index}`))
  await send('c0/long c0/next')
  expect(underWay()).not.toContain('c0/long')
  await end('c0/sweep')
  expect(underWay()).toContain('c0/long')
  expect(underWay()).not.toContain('c0/next')
  vi.advanceTimersByTime(STALL_MS)
  await settle()
  expect(underWay()).toContain('c0/next')
})

it('a cluster that keeps finishing work keeps its turn, up to the limit', async () => {
  stillTime()
  const { send, sweep, end, underWay } = heldBroker()
  await sweep(Array.from({ length: CLUSTERS_AT_ONCE * 10 }, (_, index) => `c${index}`))
  await send(Array.from({ length: 20 }, (_, index) => `c0/${index}`).join(' '))
  await end('c0/sweep')
  const own = () => underWay().filter((key) => /^c0\/\d/.test(key))
  for (let passed = 0; passed < TURN_MS; passed += STALL_MS / 2) {
    expect(own()).toHaveLength(1)
    vi.advanceTimersByTime(STALL_MS / 2)
    await end(own()[0])
  }
  expect(own()).toHaveLength(2)
})

it('a process that is busy takes on no more clusters for their being slow', async () => {
  stillTime(1)
  const { sweep, started, settle } = heldBroker()
  await sweep(Array.from({ length: CLUSTERS_AT_ONCE + 1 }, (_, index) => `c${index}`))
  vi.advanceTimersByTime(TURN_MS - 1)
  await settle()
  expect(started).toHaveLength(CLUSTERS_AT_ONCE)
  vi.advanceTimersByTime(1)
  await settle()
  expect(started).toHaveLength(CLUSTERS_AT_ONCE + 1)
})

it('delivers a failed message again with its count, up to the limit', async () => {
  const { send, end, started, underWay } = heldBroker()
  await send('a/1')
  while (underWay().length > 0) await end('a/1', { fails: true })
  const counts = started.map(({ deliveries }) => deliveries[0].receiveCount)
  expect(counts).toEqual(Array.from({ length: MAX_RECEIVES }, (_, index) => index + 1))
})

it('keeps a delayed message back, but not a hint for the same key', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout'] })
  onTestFinished(() => vi.useRealTimers())
  const { send, end, started } = heldBroker()
  await send('a/1', { timer: 'token' }, 30)
  await send('a/1')
  vi.advanceTimersByTime(29_999)
  await end('a/1')
  expect(started).toHaveLength(1)
  vi.advanceTimersByTime(1)
  await nextTick()
  expect(started[1].deliveries).toMatchObject([{ body: expect.stringContaining('token') }])
})

it('starts nothing once it is stopped, and ends with the work under way', async () => {
  const { send, end, order, stopping, stopped } = heldBroker()
  await send('a/1 a/2 a/3')
  stopping.abort()
  await end('a/1')
  expect(await Promise.race([stopped, nextTick('draining')])).toBe('draining')
  await end('a/2')
  await stopped
  expect(order()).toEqual(['a/1', 'a/2'])
})
