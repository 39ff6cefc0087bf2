import { describe, expect, it } from 'vitest'
import { directKube } from '../../../lib/clients/kube/connect.ts'
import { kinds } from '../../../lib/clients/kube/kinds.ts'
import { secret } from '../../../lib/demo/arrange.ts'
import { privatePki } from '../../http/pki.ts'
import { pawl as cli, kubeconfigFor, scratch } from '../../operations/cli.ts'
import { adviceIn } from '../../support/advice.ts'
import { adminAccess, adminKube, freshNamespace, unique } from '../../support/cluster.ts'
import { builtByCapo, capiCluster, FINALIZED, SERVER, stage } from './stage.ts'

const AVAILABLE = { phase: 'Available', reason: 'Available' }
const REFUSED = { phase: 'Blocked', reason: 'OpenStackAuthenticationFailed' }
const PAUSED = { phase: 'Blocked', reason: 'Paused', writes: [] }
const IN_CLUSTER = { labels: { 'cluster.x-k8s.io/cluster-name': 'harbor' } }

const annotate = (web, annotations) => web.patch({ metadata: { annotations } })

async function clusterIdentity(pawl, secretNamespace) {
  const name = unique('shared')
  await pawl.admin.create(kinds.openStackClusterIdentity, {
    metadata: { name },
    spec: {
      secretRef: { namespace: secretNamespace, name: 'cloud-credentials' },
      namespaceSelector: { matchLabels: { cloud: 'shared' } },
    },
  })
  return { type: 'ClusterIdentity', name, cloudName: 'openstack-appcred' }
}

const labelNamespace = (pawl, name, cloud) =>
  pawl.admin.mergePatch(
    kinds.namespace,
    { namespace: '', name },
    { metadata: { labels: { cloud } } },
  )

describe('ensure-server logs in', () => {
  it('through a cluster identity, only while its selector allows', async () => {
    const { pawl, cloud, server, neighbour } = await stage()
    const web = await server({ identityRef: await clusterIdentity(pawl, await neighbour()) })
    expect(await web.reconcile()).toMatchObject({
      ...REFUSED,
      message: expect.stringContaining('does not allow'),
    })
    expect(cloud.requests).toEqual([])
    expect(pawl.requests.filter(({ path }) => path.includes('/secrets/'))).toEqual([])

    await labelNamespace(pawl, pawl.namespace, 'shared')
    expect(await web.settle()).toMatchObject(AVAILABLE)
    await labelNamespace(pawl, pawl.namespace, null)
    cloud.requests.length = 0
    expect(await web.reconcile()).toMatchObject(REFUSED)
    expect(cloud.requests).toEqual([])
    expect(await web.condition('InstanceReady')).toMatchObject({ status: 'True' })
  })

  it('or is Blocked by a certificate that it does not trust, until the Secret has the CA', async () => {
    const pki = privatePki()
    const { pawl, cloud, server } = await stage({ settings: { tls: pki.server } })
    const web = await server()
    expect(await web.reconcile()).toMatchObject({
      ...REFUSED,
      message: expect.stringContaining('cacert'),
    })
    const data = { 'clouds.yaml': cloud.cloudsYaml, cacert: pki.issuing }
    await pawl.arrange(secret(pawl.namespace, 'cloud-credentials', data))
    expect(await web.settle()).toMatchObject(AVAILABLE)
  })

  it('to two regions with one Secret', async () => {
    const { cloud, server } = await stage()
    for (const region of ['RegionOne', 'RegionTwo']) {
      const identityRef = { name: 'cloud-credentials', cloudName: 'openstack', region }
      cloud.requests.length = 0
      await (await server({ identityRef }, { name: region.toLowerCase() })).settle()
      expect(new Set(cloud.requests.flatMap((each) => each.region ?? []))).toEqual(
        new Set([region]),
      )
    }
  })

  it('or says what is wrong with the Secret, and shows none of it', async () => {
    const { pawl, cloud, server } = await stage()
    const web = await server()
    const { password } = cloud.account
    for (const [cloudsYaml, text] of [
      [cloud.cloudsYaml.replace(password, 'marked-wrong-password'), 'Keystone'],
      [cloud.cloudsYaml.replace('openstack:', 'openstak:'), 'no cloud named "openstack"'],
      [`clouds: [${password}`, 'clouds.yaml in Secret'],
    ]) {
      await pawl.arrange(secret(pawl.namespace, 'cloud-credentials', { 'clouds.yaml': cloudsYaml }))
      expect(await web.reconcile()).toMatchObject({
        ...REFUSED,
        message: expect.stringContaining(text),
      })
    }
    await pawl.expectNoLeak(web.ref, [password, 'marked-wrong-password'])
    await web.remove()
  })

  it('or gives advice that can be followed in a namespace that is being deleted', async () => {
    const { pawl, server } = await stage()
    const identityRef = { name: 'absent', cloudName: 'openstack' }
    const web = await server({ identityRef }, { metadata: FINALIZED })
    expect((await web.reconcile()).message).toContain('Create or restore it')
    await pawl.admin.delete(
      kinds.namespace,
      await pawl.read(kinds.namespace, { namespace: '', name: pawl.namespace }),
    )
    await web.markDeleted()
    const { message } = await web.reconcile()
    const [, ...words] = adviceIn(message, 'pawl release STEP NAMESPACE/NAME --orphan')
      .replace('STEP NAMESPACE/NAME', `ensure-server ${pawl.namespace}/web`)
      .split(' ')
    const admin = scratch().write('admin', kubeconfigFor(adminAccess()))
    expect((await cli(...words, '--yes', '--kubeconfig', admin)).code).toBe(0)
    expect(await web.stored()).toBeUndefined()
  })

  it('when confined to a namespace, and names the right that a shared Secret needs', async () => {
    const namespace = await freshNamespace(adminKube())
    const { pawl, cloud, server, credentials } = await stage({ namespaces: [namespace] })
    await pawl.arrange(credentials(namespace))
    builtByCapo(cloud, 'web')
    expect(await (await server({}, { namespace })).reconcile()).toMatchObject(AVAILABLE)

    await labelNamespace(pawl, namespace, 'shared')
    const identityRef = await clusterIdentity(pawl, pawl.namespace)
    const shared = await server({ identityRef }, { namespace, name: 'shared' })
    expect(await shared.reconcile()).toMatchObject({
      ...REFUSED,
      message: expect.stringContaining('a Role'),
    })
  })
})

