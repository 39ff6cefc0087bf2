import { setImmediate as nextTick, setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, it, onTestFinished } from 'vitest'
import { NetworkError } from '../../lib/base/http/errors.ts'
import { listen } from '../../lib/base/http/listen.ts'
import { apiGroup, kinds } from '../../lib/clients/kube/kinds.ts'
import { kubeObject } from '../../lib/clients/kube/objects.ts'
import { FIRST_REPLY_MS } from '../../lib/engine/limits.ts'
import { envelope } from '../../lib/engine/message.ts'
import { progressing } from '../../lib/engine/outcome.ts'
import { reconcile } from '../../lib/engine/reconcile.ts'
import { CROWD } from '../../lib/engine/slow-start.ts'
import { toCluster } from '../../lib/runtime/config/cluster.ts'
import { until } from '../support/cluster.ts'
import { DONE, latch, probe, shapes } from './probe.ts'

/** A fleet in which the API server of every other cluster is `listener`. */
async function withOther(t, listener) {
  const server = await listen(listener)
  onTestFinished(server.close)
  const access = { ...t.access, cluster: { server: server.url } }
  const other = (name) => toCluster({ ...t.cluster, name, access, allowLoopback: true })
  const fleet = { ...t.fleet, cluster: async (name) => (name === 'test' ? t.cluster : other(name)) }
  const hint = (extra?, key = {}) =>
    t.delivery(envelope({ ...t.keyOf(t.target), cluster: 'other', ...key }, 0, extra))
  return { worker: t.newWorker(t.engine, fleet), hint }
}

/** A worker that waits for the first answer of each of `count` clusters. */
async function withSilent(t, count) {
  const hung = []
  const { worker, hint } = await withOther(t, (_request, response) => hung.push(response))
  const toEach = (name, extra?) =>
    worker(...Array.from({ length: count }, (_, n) => hint(extra, { cluster: `c${n}`, name })))
  const first = toEach('first')
  await until(async () => hung.length === count)
  return { worker, hint, hung, first, toEach }
}

const forbid = (responses) => responses.splice(0).map((each) => each.writeHead(403).end())

