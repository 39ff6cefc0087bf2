import { describe, expect, it, onTestFinished } from 'vitest'
import { kinds } from '../../../lib/kube/kinds.ts'
import { secret } from '../../../lib/local/demo/arrange.ts'
import { IMAGE_FINALIZER } from '../../../lib/steps/import-image/names.ts'
import { glanceIds, UID_PROPERTY } from '../../../lib/steps/import-image/own-images.ts'
import { until } from '../../support/cluster.ts'
import { DISK, gzipped, hashOf, imageManifest, importWorld, PACKED, SIGNATURE } from './fixtures.ts'

async function start(options?) {
  const world = await importWorld(options)
  onTestFinished(async () => void (await world.stop()))
  return world
}

async function imported(declared?) {
  const world = await start()
  await world.declare(declared)
  expect(await world.pawl.settle(world.ref)).toMatchObject({ phase: 'Available' })
  return world
}

/** Starts a look, and resolves once its upload has stalled halfway. */
async function stalled(options?) {
  const world = await start(options)
  const half = PACKED.length >> 1
  let finish: () => void
  world.source.serve = (_request, response) => {
    response.writeHead(200, { 'content-length': PACKED.length }).write(PACKED.subarray(0, half))
    finish = () => response.end(PACKED.subarray(half))
  }
  await world.declare()
  const looking = world.pawl.look(world.ref)
  await until(() => world.images()[0]?.status === 'saving')
  world.source.serve = (_request, response) => void response.end(PACKED)
  return { ...world, looking, finish: () => finish() }
}

/** The process dies just after the first write that matches. */
function dieAfter(what: RegExp) {
  let isDead = false
  return async (effect, perform) => {
    if (isDead) throw new Error('killed')
    const result = await perform()
    isDead = what.test(effect.what)
    if (isDead) throw new Error('killed')
    return result
  }
}

async function crash({ pawl, ref }, what: RegExp) {
  await expect(pawl.run(ref, { kind: 'manual' }, dieAfter(what))).rejects.toThrow('killed')
}

const PAST_THE_HOLD = 901
const STORED = { status: 'active', size: DISK.length, os_hash_value: hashOf(DISK, 'sha512') }
const DONE = {
  Available: 'True/Success',
  Progressing: 'False/Success',
  Downloading: 'False/Success',
}
const uploads = ({ cloud }) => cloud.requestsTo({ service: 'image', method: 'PUT' })
const importCalls = ({ cloud }) => cloud.requestsTo({ method: 'POST', path: /\/import$/ })