describe('ensure-server puts in its condition', () => {
  it('a region that the cloud lacks', async () => {
    const { server } = await stage()
    const identityRef = { name: 'cloud-credentials', cloudName: 'openstack', region: 'Nowhere' }
    const web = await server({ identityRef })
    const { phase, reason, message } = await web.reconcile()
    expect([phase, message]).toEqual(['Blocked', expect.stringContaining('region "Nowhere"')])
    expect(await web.condition('Available')).toMatchObject({ reason, message })
    await web.remove()
  })

  it('a right that it lacks', async () => {
    const editGrants = (grants) => grants.filter(({ resource }) => resource !== 'images')
    const { server } = await stage({ editGrants })
    const web = await server({ image: { imageRef: { name: 'rhcos' } } })
    const { reason, message } = await web.reconcile()
    expect(reason).toBe('Forbidden')
    expect(await web.condition('InstanceReady')).toMatchObject({ status: 'False', reason, message })
    expect((await web.reconcile()).writes).toEqual([])
  })
})

describe('ensure-server stands down', () => {
  it('while the Cluster is paused, deletion included', async () => {
    const { pawl, cloud, server, expectEmpty } = await stage()
    const web = await server({}, { metadata: IN_CLUSTER })
    expect(await web.reconcile()).toMatchObject({
      phase: 'Blocked',
      reason: 'ClusterNotFound',
      writes: [],
    })
    await pawl.arrange(capiCluster(pawl.namespace, true))
    const paused = await web.reconcile()
    expect(paused).toMatchObject(PAUSED)
    expect(paused.report.next).toMatchObject([
      { body: { timer: expect.any(String) } },
      { body: { confirms: true } },
    ])
    expect(cloud.requests).toEqual([])

    await pawl.arrange(capiCluster(pawl.namespace))
    expect(await web.settle()).toMatchObject(AVAILABLE)
    const [cluster] = await pawl.arrange(capiCluster(pawl.namespace, true))
    await web.markDeleted()
    expect(await web.reconcile()).toMatchObject(PAUSED)
    await pawl.admin.delete(kinds.capiCluster, cluster)
    await web.remove()
    expectEmpty()
  })

  it('beside CAPO, until the object is opted in and CAPO is paused on it', async () => {
    const { pawl, cloud, server } = await stage({ mode: 'beside' })
    await pawl.arrange(capiCluster(pawl.namespace))
    const web = await server()
    const notPaused = { phase: 'Blocked', reason: 'OperatorNotPaused', writes: [] }
    expect(await web.reconcile()).toMatchObject({
      phase: 'Skipped',
      reason: 'NotOptedIn',
      writes: [],
    })
    await annotate(web, { 'pawl.dev/manage': 'true' })
    expect(await web.reconcile()).toMatchObject(notPaused)
    await annotate(web, { 'cluster.x-k8s.io/paused': '' })
    expect(await web.reconcile()).toMatchObject(notPaused)
    expect(cloud.requests).toEqual([])

    await web.patch({ metadata: IN_CLUSTER })
    expect(await web.settle()).toMatchObject(AVAILABLE)
    await annotate(web, { 'pawl.dev/manage': null })
    expect(await web.reconcile()).toMatchObject({ reason: 'NotOptedIn' })
    await web.markDeleted()
    expect(await web.reconcile()).toMatchObject({ reason: 'NotOptedIn', writes: [] })
  })

  it('in sole mode, for the paused annotation and while CAPO writes the status', async () => {
    const { pawl, server } = await stage()
    const web = await server(
      {},
      { metadata: { annotations: { 'cluster.x-k8s.io/paused': 'false' } } },
    )
    expect(await web.reconcile()).toMatchObject(PAUSED)
    const capo = directKube(adminAccess(), { fieldManager: 'manager' })
    await capo.updateStatus(SERVER, await annotate(web, null), {
      ready: false,
      resolved: { flavorID: '3' },
    })
    expect(await web.reconcile()).toMatchObject({
      phase: 'Blocked',
      reason: 'OperatorOwned',
      writes: [],
    })
    pawl.clock.advance(20 * 60)
    expect(await web.settle()).toMatchObject(AVAILABLE)
    expect((await web.status()).resolved.flavorID).toBe('3')
  })

  it('in observe mode, and still gives a true outcome', async () => {
    const { cloud, server, changes } = await stage({ mode: 'observe' })
    const fresh = await server({ rootVolume: { sizeGiB: 5 } })
    expect(await fresh.reconcile()).toMatchObject({
      phase: 'Blocked',
      reason: 'WouldWrite',
      writes: [],
    })
    const built = await server(
      {},
      { name: 'built', metadata: FINALIZED, status: builtByCapo(cloud, 'built') },
    )
    expect(await built.reconcile()).toMatchObject({ ...AVAILABLE, writes: [] })
    await built.markDeleted()
    expect(await built.reconcile()).toMatchObject({
      reason: 'WouldWrite',
      message: expect.stringContaining('delete instance built'),
    })
    expect(changes()).toEqual([])
  })
})
