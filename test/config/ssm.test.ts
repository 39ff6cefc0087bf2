import { afterAll, beforeEach, describe, expect, it } from 'vitest'
import { applyPush, planPush } from '../../lib/runtime/config/ssm/push.ts'
import { hashToken } from '../../lib/runtime/webhook/senders.ts'
import { startSsm } from '../support/ssm.ts'
import { fleet, incompressible, member, push, readers, STAGE, STEP, secretOf } from './fleets.ts'

const ssm = await startSsm()
const { store, calls, faults, values } = ssm
afterAll(ssm.close)
beforeEach(() => {
  values.clear()
  faults.refuse = undefined
})

const DENIED = 'AccessDeniedException'
const withKey = (key) => ({ access: { cluster: { server: 'https://a' }, user: { token: key } } })
const inMode = (mode, more = {}) => ({ steps: { [STEP]: { mode, params: {}, ...more } } })

async function callsOf(work) {
  const before = calls.length
  await work()
  return calls.length - before
}

describe('a push', () => {
  it('says when the fleet has outgrown the concurrency that a deploy gave it', async () => {
    const members = Array.from({ length: 251 }, (_, index) => member(`c${index}`))
    await push(store, fleet(...members.slice(1)))
    expect((await push(store, fleet(...members))).changes.at(-1)).toBe(
      '~ default concurrency 10 → 11, once you deploy again',
    )
  })

  it('says what changes without a secret, and writes nothing the second time', async () => {
    await push(store, fleet(member('a'), member('gone'), member('same')))
    const a = member('a', {
      ...withKey(secretOf('renewed')),
      ...inMode('sole', { namespaces: ['team'], params: { password: secretOf('param') } }),
      tokens: [secretOf('a'), secretOf('next')],
      paused: true,
    })
    const next = { ...fleet(a, member('new'), member('same')), graceSeconds: 90 }
    expect((await push(store, next)).changes).toEqual([
      '~ graceSeconds 60 → 90',
      '~ a: kubeconfig, CAs or proxy replaced',
      '~ a: 1 token added',
      '~ a: paused unset → true',
      `~ a: ${STEP}.mode observe → sole`,
      `~ a: ${STEP}.namespaces unset → ["team"]`,
      `~ a: ${STEP}.params.password changed`,
      '- gone',
      `+ new: ${STEP} (observe); 1 token`,
    ])
    expect([...values.keys()].join()).not.toContain('gone')
    expect(await push(store, next)).toMatchObject({
      changes: [],
      parts: [],
      heads: [],
      removals: [],
    })
  })

  it('stopped at any write, leaves a whole configuration, and the next one finishes', async () => {
    const [oldKey, newKey] = [incompressible(5000), incompressible(5000)]
    const before = fleet(member('a', withKey(oldKey)), member('gone'))
    const after = fleet(member('a', { ...withKey(newKey), ...inMode('sole') }), member('new'))
    await push(store, before)
    const start = new Map(values)
    const { parts, heads } = await push(store, after)
    const end = new Map(values)

    for (let allowed = 0; allowed <= parts.length + heads.length; allowed++) {
      values.clear()
      for (const [name, value] of start) values.set(name, value)
      let writes = 0
      faults.refuse = ({ action }) => !action.startsWith('Get') && ++writes > allowed && DENIED
      await expect(push(store, after)).rejects.toThrow(DENIED)

      const { workers, webhook } = readers(store)
      const names = await workers.names()
      const [a] = await Promise.all(names.map(workers.cluster))
      expect([
        [['a', 'gone'], [oldKey], 'observe'],
        [['a', 'new'], [newKey], 'sole'],
      ]).toContainEqual([names, a.secrets, a.steps[STEP].mode])
      if (await webhook.lookup('new')) expect(names).toContain('new')

      faults.refuse = undefined
      await push(store, after)
      expect(values).toEqual(end)
    }
  })

  it('never writes a name that it deleted, even when a change is taken back', async () => {
    const changed = member('a', { ...withKey('new'), tokens: [secretOf('next')], paused: true })
    const deleted = []
    for (const members of [[member('a')], [changed], [member('a')], [changed], [], [changed]]) {
      const { parts, removals } = await push(store, fleet(...members))
      expect(parts.filter(([name]) => deleted.includes(name))).toEqual([])
      deleted.push(...removals)
    }
    expect(deleted).toHaveLength(14)
    expect((await readers(store).workers.cluster('a')).secrets).toEqual(['new'])
  })

  it('gives way to another push that came between its plan and its writes', async () => {
    const stale = await planPush(store, { app: 'pawl', stage: STAGE }, fleet(member('a')))
    await push(store, fleet(member('b')))
    await expect(applyPush(store, stale)).rejects.toThrow('Another push changed this stage')
    expect(await readers(store).workers.names()).toEqual(['b'])
  })

  it("mends a damaged part, and leaves others' parameters alone", async () => {
    const own = ['my-token', 'webhook/a-token', 'workers/kubeconfigs/a-1']
    const others = [...own.map((name) => `/pawl/${STAGE}/${name}`), `/pawl/${STAGE}-2/workers/head`]
    for (const name of others) values.set(name, 'kept')
    await push(store, fleet(member('a')))
    const whole = new Map(values)
    values.set(
      [...values.keys()].find((name) => name.includes('kubeconfigs/a/')),
      'edited',
    )
    await expect(readers(store).workers.cluster('a')).rejects.toThrow(/incomplete.*config push/)
    await push(store, fleet(member('a')))
    expect(values).toEqual(whole)
    expect(others.map((name) => values.get(name))).toEqual(others.map(() => 'kept'))
  })
})

