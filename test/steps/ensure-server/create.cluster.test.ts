import { describe, expect, it } from 'vitest'
import { kinds } from '../../../lib/clients/kube/kinds.ts'
import { secret } from '../../../lib/demo/arrange.ts'
import { SERVER_FINALIZER } from '../../../lib/steps/shared/capo/labels.ts'
import { SEEDED } from '../../../lib/testing/cloud/seeded.ts'
import { markFor, stage } from './stage.ts'

const AVAILABLE = { phase: 'Available', reason: 'Available' }
const USER_DATA = '#cloud-config\npassword: marked-user-data\n'

const image = (namespace, status) => ({
  apiVersion: 'openstack.k-orc.cloud/v1alpha1',
  kind: 'Image',
  metadata: { namespace, name: 'rhcos' },
  spec: {
    cloudCredentialsRef: { secretName: 'cloud-credentials', cloudName: 'openstack' },
    managementPolicy: 'unmanaged',
    import: { id: SEEDED.image.id },
  },
  status,
})
const imageCondition = (type, status, reason, observedGeneration = 1) => ({
  conditions: [
    {
      type,
      status,
      reason,
      observedGeneration,
      message: 'The hash differs.',
      lastTransitionTime: '2026-12-01T00:00:00Z',
    },
  ],
})

