import { describe, expect, it } from 'vitest'
import { directKube } from '../../../lib/clients/kube/connect.ts'
import { kinds } from '../../../lib/clients/kube/kinds.ts'
import { pausedCapo } from '../../../lib/demo/stand-ins/capo.ts'
import { pawl as cli, kubeconfigFor, scratch } from '../../operations/cli.ts'
import { adminAccess } from '../../support/cluster.ts'
import { justBefore } from '../../support/intercept.ts'
import { OPT_IN } from '../shared/delegation/stage.ts'
import { capiCluster, hasOldSchema, POOL, SERVER, stage } from './stage.ts'

const AVAILABLE = { phase: 'Available', reason: 'Available' }
const OPTED_IN = { labels: { 'cluster.x-k8s.io/cluster-name': 'harbor' }, annotations: OPT_IN }
const KEPT = ['pawl.dev/openstackservers']

async function given(options = {}) {
  const t = await stage(options)
  await t.pawl.arrange(capiCluster(t.pawl.namespace))
  const secret = () =>
    t.pawl.read(kinds.secret, { namespace: t.pawl.namespace, name: 'cloud-credentials' })
  async function running(name = 'web') {
    const web = await t.server({}, { name, metadata: OPTED_IN })
    expect(await web.settle()).toMatchObject(AVAILABLE)
    return web
  }
  return { ...t, running, secret, finalizers: async () => (await secret()).metadata.finalizers }
}

describe('beside a paused CAPO', () => {
  const capo = () => directKube(adminAccess(), { fieldManager: 'manager' })

  it("a server is Available and quiet, and v0.14's Ready stays byte for byte", async ({ skip }) => {
    const { pawl, cloud, running } = await given({ mode: 'beside' })
    // The CRD of v0.15 refuses what v0.14 writes.
    skip(Boolean(process.env.PAWL_CRD_DIR) && !(await hasOldSchema(pawl)))
    const web = await running()
    const [instance] = cloud.state.servers.values()
    for (const status of ['ACTIVE', 'SHUTOFF', 'ACTIVE']) {
      instance.status = status
      await web.reconcile()
      await pausedCapo.tick(capo(), pawl.namespace)
      const before = await web.stored()
      expect((await web.reconcile()).writes).toEqual([])
      await pausedCapo.tick(capo(), pawl.namespace)
      expect(await web.stored()).toEqual(before)
    }
    expect(await web.condition('Ready')).toEqual({
      type: 'Ready',
      status: 'True',
      lastTransitionTime: expect.any(String),
    })
  })

  it("v0.15's condition for its own login is left to it", async () => {
    const { running } = await given({ mode: 'beside' })
    const web = await running()
    const type = 'OpenStackAuthenticationSucceeded'
    const theirs = {
      type,
      status: 'False',
      reason: 'OpenStackAuthenticationFailed',
      message: 'No route.',
      lastTransitionTime: '2026-01-01T00:00:00Z',
    }
    const others = (await web.status()).conditions.filter((each) => each.type !== type)
    await capo().updateStatus(SERVER, await web.stored(), { conditions: [theirs, ...others] })
    expect(await web.reconcile()).toMatchObject({ ...AVAILABLE, writes: [] })
  })
})

describe('a server that is handed back loses Available, and the last one frees the Secret', () => {
  it.each(['by hand', 'by pawl release'])('%s', async (how) => {
    const { pawl, running, finalizers } = await given({ mode: 'beside' })
    const kubeconfig = scratch().write('admin', kubeconfigFor(adminAccess()))
    const servers = [await running('one'), await running('two')]
    for (const [index, web] of servers.entries()) {
      if (how === 'by hand') {
        await web.patch({
          metadata: { annotations: { 'pawl.dev/manage': null, 'cluster.x-k8s.io/paused': null } },
        })
        await web.reconcile()
      } else {
        await cli(
          'release',
          'ensure-server',
          web.ref.name,
          '--yes',
          '-n',
          pawl.namespace,
          '--kubeconfig',
          kubeconfig,
        )
      }
      expect(await web.condition('Available')).toBeUndefined()
      expect((await web.stored()).metadata.annotations).toEqual({})
      expect(await finalizers()).toEqual(index === 0 ? KEPT : [])
    }
  })
})

describe('the Secret', () => {
  it('is kept until its last server is gone', async () => {
    const { pawl, running, secret, expectEmpty } = await given()
    const [one, two] = [await running('one'), await running('two')]
    await pawl.admin.delete(kinds.secret, await secret())
    await one.remove()
    expect(await secret()).toBeDefined()
    await two.remove()
    expect(await secret()).toBeUndefined()
    expectEmpty()
  })

  it.each([
    ['lacks its user data', { userDataRef: { name: 'missing' } }],
    ['waits for its pool', { floatingIPPoolRef: POOL }],
  ])('is kept for a server that %s, and so has made nothing yet', async (_why, spec) => {
    const { pawl, server, secret, changes } = await given()
    const web = await server(spec)
    await web.reconcile()
    expect((await web.reconcile()).writes).toEqual([])
    await pawl.admin.delete(kinds.secret, await secret())
    await web.remove()
    expect([await secret(), changes()]).toEqual([undefined, []])
  })

  it('is freed by two servers that go at once', async () => {
    const { running, finalizers } = await given()
    const servers = [await running('one'), await running('two')]
    await Promise.all(servers.map((web) => web.remove()))
    expect(await finalizers()).toEqual([])
  })

  it("is freed in one reconcile though another kind's finalizer arrives meanwhile", async () => {
    const { pawl, running, secret, finalizers } = await given()
    const web = await running()
    const patch = { metadata: { finalizers: ['pawl.dev/openstackmachines'] } }
    const race = justBefore(/^patch Secret/, async () =>
      pawl.admin.strategicPatch(kinds.secret, (await secret()).metadata, patch),
    )
    await web.markDeleted()
    let outcome = await web.reconcile(race)
    while (outcome.phase === 'Progressing') {
      pawl.clock.advance(10)
      outcome = await web.reconcile(race)
    }
    expect(outcome).toMatchObject({ phase: 'Skipped' })
    expect(await finalizers()).toEqual(patch.metadata.finalizers)
  })

  it('is freed when an edit names another', async () => {
    const { pawl, running, credentials, finalizers } = await given()
    const web = await running()
    const next = credentials(pawl.namespace)
    next.metadata.name = 'next'
    await pawl.arrange(next)
    await web.patch({ spec: { identityRef: { name: 'next' } } })
    await web.reconcile()
    expect(await finalizers()).toEqual([])
    expect((await pawl.read(kinds.secret, next.metadata)).metadata.finalizers).toEqual(KEPT)
  })

  it("is not kept under release 0.1.0's role, which still makes and deletes servers", async () => {
    const editGrants = (grants) =>
      grants.map((grant) => (grant.resource === 'secrets' ? { ...grant, verbs: ['get'] } : grant))
    const { pawl, running, finalizers, expectEmpty } = await given({ editGrants })
    const web = await running()
    expect((await web.reconcile()).writes).toEqual([])
    expect(await finalizers()).toEqual([])
    await web.remove()
    expectEmpty()
    expect(pawl.logs.filter(({ result }) => result === 'refused')).toEqual([])
  })
})