describe('a managed Image', () => {
  it('case 13: is unpacked into Glance in one look, and the next writes nothing', async () => {
    const world = await start()
    const { pawl, ref } = world
    await world.declare()

    expect(await pawl.look(ref)).toMatchObject({ phase: 'Available', reason: 'Success' })

    const { metadata, status } = await world.read()
    const [id] = glanceIds(metadata.uid)
    expect(world.images()).toMatchObject([{ ...STORED, id, name: 'disk', disk_format: 'qcow2' }])
    expect(status).toMatchObject({ id, downloadAttempts: 1 })
    expect(status.resource).toEqual({
      name: 'disk',
      status: 'active',
      protected: false,
      visibility: 'shared',
      sizeB: DISK.length,
      hash: { algorithm: 'sha512', value: STORED.os_hash_value },
    })
    expect(await world.conditions()).toEqual(DONE)
    expect(metadata.finalizers).toEqual([IMAGE_FINALIZER])
    expect(await world.secretFinalizers()).toEqual([IMAGE_FINALIZER])
    expect(importCalls(world)).toEqual([])

    world.cloud.requests.length = 0
    expect(await pawl.look(ref)).toMatchObject({ phase: 'Available', writes: [] })
    expect(world.cloud.requests).toEqual([])
  })

  it('gets every property, and follows edits of the mutable fields', async () => {
    const properties = {
      architecture: 'x86_64',
      hypervisorType: 'qemu',
      minDiskGB: 16,
      minMemoryMB: 512,
      operatingSystem: { distro: 'rhel', version: '9.6' },
      hardware: { cpuSockets: 2, cpuThreadPolicy: 'isolate', qemuGuestAgent: false },
    }
    const world = await imported({ resource: { name: 'a&b=c', tags: ['z', 'a'], properties } })
    expect(world.images()).toMatchObject([{ name: 'a&b=c', min_disk: 16, min_ram: 512 }])
    expect(world.images()[0].properties).toEqual({
      architecture: 'x86_64',
      hypervisor_type: 'qemu',
      os_distro: 'rhel',
      os_version: '9.6',
      hw_cpu_sockets: '2',
      hw_cpu_thread_policy: 'isolate',
      hw_qemu_guest_agent: 'false',
      [UID_PROPERTY]: (await world.read()).metadata.uid,
    })

    const resource = { name: 'new', tags: ['b'], visibility: 'private', protected: true }
    await world.edit({ spec: { resource } })
    expect(await world.pawl.look(world.ref)).toMatchObject({ phase: 'Available' })
    expect(world.images()).toMatchObject([resource])
    expect((await world.read()).status.resource).toMatchObject(resource)
    expect(uploads(world)).toHaveLength(1)
  })

  it('stays Available while Glance refuses an edit', async () => {
    const world = await imported()
    await world.edit({ spec: { resource: { visibility: 'public' } } })
    expect(await world.pawl.look(world.ref)).toMatchObject({ reason: 'GlanceRefused' })
    expect(await world.conditions()).toEqual({ ...DONE, Progressing: 'True/TransientError' })
    expect((await world.pawl.look(world.ref)).writes).toEqual([])
  })

  it('with a resyncPeriod, is made again under the next ID once it vanishes', async () => {
    const world = await imported({ spec: { resyncPeriod: '1h' } })
    expect((await world.pawl.look(world.ref)).writes).toEqual([])
    world.cloud.inject({ service: 'image', effect: 'status', status: 503 })
    await world.pawl.look(world.ref)
    expect(await world.conditions()).toMatchObject({ Available: 'Unknown/TransientError' })

    world.cloud.state.images.delete(world.images()[0].id)
    expect(await world.pawl.settle(world.ref)).toMatchObject({ phase: 'Available' })
    const { metadata, status } = await world.read()
    expect(status).toMatchObject({ id: glanceIds(metadata.uid)[1], downloadAttempts: 1 })
    expect(world.images()).toMatchObject([STORED])
  })

  it('case 16: has one Glance image after a crash between the create and saving its ID', async () => {
    const world = await start()
    await world.declare()
    await crash(world, /^create Glance image/)
    expect((await world.read()).status?.id).toBeUndefined()

    world.pawl.clock.advance(PAST_THE_HOLD)
    expect(await world.pawl.look(world.ref)).toMatchObject({ phase: 'Available' })
    expect(world.images()).toMatchObject([STORED])
    expect(uploads(world)).toHaveLength(1)
  })

  it('case 16: is transferred once by two runs at the same time', async () => {
    const world = await start()
    await world.declare()
    await Promise.all([1, 2].map(() => world.pawl.run(world.ref, { kind: 'hint' })))
    expect(await world.pawl.settle(world.ref)).toMatchObject({ phase: 'Available' })
    expect(world.images()).toMatchObject([STORED])
    expect([world.source.hits, uploads(world).length]).toEqual([1, 1])
  })

  it('keeps the oldest of two Glance images of its own', async () => {
    const world = await start()
    const [{ metadata }] = await world.declare()
    const [newer, older] = glanceIds(metadata.uid)
    const own = { name: 'disk', properties: { [UID_PROPERTY]: metadata.uid } }
    world.cloud.add.image({ ...own, id: newer })
    world.cloud.add.image({ ...own, id: older, created_at: '2020-01-01T00:00:00Z' })
    expect(await world.pawl.look(world.ref)).toMatchObject({ phase: 'Available' })
    expect(world.images().map(({ id }) => id)).toEqual([older])
  })

  it('case 17: never adopts, changes or deletes a namesake, a snapshot or a forgery', async () => {
    const world = await start()
    const [{ metadata }] = await world.declare()
    const properties = { [UID_PROPERTY]: metadata.uid }
    const forged = { id: glanceIds(metadata.uid)[0], owner: 'other', visibility: 'public' }
    const theirs = structuredClone([
      world.cloud.add.image({ name: 'disk' }),
      world.cloud.add.image({ name: 'snapshot', properties }),
      world.cloud.add.image({ name: 'disk', properties, ...forged }),
    ])
    await world.pawl.settle(world.ref)
    expect(world.images()).toMatchObject([...theirs, STORED])

    await world.remove()
    await world.pawl.settle(world.ref)
    expect(world.images()).toEqual(theirs)
  })

  it.each(['killed', 'pending_delete'])('fails for good when its image is %s', async (status) => {
    const world = await imported({ spec: { resyncPeriod: '1h' } })
    world.images()[0].status = status
    const failure = { phase: 'Failed', reason: 'UnrecoverableError' }
    expect(await world.pawl.look(world.ref)).toMatchObject(failure)
    expect(await world.pawl.look(world.ref)).toMatchObject({ ...failure, writes: [] })
  })
})

