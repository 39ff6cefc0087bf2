import { describe, expect, it } from 'vitest'
import { kinds } from '../../lib/clients/kube/kinds.ts'
import { ensureServer } from '../../lib/steps/ensure-server/step.ts'
import { importImage } from '../../lib/steps/import-image/step.ts'
import { markOf } from '../../lib/steps/shared/capo/owner.ts'
import { pawl, start } from '../operations/cli.ts'
import { EMPTY_INVENTORY, plainApis, sessionFor } from '../support/cloud.ts'
import { until } from '../support/cluster.ts'
import { harness } from '../support/harness.ts'
import { all, during, fleetFile, twoClusters, WEB, world } from './world.ts'

const servers = twoClusters()

describe('--delete', () => {
  it('shows the list and asks', async () => {
    const { a, cloud, config, project, changes } = await world(servers)
    a.left.port('web')
    const run = (typed?) =>
      start(['orphans', '--config', config, ...project, '--delete'], { typed }).ended
    expect(await run()).toMatchObject({ code: 2, err: expect.stringContaining('Add --yes') })
    expect(await run('n\n')).toMatchObject({
      code: 1,
      out: expect.stringContaining('web-0'),
      err: expect.stringContaining('Delete 1 of the 1 listed'),
    })
    expect(changes()).toEqual([])
    expect(await run('y\n')).toMatchObject({
      code: 0,
      out: expect.stringContaining('Deleted port'),
    })
    expect(cloud.inventory()).toEqual(EMPTY_INVENTORY)
  })

  it('leaves an ACTIVE instance, and what it has, until it is named', async () => {
    const { a, cloud, purge, changes } = await world(servers)
    const imageId = a.left.image('disk').id
    const { instance } = a.left.server('web', { status: 'ACTIVE', imageId })
    const result = await purge()
    expect(result).toMatchObject({ code: 1, rows: all('orphan', [...WEB, 'image disk']) })
    expect(result.why('web')).toMatch(/ACTIVE.*only with --id/)
    expect(changes()).toEqual([])

    a.left.instance('other', { status: 'ACTIVE' })
    await purge('--id', instance.id)
    expect(cloud.inventory()).toEqual({ ...EMPTY_INVENTORY, servers: ['other'] })
  })

  it('leaves an address, a detached data volume and a public image until they are named', async () => {
    const { a, cloud, purge, changes } = await world(servers)
    const left = [
      a.left.address('gone'),
      a.left.volume('web', 'data-old'),
      a.left.image('disk', {}, { visibility: 'community' }),
    ]
    const { floating_ip_address: floatingIP } = a.left.address('harbor')
    await a.declareCluster('harbor', { bastion: { floatingIP } })
    expect((await purge()).lines.map(({ id }) => id)).toEqual(left.map(({ id }) => id))
    expect(changes()).toEqual([])
    expect((await purge('--id', left.map(({ id }) => id).join())).code).toBe(0)
    expect(cloud.inventory()).toEqual({ ...EMPTY_INVENTORY, floatingIps: [floatingIP] })
  })

  it('leaves an instance that is being started', async () => {
    const { a, purge, changes } = await world(servers)
    a.left.server('web', { task: 'powering-on' })
    expect((await purge()).why('web')).toMatch(/powering-on.*only with --id/)
    expect(changes()).toEqual([])
  })

  it('leaves a root volume that outlived its instance until it is named', async () => {
    const { a, cloud, clock, purge } = await world(servers)
    const { instance, volume } = a.left.server('web')
    instance.volumes[0].deleteOnTermination = false
    clock.advance(15 * 60)
    const { nova } = plainApis(await sessionFor({ ...cloud, cloudName: 'openstack' }))
    await nova.delete(`servers/${instance.id}`)
    expect((await purge()).why('web-root')).toMatch(/kept on termination.*only with --id/)
    expect(cloud.inventory()).toEqual({ ...EMPTY_INVENTORY, volumes: ['web-root'] })
    expect((await purge('--id', volume.id)).code).toBe(0)
  })

  it('leaves an image that is shared with another project until it is named', async () => {
    const { a, cloud, purge } = await world(servers)
    const { id } = a.left.image('lent')
    cloud.state.imageMembers.set(id, ['tenant'])
    a.left.image('private', {}, { visibility: 'private' })
    expect((await purge()).why('lent')).toMatch(/shared with project tenant.*only with --id/)
    expect(cloud.inventory().images).toEqual(['lent'])
    expect((await purge('--id', id)).code).toBe(0)
  })

  it("leaves what an object beyond the fleet's rights may use, until it is named", async () => {
    const { a, b, cloud, purge, changes } = await world(servers)
    const member = async ({ server }, step) => ({
      access: (await harness(step, { mode: 'observe', server })).access,
      steps: { [step.name]: { mode: 'observe' } },
    })
    const { instance } = a.left.server('web')
    await b.declareServer('moved', { instanceID: instance.id })
    const image = a.left.image('disk')
    const confined = fleetFile({ a, b: await member(b, importImage) })
    const blind = await purge('--config', confined)
    expect(blind).toMatchObject({ code: 1, rows: all('orphan', [...WEB, 'image disk']) })
    expect(blind.why('web')).toMatch(/may not list all openstackservers of cluster b.*--id/)
    expect(changes()).toEqual([])
    await purge('--config', confined, '--id', image.id)
    expect(changes()).toEqual(['DELETE /images'])

    // The rights of ensure-server are enough for what it makes.
    a.left.port('spare')
    await purge('--config', fleetFile({ a: await member(a, ensureServer), b }))
    expect(cloud.inventory().ports).toEqual(['web-0'])
  })

  it("leaves an unselected cluster's orphans", async () => {
    const { a, b, cloud, purge } = await world(servers)
    a.left.port('of-a')
    b.left.port('of-b')
    expect(await purge('--cluster', 'a')).toMatchObject({ code: 0, rows: ['orphan port of-a-0'] })
    expect(cloud.inventory().ports).toEqual(['of-b-0'])
  })

  it('looks up each owner, and each resource, again just before its delete', async () => {
    const { a, b, cloud, namespace, purge } = await world(servers)
    const [, , adopted, hashed] = ['p1', 'p2', 'p3', 'p4'].map((name) => a.left.port(name))
    const mark = markOf({ cluster: a.uid, object: `${namespace}/p4`, adopts: false }, 0)
    hashed.description = `pawl:owner=${mark}`
    const image = a.left.image('disk')
    const result = await during(cloud, { method: 'DELETE' }, purge, async () => {
      await a.declareServer('p2')
      adopted.description = `pawl:owner=${b.mark('p3')}`
      await a.declareServer('p4')
      await b.declareImage('follows', { id: image.id })
    })
    expect(result.lines.map((line) => line.result)).toEqual(['deleted', ...Array(4).fill('kept')])
    expect(result.code).toBe(1)
    expect(cloud.inventory()).toMatchObject({ ports: ['p2-0', 'p3-0', 'p4-0'], images: ['disk'] })
  })

  it('leaves what a restore or a move begins to bring back meanwhile', async () => {
    const { a, b, cloud, purge } = await world(servers)
    for (const name of ['p1', 'p2', 'p3', 'p4']) a.left.port(name)
    const result = await during(cloud, { method: 'DELETE' }, purge, async () => {
      await a.declareMachine('p2')
      await b.declareServer('p3')
    })
    expect(result.lines.map((line) => line.result)).toEqual(['deleted', 'kept', 'kept', 'deleted'])
    expect(cloud.inventory().ports).toEqual(['p2-0', 'p3-0'])
  })

  it('stops when a cluster can no longer be read', async () => {
    const { a, cloud, purge } = await world(servers)
    const engine = await harness(ensureServer, { mode: 'observe', server: a.server })
    for (const name of ['p1', 'p2']) a.left.port(name)
    a.left.volume('web')
    const steps = { 'ensure-server': { mode: 'observe' } }
    const config = fleetFile({ a: { access: engine.access, steps } })
    const result = await during(
      cloud,
      { method: 'DELETE' },
      () => purge('--config', config),
      async () => {
        for (const binding of await a.admin.list(kinds.clusterRoleBinding)) {
          if (binding.metadata.name.startsWith('pawl-'))
            await a.admin.delete(kinds.clusterRoleBinding, binding)
        }
        const look = () => pawl('orphans', '--config', config)
        await until(async () => (await look()).code === 3)
      },
    )
    expect(result.lines.map((line) => line.result)).toEqual(['deleted', 'failed', 'failed'])
    expect(result.code).toBe(3)
    expect(cloud.inventory()).toMatchObject({ ports: ['p2-0'], volumes: ['web-root'] })
  })

  it.each([0, 1, 2, 3, 4].flatMap((skip) => ['before', 'after'].map((when) => [skip, when])))(
    'is finished by a second run, if delete %i is cut %s it lands',
    async (skip, when) => {
      const { a, cloud, purge } = await world(servers)
      const imageId = a.left.image('disk').id
      const { instance, port } = a.left.server('web', { status: 'ACTIVE', imageId })
      cloud.add.trunk({ name: 'web-0', port_id: port.id })
      a.left.volume('older')
      cloud.inject({ method: 'DELETE', effect: 'status', status: 500, skip, when })
      expect((await purge('--id', instance.id)).code).toBe(3)
      expect((await purge('--id', instance.id)).code).toBe(0)
      expect(cloud.inventory()).toEqual(EMPTY_INVENTORY)
    },
  )

  it('keeps all that an instance has if Nova drops its delete', async () => {
    const { a, purge, changes } = await world(servers)
    a.left.server('web', { deleteFault: 'The hypervisor is down.' })
    expect(await purge()).toMatchObject({ code: 3, err: expect.stringContaining('dropped it') })
    expect(changes()).toEqual(['DELETE /servers'])
  })

  it('waits for an instance that Nova still lists, as DELETED', async () => {
    const { a, cloud, purge } = await world(servers, { durations: { serverLinger: 3_600_000 } })
    a.left.server('web')
    const poll = { path: '/servers/detail', skip: 3 }
    const result = await during(cloud, poll, purge, cloud.finishTransitions)
    expect(result.lines.map((line) => line.result)).toEqual(['deleted', 'deleted', 'deleted'])
    expect(cloud.inventory()).toEqual(EMPTY_INVENTORY)
  })

  it('counts as deleted an instance that another has just deleted', async () => {
    const { a, cloud, purge, changes } = await world(servers)
    const instance = a.left.instance('web')
    const read = { method: 'GET', path: `/servers/${instance.id}` }
    const result = await during(cloud, read, purge, () => (instance.status = 'DELETED'))
    expect([result.lines.map((line) => line.result), changes()]).toEqual([['deleted'], []])
  })

  it('does not call a delete dropped that a build still hides at the time limit', async () => {
    const { a, cloud, purge } = await world(servers, { durations: { serverDelete: 3_600_000 } })
    const instance = a.left.instance('web', { status: 'BUILD' })
    const poll = { path: '/servers/detail', skip: 2 }
    const purging = () => purge('--timeout', '1ms')
    const result = await during(cloud, poll, purging, () => (instance.task = 'spawning'))
    expect(result).toMatchObject({ code: 3, err: expect.stringContaining('still deleting') })
  })

  it.each([
    ['build', { status: 'BUILD' }],
    ['unshelving', { status: 'SHELVED_OFFLOADED', task: 'unshelving' }],
  ])('waits for an instance whose %s hides the delete', async (_title, state) => {
    const { a, cloud, purge } = await world(servers, { durations: { serverDelete: 3_600_000 } })
    const instance = Object.assign(a.left.server('web').instance, state)
    const poll = (skip) => ({ path: '/servers/detail', skip })
    const overwrite = () => {
      expect(instance.task).toBe('deleting')
      Object.assign(instance, { status: 'ACTIVE', task: null })
    }
    const purging = () => during(cloud, poll(2), () => purge('--id', instance.id), overwrite)
    const result = await during(cloud, poll(4), purging, cloud.finishTransitions)
    expect(result.lines.map((line) => line.result)).toEqual(['deleted', 'deleted', 'deleted'])
    expect(cloud.inventory()).toEqual(EMPTY_INVENTORY)
  })

  it('keeps the ports of an instance that is slow to go, and goes on when it has', async () => {
    const { a, cloud, purge, changes } = await world(servers, { durations: { serverDelete: 1000 } })
    const { instance } = a.left.server('web', { status: 'ACTIVE' })
    const first = await purge('--id', instance.id, '--timeout', '1ms')
    expect(first).toMatchObject({ code: 3, err: expect.stringContaining('still deleting') })
    expect(changes()).toEqual(['DELETE /servers'])

    const poll = { path: '/servers/detail', skip: 2 }
    expect((await during(cloud, poll, purge, cloud.finishTransitions)).code).toBe(0)
    expect(changes()).toEqual(['DELETE /servers', 'DELETE /ports'])
    expect(cloud.inventory()).toEqual(EMPTY_INVENTORY)
  })
})
