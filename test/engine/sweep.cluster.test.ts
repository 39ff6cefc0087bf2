import { expect, it } from 'vitest'
import { NetworkError } from '../../lib/base/http/errors.ts'
import { VERSION } from '../../lib/base/version.ts'
import { kinds } from '../../lib/clients/kube/kinds.ts'
import { available, blocked, failed, progressing } from '../../lib/engine/outcome.ts'
import { recordRef } from '../../lib/engine/record.ts'
import { readHeartbeat } from '../../lib/engine/sweep/heartbeat.ts'
import { createSweepWorker, startSweep } from '../../lib/engine/sweep/sweep.ts'
import { DONE, probe } from './probe.ts'

const EVERY_SECONDS = 300
const ROUNDS = 12

async function sweeping({
  pageSize = undefined,
  intercept = undefined,
  packsResyncs = false,
  definition = {},
  ...options
} = {}) {
  const t = await probe(options, definition)
  const sweeper = {
    fleet: t.fleet,
    engine: { ...t.engine, intercept },
    pageSize,
    packsResyncs,
  }
  const worker = createSweepWorker(sweeper)
  /** One whole sweep, with its continuations. */
  const sweep = async (round = 0) => {
    t.taken()
    await startSweep(sweeper, { time: round * EVERY_SECONDS * 1000, everySeconds: EVERY_SECONDS })
    const [hints, reports] = [[], []]
    for (let sent = t.taken(); sent.length > 0; sent = t.taken()) {
      hints.push(...sent.filter(({ queue }) => queue !== 'sweep'))
      const parts = sent.filter(({ queue }) => queue === 'sweep').map((each) => t.delivery(each))
      reports.push(...(await worker(parts, t.clock.now() + 120_000)).reports)
    }
    return { names: hints.map(({ body }) => body.key.name.split('-').at(-1)), hints, reports }
  }
  /** What two sweeps in a row both enqueue is due for some other reason than its slice. */
  const due = async () => {
    const [first, second] = [await sweep(0), await sweep(1)]
    return first.names.filter((name) => second.names.includes(name))
  }
  const remove = async (ref) => t.admin.delete(kinds.machine, await t.read(kinds.machine, ref))
  const setState = (ref, status) =>
    t.admin.mergePatch(kinds.reconciliation, recordRef('pawl', t.keyOf(ref)), { status })
  const inSeconds = (seconds) => new Date(t.clock.now() + seconds * 1000).toISOString()
  return { ...t, sweep, due, remove, setState, inSeconds }
}

it('guarantee 1: with no event at all, the sweep converges', async () => {
  const t = await sweeping()
  await t.a(...(await t.sweep()).hints.map((each) => t.delivery(each)))
  expect((await t.state()).phase).toBe('Available')
})

it('it enqueues what is new, changed, annotated, deleting, overdue or past its lease', async () => {
  const t = await sweeping()
  const refs = { 0: t.target }
  for (const name of [
    'settled',
    'waiting',
    'held',
    'overdue',
    'expired',
    'deleting',
    'annotated',
  ]) {
    refs[name] = await t.addTarget(name)
    t.script.behave = async () =>
      ['waiting', 'overdue'].includes(name) ? blocked('Waiting', 'Waiting.') : DONE
    await t.look(refs[name])
  }
  await t.look(t.target)
  await t.edit()
  await t.addTarget('new')
  await t.setState(refs.held, {
    hold: { run: 'r', until: t.inSeconds(EVERY_SECONDS + 5), dirty: false },
  })
  await t.setState(refs.expired, { hold: { run: 'r', until: t.inSeconds(-1), dirty: false } })
  await t.setState(refs.overdue, { timer: { due: t.inSeconds(-61) } })
  await t.admin.mergePatch(kinds.machine, refs.annotated, {
    metadata: { annotations: { 'pawl.dev/manage': 'true' } },
  })
  await t.admin.mergePatch(kinds.machine, refs.deleting, {
    metadata: { finalizers: ['a.example/b'] },
  })
  await t.remove(refs.deleting)
  expect(await t.due()).toEqual(['0', 'annotated', 'deleting', 'expired', 'new', 'overdue'])
})