describe('a transfer', () => {
  const cutShort = (response) =>
    response
      .writeHead(200, { 'content-length': PACKED.length })
      .write(PACKED.subarray(0, 100_000), () => response.destroy())

  it.each([
    ['a wrong hash', (response) => response.end(PACKED), /has the sha256 \w+, not/],
    ['a 404', (response) => response.writeHead(404).end('<html>'), /answered 404/],
    ['a broken connection', cutShort, /broke off/],
  ])('case 14: with %s is never active, and is given up after five', async (_, serve, cause) => {
    const world = await start()
    const { pawl, ref } = world
    world.source.serve = (_request, response) => serve(response)
    await world.declare({ download: gzipped(world.url, DISK) })

    expect(await pawl.look(ref)).toMatchObject({ phase: 'Retrying' })
    expect(await world.conditions()).toEqual({
      Available: 'False/TransientError',
      Progressing: 'True/TransientError',
      Downloading: 'False/TransientError',
    })
    const last = await pawl.settle(ref, () => until(() => world.images()[0].status !== 'saving'))

    expect(last).toMatchObject({ phase: 'Failed', reason: 'InvalidConfiguration' })
    expect(last.message).toMatch(cause)
    expect(last.message).toContain('recreate the Image')
    expect(world.images()).toMatchObject([{ status: 'queued' }])
    expect(uploads(world).map(({ status }) => status)).not.toContain(204)
    expect([world.source.hits, (await world.read()).status.downloadAttempts]).toEqual([5, 5])
    expect(await world.conditions()).toMatchObject({ Progressing: 'False/InvalidConfiguration' })
    expect(await pawl.look(ref)).toMatchObject({ message: last.message, writes: [] })
    await pawl.expectNoLeak(ref, [SIGNATURE, world.cloud.account.password])
  })

  it('case 15: is left to Glance when it can be, and is not asked for twice', async () => {
    const world = await start()
    let finish: () => void
    world.source.serve = (_request, response) => (finish = () => response.end(DISK))
    await world.declare({ download: { url: world.url } })
    expect(await world.pawl.look(world.ref)).toMatchObject({ reason: 'WaitingForGlance' })
    // Glance can stay queued for a moment.
    world.images()[0].status = 'queued'
    expect((await world.pawl.look(world.ref)).writes).toEqual([])

    ;(await until(() => finish))()
    await until(() => world.images()[0].status === 'active')
    expect(await world.pawl.look(world.ref)).toMatchObject({ phase: 'Available' })
    expect(world.images()).toMatchObject([STORED])
    expect([importCalls(world).length, uploads(world).length]).toEqual([1, 0])
    expect((await world.read()).status.downloadAttempts).toBe(1)
  })

  it.each([
    ['offers no web-download', (cloud) => (cloud.settings.importMethods = [])],
    [
      'refuses the URL',
      (cloud) => cloud.inject({ method: 'POST', path: /import$/, effect: 'status', status: 400 }),
    ],
  ])('case 15: is an upload if Glance %s', async (_, prepare) => {
    const world = await start()
    prepare(world.cloud)
    world.source.serve = (_request, response) => void response.end(DISK)
    await world.declare({ download: { url: world.url } })
    expect(await world.pawl.look(world.ref)).toMatchObject({ phase: 'Available' })
    expect(world.images()).toMatchObject([STORED])
    expect(uploads(world)).toHaveLength(1)
  })

  it('by Glance is given up after five failures', async () => {
    const world = await start()
    world.source.serve = (_request, response) => void response.writeHead(404).end()
    await world.declare({ download: { url: world.url } })
    const isIdle = () => world.images()[0]?.status !== 'importing'
    const last = await world.pawl.settle(world.ref, () => until(isIdle))
    expect(last).toMatchObject({ phase: 'Failed', reason: 'InvalidConfiguration' })
    expect(last.message).toContain('Glance could not download')
    expect(importCalls(world)).toHaveLength(5)
  })

  it('case 18: that is saving is left alone while its claim lives, and replaced after', async () => {
    const world = await start()
    const { pawl, ref } = world
    await world.declare({ resource: { protected: true } })
    await crash(world, /status$/)
    const [stuck] = world.images()
    stuck.status = 'saving'
    world.cloud.requests.length = 0

    expect(await pawl.run(ref, { kind: 'hint' })).toMatchObject({ disposition: 'held' })
    // The claim is in the Image too, in case the record is lost.
    await pawl.admin.delete(kinds.reconciliation, await pawl.record(ref))
    pawl.clock.advance(600)
    expect(await pawl.look(ref)).toMatchObject({ reason: 'WaitingForGlance' })
    expect(world.glanceWrites()).toEqual([])

    pawl.clock.advance(301)
    expect(await pawl.look(ref)).toMatchObject({ phase: 'Available' })
    expect(world.images()).toMatchObject([{ ...STORED, protected: true }])
    expect(world.images()[0].id).not.toBe(stuck.id)
    expect((await world.read()).status.downloadAttempts).toBe(2)
  })

  it('that was cut is not trusted if Glance activates it all the same', async () => {
    const world = await start()
    world.source.serve = (_request, response) => cutShort(response)
    await world.declare()
    await world.pawl.look(world.ref)
    const partial = await until(() => world.images().find(({ status }) => status === 'queued'))
    Object.assign(partial, { status: 'active', size: 100_000 })

    world.source.serve = (_request, response) => void response.end(PACKED)
    expect(await world.pawl.look(world.ref)).toMatchObject({ phase: 'Available' })
    expect(world.images()).toMatchObject([STORED])
  })

  it.each([
    ['a lost reply', { effect: 'status', status: 504, when: 'after' }, 1],
    ['an expired token', { effect: 'expire-token' }, 1],
    ['an outage', { effect: 'status', status: 503 }, 2],
  ])('survives %s', async (_, fault, attempts) => {
    const world = await start()
    world.cloud.inject({ service: 'image', method: 'PUT', ...fault })
    await world.declare()
    expect(await world.pawl.settle(world.ref)).toMatchObject({ phase: 'Available' })
    expect(world.images()).toMatchObject([STORED])
    expect((await world.read()).status.downloadAttempts).toBe(attempts)
  })

  it('that Glance refuses with a 400 is not repeated', async () => {
    const world = await start()
    world.cloud.inject({ method: 'PUT', effect: 'status', status: 400, message: 'Not qcow2.' })
    await world.declare()
    const looked = await world.pawl.settle(world.ref)
    expect(looked).toMatchObject({ phase: 'Failed', reason: 'InvalidConfiguration' })
    expect(looked.message).toContain('Not qcow2.')
    expect(Object.values(await world.conditions())).toEqual(
      Array(3).fill('False/InvalidConfiguration'),
    )
    expect(uploads(world)).toHaveLength(1)
  })

  it('shows its progress, and ends well after an edit', async () => {
    const world = await stalled()
    await world.edit({ spec: { resource: { tags: ['late'] } } })
    world.pawl.clock.advance(10)
    const progress = 'Downloaded 0 of 0 MB, uploaded 0 MB.'
    await until(async () =>
      (await world.read()).status.conditions.some(({ message }) => message === progress),
    )
    expect(await world.conditions()).toMatchObject({ Downloading: 'True/Progressing' })
    expect(world.pawl.logs).toContainEqual(
      expect.objectContaining({ msg: 'progress', message: progress }),
    )

    world.finish()
    expect(await world.looking).toMatchObject({ phase: 'Available' })
    await world.pawl.look(world.ref)
    expect(world.images()).toMatchObject([{ ...STORED, tags: ['late'] }])
  })

  it('stops when its Image is deleted', async () => {
    const world = await stalled()
    await world.remove()
    world.pawl.clock.advance(10)
    expect(await world.looking).toMatchObject({ reason: 'TransferStopped' })
    await world.pawl.settle(world.ref)
    expect([await world.read(), world.images()]).toEqual([undefined, []])
  })

  it('stops in time to say that the time limit is too short', async () => {
    const world = await stalled()
    world.pawl.clock.advance(838)
    expect((await world.looking).message).toContain('does not fit in the time limit')
    expect(await world.conditions()).toMatchObject({ Downloading: 'False/TransientError' })
    await until(() => world.images()[0].status === 'queued')
  })

  it('stops at the size limit', async () => {
    const world = await start({ params: { maxImageGiB: 0.0005 } })
    await world.declare()
    const looked = await world.pawl.look(world.ref)
    expect(looked).toMatchObject({ phase: 'Blocked', reason: 'TooLarge' })
    expect(looked.message).toContain('maxImageGiB')
    await until(() => world.images()[0].status === 'queued')
  })

  it('from a host that is not allowed costs no attempt', async () => {
    const destinations = { allowLoopback: true, allowedHosts: ['127.0.0.1'] }
    const world = await start({ destinations })
    await world.declare({ download: gzipped(world.url.replace('127.0.0.1', 'localhost')) })
    expect(await world.pawl.look(world.ref)).toMatchObject({ reason: 'DestinationRefused' })
    expect(await world.pawl.look(world.ref)).toMatchObject({ phase: 'Blocked', writes: [] })
    expect(world.source.hits).toBe(0)

    destinations.allowedHosts.push('localhost')
    expect(await world.pawl.look(world.ref)).toMatchObject({ phase: 'Available' })
    expect((await world.read()).status.downloadAttempts).toBe(1)
  })
})

