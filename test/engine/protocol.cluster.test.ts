import { describe, expect, it } from 'vitest'
import { HttpError, NetworkError } from '../../lib/base/http/errors.ts'
import { kinds } from '../../lib/clients/kube/kinds.ts'
import { blocked, failed, progressing, skipped } from '../../lib/engine/outcome.ts'
import { recordRef } from '../../lib/engine/record.ts'
import { DONE, latch, probe, shapes } from './probe.ts'

const WAITING = blocked('Waiting', 'For a person.')

/** Starts worker A on a reconcile that takes the lease, and keeps it there. */
async function holding(t, outcome = WAITING) {
  const [inside, leave] = [latch(), latch()]
  t.script.behave = async (_target, context) => {
    await t.create(context, () => {
      inside.open()
      return leave.opened
    })
    return outcome
  }
  const finished = t.a(t.hint())
  await inside.opened
  t.script.behave = async () => outcome
  return () => {
    leave.open()
    return finished
  }
}

describe('guarantee 1: events are hints', () => {
  it('a message holds a version, a key and at most a token', async () => {
    const t = await probe()
    t.script.behave = async () => WAITING
    await t.a(t.hint())
    expect(t.taken()).toEqual([
      {
        queue: t.step.name,
        group: 'test',
        delaySeconds: 30,
        body: { v: 1, key: t.keyOf(t.target), timer: expect.any(String) },
      },
    ])
  })
})

describe('guarantee 2: one writer per key', () => {
  it('of two workers that both found work to do, one writes and one starts again', async () => {
    const t = await probe()
    await t.a(t.hint())
    t.taken()
    const both = latch()
    let looking = 0
    t.script.behave = async (_target, context) => {
      if (++looking === 2) both.open()
      await both.opened
      await t.create(context)
      return DONE
    }
    const results = await Promise.all([t.a(t.hint()), t.b(t.hint())])
    expect(t.script.made).toHaveLength(1)
    expect(results.map(({ reports }) => reports[0].disposition).sort()).toEqual([
      'conflict',
      'reconciled',
    ])
    expect(shapes(t.taken())).toEqual(['hint+1', 'hint+1'])
  })

  it('a reconcile whose reads predate a whole other reconcile does not write, even if it catches the refusal', async () => {
    const t = await probe()
    const [hasRead, resume] = [latch(), latch()]
    t.script.behave = async (_target, context) => {
      hasRead.open()
      await resume.opened
      await t.create(context).catch(() => {})
      await t.create(context).catch(() => {})
      return failed('Stale', 'Stale.')
    }
    const slow = t.a(t.hint())
    await hasRead.opened
    t.script.behave = (_target, context) => t.create(context).then(() => DONE)
    await t.b(t.hint())
    resume.open()
    await slow
    expect(t.script.made).toHaveLength(1)
    expect(await t.state()).toMatchObject({ phase: 'Available' })
  })

  it('the record is read, or made, before the target that the step sees', async () => {
    const t = await probe()
    await t.a(t.hint())
    const calls = t.requests.map(
      ({ method, path }) => `${method} ${/reconciliations|machines/.exec(path)}`,
    )
    expect(calls).toEqual([
      'GET reconciliations',
      'GET machines',
      'POST reconciliations',
      'GET machines',
      'PATCH reconciliations',
    ])
  })

  it('a target that is gone gets no record', async () => {
    const t = await probe()
    const gone = { ...t.target, name: 'gone' }
    const { reports } = await t.a(t.hint(gone))
    expect(reports[0].outcome).toMatchObject({ phase: 'Skipped', reason: 'TargetGone' })
    expect([await t.record(gone), t.sent]).toEqual([undefined, []])
  })

  it('a lease lasts the time limit and the grace, and the gate shuts at the limit', async () => {
    const t = await probe()
    const started = t.clock.now()
    t.script.behave = async (_target, context) => {
      await t.create(context)
      expect((await t.state()).lease.until).toBe(started + 90_000)
      t.clock.advance(30)
      await t.create(context)
      return DONE
    }
    await t.a(t.hint())
    expect(t.script.made).toHaveLength(1)
    expect(await t.state()).toMatchObject({
      phase: 'Retrying',
      message: expect.stringContaining('time limit'),
    })
  })

  it.each([
    ['a reset', new NetworkError('reset', { sent: true }), 'timer+60'],
    ['a 502', new HttpError('bad gateway', { status: 502 }), 'timer+60'],
    ['a 400', new HttpError('refused', { status: 400 }), 'timer+1'],
    ['a refused connection', new NetworkError('refused', { sent: false }), 'timer+1'],
  ])('rule 6: after a create that met %s', async (_name, error, timer) => {
    const t = await probe()
    t.script.behave = (_target, context) => t.create(context, () => Promise.reject(error))
    await t.a(t.hint())
    expect(shapes(t.taken())).toEqual([timer])

    await t.edit()
    t.clock.advance(59)
    await t.b(t.hint())
    expect(t.script.made).toHaveLength(timer === 'timer+60' ? 1 : 2)
  })

  it('an idempotent write in doubt frees the lease as usual', async () => {
    const t = await probe()
    const reset = () => Promise.reject(new NetworkError('reset', { sent: true }))
    t.script.behave = (_target, { write }) => write('delete thing', reset, { idempotent: true })
    await t.a(t.hint())
    expect((await t.state()).lease).toBeUndefined()
  })

  it('the lease outlasts a write that the step did not wait for', async () => {
    const t = await probe()
    const began = latch()
    let holdAtItsEnd: unknown
    t.script.behave = async (_target, context) => {
      void t.create(context, async () => {
        began.open()
        for (let turn = 0; turn < 5; turn++) holdAtItsEnd = (await t.state()).lease
      })
      await began.opened
      return DONE
    }
    await t.a(t.hint())
    expect(holdAtItsEnd).toBeDefined()
    expect((await t.state()).lease).toBeUndefined()
  })
})

