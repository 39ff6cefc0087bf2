import { describe, expect, it } from 'vitest'
import * as z from 'zod'
import { kinds } from '../../../lib/clients/kube/kinds.ts'
import { ownerReferenceTo } from '../../../lib/clients/kube/objects.ts'
import { CVO_ARGS, egressPolicy, hostedControlPlane } from '../../../lib/demo/scenes/hosted-cvo.ts'
import { ACCESS, CVO, METRICS_LABEL, THANOS } from '../../../lib/steps/grant-cvo-metrics/names.ts'
import { until } from '../../support/cluster.ts'
import { justBefore } from '../../support/intercept.ts'
import { refuseWrites } from '../../support/refuse-writes.ts'
import { given, OWNED } from './given.ts'

const ALL = ['ServiceAccount', 'Role', 'RoleBinding', 'NetworkPolicy']
const RULES = [{ apiGroups: ['metrics.k8s.io'], resources: ['pods'], verbs: ['get'] }]
const AVAILABLE = { phase: 'Available', reason: 'Available' }
const OFF = { params: { enabled: false } }

const flags = (namespace) => [
  '--use-dns-for-services=true',
  '--metrics-ca-bundle-file=/var/run/secrets/kubernetes.io/serviceaccount/service-ca.crt',
  `--metrics-url=https://thanos-querier.openshift-monitoring.svc:9092?namespace=${namespace}`,
]
const pod = (spec, metadata = {}) => ({ spec: { template: { metadata, spec } } })
const args = (list) => ({ containers: [{ name: CVO, args: list }] })
const onLabel = (operator) => ({
  podSelector: { matchExpressions: [{ key: METRICS_LABEL, operator }] },
})
const roleRef = (name) => ({ apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name })
const changes = ({ writes }) => writes.filter((write) => !write.endsWith(' status'))

async function allowed({ admin, namespace }, attributes = {}, account = ACCESS) {
  const wanted = {
    namespace,
    verb: 'get',
    group: 'metrics.k8s.io',
    resource: 'pods',
    ...attributes,
  }
  const spec = { user: `system:serviceaccount:${namespace}:${account}`, resourceAttributes: wanted }
  const review = await admin.review(kinds.localAccessReview, wanted.namespace, spec, z.any())
  return review.status.allowed
}

async function granted(setup?) {
  const world = await given(setup)
  expect(await world.settle()).toMatchObject(AVAILABLE)
  return world
}