describe('an unmanaged Image', () => {
  const follow = ({ pawl, ref }, wanted) =>
    pawl.arrange(imageManifest(ref, { managementPolicy: 'unmanaged', import: wanted }))

  it('case 19: waits for a match, then for it to be active, and leaves it in Glance', async () => {
    const world = await start()
    const { pawl, ref, cloud } = world
    cloud.add.image({ name: 'in:a' })
    cloud.add.image({ name: 'a', tags: ['x'] })
    await follow(world, { filter: { name: 'in:a', tags: ['x'] } })
    expect(await pawl.look(ref)).toMatchObject({ phase: 'Progressing', reason: 'WaitingForImage' })

    const match = cloud.add.image({ name: 'in:a', tags: ['x', 'y'], status: 'queued' })
    expect(await pawl.look(ref)).toMatchObject({ reason: 'WaitingForGlance' })
    match.status = 'active'
    expect(await pawl.look(ref)).toMatchObject({ phase: 'Available' })
    expect((await world.read()).status.id).toBe(match.id)
    expect(Object.keys(await world.conditions())).toEqual(['Available', 'Progressing'])

    await world.remove()
    await pawl.settle(ref)
    expect([await world.read(), world.glanceWrites()]).toEqual([undefined, []])
  })

  it.each([
    ['two matches', { filter: { name: 'twin' } }, 'InvalidConfiguration'],
    ['an unknown ID', { id: '00000000-0000-4000-8000-000000000000' }, 'UnrecoverableError'],
  ])('case 19: fails with %s', async (_, wanted, reason) => {
    const world = await start()
    for (const name of ['twin', 'twin']) world.cloud.add.image({ name })
    await follow(world, wanted)
    expect(await world.pawl.look(world.ref)).toMatchObject({ phase: 'Failed', reason })
    expect(await world.conditions()).toMatchObject({ Progressing: `False/${reason}` })
    expect(world.glanceWrites()).toEqual([])
  })
})

