import { execFile } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest'
import { systemClock } from '../../../lib/base/clock.ts'
import { secret } from '../../../lib/demo/arrange.ts'
import { ensureServer as step } from '../../../lib/steps/ensure-server/step.ts'
import { waits } from '../../../lib/steps/ensure-server/waits.ts'
import { adviceIn } from '../../support/advice.ts'
import {
  discoverCloud,
  plainApis,
  projectInventory,
  realCloudAccess,
  removeAll,
  sessionFor,
  uniquePrefix,
} from '../../support/cloud.ts'
import { freshNamespace } from '../../support/cluster.ts'
import { harness } from '../../support/harness.ts'
import { answerClaim, createServer, FINALIZED, forceDelete, markFor, POOL } from './stage.ts'

const AVAILABLE = { phase: 'Available', reason: 'Available' }
const ADOPT = { metadata: { annotations: { 'pawl.dev/adopt': 'true' } } }
const PATIENCE = { timeout: 300_000, interval: 1000 }
const BASE = { microversion: '2.38' }

const prefix = uniquePrefix()
const access = await realCloudAccess()
const session = await sessionFor(access)
const { nova, neutron, cinder } = plainApis(session)
const cloud = await discoverCloud(session)
const pawl = await harness(step, { mode: 'sole', clock: { ...systemClock, advance() {} } })

// With the project to itself, the suite can account for everything in it, not just its own names.
const inventory = (name) => projectInventory(session, process.env.PAWL_CLOUD_EXCLUSIVE ? '' : name)
const credentials = (namespace) =>
  secret(namespace, 'cloud', {
    'clouds.yaml': access.cloudsYaml,
    ...(access.caPem && { cacert: access.caPem }),
  })
const port = { network: { id: cloud.network.id } }

beforeAll(() => pawl.arrange(credentials(pawl.namespace)))
afterAll(() => removeAll(session, prefix), 300_000)

async function server(name, spec = {}, options = {}) {
  const defaults = {
    identityRef: { name: 'cloud', cloudName: access.cloudName },
    flavor: cloud.flavor.name,
    image: { id: cloud.image.id },
    ports: [port],
  }
  const created = await createServer(pawl, { ...defaults, ...spec }, { name, ...options })
  /** As `pawl.settle`, in real time. */
  async function settle(tick?) {
    const writes = []
    for (const giveUp = Date.now() + PATIENCE.timeout; ; await sleep(PATIENCE.interval)) {
      await tick?.()
      const outcome = await created.reconcile()
      writes.push(...outcome.writes)
      const isOver = !['Progressing', 'Retrying'].includes(outcome.phase) || Date.now() > giveUp
      if (isOver) return { ...outcome, writes }
    }
  }
  async function remove() {
    await created.markDeleted()
    expect(await settle()).toMatchObject({ phase: 'Skipped', reason: 'Deleted' })
    expect(await created.stored()).toBeUndefined()
  }
  return { ...created, settle, remove }
}

/** Runs one life, and expects the project to hold afterwards what it held before. */
function leavesNothing(title, life, { runIf = true } = {}) {
  const name = `${prefix}-${title.replace(/\W+/g, '').slice(0, 12).toLowerCase()}.x`
  it.runIf(runIf)(title, async () => {
    const before = await inventory(name)
    await life(name)
    expect(await inventory(name)).toEqual(before)
  })
}

/** What CAPO would have made, by plain calls. */
async function buildAsCapo(name, metadata = {}) {
  const description = 'Created by cluster-api-provider-openstack cluster '
  const fields = { name: `${name}-0`, network_id: cloud.network.id, description }
  const { port } = await neutron.post('ports', { port: fields })
  const body = {
    name,
    metadata,
    flavorRef: cloud.flavor.id,
    imageRef: cloud.image.id,
    networks: [{ port: port.id }],
  }
  const { id } = (await nova.post('servers', { server: body }, BASE)).server
  await vi.waitUntil(
    async () => (await nova.get(`servers/${id}`)).server.status === 'ACTIVE',
    PATIENCE,
  )
  const resolvedPort = { name: fields.name, description, networkID: cloud.network.id }
  return {
    ready: true,
    instanceID: id,
    instanceState: 'ACTIVE',
    resolved: { imageID: cloud.image.id, flavorID: cloud.flavor.id, ports: [resolvedPort] },
    resources: { ports: [{ id: port.id }] },
  }
}