describe('guarantee 8: clusters are isolated', () => {
  it('one that hangs delays no other, and is then put off without being called', async () => {
    const t = await probe()
    const hung = []
    const { worker, hint } = await withOther(t, (request) => hung.push(request))
    const batch = worker(hint(), t.hint())
    await until(async () => hung.length > 0 && (await t.state())?.phase === 'Available')
    t.clock.advance(10)
    hung[0].destroy()
    expect((await batch).failed).toEqual([])

    t.taken()
    await worker(hint())
    expect([hung.length, shapes(t.taken())]).toEqual([1, ['retry+1']])
  })

  it('a first try gives up on a silent cluster, and its retry waits on', async () => {
    const t = await probe()
    const hung = []
    const { worker, hint } = await withOther(t, (_request, response) => hung.push(response))
    await worker(hint())
    const [retry] = t.taken()
    expect(shapes([retry])).toEqual(['retry+1'])

    const waiting = worker(t.delivery(retry))
    await sleep(FIRST_REPLY_MS + 500)
    hung[1].writeHead(403).end()
    expect((await waiting).reports).toMatchObject([{ outcome: { phase: 'Blocked' } }])
  })

  it('each of a crowd that is silent is called twice, and all its keys are retried', async () => {
    const t = await probe()
    const count = CROWD + 1
    const { hung, first, toEach } = await withSilent(t, count)
    await Promise.all([first, ...['b', 'c', 'd'].map((name) => toEach(name))])
    expect(hung.length).toBe(2 * count)
    expect(shapes(t.taken())).toEqual(Array(4 * count).fill('retry+1'))

    const later = toEach('e')
    await until(async () => hung.length === 3 * count)
    forbid(hung)
    expect((await later).reports).toHaveLength(count)
  })

  it.each([
    ['is lost', () => {}],
    ['is reset', (response) => response.destroy()],
    ['is refused', (response) => forbid([response])],
  ])('in a crowd, a cluster whose first call %s still gets the others', async (_title, fail) => {
    const t = await probe()
    const { worker, hint, hung, first } = await withSilent(t, CROWD + 1)
    const to = (name) => worker(hint(undefined, { name }))
    const unlucky = to('a')
    await until(async () => hung.length === CROWD + 2)
    const others = Promise.all(['b', 'c', 'd'].map(to))
    const answering = setInterval(() => forbid(hung.splice(CROWD + 2)), 10)
    onTestFinished(() => clearInterval(answering))
    await nextTick()
    fail(hung.at(-1))
    const reports = (await others).flatMap((each) => each.reports)
    expect(reports.map(({ outcome }) => outcome.phase)).toEqual(Array(3).fill('Blocked'))
    for (const response of hung) response.destroy()
    await Promise.all([first, unlucky])
  })

  it.each([
    ['each hint, with no crowd,', CROWD, undefined],
    ['each retry, even in a crowd,', CROWD + 1, { retry: 1 }],
  ])('%s makes a call of its own', async (_title, count, extra) => {
    const t = await probe()
    const { hung, first, toEach } = await withSilent(t, count)
    const more = Promise.all(['b', 'c'].map((name) => toEach(name, extra)))
    await until(async () => hung.length === 3 * count)
    forbid(hung)
    await first
    expect((await more).flatMap(({ reports }) => reports)).toHaveLength(2 * count)
  })

  it("in a crowd, a key does not wait for another key's step", async () => {
    const t = await probe()
    const second = await t.addTarget(1)
    const slow = latch()
    t.script.behave = async ({ metadata }) => {
      if (metadata.name === t.target.name) await slow.opened
      return DONE
    }
    const { worker, hung, first } = await withSilent(t, CROWD + 1)
    const batch = worker(t.hint(), t.hint(second))
    await until(async () => (await t.state(second))?.phase === 'Available')
    slow.open()
    forbid(hung)
    await Promise.all([first, batch])
    expect((await t.state()).phase).toBe('Available')
  })
})

describe('guarantee 9: dead letters are for poison only', () => {
  it('an unreadable or newer message fails alone', async () => {
    const t = await probe()
    const key = t.keyOf(t.target)
    const bad = [
      { id: 'text', body: 'hunter2-not-json', receiveCount: 1 },
      t.delivery({ body: { v: 1, key: { ...key, name: '../secrets' } } }),
      t.delivery({ body: { v: 1, key: { ...key, step: 'another' } } }),
      t.delivery({ body: { v: 2, anything: true } }),
    ]
    const { failed } = await t.a(...bad, t.hint())
    expect(failed).toEqual(bad.map(({ id }) => id))
    expect((await t.state()).phase).toBe('Available')
    expect(JSON.stringify(t.logs)).not.toContain('hunter2')
  })

  it('an API server outage is retried by new messages, with growing delays, and then left to the sweep', async () => {
    const t = await probe()
    const { worker, hint } = await withOther(t, (_request, response) =>
      response.writeHead(503).end(),
    )
    const delays = []
    for (let next = hint(); next; ) {
      expect((await worker(next)).failed).toEqual([])
      const [sent] = t.taken()
      delays.push(...(sent ? [sent.delaySeconds] : []))
      next = sent && t.delivery(sent)
    }
    // Jitter takes up to a quarter off each.
    const isUpTo = (most) => expect.toSatisfy((delay) => delay <= most && delay >= most * 0.75)
    expect(delays).toEqual([1, 2, 4, 8, 16, 32, 64, 128, 256, 300].map(isUpTo))
  })

  it('a refused send brings the message back, until the next failure would make it a dead letter', async () => {
    const t = await probe()
    t.script.behave = () => Promise.reject(new Error('again'))
    const worker = t.newWorker({
      ...t.engine,
      queue: { send: () => Promise.reject(new Error('SQS is down')) },
    })
    const first = t.hint()
    expect((await worker(first)).failed).toEqual([first.id])
    expect((await worker({ ...first, receiveCount: 5 })).failed).toEqual([])
  })

  it('a worker that outlasts the visibility timeout acknowledges nothing', async () => {
    const t = await probe()
    t.script.behave = async () => progressing('Waiting', 'Waiting.')
    const { send } = t.engine.queue
    const freezing = (envelopes) => send(envelopes).then(() => t.clock.advance(60))
    const hint = t.hint()
    const { failed } = await t.newWorker({ ...t.engine, queue: { send: freezing } })(hint)
    expect(failed).toEqual([hint.id])
  })

  it('configuration that cannot be read puts the message off', async () => {
    const t = await probe()
    const worker = t.newWorker(t.engine, {
      cluster: () => Promise.reject(new NetworkError('SSM', { sent: true })),
    })
    expect((await worker(t.hint())).failed).toEqual([])
    expect(shapes(t.taken())).toEqual(['retry+1'])
  })

  it.each([{ cluster: 'left' }, { namespace: 'elsewhere' }])(
    'a key that is not configured (%o) is dropped with one line',
    async (part) => {
      const t = await probe()
      const { failed } = await t.a(t.delivery(envelope({ ...t.keyOf(t.target), ...part }, 0)))
      expect([failed, t.sent, t.requests, t.logs.map(({ msg }) => msg)]).toEqual([
        [],
        [],
        [],
        ['dropped: not configured'],
      ])
    },
  )
})