describe('deleting an Image', () => {
  const breakSecret = ({ pawl }) =>
    pawl.arrange(secret(pawl.namespace, 'cloud', { 'clouds.yaml': '' }))

  it.each([
    ['removes its Glance image', {}, () => undefined, 0],
    ['detaches with no credentials', { managedOptions: { onDelete: 'detach' } }, breakSecret, 1],
    ['ends when Glance has lost it', {}, ({ cloud }) => cloud.state.images.clear(), 0],
  ])('case 20: %s', async (_, spec, prepare, left) => {
    const world = await imported({ spec })
    await prepare(world)
    await world.remove()
    expect(await world.pawl.look(world.ref)).toMatchObject({ phase: 'Skipped', reason: 'Deleted' })
    expect(world.images()).toHaveLength(left)
    expect([await world.read(), await world.secretFinalizers()]).toEqual([undefined, []])
  })

  it('case 20: keeps the finalizer while Glance refuses', async () => {
    const world = await imported({ resource: { protected: true } })
    const { pawl, ref } = world
    world.cloud.inject({ method: 'DELETE', effect: 'status', status: 409 })
    await world.remove()
    expect(await pawl.look(ref)).toMatchObject({ phase: 'Retrying', reason: 'Conflict' })
    expect(await pawl.look(ref)).toMatchObject({ phase: 'Blocked', reason: 'DeleteRefused' })
    expect((await world.read()).metadata.finalizers).toEqual([IMAGE_FINALIZER])

    world.images()[0].protected = false
    await pawl.look(ref)
    expect([await world.read(), world.images()]).toEqual([undefined, []])
  })

  it('waits for other finalizers, and finds an image whose ID was never saved', async () => {
    const world = await start()
    const { pawl, ref } = world
    await world.declare()
    await crash(world, /^create Glance image/)
    pawl.clock.advance(PAST_THE_HOLD)
    await pawl.admin.setFinalizer(kinds.image, await world.read(), 'example.com/user', true)
    await world.remove()
    expect(await pawl.look(ref)).toMatchObject({ reason: 'WaitingForFinalizers', writes: [] })

    await pawl.admin.setFinalizer(kinds.image, await world.read(), 'example.com/user', false)
    await pawl.look(ref)
    expect([await world.read(), world.images()]).toEqual([undefined, []])
  })

  it('releases the Secret with the last Image, even when two go at once', async () => {
    const world = await start()
    const { pawl } = world
    const [first, ...others] = ['a', 'b', 'c'].map((name) => ({ ...world.ref, name }))
    for (const ref of [first, ...others]) {
      await world.declare({ metadata: ref })
      await pawl.look(ref)
    }
    await world.remove(first.name)
    await pawl.look(first)
    expect(await world.secretFinalizers()).toEqual([IMAGE_FINALIZER])

    for (const { name } of others) await world.remove(name)
    await Promise.all(others.map((ref) => pawl.settle(ref)))
    expect([await world.secretFinalizers(), world.images()]).toEqual([[], []])
  })

  it('is not needed to release a Secret that the Image no longer names', async () => {
    const world = await imported()
    const { pawl, cloud } = world
    await pawl.arrange(secret(pawl.namespace, 'next', { 'clouds.yaml': cloud.cloudsYaml }))
    await world.edit({ spec: { cloudCredentialsRef: { secretName: 'next' } } })
    await pawl.look(world.ref)
    expect(await world.secretFinalizers()).toEqual([])
    expect(await world.secretFinalizers('next')).toEqual([IMAGE_FINALIZER])
  })
})