it('each settled object comes up once in a resync period, and the sweep writes only its Lease', async () => {
  const t = await sweeping()
  await t.look(t.target)
  for (const index of [1, 2, 3, 4]) await t.look(await t.addTarget(index))
  t.requests.length = 0
  const names = []
  for (let round = 5; round < 5 + ROUNDS; round++) names.push(...(await t.sweep(round)).names)
  expect(names.sort()).toEqual(['0', '1', '2', '3', '4'])
  const writes = t.requests.filter(({ method }) => method !== 'GET')
  expect(writes.map(({ body }) => body.kind)).toEqual(Array(ROUNDS).fill('Lease'))
  expect(t.requests.find(({ path }) => path.includes('/machines')).accept).toContain(
    'PartialObjectMetadataList',
  )
})

it('packed, each still comes up once in a period, and what has changed never waits in a pack', async () => {
  const t = await sweeping({ packsResyncs: true })
  const refs = [t.target, ...(await Promise.all([1, 2, 3, 4, 5, 6, 7, 8].map(t.addTarget)))]
  for (const ref of refs) await t.look(ref)
  const packs = []
  for (let round = 0; round < ROUNDS; round++) packs.push(...(await t.sweep(round)).hints)
  expect(packs.length).toBeLessThanOrEqual(4)
  expect(Math.max(...packs.map((each) => each.delaySeconds))).toBeLessThanOrEqual(EVERY_SECONDS)
  const { reports } = await t.a(...packs.map((each) => t.delivery(each)))
  expect(reports.map(({ key }) => key.name).sort()).toEqual(refs.map(({ name }) => name))

  await t.edit()
  for (let round = 0; round < ROUNDS; round++) {
    const body = { v: 1, key: t.keyOf(t.target) }
    expect((await t.sweep(round)).hints).toContainEqual(
      expect.objectContaining({ body, delaySeconds: 0 }),
    )
  }
})

it('a target that it finds with no record costs four calls, and one message', async () => {
  const t = await sweeping()
  const { hints } = await t.sweep()
  t.requests.length = 0
  await t.a(t.delivery(hints[0]))
  expect(t.requests.map(({ method }) => method)).toEqual(['GET', 'POST', 'GET', 'PATCH'])
  expect(t.taken()).toEqual([])
})

it('if that target has gone meanwhile, the next sweep removes its record', async () => {
  const t = await sweeping()
  const { hints } = await t.sweep()
  await t.remove(t.target)
  await t.a(t.delivery(hints[0]))
  expect([t.script.runs, (await t.sweep()).reports[0].removed]).toEqual([0, 1])
})

it('it removes the record of a target that is gone, unless it is leased', async () => {
  const t = await sweeping()
  await t.look(t.target)
  await t.remove(t.target)
  await t.setState(t.target, {
    hold: { run: 'r', until: t.inSeconds(5), dirty: false },
  })
  await t.sweep()
  expect(await t.record(t.target)).toBeDefined()
  t.clock.advance(5)
  expect((await t.sweep()).reports).toMatchObject([{ removed: 1 }])
  expect(await t.record(t.target)).toBeUndefined()
})

it('it keeps a record that changed after it was read', async () => {
  const t = await sweeping({
    async intercept({ kind }, perform) {
      if (kind === 'record') await t.look(await t.addTarget(0))
      return perform()
    },
  })
  await t.look(t.target)
  await t.remove(t.target)
  expect((await t.sweep()).reports).toMatchObject([{ removed: 0, failedSteps: [] }])
  expect((await t.state()).phase).toBe('Available')
})

it('a listing that outlasts the time limit goes on where it stopped, and misses no target or orphan', async () => {
  const t = await sweeping({
    pageSize: 2,
    intercept({ kind }, perform) {
      if (kind === 'send') t.clock.advance(80)
      return perform()
    },
  })
  const refs = await Promise.all([1, 2, 3, 4, 5, 6, 7].map(t.addTarget))
  const orphans = [refs[1], refs[6]]
  for (const ref of orphans) {
    await t.look(ref)
    await t.remove(ref)
  }
  const { names, reports } = await t.sweep()
  expect(names).toEqual(['0', '1', '3', '4', '5', '6'])
  expect(reports.map(({ isFinished }) => isFinished)).toEqual([false, false, true])
  expect(await Promise.all(orphans.map(t.record))).toEqual([undefined, undefined])
})