const creates = (writes) => writes.filter((write) => /^create (?!Event)/.test(write))

describe('ensure-server on a real cloud', () => {
  leavesNothing('a plain server, and its namesake in another namespace', async (name) => {
    const namespace = await freshNamespace(pawl.admin)
    await pawl.arrange(
      credentials(namespace),
      secret(pawl.namespace, 'boot', { value: '#cloud-config\n' }),
    )
    const web = await server(name, {
      image: { filter: { name: cloud.image.name } },
      ports: [{ fixedIPs: [{ subnet: { id: cloud.subnet.id } }] }],
      securityGroups: [{ filter: { name: 'default' } }],
      userDataRef: { name: 'boot' },
    })
    const other = await server(name, {}, { namespace })
    await web.reconcile()
    expect(await Promise.all([web.settle(), other.settle()])).toMatchObject([AVAILABLE, AVAILABLE])
    expect((await web.reconcile()).writes).toEqual([])

    const { instanceID, addresses } = await web.status()
    expect((await other.status()).instanceID).not.toBe(instanceID)
    expect(addresses.map(({ type }) => type)).toEqual(['InternalIP', 'InternalDNS'])
    expect((await nova.get(`servers/${instanceID}`)).server).toMatchObject({
      status: 'ACTIVE',
      metadata: { 'pawl:owner': await markFor(pawl, web.ref) },
    })
    await other.remove()
    expect(await web.reconcile()).toMatchObject({ ...AVAILABLE, writes: [] })
    expect(await projectInventory(session, name)).toMatchObject({
      servers: [name],
      ports: [`${name}-0`],
    })
    await web.remove()
  })

  leavesNothing('volumes, two ports, a trunk with a subport, and tags', async (name) => {
    const group = { name, policies: ['affinity'] }
    const { id: groupId } = (await nova.post('os-server-groups', { server_group: group }))
      .server_group
    const web = await server(name, {
      tags: ['a'],
      trunk: true,
      configDrive: true,
      serverGroup: { filter: { name } },
      ports: [
        { ...port, tags: ['a', 'b'] },
        { ...port, nameSuffix: 'x', trunk: false },
      ],
      rootVolume: { sizeGiB: cloud.imageGiB },
      additionalBlockDevices: [{ name: 'data', sizeGiB: 1, storage: { type: 'Volume' } }],
    })
    expect(await web.settle()).toMatchObject(AVAILABLE)
    expect((await web.reconcile()).writes).toEqual([])

    const { instanceID, resources } = await web.status()
    const sorted = ({ tags }) => tags.toSorted()
    const ports = await Promise.all(
      resources.ports.map(async ({ id }) => (await neutron.get(`ports/${id}`)).port),
    )
    expect(ports.map((each) => [each.name, each.device_id, sorted(each)])).toEqual([
      [`${name}-0`, instanceID, ['a', 'b']],
      [`${name}-x`, instanceID, ['a']],
    ])
    const [trunk] = await neutron.list('trunks', { port_id: ports[0].id })
    expect(sorted(trunk)).toEqual(['a', 'b'])
    expect((await nova.get(`servers/${instanceID}`, BASE)).server).toMatchObject({
      image: '',
      tags: ['a'],
    })
    expect((await nova.get(`os-server-groups/${groupId}`)).server_group.members).toEqual([
      instanceID,
    ])
    for (const device of ['root', 'data']) {
      expect(await cinder.list('volumes/detail', { name: `${name}-${device}` })).toMatchObject([
        { status: 'in-use', attachments: [{ server_id: instanceID }] },
      ])
    }

    const subport = await neutron.post('ports', {
      port: { name: `${name}-pod`, network_id: cloud.network.id },
    })
    const sub_ports = [
      { port_id: subport.port.id, segmentation_type: 'vlan', segmentation_id: 101 },
    ]
    await neutron.put(`trunks/${trunk.id}/add_subports`, { sub_ports })
    await web.remove()
  })

  leavesNothing(
    'a failed schedule',
    async (name) => {
      const flavor = cloud.unschedulableFlavor.name
      const web = await server(name, { flavor, rootVolume: { sizeGiB: cloud.imageGiB } })
      expect(await web.settle()).toMatchObject({
        phase: 'Blocked',
        reason: 'InstanceStateError',
        message: expect.stringContaining('No valid host'),
      })
      await web.remove()
    },
    { runIf: cloud.unschedulableFlavor !== undefined },
  )

  leavesNothing('an unknown zone', async (name) => {
    const web = await server(name, {
      availabilityZone: 'nowhere',
      rootVolume: { sizeGiB: cloud.imageGiB },
    })
    expect(await web.settle()).toMatchObject({
      phase: 'Blocked',
      reason: 'InstanceCreateFailed',
      message: expect.stringContaining('availability zone is not available'),
    })
    await web.remove()
  })

  for (const hasStatus of [true, false]) {
    leavesNothing(
      `${hasStatus ? 'with' : 'without'} its status, CAPO's server is adopted`,
      async (name) => {
        const status = await buildAsCapo(name)
        const image = { filter: { name: `${name}-since-removed` } }
        const web = await server(name, { image }, hasStatus ? { status, metadata: FINALIZED } : {})
        const outcome = await web.reconcile()
        expect(outcome).toMatchObject(AVAILABLE)
        expect(creates(outcome.writes)).toEqual([])
        expect(await web.status()).toMatchObject(status)
        const mark = await markFor(pawl, web.ref)
        expect((await nova.get(`servers/${status.instanceID}`)).server.metadata).toEqual({
          'pawl:owner': mark,
        })
        expect(
          (await neutron.get(`ports/${status.resources.ports[0].id}`)).port.description,
        ).toContain(mark)
        await web.remove()
      },
    )
  }

  leavesNothing("another cluster's server is taken only on request", async (name) => {
    const { instanceID } = await buildAsCapo(name, {
      'pawl:owner': `elsewhere/${pawl.namespace}/${name}`,
    })
    const web = await server(name)
    expect(await web.reconcile()).toMatchObject({
      phase: 'Blocked',
      reason: 'OwnedByAnotherCluster',
    })
    await web.patch(ADOPT)
    expect(await web.reconcile()).toMatchObject(AVAILABLE)
    const { metadata } = (await nova.get(`servers/${instanceID}`)).server
    expect(metadata).toEqual({ 'pawl:owner': await markFor(pawl, web.ref) })
    await web.remove()
  })

  leavesNothing(
    'an old backup names the running instance, and takes it on request',
    async (name) => {
      const spec = { rootVolume: { sizeGiB: cloud.imageGiB } }
      const first = await server(name, spec)
      await first.settle()
      const { metadata, status } = await first.stored()
      await first.remove()
      const second = await server(name, spec)
      await second.settle()
      const { instanceID } = await second.status()
      await forceDelete(second)

      const { annotations, finalizers } = metadata
      const web = await server(name, spec, { status, metadata: { annotations, finalizers } })
      const [volume] = await cinder.list('volumes/detail', { name: `${name}-root` })
      expect(await web.reconcile()).toMatchObject({
        reason: 'InstanceReplaced',
        message: expect.stringMatching(`deletes instance .*${instanceID}.*${volume.id}`),
      })
      await web.patch(ADOPT)
      expect(await web.reconcile()).toMatchObject(AVAILABLE)
      await web.remove()
    },
  )

  leavesNothing('made again with another flavor, it is blocked', async (name) => {
    const spec = { rootVolume: { sizeGiB: cloud.imageGiB }, availabilityZone: cloud.zones.at(-1) }
    const old = await server(name, spec)
    await old.settle()
    await forceDelete(old)
    const other = await server(name, { ...spec, flavorID: 'another' })
    expect(await other.reconcile()).toMatchObject({
      reason: 'InstanceMismatch',
      message: expect.stringContaining(`but its flavor is ${cloud.flavor.id}, not another. To`),
    })
    await other.markDeleted()
    const same = await server(name, spec)
    expect(await same.reconcile()).toMatchObject(AVAILABLE)
    await same.remove()
  })

  leavesNothing('lost port, until another is attached', async (name) => {
    const web = await server(name)
    await web.settle()
    const { instanceID, resources } = await web.status()
    const reaches = (expected) =>
      vi.waitFor(async () => expect(await web.reconcile()).toMatchObject(expected), PATIENCE)
    await neutron.delete(`ports/${resources.ports[0].id}`)
    await reaches({ phase: 'Blocked', reason: 'PortLost' })
    const fresh = await neutron.post('ports', {
      port: { name: `${name}-0`, network_id: cloud.network.id },
    })
    await nova.post(`servers/${instanceID}/os-interface`, {
      interfaceAttachment: { port_id: fresh.port.id },
    })
    await reaches(AVAILABLE)
    await web.remove()
  })

  leavesNothing('a clone stays, and a volume that an edit dropped goes', async (name) => {
    const data = { name: 'data', sizeGiB: 1, storage: { type: 'Volume' } }
    const web = await server(name, { additionalBlockDevices: [data] })
    await web.settle()
    const statusOf = async ({ id }) => (await cinder.get(`volumes/${id}`)).volume.status
    const [volume] = await cinder.list('volumes/detail', { name: `${name}-data` })
    await nova.delete(
      `servers/${(await web.status()).instanceID}/os-volume_attachments/${volume.id}`,
    )
    await vi.waitUntil(async () => (await statusOf(volume)) === 'available', PATIENCE)
    const { description, metadata } = volume
    const fields = { name: volume.name, description, metadata, size: 1, source_volid: volume.id }
    const clone = (await cinder.post('volumes', { volume: fields })).volume
    await vi.waitUntil(async () => (await statusOf(clone)) === 'available', PATIENCE)

    await web.patch({ spec: { additionalBlockDevices: null } })
    await web.remove()
    expect(await cinder.list('volumes/detail', { name: volume.name })).toMatchObject([
      { id: clone.id },
    ])
    await removeAll(session, name)
  })

  leavesNothing(
    "a pool's floating IP",
    async (name) => {
      const fields = { floating_network_id: cloud.externalNetwork.id, description: name }
      const { id, floating_ip_address: address } = (
        await neutron.post('floatingips', { floatingip: fields })
      ).floatingip
      const web = await server(name, { floatingIPPoolRef: POOL })
      expect(await web.settle(() => answerClaim(pawl, web.ref, address))).toMatchObject(AVAILABLE)
      const { resources, addresses } = await web.status()
      expect((await neutron.get(`floatingips/${id}`)).floatingip.port_id).toBe(
        resources.ports[0].id,
      )
      expect(addresses).toContainEqual({ type: 'ExternalIP', address })
      await web.remove()
      // The address is the pool's, so it must have survived.
      await neutron.delete(`floatingips/${id}`)
    },
    { runIf: cloud.externalNetwork !== undefined },
  )
})

leavesNothing('the advice on a slow build shows what Nova did', async (name) => {
  const web = await server(name)
  const id = /[0-9a-f-]{36}/.exec((await web.settle()).message)[0]
  const advice = adviceIn(waits.InstanceNotReady.remedy, 'openstack').replace('INSTANCE', id)
  expect((await promisify(execFile)('sh', ['-c', advice])).stdout).toContain('create')
  await web.remove()
})