describe('guarantee 3: no lost wake-up', () => {
  it('hints during a lease mark the record once, and its holder then sends one hint', async () => {
    const t = await probe()
    const release = await holding(t)
    await t.b(t.hint())
    const { resourceVersion } = (await t.record(t.target)).metadata
    await t.b(t.hint())
    expect((await t.record(t.target)).metadata.resourceVersion).toBe(resourceVersion)
    expect([t.script.runs, t.sent]).toEqual([1, []])
    await release()
    expect(shapes(t.taken())).toEqual(['timer+30', 'hint+1'])
  })

  it('a redelivery that finds a lease comes back when it expires, and then runs', async () => {
    const t = await probe()
    const release = await holding(t)
    await t.b({ ...t.hint(), receiveCount: 2 })
    const again = t.taken()
    expect(shapes(again)).toEqual(['retry+90'])
    t.clock.advance(90)
    await t.b(t.delivery(again[0]))
    expect(await t.state()).not.toHaveProperty('lease')
    expect(shapes(t.taken())).toEqual(['timer+30'])
    expect((await release()).reports[0].disposition).toBe('conflict')
  })

  it('a redelivered requeue runs and is renewed, though its token is spent', async () => {
    const t = await probe()
    t.script.behave = async () => WAITING
    await t.a(t.hint())
    const [timer] = t.taken()
    await t.a(t.delivery(timer))
    t.taken()
    await t.b(t.delivery(timer, 2))
    expect(t.taken()[0].body.timer).toBe((await t.state()).requeue.token)
  })

  it.each([
    { old: WAITING, stale: DONE },
    { old: DONE, stale: WAITING },
  ])('a stale $stale.phase is put right by the confirming hint', async ({ old, stale }) => {
    const t = await probe()
    t.script.behave = async () => old
    await t.a(t.hint())
    t.taken()
    const [hasRead, resume] = [latch(), latch()]
    t.script.behave = async () => {
      hasRead.open()
      await resume.opened
      return stale
    }
    const late = t.a(t.hint())
    await hasRead.opened
    // The cause is undone. Its hint finds the record still true, and so leaves no mark.
    t.script.behave = async () => old
    await t.b(t.hint())
    resume.open()
    await late
    expect((await t.state()).phase).toBe(stale.phase)
    await t.b(t.delivery(t.taken().find(({ body }) => body.confirms)))
    expect((await t.state()).phase).toBe(old.phase)
  })

  it('a worker that has reconciled since the outcome was stored drops the confirming hint', async () => {
    const t = await probe()
    await t.a(t.hint())
    await t.edit()
    await t.a(t.hint())
    const [confirming] = t.taken()
    const dispositionOn = async (worker) =>
      (await worker(t.delivery(confirming))).reports[0].disposition
    await t.b(t.hint())
    expect([await dispositionOn(t.b), await dispositionOn(t.a)]).toEqual(['dropped', 'reconciled'])
  })

  it('a stale first outcome needs none, since the hint of an edit meanwhile stores its own', async () => {
    const t = await probe()
    const [hasRead, resume] = [latch(), latch()]
    t.script.behave = async () => {
      hasRead.open()
      await resume.opened
      return DONE
    }
    const late = t.a(t.hint())
    await hasRead.opened
    t.script.behave = async () => failed('Bad', 'Bad.')
    await t.b(t.hint())
    resume.open()
    expect((await late).reports).toMatchObject([{ disposition: 'conflict' }])
    expect((await t.state()).phase).toBe('Failed')
  })
})