it('a namespace that may not be listed is reported, and hides none after it', async () => {
  const t = await sweeping()
  t.cluster.steps[t.step.name].namespaces = ['deleted', t.namespace]
  expect(await t.sweep()).toMatchObject({
    names: ['0'],
    reports: [{ reached: true, failedSteps: [t.step.name] }],
  })
  expect(t.logs.find(({ msg }) => msg === 'sweep failed').message).toContain(
    'may not list machines',
  )

  await t.a(t.hint({ namespace: '', name: '' }))
  expect(t.taken().map(({ body }) => body.key)).toEqual([t.keyOf(t.target)])
})

it.each([
  { records: 'that fit a page take one listing', pageSize: 3, listings: 1 },
  { records: 'that do not are listed step by step', pageSize: 1, listings: 4 },
])('records $records, and a step that may not list stops no other', async (each) => {
  const t = await sweeping({ pageSize: each.pageSize })
  await t.look(t.target)
  await t.look(await t.addTarget(1))
  const [refused, second] = ['refused', 'second'].map((name) => ({ ...t.step, name }))
  const settings = t.cluster.steps[t.step.name]
  Object.assign(t.cluster.steps, { refused: { ...settings, namespaces: ['x'] }, second: settings })
  t.engine.app.steps = [t.step, refused, second]
  t.requests.length = 0
  const { hints, reports } = await t.sweep()
  const news = hints.filter(({ body }) => body.isNew).map(({ queue }) => queue)
  expect(news).toEqual(['second', 'second'])
  expect(reports).toMatchObject([{ targets: 4, failedSteps: ['refused'] }])
  const listings = t.requests.filter(({ path }) => /\/reconciliations\?(?!.*continue=)/.test(path))
  expect(listings).toHaveLength(each.listings)
})

it('it sees an edit of a label, which raises no generation', async () => {
  const t = await sweeping()
  await t.look(t.target)
  expect(await t.due()).toEqual([])
  await t.admin.mergePatch(kinds.machine, t.target, { metadata: { labels: { a: 'b' } } })
  expect(await t.due()).toEqual(['0'])
  await t.a(t.hint())
  expect(await t.due()).toEqual([])
})

it('it sees any change of an object that has no generation', async () => {
  const t = await sweeping({ definition: { for: kinds.configMap, rules: [] } })
  const metadata = { namespace: t.namespace, name: 'settings' }
  await t.arrange({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { a: '1' } })
  await t.look(metadata)
  expect(await t.due()).toEqual([])
  await t.admin.mergePatch(kinds.configMap, metadata, { data: { a: '2' } })
  expect(await t.due()).toEqual(['settings'])
})

it('it comes back when a live lease expires', async () => {
  const t = await sweeping()
  await t.look(t.target)
  await t.setState(t.target, { hold: { run: 'dead', until: t.inSeconds(90), dirty: false } })
  const { hints } = await t.sweep()
  expect(hints).toMatchObject([{ delaySeconds: expect.closeTo(90, -1.5) }])
  t.clock.advance(hints[0].delaySeconds)
  await t.a(t.delivery(hints[0]))
  expect([t.script.runs, (await t.state()).lease]).toEqual([2, undefined])
})

it('it brings back a settled object for its recheck, which costs no requeue meanwhile', async () => {
  const t = await sweeping()
  const end = t.clock.now() + 1000_000
  t.script.behave = async (_target, { now }) =>
    available('Valid', 'Valid.', { recheckAfterSeconds: (end - now()) / 1000 })
  await t.a(t.hint())
  await t.a(t.hint())
  expect([t.taken(), await t.due()]).toEqual([[], []])
  t.clock.advance(800)
  expect((await t.sweep()).hints).toMatchObject([{ delaySeconds: expect.closeTo(200, -1.7) }])
})