describe('modes', () => {
  it('case 21: an Image that ORC serves is left alone, until it is taken over', async () => {
    const world = await start()
    const { pawl, ref } = world
    await world.declare()
    const { id } = world.cloud.add.image({ name: 'disk' })
    await pawl.admin.updateStatus(kinds.image, await world.read(), { id })
    const manager = 'openstack.k-orc.cloud/imagecontroller/status'
    const managedFields = (await world.read()).metadata.managedFields.map((entry) =>
      entry.subresource ? { ...entry, manager } : entry,
    )
    await world.edit({ metadata: { managedFields } })

    const looked = await pawl.look(ref)
    expect(looked).toMatchObject({ phase: 'Skipped', reason: 'OwnedByORC', writes: [] })
    expect(looked.message).toContain(manager)
    expect(world.cloud.requests).toEqual([])

    await world.edit({ metadata: { managedFields: [{}] } })
    expect(await pawl.look(ref)).toMatchObject({ phase: 'Available' })
    expect([(await world.read()).status.id, world.glanceWrites()]).toEqual([id, []])
  })

  it('beside needs the annotation, for deletion too', async () => {
    const world = await start({ mode: 'beside' })
    const { pawl, ref } = world
    const annotate = (value) =>
      world.edit({ metadata: { annotations: { 'pawl.dev/manage': value } } })
    await world.declare()
    expect(await pawl.look(ref)).toMatchObject({ reason: 'NotOptedIn', writes: [] })
    await annotate('true')
    expect(await pawl.look(ref)).toMatchObject({ phase: 'Available' })
    await annotate(null)
    await world.remove()
    expect(await pawl.look(ref)).toMatchObject({ reason: 'OptedOut', writes: [] })
  })

  it('observe stops at the first change', async () => {
    const world = await start({ mode: 'observe' })
    const [before] = await world.declare()
    expect(await world.pawl.look(world.ref)).toMatchObject({ reason: 'WouldWrite', writes: [] })
    expect([await world.read(), world.glanceWrites(), world.source.hits]).toEqual([before, [], 0])
  })
})

