import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { instanceRequest } from '../../../lib/steps/ensure-server/instance-request.ts'
import { portRequest } from '../../../lib/steps/ensure-server/port-request.ts'
import { whyInvalid } from '../../../lib/steps/ensure-server/validity.ts'
import {
  markedDescription,
  markInDescription,
  markOf,
  ownershipOf,
} from '../../../lib/steps/shared/capo/owner.ts'
import { serverSpec } from '../../../lib/steps/shared/capo/server.ts'

const PORT = { network: { id: 'net' } }
const SPEC = {
  identityRef: { name: 'cloud', cloudName: 'openstack' },
  image: { id: 'image' },
  flavor: 'small',
  ports: [PORT],
}
const OWNER = {
  cluster: '0b7f6c1e-5a43-4c0e-9a55-3f1f0d7c2a10',
  object: 'team-a/web',
  adopts: false,
}
const device = (name, type = 'Local') => ({ name, sizeGiB: 1, storage: { type } })

function problemWith(members) {
  const stored = { ...SPEC, ...members }
  return whyInvalid('web', serverSpec.parse(stored), stored)
}

describe('a spec', () => {
  it('is valid with the least that the CRD asks for', () => {
    expect(problemWith({})).toBeUndefined()
  })

  it.each([
    [{ flavor: '' }, 'spec.flavor'],
    [{ image: { id: 'a', filter: { name: 'b' } } }, 'spec.image'],
    [{ image: { filter: { name: '' } } }, 'spec.image'],
    [{ securityGroups: [{ filter: { name: '', tags: [] } }] }, 'spec.securityGroups[0]'],
    [{ serverGroup: {} }, 'spec.serverGroup'],
    [{ userDataRef: {} }, 'spec.userDataRef.name'],
    [{ serverMetadata: [{ key: 'pawl:owner', value: 'x' }] }, 'spec.serverMetadata'],
    [
      { schedulerHintAdditionalProperties: [{ name: 'a', value: { type: 'Bool' } }] },
      'spec.schedulerHintAdditionalProperties[0].value',
    ],
    [{ floatingIPPoolRef: { kind: 'Pool', name: 'a' } }, 'spec.floatingIPPoolRef.apiGroup'],
    [{ ports: [PORT, { ...PORT, nameSuffix: '0' }] }, 'spec.ports[1]'],
    [{ ports: [{ fixedIPs: [{ ipAddress: '192.0.2.1' }] }] }, 'spec.ports[0]'],
    [
      { ports: [{ ...PORT, enablePortSecurity: true, disablePortSecurity: true }] },
      'spec.ports[0]',
    ],
    [{ ports: [{ ...PORT, qosPolicy: 'gold' }] }, 'spec.ports[0].qosPolicy'],
    [{ rootVolume: { sizeGiB: 1, availabilityZone: {} } }, 'spec.rootVolume.availabilityZone.name'],
    [{ additionalBlockDevices: [device('root')] }, 'spec.additionalBlockDevices[0].name'],
    [{ additionalBlockDevices: [device('a'), device('a')] }, 'spec.additionalBlockDevices[1].name'],
    [
      { additionalBlockDevices: [device('a', 'Tape')] },
      'spec.additionalBlockDevices[0].storage.type',
    ],
  ])('is refused with %j', (members, field) => {
    expect(problemWith(members)?.split(': ')[0]).toBe(field)
  })
})

describe('a request', () => {
  const port = { name: 'web-0', networkID: 'net' }

  it("reads either schema's word for port security", () => {
    const enabled = (words) =>
      portRequest({ ...port, ...words }, OWNER, false).port_security_enabled
    expect(
      [
        {},
        { disablePortSecurity: true },
        { disablePortSecurity: false },
        { enablePortSecurity: false },
      ].map(enabled),
    ).toEqual([undefined, false, true, false])
  })

  it("uses the port's own attribute for a trusted VF where Neutron has it", () => {
    const request = portRequest({ ...port, profile: { trustedVF: true } }, OWNER, true)
    expect(request.trusted).toBe(true)
    expect(request).not.toHaveProperty('binding:profile')
  })

  it.each(['shared', 'tenant_id', 'name', 'description'])('refuses the value spec %s', (key) => {
    const valueSpecs = [{ name: 'x', key, value: 'x' }]
    expect(() => portRequest({ ...port, valueSpecs }, OWNER, false)).toThrow(`"${key}"`)
  })

  it('lets a hint named group override the server group', () => {
    const hints = [{ name: 'group', value: { type: 'String', string: 'chosen' } }]
    const job = {
      name: 'web',
      owner: OWNER,
      spec: { ...SPEC, schedulerHintAdditionalProperties: hints },
    }
    const request = instanceRequest(
      job,
      { serverGroupID: 'resolved' },
      { ports: [], volumes: new Map() },
    )
    expect(request['os:scheduler_hints']).toEqual({ group: 'chosen' })
  })
})

describe('the owner mark', () => {
  it('fits and is told apart, whatever the description and however long the name', () => {
    const text = fc.string({ unit: 'binary', maxLength: 255, size: 'max' })
    const check = (description, length) => {
      const owner = { ...OWNER, object: `team-a/${'w'.repeat(length)}` }
      const marked = markedDescription(description, owner)
      expect([...marked].length).toBeLessThanOrEqual(255)
      expect(markOf(owner).length).toBeLessThanOrEqual(255)
      for (const mark of [markInDescription(marked), markOf(owner)]) {
        expect(ownershipOf(mark, owner)).toBe('ours')
        expect(ownershipOf(mark, { ...owner, cluster: 'other' })).toBe('another cluster')
        expect(ownershipOf(mark, { ...owner, object: `${owner.object}x` })).toBe('another object')
      }
    }
    fc.assert(fc.property(text, fc.integer({ min: 1, max: 253 }), check), { seed: 1 })
  })
})
