import { describe, expect, it } from 'vitest'
import { NetworkError } from '../../../lib/base/http/errors.ts'
import { kinds } from '../../../lib/clients/kube/kinds.ts'
import { operatorDeployment } from '../../../lib/demo/scenes/bare-metal.ts'
import { controlPlaneMachine } from '../../../lib/demo/scenes/control-plane.ts'
import { controlPlaneNode } from '../../../lib/demo/stand-ins/machine-controller.ts'
import { plan } from '../../../lib/engine/plan.ts'
import { grantsOf } from '../../../lib/operations/manifests/rbac.ts'
import { FINALIZER } from '../../../lib/steps/roll-cpms/ownership.ts'
import { rollCpms } from '../../../lib/steps/roll-cpms/step.ts'
import { OPERATOR, OPERATOR_FINALIZER } from '../../../lib/steps/shared/control-plane/names.ts'
import { TEMPLATE_KEY } from '../../../lib/steps/shared/control-plane/objects.ts'
import { pawl as cli, start } from '../../operations/cli.ts'
import { adviceIn } from '../../support/advice.ts'
import { justBefore } from '../../support/intercept.ts'
import { ownServer, server } from '../../support/own-server.ts'
import { DEAD_WEBHOOK, refuseWrites } from '../../support/refuse-writes.ts'
import { given, original, SET, XLARGE } from './given.ts'
import { SPEC, zonesOf } from './model.ts'

ownServer()