describe('granting', () => {
  it('makes four objects, wires the CVO, and is Available only after the rollout', async () => {
    const world = await given()
    const { namespace, ours } = world
    await until(async () =>
      changes(await world.reconcile()).some((write) => /Deployment/.test(write)),
    )
    expect(await world.reconcile()).toMatchObject({ phase: 'Progressing', writes: [] })
    expect(await world.condition()).toMatchObject({ status: 'False', reason: 'Progressing' })
    expect(await world.settle()).toMatchObject(AVAILABLE)
    expect(await world.condition()).toMatchObject({ status: 'True', observedGeneration: 1 })

    for (const kind of OWNED) {
      const { metadata } = await ours(kind)
      expect(metadata.labels).toEqual({ 'app.kubernetes.io/managed-by': 'pawl' })
      expect(metadata.ownerReferences).toEqual([ownerReferenceTo(world.controlPlane)])
    }
    expect((await ours(kinds.serviceAccount)).imagePullSecrets).toEqual([{ name: 'pull-secret' }])
    expect((await ours(kinds.role)).rules).toEqual(RULES)
    expect((await ours(kinds.roleBinding)).subjects).toEqual([
      { kind: 'ServiceAccount', namespace, name: ACCESS },
    ])
    const peer = {
      namespaceSelector: { matchLabels: { 'network.openshift.io/policy-group': 'monitoring' } },
      podSelector: {
        matchLabels: {
          'app.kubernetes.io/instance': 'thanos-querier',
          'app.kubernetes.io/name': 'thanos-query',
        },
      },
    }
    expect((await ours(kinds.networkPolicy)).spec).toEqual({
      ...onLabel('Exists'),
      policyTypes: ['Egress'],
      egress: [{ to: [peer], ports: [{ port: 9092, protocol: 'TCP' }] }],
    })
    expect(await world.template()).toMatchObject({
      metadata: { labels: { [METRICS_LABEL]: 'true' }, annotations: { [METRICS_LABEL]: 'true' } },
      spec: {
        serviceAccountName: ACCESS,
        automountServiceAccountToken: true,
        ...args([...CVO_ARGS, ...flags(namespace)]),
      },
    })
  })

  it('a second reconcile writes nothing, and the grant is no wider than it must be', async () => {
    const world = await granted()
    expect(await world.reconcile()).toMatchObject({ ...AVAILABLE, writes: [] })
    expect(await allowed(world)).toBe(true)
    for (const wider of [
      { verb: 'list' },
      { verb: 'create' },
      { group: '' },
      { namespace: 'default' },
    ])
      expect(await allowed(world, wider)).toBe(false)
    expect(await allowed(world, {}, 'default')).toBe(false)
  })

  it("keeps the rest of the control plane's status", async () => {
    const theirs = {
      type: 'Available',
      status: 'False',
      reason: 'Starting',
      message: '',
      lastTransitionTime: '2026-01-01T00:00:00Z',
    }
    const desired = { version: '4.21.0', image: 'registry.example.com/release' }
    const status = { controlPlaneVersion: { desired }, version: '4.14.0', nodeCount: 2 }
    const { pawl, target } = await granted({ version: { ...status, conditions: [theirs] } })
    expect((await pawl.read(kinds.hostedControlPlane, target)).status).toMatchObject({
      ...status,
      conditions: [theirs, { type: 'CVOMetricsAccessAvailable' }],
    })
  })

  it('on ROSA with RHOBS, the URL and the policy both name its Prometheus', async () => {
    const roles =
      'controlPlaneOperator imageRegistry ingress kubeCloudController network nodePoolManagement storage'
    const aws = {
      region: 'us-east-1',
      rolesRef: Object.fromEntries(roles.split(' ').map((role) => [`${role}ARN`, 'arn'])),
      resourceTags: [{ key: 'red-hat-managed', value: 'true' }],
    }
    const world = await granted({
      options: { params: { rhobs: true } },
      spec: { platform: { type: 'AWS', aws } },
    })
    expect((await world.template()).spec.containers[0].args.at(-1)).toBe(
      '--metrics-url=http://hypershift-monitoring-stack-prometheus.openshift-observability-operator.svc:9090',
    )
    const [{ to, ports }] = (await world.ours(kinds.networkPolicy)).spec.egress
    expect(ports).toEqual([{ port: 9090, protocol: 'TCP' }])
    expect(to[0].podSelector.matchLabels).toEqual({
      'app.kubernetes.io/instance': 'hypershift-monitoring-stack',
      'app.kubernetes.io/name': 'prometheus',
    })
  })

  it("restores the rule and the binding, and keeps others' pull secrets", async () => {
    const world = await granted()
    const { admin, ref, ours } = world
    const { metadata, subjects } = await ours(kinds.roleBinding)
    await admin.mergePatch(kinds.role, ref(ACCESS), { rules: [{ ...RULES[0], verbs: ['*'] }] })
    await admin.mergePatch(kinds.serviceAccount, ref(ACCESS), {
      imagePullSecrets: [{ name: 'theirs' }],
    })
    await world.remove(kinds.roleBinding, ACCESS)
    await admin.create(kinds.roleBinding, {
      metadata: { ...ref(ACCESS), labels: metadata.labels },
      roleRef: roleRef('other'),
      subjects,
    })
    expect(await world.settle()).toMatchObject(AVAILABLE)
    expect((await ours(kinds.role)).rules).toEqual(RULES)
    expect((await ours(kinds.roleBinding)).roleRef).toEqual(roleRef(ACCESS))
    expect((await ours(kinds.serviceAccount)).imagePullSecrets).toEqual([
      { name: 'theirs' },
      { name: 'pull-secret' },
    ])
  })

  it("replaces another namespace's URL", async () => {
    const world = await given()
    await world.editCvo(pod(args([...CVO_ARGS, ...flags('other'), '--metrics-url', 'again'])))
    await world.settle()
    expect((await world.template()).spec).toMatchObject(
      args([...CVO_ARGS, ...flags(world.namespace)]),
    )
  })

  it('does not overwrite arguments that changed after it read them', async () => {
    const world = await granted()
    await world.editCvo(pod(args(CVO_ARGS)))
    const race = justBefore(/^patch Deployment/, () => world.editCvo(pod(args(['start', '--v=9']))))
    const raced = await world.pawl.look(world.target, race)
    expect(raced).toMatchObject({ phase: 'Retrying', reason: 'Conflict' })
    await world.settle()
    expect((await world.template()).spec).toMatchObject(
      args(['start', '--v=9', '--hypershift=true', ...flags(world.namespace)]),
    )
  })

  it("binds the pod's own account, and leaves it in place on revocation", async () => {
    const world = await given()
    await world.editCvo(pod({ serviceAccountName: 'own' }))
    expect(await world.reconcile()).toMatchObject({ phase: 'Blocked', reason: 'AccountMissing' })
    await world.admin.create(kinds.serviceAccount, { metadata: world.ref('own') })
    expect(await world.settle()).toMatchObject(AVAILABLE)
    expect(await world.present()).toEqual(['Role', 'RoleBinding', 'NetworkPolicy'])
    expect(await allowed(world, {}, 'own')).toBe(true)

    await (await world.reconfigured(OFF)).settle(world.target, world.tick)
    expect((await world.template()).spec).toMatchObject({
      serviceAccountName: 'own',
      automountServiceAccountToken: true,
      ...args(CVO_ARGS),
    })
  })

  it('in observe mode, stops at the first write and confirms a finished grant', async () => {
    const world = await given()
    const observer = await world.reconfigured({ mode: 'observe' })
    expect(await observer.look(world.target)).toMatchObject({ reason: 'WouldWrite', writes: [] })
    expect(await world.present()).toEqual([])
    await world.settle()
    expect(await observer.look(world.target)).toMatchObject({ ...AVAILABLE, writes: [] })
  })
})