describe('guarantee 4: one requeue per key', () => {
  it('a thousand hints on two workers leave one requeue', async () => {
    const t = await probe()
    t.script.behave = async () => WAITING
    const tenHints = () => Array.from({ length: 10 }, () => t.hint())
    for (let round = 0; round < 50; round++)
      await Promise.all([t.a(...tenHints()), t.b(...tenHints())])
    expect(t.script.runs).toBeLessThanOrEqual(100)
    for (let hop = 0; hop < 2; hop++) await t.a(...t.taken().map((each) => t.delivery(each)))
    expect(shapes(t.taken())).toEqual(['timer+30'])
  })

  it('of two copies of a requeue, one goes on; a replaced one runs only once the record is overdue', async () => {
    const t = await probe()
    t.script.behave = async () => WAITING
    await t.a(t.hint())
    const [old] = t.taken()
    await Promise.all([t.a(t.delivery(old)), t.b(t.delivery(old))])
    // The loser sends its spent token again, which is dropped on arrival.
    t.sent.splice(0, Infinity, ...t.sent.filter(({ body }) => body.timer !== old.body.timer))
    expect(shapes(t.taken()).filter((shape) => shape.startsWith('timer'))).toHaveLength(1)

    t.clock.advance(30 + 59)
    expect((await t.a(t.delivery(old))).reports[0].disposition).toBe('dropped')
    t.clock.advance(1)
    expect((await t.a(t.delivery(old))).reports[0].disposition).toBe('reconciled')
    expect(t.taken()).toHaveLength(1)
  })

  it('a requeue that conflicts with an outside edit of the record still goes on', async () => {
    const t = await probe()
    t.script.behave = async () => WAITING
    await t.a(t.hint())
    const label = { metadata: { labels: { a: 'b' } } }
    t.script.behave = () =>
      t.admin
        .mergePatch(kinds.reconciliation, recordRef('pawl', t.keyOf(t.target)), label)
        .then(() => WAITING)
    for (let hop = 0; hop < 2; hop++) await t.a(...t.taken().map((each) => t.delivery(each)))
    expect(shapes(t.taken())).toEqual(['timer+30'])
  })

  it('a redelivery during the backoff renews the requeue, and looks only if the target changed', async () => {
    const t = await probe()
    t.script.behave = () => Promise.reject(new Error('Slow.'))
    await t.a(t.hint())
    const [lost] = t.taken()
    await t.a(t.delivery(lost, 2))
    const [renewed, ...others] = t.taken()
    expect([t.script.runs, others]).toEqual([1, []])
    expect(await t.state()).toMatchObject({ failures: 1, requeue: { token: renewed.body.timer } })

    await t.admin.mergePatch(kinds.machine, t.target, { spec: { providerID: 'changed' } })
    await t.a(t.delivery(lost, 2))
    expect(t.script.runs).toBe(2)
  })

  it.each([
    ['fail', () => Promise.reject(new Error('Slow.'))],
    ['wait', async () => WAITING],
  ])('looks that overlap and all %s leave one timer and nothing else', async (_how, end) => {
    const t = await probe()
    t.script.behave = async () => WAITING
    await t.a(t.hint())
    const [timer] = t.taken()
    const allLooking = latch()
    let looking = 0
    t.script.behave = async () => {
      if (++looking === 4) allLooking.open()
      await allLooking.opened
      return end()
    }
    await Promise.all([1, 2, 2, 2].map((count) => t.b(t.delivery(timer, count))))
    expect(t.taken().map(({ body }) => body.timer)).toEqual([(await t.state()).requeue.token])
  })

  it('a reconcile that conflicts with an older reason to be Blocked is done again', async () => {
    const t = await probe()
    t.script.behave = async () => WAITING
    await t.a(t.hint())
    const [timer] = t.taken()
    const newer = blocked('Waiting', 'For somebody else.')
    t.script.behave = async () => {
      t.script.behave = async () => WAITING
      await t.b(t.delivery(timer))
      t.script.behave = async () => newer
      return newer
    }
    await t.a(t.hint())
    const hints = t.taken().filter(({ body }) => !body.timer)
    for (const hint of hints) await t.a(t.delivery(hint))
    expect((await t.state()).message).toBe(newer.message)
  })

  it("`invoke` leaves the fleet's requeue valid", async () => {
    const t = await probe()
    t.script.behave = async () => WAITING
    await t.a(t.hint())
    const [timer] = t.taken()
    t.script.behave = async () => progressing('Moving', 'Moving.')
    await t.look(t.target)
    expect((await t.a(t.delivery(timer))).reports[0].disposition).toBe('reconciled')
  })
})

