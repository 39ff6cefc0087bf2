import { randomBytes } from 'node:crypto'
import { expect, test } from 'vitest'
import { idsOf, refused, UNKNOWN_ID, type World } from './world.ts'

export function neutronContract(world: World) {
  const { neutron, network, subnet, newPort, extensions, externalNetwork } = world
  const tag = (path, tags) => neutron.put(`${path}/tags`, { tags })

  test('a port is born with its description and the default group, and is deleted once', async () => {
    const description = 'Made for a test. cluster/team/web'
    const port = await newPort({ description })
    const groups = await neutron.list('security-groups', {
      name: 'default',
      project_id: world.session.projectId,
    })
    expect(port).toMatchObject({
      description,
      status: 'DOWN',
      device_id: '',
      tags: [],
      security_groups: idsOf(groups),
      project_id: world.session.projectId,
    })
    await neutron.put(`ports/${port.id}`, { port: { description: 'Another' } })
    expect((await world.port(port.id)).description).toBe('Another')
    await neutron.delete(`ports/${port.id}`)
    await refused(neutron.delete(`ports/${port.id}`), 404, 'PortNotFound')
  })

  test('a port keeps its options, and its address and MAC cannot be taken twice', async () => {
    const mac_address = `fa:16:3f${randomBytes(3).toString('hex').replace(/../g, ':$&')}`
    const options = { mac_address, admin_state_up: false, 'binding:vnic_type': 'direct' }
    const lists = {
      fixed_ips: [{ subnet_id: subnet.id }],
      allowed_address_pairs: [{ ip_address: '192.0.2.100' }],
    }
    const port = await newPort({ ...options, ...lists })
    expect(port).toMatchObject({ ...options, ...lists })
    expect(port.allowed_address_pairs[0].mac_address).toBe(mac_address)
    const byAddress = {
      network_id: network.id,
      fixed_ips: `ip_address=${port.fixed_ips[0].ip_address}`,
    }
    expect(idsOf(await neutron.list('ports', byAddress))).toEqual([port.id])
    await refused(newPort({ fixed_ips: port.fixed_ips }), 409, 'IpAddressAlreadyAllocated')
    await refused(newPort({ mac_address }), 409, 'MacAddressInUse')
  })

  test('a port without security has no groups and no address pairs', async () => {
    const open = { port_security_enabled: false }
    const { security_groups } = await newPort()
    expect(await newPort(open)).toMatchObject({ ...open, security_groups: [] })
    await refused(
      newPort({ ...open, security_groups }),
      400,
      'PortSecurityAndIPRequiredForSecurityGroups',
    )
    await refused(
      newPort({ ...open, allowed_address_pairs: [{ ip_address: '192.0.2.100' }] }),
      409,
      'AddressPairAndPortSecurityRequired',
    )
  })

  test.each([
    ['an unknown network', { network_id: UNKNOWN_ID }, 404, 'NetworkNotFound'],
    ['an unknown subnet', { fixed_ips: [{ subnet_id: UNKNOWN_ID }] }, 404, 'SubnetNotFound'],
    ['an unknown group', { security_groups: [UNKNOWN_ID] }, 404, 'SecurityGroupNotFound'],
    [
      'a foreign address',
      { fixed_ips: [{ subnet_id: subnet.id, ip_address: '240.0.0.9' }] },
      400,
      'InvalidIpForSubnet',
    ],
    ['an ID', { id: UNKNOWN_ID }, 400, /id/],
    ['an unknown field', { no_such_field: 1 }, 400, /no_such_field/],
    ['a description of 256 characters', { description: 'x'.repeat(256) }, 400, /description/],
    [
      'a binding profile, from a member of the project',
      { 'binding:profile': { trusted: true } },
      403,
      'PolicyNotAuthorized',
    ],
    [
      'a host, from a member of the project',
      { 'binding:host_id': 'compute-1' },
      403,
      'PolicyNotAuthorized',
    ],
  ])('a port with %s is refused', async (_title, fields, status, cause) => {
    await refused(newPort(fields), status, cause)
  })

  test('names may repeat, the name filter is exact, and lists come in pages', async () => {
    const name = `${world.name()} a.b&c=d+é`
    const twins = await Promise.all([newPort({ name }), newPort({ name })])
    await newPort({ name: `${name}2` })
    expect(idsOf(await neutron.list('ports', { name, network_id: network.id, limit: 1 }))).toEqual(
      idsOf(twins),
    )
    await refused(neutron.list('ports', { no_such_filter: 1 }), 400)
  })

  test('networks and subnets are found by their fields', async () => {
    expect(await neutron.list('networks', { name: network.name, id: network.id })).toMatchObject([
      { subnets: expect.arrayContaining([subnet.id]) },
    ])
    const { cidr, gateway_ip } = subnet
    const filter = {
      network_id: network.id,
      cidr,
      gateway_ip: gateway_ip ?? undefined,
      ip_version: 4,
    }
    expect(idsOf(await neutron.list('subnets', filter))).toEqual([subnet.id])
    expect(await neutron.list('subnets', { ...filter, ipv6_ra_mode: 'slaac' })).toEqual([])
  })

  test.runIf(extensions.has('standard-attr-tag'))(
    'tags are set by a call of their own, and filter lists',
    async () => {
      const name = world.name()
      const [both, one] = await Promise.all([newPort({ name }), newPort({ name })])
      await tag(`ports/${both.id}`, ['a', 'b'])
      await tag(`ports/${one.id}`, ['a'])
      const found = async (filter) => idsOf(await neutron.list('ports', { name, ...filter }))
      expect(await found({ tags: 'a,b' })).toEqual([both.id])
      expect(await found({ 'tags-any': 'a,b' })).toEqual(idsOf([both, one]))
      expect(await found({ 'not-tags': 'a,b' })).toEqual([one.id])
      expect(await found({ 'not-tags-any': 'a,b' })).toEqual([])
      await refused(tag(`ports/${one.id}`, ['a', 'a']), 400)
    },
  )

  test('a change to a port can be made to depend on its revision', async () => {
    const { id } = await newPort()
    const { port } = await neutron.put(`ports/${id}`, { port: { description: 'first' } })
    const stale = { headers: { 'if-match': `revision_number=${port.revision_number - 1}` } }
    await refused(neutron.put(`ports/${id}`, { port: { description: 'second' } }, stale), 412)
  })

  test.runIf(extensions.has('trunk'))('a trunk holds its parent and its subports', async () => {
    const [parent, first, second] = await Promise.all([newPort(), newPort(), newPort()])
    const request = { trunk: { name: world.name(), description: 'A trunk', port_id: parent.id } }
    const { id } = (await neutron.post('trunks', request)).trunk
    await refused(neutron.post('trunks', request), 409, 'ParentPortInUse')
    await tag(`trunks/${id}`, ['a'])
    const sub_ports = [first, second].map((port, index) => ({
      port_id: port.id,
      segmentation_type: 'vlan',
      segmentation_id: 100 + index,
    }))
    await neutron.put(`trunks/${id}/add_subports`, { sub_ports })
    expect(await neutron.list('trunks', { port_id: parent.id })).toMatchObject([
      { id, ...request.trunk, tags: ['a'], sub_ports: expect.arrayContaining(sub_ports) },
    ])
    expect((await world.port(parent.id)).trunk_details.trunk_id).toBe(id)
    await refused(neutron.delete(`ports/${parent.id}`), 409, 'PortInUseAsTrunkParent')
    await refused(neutron.delete(`ports/${first.id}`), 409, 'PortInUseAsSubPort')

    const detach = () =>
      neutron.put(`trunks/${id}/remove_subports`, { sub_ports: [{ port_id: first.id }] })
    await detach()
    await refused(detach(), 404, 'SubPortNotFound')
    expect((await neutron.get(`trunks/${id}/get_subports`)).sub_ports).toEqual([sub_ports[1]])
    await neutron.delete(`ports/${first.id}`)
    await neutron.delete(`trunks/${id}`)
    await refused(neutron.delete(`trunks/${id}`), 404, 'TrunkNotFound')
    expect((await world.port(second.id)).id).toBe(second.id)
    await neutron.delete(`ports/${parent.id}`)
  })

  test.runIf(externalNetwork)('a router links the subnet to the external network', async () => {
    const routers = await neutron.list('routers')
    const ports = await neutron.list('ports', {
      network_id: network.id,
      fixed_ips: `subnet_id=${subnet.id}`,
    })
    const link = ports.find(({ device_id }) => idsOf(routers).includes(device_id))
    expect(link.device_owner).toMatch(/^network:.*router/)
    expect(
      (await neutron.get(`routers/${link.device_id}`)).router.external_gateway_info.network_id,
    ).toBe(externalNetwork.id)
  })

  test.runIf(externalNetwork)(
    'a floating IP moves without a conflict, and outlives its port',
    async () => {
      const [first, second] = await Promise.all([newPort(), newPort()])
      const description = world.name()
      const create = (fields = {}) =>
        neutron.post('floatingips', {
          floatingip: { description, floating_network_id: externalNetwork.id, ...fields },
        })
      const { id, floating_ip_address, port_id } = (await create()).floatingip
      const moveTo = (port) =>
        neutron.put(`floatingips/${id}`, { floatingip: { port_id: port.id } })
      expect(port_id).toBeNull()
      await tag(`floatingips/${id}`, ['a'])
      expect((await moveTo(first)).floatingip.port_id).toBe(first.id)
      await refused(create({ port_id: first.id }), 409, 'FloatingIPPortAlreadyAssociated')
      await refused(create({ floating_ip_address }), 403, 'PolicyNotAuthorized')
      await moveTo(second)
      expect(
        idsOf(await neutron.list('floatingips', { port_id: second.id, description, tags: 'a' })),
      ).toEqual([id])
      await neutron.delete(`ports/${second.id}`)
      expect(await neutron.list('floatingips', { floating_ip_address })).toMatchObject([
        { id, port_id: null },
      ])
      await neutron.delete(`floatingips/${id}`)
      await refused(neutron.delete(`floatingips/${id}`), 404, 'FloatingIPNotFound')
    },
  )
}