it.each([blocked, failed])(
  'it brings back what a Secret stopped, once that changes (%#)',
  async (stop) => {
    const t = await sweeping({ definition: { rules: [{ on: kinds.secret, verbs: ['get'] }] } })
    const metadata = { namespace: t.namespace, name: 'login' }
    t.script.behave = async (_target, { readSecret }) =>
      (await readSecret(metadata))?.text('password') === 'the right one'
        ? DONE
        : stop('Login', 'No.')
    for (const password of ['a wrong one', 'another wrong one', 'the right one']) {
      await t.a(t.hint())
      expect(await t.due()).toEqual([])
      await t.arrange({ apiVersion: 'v1', kind: 'Secret', metadata, stringData: { password } })
      expect(await t.due()).toEqual(['0'])
    }
    await t.a(t.hint())
    expect([(await t.state()).phase, (await t.state()).secrets]).toEqual(['Available', undefined])
  },
)

it('a Secret that the server cannot read keeps no other object from the sweep', async () => {
  const t = await sweeping({ definition: { rules: [{ on: kinds.secret, verbs: ['get'] }] } })
  t.script.behave = (_target, { readSecret }) =>
    readSecret({ namespace: t.namespace, name: 'login' }).then(() => blocked('Login', 'No.'))
  await t.a(t.hint())
  await t.addTarget('new')
  const { connect } = t.cluster
  t.cluster.connect = (signal) => {
    const { id, send } = connect(signal)
    const broken = { status: 500, headers: {}, text: 'failed to decrypt' }
    return { id, send: async (call) => (call.path.includes('/secrets/') ? broken : send(call)) }
  }
  expect(await t.due()).toEqual(['new'])
})

it('a throttled read is tried again, so the step is not skipped for the round', async () => {
  const t = await sweeping()
  const { connect } = t.cluster
  const refusals = [{ status: 429, headers: { 'retry-after': '1' }, text: '' }]
  t.cluster.connect = (signal) => {
    const { id, send } = connect(signal)
    return { id, send: async (request) => refusals.pop() ?? send(request) }
  }
  expect(await t.sweep()).toMatchObject({ names: ['0'], reports: [{ failedSteps: [] }] })
  expect(refusals).toEqual([])
})

it('it counts the objects by phase, and names those that are stuck', async () => {
  const t = await sweeping()
  const outcomes = {
    0: DONE,
    bad: failed('Bad', 'B.'),
    paused: blocked('Paused', 'P.'),
    slow: progressing('Slow', 'S.'),
  }
  for (const [name, outcome] of Object.entries(outcomes)) {
    t.script.behave = async () => outcome
    await t.look(name === '0' ? t.target : await t.addTarget(name))
  }
  const census = async () => (await t.sweep()).reports[0].census[0]
  expect(await census()).toMatchObject({
    phases: { Available: 1, Failed: 1, Blocked: 1, Progressing: 1 },
    stuck: [{ namespace: t.namespace, reason: 'Bad' }],
  })
  t.clock.advance(30 * 60)
  expect((await census()).stuck.map(({ reason }) => reason)).toEqual(['Bad', 'Slow'])
})

it('it leaves a sign of life, and does without where the role is older', async () => {
  const old = await sweeping({ editGrants: (grants) => grants.filter(({ optional }) => !optional) })
  expect(await old.sweep()).toMatchObject({ names: ['0'], reports: [{ failedSteps: [] }] })
  expect(old.logs.filter(({ level }) => level !== 'info')).toEqual([])

  const t = await sweeping()
  t.clock.advance(365 * 24 * 3600)
  await t.sweep()
  const { body } = t.requests.find(
    ({ method, path }) => method === 'PATCH' && path.includes('/leases/'),
  )
  expect(Date.parse(body.spec.renewTime)).toBeCloseTo(t.clock.now(), -5)
  expect(await readHeartbeat(t.admin, 'pawl')).toMatchObject({ version: VERSION })
})

it('a cluster that does not answer is not reached, even if it has no steps', async () => {
  const t = await sweeping()
  const send = () => Promise.reject(new NetworkError('It was refused.', { sent: false }))
  t.cluster.connect = () => ({ id: 'down', send })
  expect(await t.sweep()).toMatchObject({ reports: [{ reached: false }] })
  t.cluster.steps = {}
  expect(await t.sweep()).toMatchObject({ reports: [{ reached: false }] })
})