describe('guarantee 5: settled is free', () => {
  it.each([DONE, failed('Bad', 'Bad.'), skipped('NotOurs', 'Not ours.')])(
    '$phase: two workers write and send nothing',
    async (outcome) => {
      const t = await probe()
      t.script.behave = async () => outcome
      await t.a(t.hint())
      expect(t.taken()).toEqual([])
      await t.edit()
      await t.a(t.hint())
      expect(shapes(t.taken())).toEqual(['hint+1'])
      t.requests.length = 0
      await Promise.all([t.a(t.hint()), t.b({ ...t.hint(), receiveCount: 2 })])
      expect(t.requests.map(({ method }) => method)).toEqual(['GET', 'GET', 'GET', 'GET'])
      expect(t.sent).toEqual([])
    },
  )
})

describe('guarantee 7: no runaway', () => {
  it('requeues with no change end after 24 hours, and a change starts them again', async () => {
    const t = await probe()
    t.script.behave = async () => WAITING
    await t.a(t.hint())
    t.clock.advance(24 * 3600)
    await t.a(t.delivery(t.taken()[0]))
    expect([t.taken(), (await t.state()).requeue]).toEqual([[], undefined])
    await t.edit()
    await t.a(t.hint())
    expect(shapes(t.taken())).toEqual(['timer+30', 'hint+1'])
  })

  it.each([
    ['Retrying for 24 hours', (error) => Promise.reject(error)],
    ['Failed', async () => failed('Refused', 'Refused.')],
  ])(
    'a write that is refused on every run starts no endless chain when %s',
    async (_name, onRefusal) => {
      const t = await probe()
      const refuse = () => Promise.reject(new HttpError('no', { status: 422 }))
      t.script.behave = (_target, context) => t.create(context, refuse).catch(onRefusal)
      await t.a(t.hint())
      t.clock.advance(24 * 3600)
      for (let hop = 0; hop < 2; hop++) await t.a(...t.taken().map((each) => t.delivery(each)))
      expect(t.sent).toEqual([])
    },
  )

  it('while Retrying, hints wait for the requeue unless the target changed', async () => {
    const t = await probe()
    t.script.behave = () =>
      Promise.reject(new HttpError('busy', { status: 429, headers: { 'retry-after': '5000' } }))
    await t.a(t.hint())
    await t.b(t.hint())
    expect([t.script.runs, shapes(t.taken())]).toEqual([1, ['timer+900']])
    await t.edit()
    await t.b(t.hint())
    expect([t.script.runs, (await t.state()).failures]).toEqual([2, 2])

    await t.admin.delete(kinds.machine, await t.read(kinds.machine, t.target))
    await t.addTarget(0)
    await t.b(t.hint())
    expect((await t.state()).failures).toBe(1)
  })

  it('a status that is undone five times is Contested; one that is already so is not written', async () => {
    const t = await probe()
    t.script.behave = (target, { kube }) =>
      kube.updateStatus(kinds.machine, target, { phase: 'Running' }).then(() => DONE)
    const undo = async () =>
      t.admin.updateStatus(kinds.machine, await t.read(kinds.machine, t.target), {
        phase: 'Failed',
      })
    for (let round = 0; round < 5; round++) {
      expect((await t.look(t.target)).writes).toHaveLength(1)
      expect((await t.look(t.target)).writes).toHaveLength(0)
      await undo()
    }
    expect(await t.look(t.target)).toMatchObject({
      phase: 'Blocked',
      reason: 'Contested',
      writes: [],
    })
  })
})

describe('the record', () => {
  it('when it cannot be stored, the writes are still reported', async () => {
    const t = await probe()
    t.script.behave = (_target, context) => t.create(context).then(() => DONE)
    const cutOff = (effect, perform) =>
      t.script.made.length > 0 && effect.kind === 'record'
        ? Promise.reject(new Error('down'))
        : perform()
    expect(await t.look(t.target, cutOff)).toMatchObject({
      phase: 'Retrying',
      writes: [expect.stringContaining('create')],
    })
  })

  it('keeps what a later release stored, and gets past a member that it cannot read', async () => {
    const t = await probe()
    await t.a(t.hint())
    const ref = recordRef('pawl', t.keyOf(t.target))
    await t.admin.mergePatch(kinds.reconciliation, ref, {
      spec: { later: 1 },
      status: { later: { a: 1 }, timer: 'soon' },
    })
    t.script.behave = (_target, context) => t.create(context).then(() => WAITING)
    await t.a(t.hint())
    expect(await t.read(kinds.reconciliation, ref)).toMatchObject({
      spec: { later: 1 },
      status: {
        later: { a: 1 },
        phase: 'Blocked',
        conditions: [{ type: 'Available', status: 'False' }],
      },
    })
  })

  it('is made again when it is deleted', async () => {
    const t = await probe()
    t.script.behave = async () => WAITING
    await t.a(t.hint())
    await t.admin.delete(kinds.reconciliation, await t.record(t.target))
    await t.a(t.delivery(t.taken()[0]))
    expect(shapes(t.taken())).toEqual(['timer+30'])
  })
})