describe('bad input', () => {
  const withSecret = (secretName) => ({
    spec: { cloudCredentialsRef: { secretName, cloudName: 'openstack' } },
  })

  it.each([
    ['a missing Secret', withSecret('absent'), 'WaitingForSecret', /absent/],
    ['a Secret without the key', withSecret('empty'), 'InvalidInput', /no key clouds.yaml/],
    ['a wrong password', withSecret('wrong'), 'LoginRefused', /Keystone/],
    ['an FTP URL', { download: { url: 'ftp://localhost/a' } }, 'InvalidConfiguration', /https/],
    [
      'a hash of the wrong length',
      { download: { url: 'http://localhost/a', hash: { algorithm: 'md5', value: hashOf('') } } },
      'InvalidConfiguration',
      /not 32 lowercase hex digits/,
    ],
  ])('%s is explained, and holds nothing', async (_, declared, reason, cause) => {
    const world = await start()
    const { pawl, ref, cloud } = world
    const wrong = cloud.cloudsYaml.replace(cloud.account.password, 'marked-wrong-password')
    await pawl.arrange(
      secret(pawl.namespace, 'empty', {}),
      secret(pawl.namespace, 'wrong', { 'clouds.yaml': wrong }),
    )
    await world.declare(declared)

    expect(await pawl.look(ref)).toMatchObject({ reason, message: expect.stringMatching(cause) })
    const { metadata, status } = await world.read()
    expect(status.conditions[0]).toMatchObject({ message: expect.stringMatching(cause) })
    expect([metadata.finalizers, world.glanceWrites()]).toEqual([[], []])
    expect((await pawl.look(ref)).writes).toEqual([])
    await pawl.expectNoLeak(ref, ['marked-wrong-password'])
  })
})