describe('ensure-server creates', () => {
  it('one port and one instance, after the finalizer and the plan are stored', async () => {
    const { pawl, cloud, server } = await stage()
    const web = await server()
    let beforeFirstCreate = await web.stored()
    const first = await web.reconcile(async ({ what }, perform) => {
      if (what === 'create port web-0') beforeFirstCreate = await web.stored()
      return perform()
    })
    expect(first).toMatchObject({ phase: 'Progressing', reason: 'InstanceNotReady' })
    expect(beforeFirstCreate.metadata.finalizers).toEqual([SERVER_FINALIZER])
    expect(beforeFirstCreate.status.resolved).toEqual({
      imageID: SEEDED.image.id,
      flavorID: SEEDED.flavor.id,
      ports: [
        {
          name: 'web-0',
          description: 'Created by cluster-api-provider-openstack cluster ',
          networkID: SEEDED.network.id,
        },
      ],
    })

    expect(await web.reconcile()).toMatchObject(AVAILABLE)
    expect(cloud.inventory()).toMatchObject({ servers: ['web'], ports: ['web-0'] })
    const [instance] = cloud.state.servers.values()
    const port = cloud.state.ports.get(instance.ports[0].id)
    const mark = await markFor(pawl, web.ref)
    const [create] = cloud.requestsTo({ method: 'POST', path: '/servers' })
    expect(create.microversion).toBe('2.38')
    expect(create.body).toEqual({
      server: {
        name: 'web',
        flavorRef: SEEDED.flavor.id,
        imageRef: SEEDED.image.id,
        config_drive: false,
        metadata: { 'pawl:owner': mark },
        networks: [{ port: port.id }],
        block_device_mapping_v2: [
          {
            source_type: 'image',
            destination_type: 'local',
            uuid: SEEDED.image.id,
            boot_index: 0,
            delete_on_termination: true,
          },
        ],
      },
    })
    expect(port.description).toBe(
      `Created by cluster-api-provider-openstack cluster  pawl:owner=${mark}`,
    )
    expect(await web.status()).toMatchObject({
      ready: true,
      instanceID: instance.id,
      instanceState: 'ACTIVE',
      resources: { ports: [{ id: port.id }] },
      addresses: [
        { type: 'InternalIP', address: port.fixed_ips[0].ip_address },
        { type: 'InternalDNS', address: 'web' },
      ],
      conditions: ['OpenStackAuthenticationSucceeded', 'InstanceReady', 'Available'].map(
        (type) => ({
          type,
          status: 'True',
          reason: 'Ready',
        }),
      ),
    })
    expect(await web.events()).toEqual([
      'Normal SuccessfulCreatePort',
      'Normal SuccessfulCreateServer',
    ])
  })

  it('stays within its budget of calls, once warm', async () => {
    const durations = { serverBuild: 3000, serverDelete: 1500 }
    const { pawl, cloud, server } = await stage({ settings: { durations } })
    await (await server({}, { name: 'warm-up' })).settle()
    const web = await server()
    const callsOf = async (act) => {
      cloud.requests.length = 0
      await act()
      return cloud.requests.length
    }

    // With the confirming reconcile that follows one that wrote.
    expect(await callsOf(() => web.settle().then(() => web.reconcile()))).toBeLessThanOrEqual(18)
    pawl.requests.length = 0
    expect(await callsOf(async () => expect((await web.reconcile()).writes).toEqual([]))).toBe(1)
    // The record, the server, the Secret and namespace kube-system.
    expect(pawl.requests.map(({ method }) => method)).toEqual(['GET', 'GET', 'GET', 'GET'])
    expect(await callsOf(() => web.remove())).toBeLessThanOrEqual(10)
    expect(cloud.inventory()).toMatchObject({ servers: ['warm-up'], ports: ['warm-up-0'] })
  })

  it('follows a build by the brief listing, and reads in full once there is a twin', async () => {
    const { cloud, server } = await stage({ settings: { durations: { serverBuild: 600_000 } } })
    const web = await server()
    await web.reconcile()
    cloud.requests.length = 0
    expect(await web.reconcile()).toMatchObject({ phase: 'Progressing', writes: [] })
    cloud.inject({ path: '/servers', effect: 'status', status: 503 })
    expect(await web.reconcile()).toMatchObject({ phase: 'Retrying' })
    expect(await web.reconcile()).toMatchObject({ phase: 'Progressing' })
    expect(cloud.requests.map(({ path }) => path)).toEqual(['/servers', '/servers', '/servers'])

    const [{ name, metadata }] = cloud.state.servers.values()
    cloud.add.server({ name, metadata, status: 'BUILD' })
    expect(await web.reconcile()).toMatchObject({ reason: 'DuplicateServerNames' })
  })

  it('follows several builds by one listing, which lasts for a second', async () => {
    const { pawl, cloud, server } = await stage({ settings: { durations: { serverBuild: 1000 } } })
    const [a, b, c] = await Promise.all(['a', 'b', 'c'].map((name) => server({}, { name })))
    for (const each of [a, b, c]) await each.reconcile()
    cloud.requests.length = 0
    for (const each of [a, b, c, a]) {
      expect(await each.reconcile()).toMatchObject({ phase: 'Progressing' })
    }
    expect(cloud.requests.map(({ path }) => path)).toEqual(['/servers', '/servers'])

    pawl.clock.advance(1)
    expect(await b.reconcile()).toMatchObject(AVAILABLE)
  })

  it('every message delivered twice at once', async () => {
    const { pawl, cloud, server } = await stage()
    const web = await server()
    for (let round = 0; round < 3; round++) {
      await Promise.all([1, 2].map(() => pawl.run(web.ref, { kind: 'redelivery', retry: 0 })))
    }
    expect(await web.settle()).toMatchObject(AVAILABLE)
    expect(cloud.inventory()).toMatchObject({ servers: ['web'], ports: ['web-0'] })
  })

  it.each(['/servers', '/ports', '/volumes'])('POST %s lands, but answers 504', async (path) => {
    const { cloud, server, posted } = await stage()
    cloud.inject({ method: 'POST', path, effect: 'status', status: 504, when: 'after' })
    const web = await server({ rootVolume: { sizeGiB: 5 } })
    expect(await web.settle()).toMatchObject(AVAILABLE)
    expect(posted(path)).toHaveLength(1)
    expect(cloud.inventory()).toMatchObject({
      servers: ['web'],
      ports: ['web-0'],
      volumes: ['web-root'],
    })
  })

  it('waits for an Image, and creates nothing until its ID is usable', async () => {
    const { pawl, server, changes, posted } = await stage()
    const web = await server({ image: { imageRef: { name: 'rhcos' } } })
    const waiting = { phase: 'Progressing', reason: 'WaitingForImage' }
    expect(await web.reconcile()).toMatchObject(waiting)
    expect(await web.condition('InstanceReady')).toMatchObject({
      status: 'False',
      reason: 'InstanceNotReady',
    })

    const failedBefore = imageCondition('Progressing', 'False', 'UnrecoverableError', 0)
    await pawl.arrange(image(pawl.namespace, { id: SEEDED.image.id, ...failedBefore }))
    expect(await web.reconcile()).toMatchObject(waiting)
    await pawl.arrange(
      image(pawl.namespace, imageCondition('Progressing', 'False', 'UnrecoverableError')),
    )
    expect(await web.reconcile()).toMatchObject({
      phase: 'Blocked',
      reason: 'DependencyFailed',
      message: expect.stringContaining('The hash differs.'),
    })
    expect(changes()).toEqual([])

    await pawl.arrange(image(pawl.namespace, imageCondition('Available', 'True', 'Success')))
    expect(await web.settle()).toMatchObject(AVAILABLE)
    expect(posted('/servers')[0].server.imageRef).toBe(SEEDED.image.id)
  })

  it('two images match, and two security groups', async () => {
    const { cloud, server, changes, posted } = await stage({ settings: { pageSize: 1 } })
    const twin = cloud.add.image({ name: SEEDED.image.name })
    const group = cloud.add.securityGroup({ name: 'ssh' })
    cloud.add.securityGroup({ name: 'ssh', project_id: 'another-project' })
    const web = await server({ securityGroups: [{ filter: { name: 'ssh' } }, { id: group.id }] })
    expect(await web.settle()).toMatchObject({
      phase: 'Blocked',
      reason: 'DependencyFailed',
      message: expect.stringMatching(/^spec.image: 2 images match/),
    })
    expect(await web.condition('InstanceReady')).toMatchObject({ reason: 'DependencyFailed' })
    expect(changes()).toEqual([])
    expect((await web.reconcile()).writes).toEqual([])

    cloud.state.images.delete(twin.id)
    expect(await web.settle()).toMatchObject(AVAILABLE)
    expect(posted('/ports')[0].port.security_groups.sort()).toEqual(
      [group.id, SEEDED.sshSecurityGroup.id].sort(),
    )
    expect(posted('/servers')[0].server.security_groups).toBeUndefined()
  })

  it('the user data Secret is missing, then sent encoded once', async () => {
    const { pawl, server, changes, posted } = await stage()
    const web = await server({ userDataRef: { name: 'boot' } })
    const problem = async () => {
      expect(await web.settle()).toMatchObject({ phase: 'Blocked', reason: 'InstanceCreateFailed' })
      return (await web.condition('InstanceReady')).message
    }
    expect(await problem()).toContain(`${pawl.namespace}/boot does not exist`)
    await pawl.arrange(secret(pawl.namespace, 'boot', { other: 'x' }))
    expect(await problem()).toContain('has no key value')
    await pawl.arrange(secret(pawl.namespace, 'boot', { value: 'x'.repeat(49_150) }))
    expect(await problem()).toContain("Nova's limit")
    expect(changes()).toEqual([])

    const [boot] = await pawl.arrange(secret(pawl.namespace, 'boot', { value: USER_DATA }))
    expect(await web.settle()).toMatchObject(AVAILABLE)
    expect(posted('/servers')[0].server.user_data).toBe(Buffer.from(USER_DATA).toString('base64'))
    await pawl.admin.delete(kinds.secret, boot)
    expect(await web.reconcile()).toMatchObject(AVAILABLE)
  })

  it('keeps user data out of everything, also when Nova quotes it', async () => {
    const { pawl, cloud, server } = await stage()
    await pawl.arrange(secret(pawl.namespace, 'boot', { value: USER_DATA }))
    const encoded = Buffer.from(USER_DATA).toString('base64')
    const message = `Invalid input. Value: {'name': 'web', 'user_data': '${encoded}'}`
    cloud.inject({ method: 'POST', path: '/servers', effect: 'status', status: 400, message })
    const web = await server({ userDataRef: { name: 'boot' } })
    expect((await web.reconcile()).message).toContain('[redacted]')
    await pawl.expectNoLeak(web.ref, [USER_DATA, 'marked-user-data', cloud.account.password])
    expect(JSON.stringify((await web.reconcile()).report.writes)).not.toContain(encoded)
  })

  it('Nova refuses the zone, and deletion leaves nothing', async () => {
    const { server, expectEmpty } = await stage()
    const web = await server({ availabilityZone: 'nowhere', rootVolume: { sizeGiB: 5 } })
    expect(await web.settle()).toMatchObject({ phase: 'Blocked', reason: 'InstanceCreateFailed' })
    expect(await web.condition('InstanceReady')).toMatchObject({
      reason: 'InstanceCreateFailed',
      message: expect.stringContaining('availability zone is not available'),
    })
    expect(await web.status()).toMatchObject({ ready: false, instanceState: 'ERROR' })
    expect((await web.reconcile()).writes).toEqual([])
    expect((await web.events()).filter((each) => /Warning/.test(each))).toEqual([
      'Warning FailedCreateServer',
    ])
    await web.remove()
    expectEmpty()
  })

  it.each([
    ['cores', 'InstanceCreateFailed', 'FailedCreateServer'],
    ['ports', 'PortCreateFailed', 'FailedCreatePort'],
    ['gigabytes', 'InstanceCreateFailed', 'FailedCreateVolume'],
  ])('is blocked by the quota of %s until it is raised', async (quota, reason, event) => {
    const { cloud, server } = await stage({ settings: { quotas: { [quota]: 0 } } })
    const web = await server({ rootVolume: { sizeGiB: 5 } })
    const message = expect.stringContaining("Raise the project's quota")
    expect(await web.settle()).toMatchObject({ phase: 'Blocked', reason, message })
    expect(await web.events()).toContain(`Warning ${event}`)
    expect((await web.status()).instanceState).toBeUndefined()
    cloud.settings.quotas[quota] = Infinity
    expect(await web.settle()).toMatchObject(AVAILABLE)
    expect(cloud.inventory()).toMatchObject({
      servers: ['web'],
      ports: ['web-0'],
      volumes: ['web-root'],
    })
  })

  it('a failed schedule is reported, and never built again', async () => {
    const { server, posted, expectEmpty } = await stage()
    const web = await server({ flavor: SEEDED.unschedulableFlavor.name })
    expect(await web.settle()).toMatchObject({ phase: 'Blocked', reason: 'InstanceStateError' })
    expect(await web.condition('InstanceReady')).toMatchObject({
      status: 'False',
      reason: 'InstanceStateError',
      message: expect.stringContaining('No valid host was found.'),
    })
    expect((await web.reconcile()).writes).toEqual([])
    await web.remove()
    expect(posted('/servers')).toHaveLength(1)
    expectEmpty()
  })

  it('follows an instance that is shut off, unreadable, and then back', async () => {
    const { cloud, server, changes } = await stage()
    const web = await server()
    await web.settle()
    const [instance] = cloud.state.servers.values()
    instance.status = 'SHUTOFF'
    expect(await web.reconcile()).toMatchObject({ phase: 'Blocked', reason: 'InstanceNotReady' })
    expect(await web.status()).toMatchObject({ ready: false, instanceState: 'SHUTOFF' })
    expect(await web.condition('InstanceReady')).toMatchObject({ status: 'Unknown' })

    instance.status = 'ACTIVE'
    cloud.inject({ service: 'compute', effect: 'status', status: 503 })
    expect(await web.reconcile()).toMatchObject({ phase: 'Retrying' })
    expect(await web.condition('InstanceReady')).toMatchObject({
      status: 'False',
      reason: 'OpenStackError',
    })
    expect(await web.reconcile()).toMatchObject(AVAILABLE)
    expect(changes()).toEqual(['POST /ports', 'POST /servers'])
  })

  it('an instance that someone else deleted is not made again', async () => {
    const { cloud, server, posted, expectEmpty } = await stage()
    const web = await server()
    await web.settle()
    const { instanceID } = await web.status()
    cloud.removeServer(instanceID)
    expect(await web.reconcile()).toMatchObject({ phase: 'Failed', reason: 'InstanceNotFound' })
    expect(await web.status()).toMatchObject({ ready: false, instanceState: 'DELETED', instanceID })
    expect(await web.condition('InstanceReady')).toMatchObject({
      status: 'False',
      reason: 'InstanceNotFound',
    })
    expect((await web.reconcile()).writes).toEqual([])
    await web.remove()
    expect(posted('/servers')).toHaveLength(1)
    expectEmpty()
  })

  it('a recorded port that is gone is replaced once, while there is no instance', async () => {
    const { cloud, server, posted } = await stage({ settings: { quotas: { instances: 0 } } })
    const port = { network: { id: SEEDED.network.id } }
    const web = await server({ ports: [port, port] })
    await web.settle()
    const [gone, kept] = (await web.status()).resources.ports
    cloud.state.ports.delete(gone.id)
    await web.reconcile()
    cloud.settings.quotas.instances = 1
    expect(await web.settle()).toMatchObject(AVAILABLE)
    const { ports } = (await web.status()).resources
    expect(ports).toEqual([{ id: expect.not.stringMatching(gone.id) }, kept])
    expect(posted('/servers').at(-1).server.networks).toEqual(ports.map(({ id }) => ({ port: id })))

    cloud.state.ports.delete(kept.id)
    await web.reconcile()
    expect(posted('/ports')).toHaveLength(3)
  })

  it('an edit that gets past admission rebuilds nothing', async () => {
    const { server, changes, expectEmpty } = await stage()
    const web = await server()
    await web.settle()
    await web.patch({ spec: { flavor: 'no-such-flavor', ports: [] } })
    expect(await web.reconcile()).toMatchObject({ ...AVAILABLE, writes: [] })
    expect(changes()).toEqual(['POST /ports', 'POST /servers'])
    await web.remove()
    expectEmpty()
  })
})