describe('the egress trap', () => {
  it.each([
    ['no policy', {}],
    ['only an Ingress policy', { inbound: { policyTypes: ['Ingress'], egress: undefined } }],
    ['a policy for other pods', { etcd: { podSelector: { matchLabels: { app: 'etcd' } } } }],
  ])('with %s it makes none', async (_title, policies) => {
    const world = await granted({ policies })
    expect(await world.present()).toEqual(['ServiceAccount', 'Role', 'RoleBinding'])
  })

  it('deletes its policy when the baseline goes', async () => {
    const world = await granted()
    await world.remove(kinds.networkPolicy, 'management-kas')
    expect(await world.reconcile()).toMatchObject({
      ...AVAILABLE,
      writes: [`delete NetworkPolicy ${world.namespace}/${ACCESS}`],
    })
  })

  it("takes the label off when it would put the pod under someone else's lone policy", async () => {
    const world = await granted({ policies: { 'management-kas': {}, theirs: onLabel('Exists') } })
    await world.remove(kinds.networkPolicy, 'management-kas')
    expect(await world.settle()).toMatchObject(AVAILABLE)
    expect((await world.template()).metadata.labels).toEqual({ app: CVO })
    expect(await world.ours(kinds.networkPolicy)).toBeUndefined()
  })

  it('never stays the only policy of a pod that the label takes out of its baseline', async () => {
    const world = await granted()
    await world.pawl.arrange(egressPolicy(world.ref('management-kas'), onLabel('DoesNotExist')))
    expect(await world.reconcile()).toMatchObject({ phase: 'Blocked', reason: 'EgressConflict' })
    expect(await world.ours(kinds.networkPolicy)).toBeUndefined()
  })
})

describe('revoking', () => {
  it('takes everything back, and the account only after the rollout', async () => {
    const world = await given()
    const before = await world.template()
    await world.settle()
    const off = await world.reconfigured(OFF)
    expect(await off.look(world.target)).toMatchObject({ phase: 'Progressing' })
    expect(await world.present()).toEqual(['ServiceAccount'])

    const revoked = { phase: 'Available', reason: 'Revoked' }
    expect(await off.settle(world.target, world.tick)).toMatchObject(revoked)
    expect(await world.present()).toEqual([])
    expect(await world.template()).toEqual(before)
    expect(await world.condition()).toMatchObject({ status: 'False', reason: 'Revoked' })
    await until(async () => !(await allowed(world)))
    expect(await off.look(world.target)).toMatchObject({ ...revoked, writes: [] })
  })

  it('waits for a finalizer without deleting again, and needs no Deployment', async () => {
    const world = await granted()
    const hold = (finalizers) =>
      world.admin.mergePatch(kinds.role, world.ref(ACCESS), { metadata: { finalizers } })
    await hold(['example.com/hold'])
    await world.remove(kinds.deployment, CVO)
    const off = await world.reconfigured(OFF)
    await off.look(world.target)
    expect(await off.look(world.target)).toMatchObject({ phase: 'Progressing', writes: [] })
    await hold([])
    expect(await off.look(world.target)).toMatchObject({ reason: 'Revoked' })
    expect(await world.present()).toEqual([])
  })

  it('neither changes nor deletes an object of that name that is not ours', async () => {
    const world = await given()
    const theirs = await world.admin.create(kinds.role, { metadata: world.ref(ACCESS) })
    const outcome = await world.reconcile()
    expect(outcome).toMatchObject({ phase: 'Blocked', reason: 'NameConflict' })
    expect(changes(outcome)).toEqual([])
    const off = await world.reconfigured(OFF)
    expect(await off.look(world.target)).toMatchObject({ reason: 'Revoked' })
    expect(await world.ours(kinds.role)).toEqual(theirs)
  })
})