it('a key with no name wakes every target in its namespace', async () => {
  const t = await probe()
  const second = await t.addTarget(1)
  await t.a(t.hint({ namespace: t.namespace, name: '' }))
  expect(t.taken().map(({ body }) => body.key)).toEqual([t.keyOf(t.target), t.keyOf(second)])
})

describe('modes', () => {
  const statusEventAndLabel = async (target, { kube }) => {
    await kube.updateStatus(kinds.machine, target, { phase: 'Running' })
    await kube.event(target, { type: 'Normal', reason: 'Seen', message: 'Seen.' })
    await kube.mergePatch(kinds.machine, target.metadata, { metadata: { labels: { a: 'b' } } })
    return DONE
  }

  it('beside writes, and logs each write and the reconcile under one id', async () => {
    const t = await probe()
    t.script.behave = statusEventAndLabel
    expect((await t.look(t.target)).writes).toHaveLength(3)
    const events = await t.events(t.namespace)
    expect(events.map(({ reason }) => reason).sort()).toEqual(['Changed', 'Seen'])
    const byPawl = { source: { component: 'pawl' }, reportingComponent: 'pawl' }
    expect(events).toMatchObject([byPawl, byPawl])
    expect(t.logs.map(({ msg }) => msg)).toEqual(['write', 'write', 'write', 'run'])
    expect(t.logs[3]).toMatchObject({
      key: expect.stringContaining(t.target.name),
      run: t.logs[0].run,
      phase: 'Available',
      durationMs: 0,
    })
  })

  it('observe passes over status and Events, stops at a change, and writes only its record', async () => {
    const t = await probe({ mode: 'observe' })
    t.script.behave = statusEventAndLabel
    expect(await t.look(t.target)).toMatchObject({
      phase: 'Blocked',
      reason: 'WouldWrite',
      writes: [],
    })
    const written = t.requests.filter(({ method }) => method !== 'GET')
    expect(written.map(({ path }) => path.includes('/reconciliations'))).toEqual([true, true])
  })

  it('a dry run needs no record and writes nothing, whatever the mode', async () => {
    const t = await probe({ mode: 'sole' })
    t.script.behave = statusEventAndLabel
    const request = {
      step: t.step,
      cluster: t.cluster,
      settings: { mode: 'sole', params: {} },
      key: t.keyOf(t.target),
    }
    const { outcome, preview } = await reconcile(
      { ...request, trigger: { kind: 'manual' }, dryRun: true },
      t.engine,
    )
    expect([outcome.reason, preview.verb]).toEqual(['WouldWrite', 'patch'])
    expect(t.requests.map(({ method }) => method)).toEqual(['GET'])
  })

  it('a paused object or step is not reconciled', async () => {
    const t = await probe()
    const pause = (value) =>
      t.admin.mergePatch(kinds.machine, t.target, {
        metadata: { annotations: { 'pawl.dev/paused': value } },
      })
    await pause('true')
    expect(await t.look(t.target)).toMatchObject({ phase: 'Blocked', reason: 'Paused' })
    await pause(null)
    t.cluster.steps[t.step.name].paused = true
    expect((await t.look(t.target)).message).toContain('fleet.yaml')
    expect(t.script.runs).toBe(0)
  })
})

