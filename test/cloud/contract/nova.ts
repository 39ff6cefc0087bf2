import { expect, test } from 'vitest'
import { supportsMicroversion } from '../../../lib/clients/openstack/microversion.ts'
import { idsOf, refused, UNKNOWN_ID, type World } from './world.ts'

export function novaContract(world: World) {
  const { nova, neutron, session, newServer, newPort, builtServer } = world
  const imageDisk = {
    source_type: 'image',
    destination_type: 'local',
    uuid: world.image.id,
    boot_index: 0,
    delete_on_termination: true,
  }
  const named = (name, query = {}) => nova.list('servers/detail', { name, ...query })

  test('the version document gives the microversions, and a higher one is 406', async () => {
    expect(supportsMicroversion(await session.computeVersions(), '2.60')).toBe(true)
    await refused(nova.list('servers', {}, { microversion: '2.999' }), 406, /not supported/)
  })

  test('flavors come in pages', async () => {
    const all = await nova.list('flavors/detail')
    expect(idsOf(await nova.list('flavors/detail', { limit: Math.ceil(all.length / 3) }))).toEqual(
      idsOf(all),
    )
  })

  test('a server is listed at once, binds its port, and frees it when it is deleted', async () => {
    const [name, port, zone] = [world.name(), await newPort(), world.zones.at(-1)]
    const metadata = { 'pawl:owner': 'cluster/team a/web' }
    const created = await newServer(
      {
        name,
        metadata,
        tags: ['a', 'b'],
        availability_zone: zone,
        config_drive: false,
        user_data: Buffer.from('#cloud-config\n').toString('base64'),
        networks: [{ port: port.id }],
        block_device_mapping_v2: [imageDisk],
      },
      { microversion: '2.53' },
    )
    const { id } = created
    expect(created.status).toBeUndefined()
    expect(await named(`^${name}$`)).toMatchObject([{ id, metadata }])

    const server = await builtServer(id)
    expect(server).toMatchObject({
      status: 'ACTIVE',
      name,
      metadata,
      tags: ['a', 'b'],
      flavor: { id: world.flavor.id },
      image: { id: world.image.id },
      'OS-EXT-AZ:availability_zone': zone,
      security_groups: [{ name: 'default' }],
    })
    expect(server.addresses[world.network.name]).toContainEqual({
      version: 4,
      addr: port.fixed_ips.find(({ ip_address }) => ip_address.includes('.')).ip_address,
      'OS-EXT-IPS:type': 'fixed',
      'OS-EXT-IPS-MAC:mac_addr': port.mac_address,
    })
    expect((await world.server(id, '2.47')).flavor).toMatchObject({
      original_name: world.flavor.name,
    })
    expect(await neutron.list('ports', { device_id: id })).toMatchObject([
      { id: port.id, device_owner: `compute:${zone}` },
    ])
    expect((await nova.get(`servers/${id}/os-interface`)).interfaceAttachments).toMatchObject([
      { port_id: port.id },
    ])
    await refused(newServer({ networks: [{ port: port.id }] }), 409, /still in use/)

    await nova.post(`servers/${id}/metadata`, { metadata: { more: 'x' } })
    expect((await world.server(id)).metadata).toEqual({ ...metadata, more: 'x' })

    await nova.post(`servers/${id}/action`, { lock: null })
    try {
      expect((await world.server(id)).locked).toBe(true)
      await refused(nova.post(`servers/${id}/metadata`, { metadata }), 409, /is locked/)
      await refused(nova.delete(`servers/${id}`), 409, /is locked/)
    } finally {
      await nova.post(`servers/${id}/action`, { unlock: null })
    }
    await nova.delete(`servers/${id}`)
    const states = new Set()
    await world.until(async () => {
      const listed = await named(`^${name}$`)
      for (const each of listed) states.add(`${each.status} ${each['OS-EXT-STS:task_state']}`)
      expect(listed).toEqual([])
    })
    for (const state of states) expect(['ACTIVE deleting', 'DELETED null']).toContain(state)
    await world.gone(nova, `servers/${id}`)
    await refused(nova.delete(`servers/${id}`), 404, /could not be found/)
    expect(await named(`^${name}$`)).toEqual([])
    expect(await world.port(port.id)).toMatchObject({ device_id: '', device_owner: '' })
  })

  test('a server whose port is deleted stays ACTIVE, and loses its address', async () => {
    const [name, port] = [world.name(), await newPort()]
    await builtServer((await newServer({ name, networks: [{ port: port.id }] })).id)
    await neutron.delete(`ports/${port.id}`)
    await world.until(async () => {
      const [{ status, addresses }] = await named(`^${name}$`)
      expect([status, addresses]).toEqual(['ACTIVE', {}])
    })
    await world.remove(name)
  })

  test('the brief listing filters by name and status', async () => {
    const name = world.name()
    const inState = (status) => nova.list('servers', { name: `^${name}$`, status })
    const { id } = await newServer({ name })
    const building = await inState('BUILD')
    // A quick cloud may be done already.
    if ((await world.server(id)).status === 'BUILD') expect(building).toMatchObject([{ id, name }])
    await builtServer(id)
    expect([await inState('BUILD'), await inState('ACTIVE')]).toMatchObject([[], [{ id, name }]])
    await world.remove(name)
  })

  test('names may repeat, and the name filter is a regular expression with no anchors', async () => {
    const stem = `${world.name()}-`
    const [one, twin, other] = await Promise.all(
      ['a.b', 'a.b', 'axb2'].map((end) => newServer({ name: stem + end })),
    )
    await Promise.all([one, twin, other].map(({ id }) => builtServer(id)))
    expect(idsOf(await named(`${stem}a.b`, { limit: 1 }))).toEqual(idsOf([one, twin, other]))
    expect(idsOf(await named(`^${stem}a\\.b$`))).toEqual(idsOf([one, twin]))
    await refused(named('('), 400)
    await world.remove(stem)
  })

  test.runIf(world.flavor['OS-FLV-EXT-DATA:ephemeral'] > 0)(
    'a server can have a tagged local disk',
    async () => {
      const disk = {
        source_type: 'blank',
        destination_type: 'local',
        boot_index: -1,
        volume_size: 1,
        tag: 'scratch',
      }
      const { id } = await newServer(
        { block_device_mapping_v2: [imageDisk, disk] },
        { microversion: '2.53' },
      )
      expect((await builtServer(id)).status).toBe('ACTIVE')
      await nova.delete(`servers/${id}`)
    },
  )

  test('a server that is deleted while it builds goes away', async () => {
    const { id } = await newServer()
    await nova.delete(`servers/${id}`)
    await world.gone(nova, `servers/${id}`)
  })

  test('a scheduler hint puts a server in a group, beside hints of any JSON type', async () => {
    const request = { server_group: { name: world.name(), policies: ['anti-affinity'] } }
    const group = (await nova.post('os-server-groups', request)).server_group
    const { id } = await newServer(
      {},
      { hints: { group: group.id, rack: 'r1', weight: 3, dedicated: true } },
    )
    expect((await builtServer(id)).status).toBe('ACTIVE')
    expect(await nova.list('os-server-groups')).toContainEqual(
      expect.objectContaining({ id: group.id, name: group.name, members: [id] }),
    )
    await nova.delete(`servers/${id}`)
  })

  test.runIf(world.unschedulableFlavor)(
    'with no host, a server is accepted and ends in ERROR',
    async () => {
      const port = await newPort()
      const name = world.name()
      const { id } = await newServer({
        name,
        flavorRef: world.unschedulableFlavor.id,
        networks: [{ port: port.id }],
      })
      // Nova writes the status, then the fault, and only then lists it so.
      await world.until(async () => expect(await named(name, { status: 'BUILD' })).toEqual([]))
      expect(await builtServer(id)).toMatchObject({
        status: 'ERROR',
        fault: { message: expect.stringContaining('No valid host') },
      })
      const listed = (await nova.list('servers/detail', { name })).find((one) => one.id === id)
      // No step may count on its fault here: Zed, like the simulator, leaves it out.
      expect(listed.status).toBe('ERROR')
      expect((await world.port(port.id)).device_id).toBe('')
      await refused(nova.post(`servers/${id}/metadata`, { metadata: { a: 'b' } }), 409)
      await nova.delete(`servers/${id}`)
      await world.gone(nova, `servers/${id}`)
    },
  )

  test.runIf(world.externalNetwork)(
    "a floating IP shows among its server's addresses",
    async () => {
      const port = await newPort()
      const { id } = await newServer({ networks: [{ port: port.id }] })
      await builtServer(id)
      const { floatingip } = await neutron.post('floatingips', {
        floatingip: {
          description: world.name(),
          floating_network_id: world.externalNetwork.id,
          port_id: port.id,
        },
      })
      await world.until(async () =>
        expect((await world.server(id)).addresses[world.network.name]).toContainEqual(
          expect.objectContaining({
            addr: floatingip.floating_ip_address,
            'OS-EXT-IPS:type': 'floating',
          }),
        ),
      )
      await nova.delete(`servers/${id}`)
      await world.gone(nova, `servers/${id}`)
      expect((await neutron.get(`floatingips/${floatingip.id}`)).floatingip.port_id).toBe(port.id)
      await neutron.delete(`floatingips/${floatingip.id}`)
    },
  )

  const tooLargeDisk = {
    source_type: 'blank',
    destination_type: 'local',
    boot_index: -1,
    volume_size: world.flavor['OS-FLV-EXT-DATA:ephemeral'] + 1,
  }
  test.each([
    [
      'an unknown zone',
      { availability_zone: 'no-such-zone' },
      /availability zone is not available/,
    ],
    ['an unknown flavor', { flavorRef: UNKNOWN_ID }, /Flavor .* could not be found/],
    ['an unknown image', { imageRef: UNKNOWN_ID }, /not find requested image|could not be found/],
    ['no image', { imageRef: undefined }, /imageRef|Boot sequence/],
    ['an unknown port', { networks: [{ port: UNKNOWN_ID }] }, /Port id .* could not be found/],
    ['an unknown key', { key_name: 'no-such-key' }, /Invalid key_name/],
    ['an empty key name', { key_name: '' }, /key_name/],
    [
      'devices, but none to boot from',
      { block_device_mapping_v2: [tooLargeDisk] },
      /Boot sequence/,
    ],
    ['no networks', { networks: undefined }, /'networks' is a required property/],
    ['tags before 2.52', { tags: ['a'] }, /'tags' was unexpected/],
    ['an ID', { id: UNKNOWN_ID }, /Invalid input/],
    ['a long metadata value', { metadata: { a: 'x'.repeat(256) } }, /Invalid input/],
    ['a slash in a metadata key', { metadata: { 'a/b': 'x' } }, /Invalid input/],
    ['too much user data', { user_data: 'QUJD'.repeat(16384) }, /user_data\. Value: \[redacted\]/],
    [
      'a device tag before 2.42',
      { block_device_mapping_v2: [{ ...tooLargeDisk, tag: 'a' }] },
      /'tag' was unexpected/,
    ],
    [
      'a local disk that the flavor lacks',
      { block_device_mapping_v2: [imageDisk, tooLargeDisk] },
      /Ephemeral disks/,
    ],
  ])('a server with %s is refused with 400', async (_title, fields, message) => {
    const name = world.name()
    await refused(newServer({ name, ...fields }), 400, message)
    expect(await named(`^${name}$`)).toEqual([])
  })

  test('an unknown server group, and a tag with a slash, are refused with 400', async () => {
    await refused(
      newServer({}, { hints: { group: UNKNOWN_ID } }),
      400,
      /group .* could not be found/,
    )
    await refused(newServer({ tags: ['a/b'] }, { microversion: '2.53' }), 400)
  })

  test('Nova quotes user data when it refuses a request, and the client hides it', async () => {
    const user_data = Buffer.from('hunter2').toString('base64')
    const error = await refused(
      newServer({ user_data, tags: ['a'] }),
      400,
      /'user_data': '\[redacted\]'/,
    )
    expect(error.message).not.toContain(user_data)
  })
}
