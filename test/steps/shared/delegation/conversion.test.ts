import { describe, expect, it } from 'vitest'
import { openStackCluster } from '../../../../lib/steps/shared/delegation/cluster.ts'
import {
  differingFields,
  serverSpecFor,
} from '../../../../lib/steps/shared/delegation/conversion.ts'
import { machineSpec } from '../../../../lib/steps/shared/delegation/machine-spec.ts'

const identityRef = { name: 'cloud', cloudName: 'openstack' }
const image = { id: 'image' }
const network = { id: 'lan' }
const named = (name) => ({ filter: { name } })

function convert(machine = {}, { role = 'worker', spec, status, ...placement } = {}) {
  const cluster = openStackCluster.parse({
    apiVersion: 'infrastructure.cluster.x-k8s.io/v1beta2',
    kind: 'OpenStackCluster',
    metadata: { name: 'demo', uid: '1', resourceVersion: '1', creationTimestamp: '' },
    spec: { identityRef, ...spec },
    status: { network, ...status },
  })
  const parsed = machineSpec.parse({ flavor: named('small'), image, ...machine })
  return JSON.parse(JSON.stringify(serverSpecFor(parsed, { cluster, role, ...placement })))
}

describe('the server spec of a machine', () => {
  it('copies what is the same in both, and nothing else', () => {
    const same = {
      sshKeyName: 'key',
      configDrive: false,
      rootVolume: { sizeGiB: 5, type: 'ssd', availabilityZone: { from: 'Machine' } },
      additionalBlockDevices: [{ name: 'etcd', sizeGiB: 1, storage: { type: 'Local' } }],
      serverMetadata: [{ key: 'a', value: 'b' }],
      serverGroup: named('spread'),
      schedulerHintAdditionalProperties: [{ name: 'n', value: { type: 'Number', number: 0 } }],
      floatingIPPoolRef: { apiGroup: 'g', kind: 'Pool', name: 'public' },
      trunk: true,
    }
    const placement = { availabilityZone: 'az1', userDataSecret: 'boot' }
    expect(convert({ ...same, providerID: 'openstack:///x' }, placement)).toEqual({
      ...same,
      identityRef,
      image,
      flavor: 'small',
      availabilityZone: 'az1',
      userDataRef: { name: 'boot' },
      ports: [{ network }],
    })
  })

  it('leaves out what is unset, except the key name', () => {
    expect(convert({ trunk: false, tags: [], ports: [] }, { availabilityZone: '' })).toEqual({
      identityRef,
      image,
      flavor: 'small',
      sshKeyName: '',
      ports: [{ network }],
    })
  })

  it.each([
    [{ flavor: { id: '3' } }, [undefined, '3']],
    [{ flavor: 'small' }, ['small', undefined]],
    [{ flavor: undefined, flavorID: '3' }, [undefined, '3']],
  ])('reads the flavor of %j', (machine, expected) => {
    const { flavor, flavorID } = convert(machine)
    expect([flavor, flavorID]).toEqual(expected)
  })

  it('refuses a spec with no flavor', () => {
    expect(() => convert({ flavor: {} })).toThrow('names no flavor')
  })

  it("puts its own tags before the cluster's", () => {
    expect(convert({ tags: ['z', 'b'] }, { spec: { tags: ['a', 'z'] } }).tags).toEqual([
      'z',
      'b',
      'a',
    ])
  })

  it("uses its own identity, where a bastion uses the cluster's", () => {
    const own = { name: 'own', cloudName: 'other' }
    expect(convert({ identityRef: own }).identityRef).toEqual(own)
    expect(convert({ identityRef: own }, { role: 'bastion' }).identityRef).toEqual(identityRef)
  })

  const [a, b] = [named('a'), named('b')]
  const own = [{ ipAddress: '192.0.2.9' }]
  it.each([
    ['worker', {}, { subnets: [a, b] }, [{ subnet: a }, { subnet: b }]],
    ['worker', {}, { subnets: [a, b], primarySubnet: b }, [{ subnet: b }]],
    ['worker', { fixedIPs: own }, { subnets: [a] }, own],
    ['worker', { network }, { subnets: [a] }, undefined],
    ['bastion', { fixedIPs: own }, { subnets: [a] }, [{ subnet: a }]],
    ['bastion', { fixedIPs: own }, {}, undefined],
  ])('gives a %s port %j in a cluster with %j its fixed IPs', (role, port, spec, fixedIPs) => {
    expect(convert({ ports: [port] }, { role, spec }).ports).toEqual([{ network, fixedIPs }])
  })

  it.each(['controlPlane', 'worker', 'bastion'])("adds the %s's managed group", (role) => {
    const ports = [{}, { securityGroups: [a] }, { disablePortSecurity: true }]
    const status = { [`${role}SecurityGroup`]: { id: role } }
    const spec = { managedSecurityGroups: {} }
    const server = convert({ ports, securityGroups: [b] }, { role, spec, status })
    expect(server.securityGroups).toBeUndefined()
    expect(server.ports).toEqual([
      { network, securityGroups: [{ id: role }, b] },
      { network, securityGroups: [a, b] },
      { network, enablePortSecurity: false, disablePortSecurity: true },
    ])
    expect(convert({}, { role, status }).ports).toEqual([{ network }])
  })
})

describe('comparing server specs', () => {
  const port = (fields) => ({ ports: [{ network, ...fields }] })
  const zone = (availabilityZone) => ({ rootVolume: { sizeGiB: 5, availabilityZone } })

  it.each([
    [{ tags: [] }, {}, []],
    [port({ securityGroups: [], description: '' }), {}, []],
    [{ identityRef: { ...identityRef, type: 'Secret' } }, {}, []],
    [zone({ name: 'az' }), zone({ from: 'Name', name: 'az' }), []],
    [port({ enablePortSecurity: false }), port({ disablePortSecurity: true }), []],
    [port({ enablePortSecurity: false }), {}, ['ports']],
    [{ configDrive: false }, {}, ['configDrive']],
    [{ tags: ['a', 'b'] }, { tags: ['b', 'a'] }, ['tags']],
    [{ sshKeyName: 'key' }, { flavor: 'large' }, ['flavor', 'sshKeyName']],
  ])('%j and %j differ in %j', (left, right, fields) => {
    expect(differingFields({ ...convert(), ...left }, { ...convert(), ...right })).toEqual(fields)
  })
})