describe('standing down', () => {
  it.each([
    ['4.14.9', { phase: 'Failed', reason: 'ReleaseTooOld', writes: [] }],
    ['4.9.0', { phase: 'Failed', reason: 'ReleaseTooOld', writes: [] }],
    ['4.15.0-rc.1', { reason: 'Progressing' }],
    ['5.0.0', { reason: 'Progressing' }],
    ['', { phase: 'Progressing', reason: 'VersionUnknown', writes: [] }],
  ])('judges the release "%s"', async (version, expected) => {
    const desired = { version, image: 'registry.example.com/release' }
    const versionStatus = { observedGeneration: 1, availableUpdates: [], desired }
    const world = await given({ version: version ? { versionStatus } : {} })
    expect(await world.reconcile()).toMatchObject(expected)
  })

  it('fails with RHOBS on a cluster that is not ROSA', async () => {
    const world = await given({ options: { params: { rhobs: true } } })
    const expected = { phase: 'Failed', reason: 'RHOBSUnsupported', writes: [] }
    expect(await world.reconcile()).toMatchObject(expected)
  })

  it('no thanos-querier; an earlier condition does not stay True', async () => {
    const [earlier, world] = [await granted(), await given()]
    await world.admin.delete(kinds.service, await world.pawl.read(kinds.service, THANOS))
    const expected = { phase: 'Blocked', reason: 'NoMetricsEndpoint', writes: [] }
    expect(await world.reconcile()).toMatchObject(expected)
    expect(changes(await earlier.reconcile())).toEqual([])
    expect(await earlier.condition()).toMatchObject({ status: 'False', reason: expected.reason })
  })

  it('names the rule that it lacks, and leaves the Deployment alone', async () => {
    const editGrants = (grants) => grants.filter(({ group }) => group !== 'metrics.k8s.io')
    const world = await given({ options: { editGrants } })
    const before = await world.template()
    expect(await world.reconcile()).toMatchObject({
      phase: 'Blocked',
      reason: 'EscalationDenied',
      message: expect.stringContaining(`get pods.metrics.k8s.io in namespace ${world.namespace}`),
    })
    expect(await world.template()).toEqual(before)
  })

  it.each(['beside', 'sole'])('in mode %s it only audits HyperShift', async (mode) => {
    const world = await given({ options: { mode } })
    const { admin, ref, namespace } = world
    const audit = async () => {
      await world.tick()
      const outcome = await world.reconcile()
      expect(changes(outcome)).toEqual([])
      return `${outcome.phase}/${outcome.reason}: ${outcome.message}`
    }
    const owner = { ...ownerReferenceTo(world.controlPlane), controller: true }
    await world.editCvo({ metadata: { ownerReferences: [owner] } })
    expect(await audit()).toMatch(
      /^Blocked\/OperatorOwned.*--enable-cvo-management-cluster-metrics-access/,
    )

    const identity = { serviceAccountName: CVO, automountServiceAccountToken: true }
    const labels = { [METRICS_LABEL]: 'true' }
    await world.editCvo(
      pod({ ...identity, ...args([...CVO_ARGS, ...flags(namespace)]) }, { labels }),
    )
    expect(await audit()).toMatch(/^Blocked\/AccountMissing/)
    await admin.create(kinds.serviceAccount, { metadata: ref(CVO) })
    expect(await audit()).toMatch(/^Blocked\/AccessDenied/)
    await admin.create(kinds.role, { metadata: ref(CVO), rules: RULES })
    const subjects = [{ kind: 'ServiceAccount', ...ref(CVO) }]
    await admin.create(kinds.roleBinding, { metadata: ref(CVO), roleRef: roleRef(CVO), subjects })
    await until(() => allowed(world, {}, CVO))
    expect(await audit()).toMatch(/^Blocked\/EgressBlocked.*port 9092/)
    const egress = [{ ports: [{ port: 9092 }] }]
    await world.pawl.arrange(egressPolicy(ref('metrics-server'), { ...onLabel('Exists'), egress }))
    expect(await audit()).toMatch(/^Available/)
    await world.remove(kinds.networkPolicy, 'management-kas')
    expect(await audit()).toMatch(/^Blocked\/EgressBlocked.*cuts it off/)

    const revoked = await (await world.reconfigured(OFF)).look(world.target)
    expect([revoked.reason, changes(revoked)]).toEqual(['Revoked', []])
  })

  it('paused, and no Deployment; both are requeued', async () => {
    const paused = await (await given({ spec: { pausedUntil: 'true' } })).reconcile()
    expect(paused).toMatchObject({ phase: 'Blocked', reason: 'Paused', writes: [] })
    const world = await given()
    await world.remove(kinds.deployment, CVO)
    const waiting = await world.reconcile()
    expect(waiting).toMatchObject({ phase: 'Progressing', reason: 'WaitingForCVO' })
    expect(await world.present()).toEqual([])
    for (const { report } of [paused, waiting]) expect(report.next).toHaveLength(1)
  })

  it('is paused by "True" too, which a HostedCluster admits and hands down', async () => {
    const world = await given({ spec: { pausedUntil: 'True' } })
    expect(await world.reconcile()).toMatchObject({
      phase: 'Blocked',
      reason: 'Paused',
      writes: [],
    })
  })

  it('goes on when a timed pause ends', async () => {
    const end = Date.now() + 3_600_000
    const world = await given({ spec: { pausedUntil: new Date(end).toISOString() } })
    expect(await world.reconcile()).toMatchObject({
      reason: 'Paused',
      recheckAfterSeconds: expect.closeTo(3600, -2),
    })
    world.pawl.clock.advance(3601)
    await world.settle()
    expect(await world.present()).toEqual(ALL)
  })

  it('leaves a control plane that is being deleted to garbage collection', async () => {
    const world = await given()
    const metadata = { finalizers: ['example.com/hold'] }
    await world.admin.mergePatch(kinds.hostedControlPlane, world.target, { metadata })
    await world.remove(kinds.hostedControlPlane, world.target.name)
    expect(await world.reconcile()).toMatchObject({
      phase: 'Skipped',
      reason: 'TargetGone',
      writes: [],
    })
  })

  it.each([
    [
      'Progressing',
      'it is paused',
      {},
      (world) => until(async () => /roll out/.test((await world.reconcile()).message)),
    ],
    ['VersionUnknown', 'control-plane-operator', { version: {} }, async () => {}],
    ['WaitingForCVO', 'which makes it', {}, (world) => world.remove(kinds.deployment, CVO)],
  ])('ends the wait %s with a remedy', async (reason, remedy, setup, cause) => {
    const world = await given(setup)
    await cause(world)
    expect(await world.reconcile()).toMatchObject({ phase: 'Progressing', reason })
    world.pawl.clock.advance(60 * 60)
    const message = expect.stringContaining(remedy)
    expect(await world.reconcile()).toMatchObject({ phase: 'Blocked', reason, message })
  })

  it('is Blocked, not Retrying, if the cluster finds the wired Deployment invalid', async () => {
    const world = await granted()
    await world.editCvo(pod(args(CVO_ARGS)))
    refuseWrites(world.pawl, 'deployments', 422, 'a policy forbids that flag')
    const message = expect.stringContaining('a policy forbids that flag')
    expect(await world.reconcile()).toMatchObject({ phase: 'Blocked', reason: 'Rejected', message })
  })

  it('adopts its objects again for a restored control plane', async () => {
    const world = await granted()
    await world.remove(kinds.hostedControlPlane, world.target.name)
    const [restored] = await world.pawl.arrange(hostedControlPlane(world.target))
    expect(await world.settle()).toMatchObject(AVAILABLE)
    for (const kind of OWNED)
      expect((await world.ours(kind)).metadata.ownerReferences).toEqual([
        ownerReferenceTo(restored),
      ])
  })

  it('names a missing container', async () => {
    const world = await given()
    const containers = [{ name: 'main', image: 'registry.example.com/cvo' }]
    await world.admin.mergePatch(kinds.deployment, world.ref(CVO), pod({ containers }))
    expect(await world.reconcile()).toMatchObject({ phase: 'Blocked', reason: 'InvalidDeployment' })
    expect(await world.present()).toEqual([])
  })
})