const says = (text) => expect.stringContaining(text)
const changes = ({ writes }) =>
  writes
    .filter((write) => /^(create|delete) Machine/.test(write))
    .map((write) => write.replace(/Machine \S+\//, ''))
const creation = (index) =>
  expect.stringMatching(new RegExp(`^create harbor-4qz8m-master-[a-z0-9]{5}-${index}$`))

/** Reconciles once, and expects this outcome and exactly these creates and deletes. */
async function expectNext(world, expected, ...changed) {
  const outcome = await world.reconcile()
  expect([`${outcome.phase}/${outcome.reason}`, changes(outcome)], outcome.message).toEqual([
    expected,
    changed,
  ])
  return outcome
}

/** The flavor has changed, and index 0 has a replacement that has yet to boot. */
async function begun(setup = {}) {
  const world = await given({ value: XLARGE, ...setup })
  const { child } = await expectNext(world, 'Progressing/Created', creation(0))
  return { ...world, replacement: child.name }
}

describe('a roll', () => {
  it('replaces one index at a time, and reports as the operator would', async () => {
    const world = await given({ value: XLARGE })
    for (const index of [0, 1, 2]) {
      await expectNext(world, 'Progressing/Created', creation(index))
      expect(await world.counts()).toBe(`3/3/${index}`)
      await expectNext(world, 'Progressing/WaitingForReplacement')
      expect(await world.counts()).toBe(`4/3/${index}`)
      await world.tick()
      await expectNext(world, 'Progressing/Deleted', `delete ${original(index)}`)
      expect(await world.counts()).toBe(`4/4/${index + 1}`)
      expect((await expectNext(world, 'Progressing/WaitingForRemoval')).message).toContain(
        'EtcdQuorumOperator',
      )
      expect(await world.condition('Available')).toBe('True/AllReplicasAvailable')
      if (index < 2) await world.tick()
    }
    expect(await world.condition('Progressing')).toBe('True/ExcessReplicas')
    await world.admin.updateStatus(
      kinds.machine,
      await world.pawl.read(kinds.machine, world.ref(original(2))),
      { phase: 'Deleting' },
    )
    await world.nodeUnready(original(2), 0)
    await expectNext(world, 'Progressing/WaitingForRemoval')
    expect([await world.counts(), await world.condition('Progressing')]).toEqual([
      '4/3/3',
      'False/AllReplicasUpdated',
    ])

    expect(await world.settle()).toMatchObject({ phase: 'Available' })
    expect(await world.reconcile()).toMatchObject({ phase: 'Available', writes: [] })
    expect(world.history).toEqual({ created: ['0a', '1b', '2c'], most: 4 })
    const events = await world.pawl.events(world.target.namespace)
    expect(
      events
        .map(({ reason }) => reason)
        .sort()
        .join(),
    ).toBe('Changed,Changed,Changed,Created,Created,Created,Deleted,Deleted,Deleted')
  })

  it('shows in a plan, with what follows the first wait', async () => {
    const { pawl, target, machines } = await given({ value: XLARGE })
    const settings = { mode: 'sole', params: {} } as const
    const request = { step: rollCpms, cluster: pawl.cluster, settings, key: pawl.keyOf(target) }
    const { changes, outcome } = await plan(request, pawl.engine)
    expect(changes.map(({ verb }) => verb)).toEqual(['patch', 'patch', 'patch', 'create'])
    expect(outcome.afterwards).toEqual([
      `delete Machine ${original(0)}`,
      `replace Machine ${original(1)}`,
      `replace Machine ${original(2)}`,
    ])
    expect(await machines()).toHaveLength(3)
  })

  it('makes the same changes when every message is delivered twice', async () => {
    const world = await given({ value: XLARGE })
    const twice = async () => {
      await world.tick()
      await Promise.all([0, 1].map(() => world.pawl.run(world.target, { kind: 'hint' })))
    }
    expect(await world.pawl.settle(world.target, twice)).toMatchObject({ phase: 'Available' })
    expect(world.history).toEqual({ created: ['0a', '1b', '2c'], most: 4 })
  })

  it('makes a Machine from the whole template, after the finalizer and the owner references', async () => {
    const value = { tags: [], serverMetadata: {}, addedLater: 1 }
    const world = await given({ before: '---ab', value, set: { machineNamePrefix: 'cp' } })
    const taints = [{ key: 'a', effect: 'NoSchedule' }]
    const template = { [TEMPLATE_KEY]: { metadata: { annotations: { a: 'b' } }, spec: { taints } } }
    const set = await world.admin.mergePatch(SET, world.target, { spec: { template } })
    const { writes, child } = await expectNext(
      world,
      'Progressing/Created',
      expect.stringMatching(/^create cp-\w{5}-2$/),
    )
    expect(writes.slice(1, 4).map((write) => write.replace(/ \S+\//, ' '))).toEqual([
      'patch ControlPlaneMachineSet cluster',
      `patch Machine ${original(3)}`,
      `patch Machine ${original(4)}`,
    ])
    expect(await world.stored()).toMatchObject({
      metadata: { finalizers: [FINALIZER] },
      status: { unavailableReplicas: 1 },
    })
    expect(await world.condition('Available')).toBe('False/UnavailableReplicas')
    for (const { metadata } of await world.machines())
      expect(metadata.ownerReferences).toMatchObject([
        { uid: set.metadata.uid, controller: true, blockOwnerDeletion: true },
      ])
    const { metadata, spec } = await world.pawl.read(kinds.machine, child)
    expect(metadata).toMatchObject({
      labels: set.spec.selector.matchLabels,
      annotations: { a: 'b' },
    })
    expect(spec).toEqual({
      taints,
      providerSpec: { value: { ...SPEC, availabilityZone: 'c', addedLater: 1 } },
    })
  })

  it.each([
    ['---cab', 'abc'],
    ['dbc', 'abcd'],
    ['bab', 'ab'],
  ])('leaves Machines in %s alone under the domains %s', async (before, domains) => {
    await expectNext(await given({ before, domains }), 'Available/Available')
  })

  it("counts admission's defaults, with one dry run for each spec", async () => {
    const world = await given({ before: 'aba', domains: 'ab', value: { flavor: undefined } })
    const { cluster, requests } = world.pawl
    const { connect } = cluster
    const defaulted = (request) =>
      request.path.includes('dryRun')
        ? {
            ...request,
            body: JSON.parse(
              JSON.stringify(request.body).replace('"image"', '"flavor":"m1.large","image"'),
            ),
          }
        : request
    cluster.connect = (signal) => {
      const { id, send } = connect(signal)
      return { id, send: (request) => send(defaulted(request)) }
    }
    await expectNext(world, 'Available/Available')
    expect(requests.filter(({ path }) => path.includes('dryRun'))).toHaveLength(2)
  })

  it('replaces a Machine that someone deleted, and deletes none', async () => {
    const world = await given()
    await world.remove(original(1))
    expect(changes(await world.settle())).toEqual([creation(1)])
    expect(world.history.created).toEqual(['1b'])
  })

  it('goes in order past a Node that is rebooting, and first to one that stays down', async () => {
    const rebooting = await given({ value: XLARGE })
    await rebooting.nodeUnready(original(2), 19)
    await expectNext(rebooting, 'Progressing/Created', creation(0))

    const down = await given({ value: XLARGE })
    await down.nodeUnready(original(2), 21)
    await expectNext(down, 'Progressing/Created', creation(2))
    await expectNext(down, 'Progressing/Deleted', `delete ${original(2)}`)
  })

  it('comes back by itself when a Node has been unready for too long', async () => {
    const world = await given()
    await world.nodeUnready(original(2), 15)
    expect(await world.reconcile()).toMatchObject({
      phase: 'Available',
      recheckAfterSeconds: expect.closeTo(300, -1),
    })
    world.pawl.clock.advance(301)
    await expectNext(world, 'Progressing/WaitingForReplacement')
  })

  it('under OnDelete, waits for deletions and then replaces them all, one in each reconcile', async () => {
    const world = await given({ value: XLARGE, set: { strategy: { type: 'OnDelete' } } })
    expect((await expectNext(world, 'Blocked/AwaitingDelete')).message).toContain(
      'flavor m1.large → m1.xlarge',
    )
    await world.remove(original(0))
    await world.remove(original(1))
    await expectNext(world, 'Progressing/Created', creation(0))
    await expectNext(world, 'Progressing/Created', creation(1))
    expect(await world.machines()).toHaveLength(5)
    const last = await world.settle()
    expect([last.reason, changes(last)]).toEqual(['AwaitingDelete', []])
  })
})

describe('the original stays', () => {
  it('when its replacement fails, which goes once the template is put back', async () => {
    const world = await begun()
    const machine = await world.pawl.read(kinds.machine, world.ref(world.replacement))
    await world.admin.updateStatus(kinds.machine, machine, {
      phase: 'Failed',
      errorMessage: 'no flavor',
    })
    expect((await expectNext(world, 'Blocked/FailedReplacement')).message).toContain('no flavor')
    expect(await world.condition('Degraded')).toBe('True/FailedReplacement')
    expect(await world.condition('Progressing')).toBe('False/OperatorDegraded')
    await world.edit({ flavor: SPEC.flavor })
    const last = await world.settle()
    expect([last.phase, changes(last)]).toEqual(['Available', [`delete ${world.replacement}`]])
  })

  it('while the new Node is not Ready, though that counts as ready; and the wait ends', async () => {
    const world = await begun()
    await world.tick()
    await world.nodeUnready(world.replacement, 1)
    await expectNext(world, 'Progressing/WaitingForReplacement')
    expect(await world.counts()).toBe('4/4/1')
    world.pawl.clock.advance(3600)
    expect((await expectNext(world, 'Blocked/WaitingForReplacement')).message).toContain(
      'certificate request',
    )
  })

  it("if it lacks etcd's hook", async () => {
    const world = await begun()
    await world.tick()
    await world.admin.mergePatch(kinds.machine, world.ref(original(0)), {
      spec: { lifecycleHooks: null },
    })
    await expectNext(world, 'Blocked/EtcdHookMissing')
  })

  it("for as long as etcd's hook does, and the next index is not begun", async () => {
    const world = await begun()
    await world.tick()
    await expectNext(world, 'Progressing/Deleted', `delete ${original(0)}`)
    await expectNext(world, 'Progressing/WaitingForRemoval')
    world.pawl.clock.advance(90 * 60)
    expect((await expectNext(world, 'Blocked/WaitingForRemoval')).message).toContain(
      "Do not remove etcd's hook",
    )
  })

  it('if someone deletes its replacement, which is made again once it has gone', async () => {
    const world = await begun()
    await world.tick()
    await world.remove(world.replacement)
    await expectNext(world, 'Progressing/WaitingForRemoval')
    await world.tick()
    await expectNext(world, 'Progressing/Created', creation(0))
  })

  it.each([
    ['its replacement is deleted', (world) => world.remove(world.replacement)],
    ["its replacement's Node fails", (world) => world.nodeUnready(world.replacement, 0)],
    ['the edit is undone', (world) => world.edit({ flavor: SPEC.flavor })],
    ['the set is deleted', async (world) => world.admin.delete(SET, await world.stored())],
  ])('if %s just before the delete', async (_title, interfere) => {
    const world = await begun()
    await world.tick()
    const raced = await world.reconcile(justBefore(/^delete Machine/, () => interfere(world)))
    expect([raced.reason, changes(raced)]).toEqual(['Changed', []])
  })

  it("if it loses etcd's hook while the delete is on its way", async () => {
    const world = await begun()
    await world.tick()
    const { cluster } = world.pawl
    const { connect } = cluster
    const unhook = () =>
      world.admin.mergePatch(kinds.machine, world.ref(original(0)), {
        spec: { lifecycleHooks: null },
      })
    cluster.connect = (signal) => {
      const { id, send } = connect(signal)
      const raced = (request) => unhook().then(() => send(request))
      return { id, send: (request) => (request.method === 'DELETE' ? raced : send)(request) }
    }
    await expectNext(world, 'Retrying/Conflict')
    await expectNext(world, 'Blocked/EtcdHookMissing')
  })
})

it('an adoption that lands late is undone before the deleted set is let go', async () => {
  const world = await given()
  const { cluster } = world.pawl
  const { connect } = cluster
  const delayed = []
  cluster.connect = (signal) => {
    const { id, send } = connect(signal)
    const delay = (request) => {
      delayed.push(request)
      throw new NetworkError('It timed out.', { sent: true })
    }
    const isAdoption = ({ method, path }) => method === 'PATCH' && path.includes('/machines/')
    return { id, send: async (request) => (isAdoption(request) ? delay(request) : send(request)) }
  }
  await world.pawl.run(world.target, { kind: 'hint' })
  cluster.connect = connect
  await world.admin.delete(SET, await world.admin.get(SET, world.target))
  expect((await world.pawl.run(world.target, { kind: 'hint' })).writes).toEqual([])

  expect(await connect(undefined).send(delayed[0])).toMatchObject({ status: 200 })
  world.pawl.clock.advance(61)
  await world.pawl.run(world.target, { kind: 'manual' })
  expect(await world.admin.get(SET, world.target)).toBeUndefined()
  const machines = await world.admin.list(kinds.machine, { namespace: world.target.namespace })
  expect(machines.map(({ metadata }) => metadata.ownerReferences)).toEqual([[], [], []])
})

describe('a create', () => {
  it('that lands late, after another edit, gives no second replacement', async () => {
    const world = await given({ value: XLARGE })
    const { cluster } = world.pawl
    const { connect } = cluster
    const delayed = []
    cluster.connect = (signal) => {
      const { id, send } = connect(signal)
      const delay = ({ body }) => {
        delayed.push(body)
        throw new NetworkError('It timed out.', { sent: true })
      }
      const isCreate = ({ method, path }) =>
        method === 'POST' && /\/machines\?(?!dryRun)/.test(path)
      return { id, send: async (request) => (isCreate(request) ? delay(request) : send(request)) }
    }
    await expectNext(world, 'Retrying/Unreachable')
    cluster.connect = connect
    // This edit would send the next reconcile to another index, where no name protects it.
    await world.edit({ flavor: SPEC.flavor })
    await world.admin.mergePatch(SET, world.target, {
      spec: { template: { [TEMPLATE_KEY]: { failureDomains: { openstack: zonesOf('abd') } } } },
    })
    expect((await world.pawl.run(world.target, { kind: 'hint' })).writes).toEqual([])
    await world.admin.mergePatch(SET, world.target, {
      spec: { template: { [TEMPLATE_KEY]: { failureDomains: { openstack: zonesOf('abc') } } } },
    })
    await world.edit({ flavor: 'm1.2xlarge' })

    const { name } = (await world.admin.create(kinds.machine, delayed[0])).metadata
    world.pawl.clock.advance(61)
    await expectNext(world, 'Progressing/Deleted', `delete ${name}`)
    await expectNext(world, 'Progressing/Created', `create ${name}`)
    expect(await world.settle()).toMatchObject({ phase: 'Available' })
    expect(world.history).toEqual({ created: ['0a', '1b', '2c'], most: 4 })
  })

  it('that fails 15 times in a row sets the condition Error, until one works', async () => {
    const world = await given({ value: XLARGE })
    const { cluster } = world.pawl
    const { connect } = cluster
    cluster.connect = (signal) => {
      const { id, send } = connect(signal)
      const refuse = () => Promise.reject(new NetworkError('It was refused.', { sent: false }))
      const isCreate = ({ method, path }) =>
        method === 'POST' && /\/machines\?(?!dryRun)/.test(path)
      return { id, send: (request) => (isCreate(request) ? refuse() : send(request)) }
    }
    const errorAfter = async (reconciles: number) => {
      for (let count = 0; count < reconciles; count++)
        await world.pawl.run(world.target, { kind: 'manual' })
      const { conditions } = (await world.admin.get(SET, world.target)).status
      const { status, reason } = conditions.find(({ type }) => type === 'Error')
      return `${status}/${reason}`
    }
    expect(await errorAfter(15)).toBe('False/AsExpected')
    expect(await errorAfter(1)).toBe('True/ContinuousErrors')
    const { message } = (await world.stored()).status.conditions.find(
      ({ type }) => type === 'Error',
    )
    const [, ...words] = adviceIn(message, 'pawl status').split(' ')
    const { out } = await start(words, { env: { KUBECONFIG: server.kubeconfigPath } }).ended
    expect(out).toMatch(new RegExp(`${world.target.namespace}/cluster .*It was refused`))
    cluster.connect = connect
    expect(await errorAfter(2)).toBe('False/AsExpected')
  })

  it('whose name a stranger has is Blocked', async () => {
    const world = await begun()
    await world.admin.mergePatch(kinds.machine, world.ref(world.replacement), {
      metadata: { labels: null },
    })
    await expectNext(world, 'Blocked/NameConflict')
  })

  it('that the cluster would refuse is never sent', async () => {
    const world = await given({ value: XLARGE })
    refuseWrites(
      world.pawl,
      'machines',
      403,
      'admission webhook denied the request: no such flavor',
    )
    expect(await world.reconcile()).toMatchObject({
      reason: 'TemplateRejected',
      message: says('no such flavor'),
      writes: [],
    })
  })
})

describe('no Machine is written', () => {
  const stranger = {
    apiVersion: 'example.com/v1',
    kind: 'Stack',
    name: 's',
    uid: 'u',
    controller: true,
  }
  it.each([
    ['UnmanagedNodes', 'Node fourth', (world) => world.pawl.arrange(controlPlaneNode('fourth'))],
    [
      'ExcessIndexes',
      original(3),
      (world) => world.pawl.arrange(controlPlaneMachine(world.target.namespace, 3, SPEC)),
    ],
    [
      'MachinesAlreadyOwned',
      'Stack s',
      (world) =>
        world.admin.mergePatch(kinds.machine, world.ref(original(1)), {
          metadata: { ownerReferences: [stranger] },
        }),
    ],
  ])('under %s', async (reason, cause, arrange) => {
    const world = await given({ value: XLARGE })
    await arrange(world)
    const writes = [expect.stringMatching(/ status$/)]
    expect(await world.reconcile()).toMatchObject({
      phase: 'Blocked',
      reason,
      message: says(cause),
      writes,
    })
    expect(await world.condition('Degraded')).toBe(`True/${reason}`)
  })

  it('while a new Node has yet to be linked to its Machine', async () => {
    const world = await begun()
    await world.pawl.arrange(controlPlaneNode(world.replacement))
    await expectNext(world, 'Progressing/UnmanagedNodes')
    expect(await world.condition('Degraded')).toBe('False/AsExpected')
    world.pawl.clock.advance(30 * 60)
    expect((await expectNext(world, 'Blocked/UnmanagedNodes')).message).toContain('provider ID')
  })

  it('for an Inactive set, which gets only its status', async () => {
    const world = await given({ value: XLARGE, set: { state: 'Inactive' } })
    expect(await world.reconcile()).toMatchObject({
      reason: 'Inactive',
      writes: [expect.stringMatching(/ status$/)],
    })
    expect(await world.counts()).toBe('3/3/0')
  })

  it("while the operator's webhook keeps the finalizer off", async () => {
    const world = await given({ value: XLARGE })
    refuseWrites(world.pawl, SET.plural, 500, DEAD_WEBHOOK)
    await expectNext(world, 'Blocked/WebhookUnavailable')
    expect((await world.machines()).flatMap(({ metadata }) => metadata.ownerReferences)).toEqual([])
  })

  it('on another platform', async () => {
    const world = await given()
    await world.admin.mergePatch(SET, world.target, {
      spec: { template: { [TEMPLATE_KEY]: { failureDomains: null } } },
    })
    await world.edit({ kind: 'GCPMachineProviderSpec' })
    expect(await world.reconcile()).toMatchObject({
      phase: 'Skipped',
      reason: 'UnsupportedPlatform',
      writes: [],
    })
  })
})

describe('nothing at all is written', () => {
  const rolling = { phase: 'Progressing', reason: 'OperatorRolling', writes: [] }

  it('beside the operator, even with every right; and the wait ends', async () => {
    const editGrants = () => grantsOf('pawl', rollCpms, { mode: 'sole', params: {} })
    const world = await given({ value: XLARGE, options: { mode: 'beside', editGrants } })
    expect(await world.reconcile()).toMatchObject({
      ...rolling,
      message: says('flavor m1.large → m1.xlarge'),
    })
    world.pawl.clock.advance(30 * 60)
    expect(await world.reconcile()).toMatchObject({
      ...rolling,
      phase: 'Blocked',
      message: says(OPERATOR.name),
    })
  })

  it.each(['beside', 'observe'])('by the role of mode %s, which can only read', async (mode) => {
    const grants = grantsOf('pawl', rollCpms, { mode, params: {} }).filter(
      ({ namespace }) => namespace !== 'pawl-system',
    )
    expect(new Set(grants.flatMap(({ verbs }) => verbs))).toEqual(new Set(['get', 'list']))
    const world = await given({ options: { mode } })
    expect(await world.reconcile()).toMatchObject({
      phase: 'Available',
      message: says("without admission's defaults"),
      writes: [],
    })
    await world.edit(XLARGE)
    expect(await world.reconcile()).toMatchObject({
      reason: mode === 'beside' ? 'OperatorRolling' : 'WouldWrite',
      writes: [],
    })
  })

  it('in mode sole while the operator has replicas', async () => {
    const world = await given({ value: XLARGE })
    const operator = world.ref(OPERATOR.name)
    await world.pawl.arrange({ ...operatorDeployment(OPERATOR.name), metadata: operator })
    expect(await world.reconcile()).toMatchObject(rolling)
    await world.admin.mergePatch(kinds.deployment, operator, { spec: { replicas: 0 } })
    await expectNext(world, 'Progressing/Created', creation(0))
  })

  it('in mode sole without the right to try out a Machine', async () => {
    const world = await begun()
    await world.tick()
    const editGrants = (all) =>
      all.map((each) =>
        each.resource === 'machines' && each.verbs.includes('delete')
          ? { ...each, verbs: ['delete'] }
          : each,
      )
    const weaker = await world.reconfigured({ mode: 'sole', editGrants })
    expect(await weaker.reconcile(world.target)).toMatchObject({
      phase: 'Blocked',
      reason: 'Forbidden',
      writes: [],
    })
  })
})

describe('the Machines outlive the set', () => {
  const release = ({ target }, ...flags) =>
    cli(
      'release',
      'roll-cpms',
      `${target.namespace}/cluster`,
      '--yes',
      '--kubeconfig',
      server.kubeconfigPath,
      ...flags,
    )
  const finalize = (world, finalizers) =>
    world.admin.mergePatch(SET, world.target, { metadata: { finalizers } })

  it('when it is deleted in mid-roll: the references go first, even from one that it no longer selects', async () => {
    const world = await begun()
    await finalize(world, [FINALIZER, OPERATOR_FINALIZER])
    await world.admin.mergePatch(kinds.machine, world.ref(original(1)), {
      metadata: { labels: null },
    })
    await world.admin.delete(SET, await world.stored())
    const beside = await world.reconfigured({ mode: 'beside' })
    expect(await beside.reconcile(world.target)).toMatchObject({
      reason: 'OperatorOwned',
      writes: [],
    })

    const { writes } = await expectNext(world, 'Skipped/Deleted')
    expect(writes.map((write) => write.split(' ')[1])).toEqual([
      ...Array(4).fill('Machine'),
      SET.kind,
    ])
    expect(await world.stored()).toBeUndefined()
    expect((await world.machines()).map(({ metadata }) => metadata.ownerReferences)).toEqual([
      [],
      [],
      [],
      [],
    ])
  })

  it('when an edit that stops the roll has stripped the finalizer too', async () => {
    const world = await begun()
    await world.pawl.arrange(controlPlaneNode('fourth'))
    for (const [reason, value] of [
      ['UnmanagedNodes', {}],
      ['Invalid', { tags: 'no list' }],
    ]) {
      await world.edit(value)
      await finalize(world, null)
      await world.reconcile()
      expect((await world.stored()).metadata.finalizers).toEqual([FINALIZER])
      expect(await world.reconcile()).toMatchObject({ reason, writes: [] })
    }
    await finalize(world, null)
    const beside = await world.reconfigured({ mode: 'beside' })
    expect(await beside.reconcile(world.target)).toMatchObject({ reason: 'Invalid', writes: [] })
  })

  it('when it is deleted beside the operator: the command in the message takes the finalizer off', async () => {
    const world = await given()
    await world.settle()
    await finalize(world, [FINALIZER, OPERATOR_FINALIZER])
    await world.admin.delete(SET, await world.stored())
    const { message } = await (await world.reconfigured({ mode: 'beside' })).reconcile(world.target)
    const [, ...words] = adviceIn(message, 'pawl release').split(' ')
    expect((await cli(...words, '--yes', '--kubeconfig', server.kubeconfigPath)).code).toBe(0)
    expect((await world.stored()).metadata.finalizers).toEqual([OPERATOR_FINALIZER])
  })

  it("when it is released: the finalizer comes off only beside the operator's, or after the references", async () => {
    const world = await given()
    await world.settle()
    expect(await release(world)).toMatchObject({ code: 2, err: says('would delete its Machines') })
    await finalize(world, [FINALIZER, OPERATOR_FINALIZER])
    expect(await release(world, '--orphan')).toMatchObject({
      code: 2,
      err: says(`kubectl patch machines.machine.openshift.io ${original(0)}`),
    })
    expect((await release(world)).code).toBe(0)
    expect((await world.stored()).metadata.finalizers).toEqual([OPERATOR_FINALIZER])

    await finalize(world, [FINALIZER])
    for (const { metadata } of await world.machines())
      await world.admin.mergePatch(kinds.machine, metadata, { metadata: { ownerReferences: null } })
    expect((await release(world, '--orphan')).code).toBe(0)
    expect((await world.stored()).metadata.finalizers).toEqual([])
  })
})