describe('a warm function', () => {
  it('follows a new mode, kubeconfig and pause within a minute', async () => {
    await push(store, fleet(member('a'), member('b'), member('c')))
    const { workers, clock } = readers(store)
    await Promise.all(['a', 'b', 'c'].map(workers.cluster))
    const a = member('a', { ...withKey('renewed'), ...inMode('sole') })
    await push(store, fleet(a, member('b', { paused: true })))
    clock.advance(30)
    expect(await workers.cluster('a')).toMatchObject({ secrets: ['renewed'], ...inMode('sole') })
    expect(await workers.cluster('b')).toMatchObject(inMode('observe', { paused: true }))
    expect(await workers.cluster('c')).toBeUndefined()
  })

  it.each([
    ['cluster', []],
    ['step', [member('a', { steps: {} })]],
  ])('reads again before it drops a message for a new %s', async (_, before) => {
    await push(store, fleet(...before))
    const { workers, clock } = readers(store)
    await workers.names()
    await push(store, fleet(member('a')))
    clock.advance(1)
    expect(await workers.cluster('a')).toMatchObject(inMode('observe'))
  })

  it('keeps its last good configuration while SSM fails, and asks no more often', async () => {
    await push(store, fleet(member('a')))
    const { workers, webhook, clock, logs } = readers(store)
    const lookUp = () => Promise.all([workers.cluster('a'), webhook.lookup('a')])
    await lookUp()
    faults.refuse = () => DENIED
    clock.advance(3600)
    expect(await callsOf(() => lookUp().then(lookUp))).toBe(2)
    expect(await lookUp()).toMatchObject([
      { name: 'a' },
      { tokenHashes: [hashToken(secretOf('a'))] },
    ])
    expect(logs).toMatchObject([{ msg: 'configuration not reloaded' }, { error: DENIED }])
  })

  it('obeys a pause even if the kubeconfig pushed with it cannot be read', async () => {
    await push(store, fleet(member('a', withKey('old'))))
    const { workers, clock } = readers(store)
    await workers.cluster('a')
    await push(store, fleet(member('a', { ...withKey('new'), paused: true })))
    faults.refuse = ({ input }) => input.Names[0].includes('kubeconfigs') && DENIED
    clock.advance(30)
    const paused = inMode('observe', { paused: true })
    expect(await workers.cluster('a')).toMatchObject({ secrets: ['old'], ...paused })
    faults.refuse = undefined
    clock.advance(30)
    expect(await workers.cluster('a')).toMatchObject({ secrets: ['new'] })
  })
})

it('serves 1,000 clusters with one read each half minute, whatever requests name', async () => {
  const names = Array.from({ length: 1000 }, (_, n) => `cluster-${n}`)
  const rotating = (name) => member(name, { tokens: [secretOf(name), secretOf(`${name} next`)] })
  const { parts, heads } = await planPush(
    store,
    { app: 'pawl', stage: STAGE },
    fleet(...names.map(rotating)),
  )
  for (const [name, value] of [...parts, ...heads]) values.set(name, value)
  expect(Math.max(...[...values.values()].map(({ length }) => length))).toBe(4096)
  expect(values.size).toBeLessThan(1050)

  const { workers, webhook, clock } = readers(store)
  const asked = [...names, ...names.map((name) => `no-${name}`), 'constructor']
  const askAll = () => Promise.all(asked.map(webhook.lookup))
  expect(await callsOf(askAll)).toBeLessThanOrEqual(4)
  expect((await askAll()).filter(Boolean)).toHaveLength(1000)
  expect(await callsOf(() => workers.cluster('cluster-999'))).toBe(3)
  clock.advance(29)
  expect(await callsOf(askAll)).toBe(0)
  clock.advance(1)
  expect(await callsOf(askAll)).toBe(1)
  expect(await callsOf(() => workers.cluster('cluster-999'))).toBe(1)
})

describe('a worker of 1,000 clusters', () => {
  const names = Array.from({ length: 1000 }, (_, n) => `cluster-${(n * 337) % 1000}`)
  async function coldWorker() {
    const all = fleet(...names.toSorted().map((name) => member(name)))
    const { parts, heads } = await planPush(store, { app: 'pawl', stage: STAGE }, all)
    for (const [name, value] of [...parts, ...heads]) values.set(name, value)
    const reading = readers(store)
    await reading.workers.names()
    return reading
  }

  it('reads ten kubeconfigs a call, though their clusters come one by one', async () => {
    const { workers } = await coldWorker()
    const oneByOne = async () => {
      for (const name of names) {
        expect((await workers.cluster(name)).secrets).toEqual([secretOf(`${name} api`)])
      }
    }
    expect(await callsOf(oneByOne)).toBe(100)
  })

  it("reads a batch's ten kubeconfigs in one call", async () => {
    const { workers } = await coldWorker()
    expect(await callsOf(() => Promise.all(names.slice(0, 10).map(workers.cluster)))).toBe(1)
  })

  it('holds no failure against the clusters that a call was to read early', async () => {
    const { workers } = await coldWorker()
    faults.refuse = () => DENIED
    await expect(workers.cluster('cluster-999')).rejects.toThrow(DENIED)
    faults.refuse = undefined
    expect(await workers.cluster('cluster-0')).toMatchObject({ name: 'cluster-0' })
  })
})

it('never uses a kubeconfig that was read early and then replaced', async () => {
  await push(store, fleet(member('a'), member('b', withKey('old'))))
  const { workers, clock } = readers(store)
  await workers.cluster('a')
  await push(store, fleet(member('a'), member('b', withKey('new'))))
  clock.advance(30)
  expect((await workers.cluster('b')).secrets).toEqual(['new'])
})