describe('what a step throws', () => {
  it('a missing right is Blocked, and named', async () => {
    const t = await probe()
    t.script.behave = (_target, { kube }) => kube.get(kinds.secret, t.target, kubeObject)
    expect(await t.look(t.target)).toMatchObject({
      phase: 'Blocked',
      reason: 'Forbidden',
      message: expect.stringContaining(`may not get secrets in namespace ${t.namespace}`),
    })
  })

  it('a missing CRD is Blocked, and named', async () => {
    const absent = apiGroup('absent.example.com', 'v1')('Gadget', 'gadgets')
    const t = await probe({
      editGrants: (all) => [
        ...all,
        { namespace: '', group: absent.group, resource: 'gadgets', verbs: ['get'] },
      ],
    })
    t.script.behave = (_target, { kube }) => kube.get(absent, t.target, kubeObject)
    expect(await t.look(t.target)).toMatchObject({
      reason: 'MissingCRD',
      message: expect.stringContaining('gadgets.absent.example.com'),
    })
  })

  it('no right to the record is Blocked, and is not requeued', async () => {
    const t = await probe({
      editGrants: (all) => all.filter(({ resource }) => resource !== 'reconciliations'),
    })
    expect(await t.look(t.target)).toMatchObject({
      reason: 'Forbidden',
      message: expect.stringContaining('reconciliations.pawl.dev'),
    })
    expect([t.script.runs, t.sent]).toEqual([0, []])
  })

  it('shows no secret', async () => {
    const t = await probe()
    t.script.behave = async (target, { kube, redactor, log }) => {
      redactor.add('marked-password')
      const message = `marked-password ${Buffer.from('marked-password').toString('base64')} ${t.access.user.token}`
      log.info(message, { message })
      await kube.updateStatus(kinds.machine, target, { errorMessage: message })
      await kube.event(target, { type: 'Warning', reason: 'Failed', message })
      throw new Error(message)
    }
    expect((await t.look(t.target)).message).toBe('[redacted] [redacted] [redacted]')
    await t.expectNoLeak(t.target, ['marked-password'])
  })

  it('a step that never returns is given up at its limit, or when the process must stop', async () => {
    const t = await probe({ timeoutSeconds: 1 })
    const inside = latch()
    t.script.behave = () => new Promise(() => {})
    expect((await t.look(t.target)).message).toContain('time limit')

    await t.edit()
    t.cluster.steps[t.step.name].timeoutSeconds = 40
    const cancel = new AbortController()
    t.script.behave = (_target, context) =>
      t.create(context).then(() => new Promise(() => inside.open()))
    const running = t.newWorker({ ...t.engine, cancel: cancel.signal })(t.hint())
    await inside.opened
    cancel.abort()
    await running
    expect(await t.state()).toMatchObject({
      phase: 'Retrying',
      message: 'The process was asked to stop.',
    })
    expect(await t.state()).not.toHaveProperty('lease')
  })
})
