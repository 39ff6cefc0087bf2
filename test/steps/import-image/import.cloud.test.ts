import { createHash, randomBytes } from 'node:crypto'
import { Readable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { gzipSync } from 'node:zlib'
import { afterAll, expect, test, vi } from 'vitest'
import { systemClock } from '../../../lib/base/clock.ts'
import { listen } from '../../../lib/base/http/listen.ts'
import { Redactor } from '../../../lib/base/redactor.ts'
import { kinds } from '../../../lib/clients/kube/kinds.ts'
import { parseCredentials } from '../../../lib/clients/openstack/clouds.ts'
import { secret } from '../../../lib/demo/arrange.ts'
import { ensureServer } from '../../../lib/steps/ensure-server/step.ts'
import { glanceIds } from '../../../lib/steps/import-image/marks.ts'
import { importImage as step } from '../../../lib/steps/import-image/step.ts'
import {
  discoverCloud,
  EMPTY_INVENTORY,
  plainApis,
  projectInventory,
  realCloudAccess,
  removeAll,
  sessionFor,
  uniquePrefix,
} from '../../support/cloud.ts'
import { harness } from '../../support/harness.ts'
import { DISK, gzipped, hashOf, imageManifest, PACKED } from './fixtures.ts'

const access = await realCloudAccess()
const session = await sessionFor(access)
const { glance, nova } = plainApis(session)
const prefix = uniquePrefix()
const wholeProject = () => projectInventory(session, '')
const before = process.env.PAWL_CLOUD_EXCLUSIVE === '1' ? await wholeProject() : undefined

// 272 MiB, packed and unpacked alike, as a gzip file of 17 members.
const BLOCK = randomBytes(16 * 2 ** 20)
const BLOCKS = Array(17).fill(BLOCK)
const MEMBERS = Array(17).fill(gzipSync(BLOCK, { level: 1 }))
const hashOfAll = (chunks, algorithm) =>
  chunks.reduce((hash, chunk) => hash.update(chunk), createHash(algorithm)).digest('hex')

const source = await listen((request, response) => {
  if (request.url === '/large.gz') Readable.from(MEMBERS).pipe(response)
  else if (request.url === '/small.gz') response.end(PACKED)
  else if (request.url === '/small') response.end(DISK)
  else response.writeHead(404).end()
})

const options = { mode: 'sole', clock: systemClock }
const images = await harness(step, options)
const servers = await harness(ensureServer, options)
const { namespace, admin } = images
const cloudCredentialsRef = { secretName: 'cloud', cloudName: access.cloudName }
await images.arrange(
  secret(namespace, 'cloud', { 'clouds.yaml': access.cloudsYaml, cacert: access.caPem ?? '' }),
)

afterAll(async () => {
  await source.close()
  await removeAll(session, prefix)
})

/** As `settle`, but in real time. */
async function follow(pawl, ref, tick?) {
  for (;;) {
    await tick?.()
    const result = await pawl.look(ref)
    if (result.phase !== 'Progressing' && result.phase !== 'Retrying') return result
    await sleep(1000)
  }
}

async function declare(name, download, resource = {}) {
  const ref = { namespace, name: `${prefix}-${name}` }
  const content = { diskFormat: 'raw', download }
  await images.arrange(
    imageManifest(ref, { cloudCredentialsRef, resource: { content, ...resource } }),
  )
  return ref
}

async function remove(pawl, ref) {
  const { kind } = pawl.step.target
  await admin.delete(kind, await pawl.read(kind, ref))
  expect(await follow(pawl, ref)).toMatchObject({ phase: 'Skipped' })
  expect(await pawl.read(kind, ref)).toBeUndefined()
}

const read = (ref) => images.read(kinds.image, ref)
const inGlance = async (ref) => glance.get(`images/${(await read(ref)).status.id}`)
const hasHash = (stored, chunks) => stored.os_hash_value === hashOfAll(chunks, stored.os_hash_algo)

test.concurrent('a large gzip image is imported, and a server boots from it', async () => {
  const hash = { algorithm: 'sha256', value: hashOfAll(MEMBERS, 'sha256') }
  const ref = await declare('large', { url: `${source.url}/large.gz`, decompress: 'gz', hash })
  expect(await follow(images, ref)).toMatchObject({ phase: 'Available' })
  const stored = await inGlance(ref)
  expect(stored).toMatchObject({ status: 'active', size: BLOCKS.length * BLOCK.length })
  expect(hasHash(stored, BLOCKS)).toBe(true)
  expect((await read(ref)).status.downloadAttempts).toBe(1)

  const { flavor, network } = await discoverCloud(session)
  const server = { namespace, name: `${prefix}-server` }
  await servers.arrange({
    apiVersion: 'infrastructure.cluster.x-k8s.io/v1alpha1',
    kind: 'OpenStackServer',
    metadata: server,
    spec: {
      identityRef: { name: 'cloud', cloudName: access.cloudName },
      flavorID: flavor.id,
      image: { imageRef: { name: ref.name } },
      ports: [{ network: { id: network.id } }],
      sshKeyName: '',
    },
  })
  expect(await follow(servers, server)).toMatchObject({ phase: 'Available' })
  const { instanceID } = (await servers.read(kinds.openStackServer, server)).status
  expect((await nova.get(`servers/${instanceID}`)).server).toMatchObject({
    status: 'ACTIVE',
    image: { id: stored.id },
  })

  await remove(servers, server)
  await remove(images, ref)
})

test.concurrent('an image with a wrong hash is never active', async () => {
  const ref = await declare('wrong', gzipped(`${source.url}/small.gz`, 'other bytes'))
  const seen = new Set()
  const result = await follow(images, ref, async () => {
    if ((await read(ref)).status?.id) seen.add((await inGlance(ref)).status)
  })

  expect(result).toMatchObject({ phase: 'Failed', reason: 'InvalidConfiguration' })
  expect(result.message).toContain(`has the sha256 ${hashOf(PACKED)}`)
  // Glance may still be at the last upload that was cut.
  const rested = await vi.waitFor(
    async () => {
      const stored = await inGlance(ref)
      seen.add(stored.status)
      expect(stored.status).not.toBe('saving')
      return stored
    },
    { timeout: 60_000, interval: 200 },
  )
  expect(seen).toContain('queued')
  expect(seen).not.toContain('active')
  expect(rested).toMatchObject({ status: 'queued', size: null })
  await remove(images, ref)
})

test.concurrent('an image is edited, found without its status, and made again', async () => {
  const properties = { minDiskGB: 1, hardware: { cpuCores: 2, qemuGuestAgent: true } }
  const ref = await declare('small', gzipped(`${source.url}/small.gz`), { properties, tags: ['a'] })
  await follow(images, ref)
  const [firstId, secondId] = glanceIds((await read(ref)).metadata.uid)
  expect(await inGlance(ref)).toMatchObject({ id: firstId, min_disk: 1, hw_cpu_cores: '2' })

  const resource = { name: `${ref.name}: é&x`, tags: ['b'], visibility: 'private' }
  await admin.mergePatch(kinds.image, ref, { spec: { resource } })
  await admin.updateStatus(kinds.image, await read(ref), { id: undefined })
  expect(await follow(images, ref)).toMatchObject({ phase: 'Available' })
  expect(await inGlance(ref)).toMatchObject({ id: firstId, ...resource })
  expect((await images.look(ref)).writes).toEqual([])

  const follower = { namespace, name: `${prefix}-unmanaged` }
  const unmanaged = { managementPolicy: 'unmanaged', import: { filter: resource } }
  await images.arrange(imageManifest(follower, { cloudCredentialsRef, ...unmanaged }))
  expect(await images.look(follower)).toMatchObject({ phase: 'Available' })
  expect((await read(follower)).status.id).toBe(firstId)
  await remove(images, follower)

  await glance.delete(`images/${firstId}`)
  expect(await follow(images, ref)).toMatchObject({ phase: 'Available' })
  expect(await inGlance(ref)).toMatchObject({ id: secondId, size: DISK.length })

  // Deletion must find it by its mark alone.
  await admin.updateStatus(kinds.image, await read(ref), { id: undefined })
  await remove(images, ref)
})

test.concurrent('an image is adopted once, left by a copy, and marked when detached', async () => {
  const download = gzipped(`${source.url}/small.gz`)
  const ref = await declare('moved', download)
  await follow(images, ref)
  const first = await read(ref)
  const { id } = first.status

  const copy = { namespace, name: `${prefix}-copy` }
  const { finalizers, annotations } = first.metadata
  const manifest = imageManifest({ ...copy, finalizers, annotations }, first.spec)
  await images.arrange({ ...manifest, status: first.status })
  expect(await follow(images, copy)).toMatchObject({ reason: 'OwnedByAnotherImage' })
  await remove(images, copy)

  await admin.mergePatch(kinds.image, ref, { spec: { managedOptions: { onDelete: 'detach' } } })
  await remove(images, ref)
  expect(await glance.get(`images/${id}`)).toMatchObject({ status: 'active', pawl_keep: 'true' })

  const adopt = { annotations: { 'pawl.dev/adopt': 'true' } }
  await images.arrange(imageManifest({ ...ref, ...adopt }, first.spec))
  expect(await follow(images, ref)).toMatchObject({ phase: 'Available' })
  const adopted = await inGlance(ref)
  expect(adopted).toMatchObject({ id, pawl_image_uid: (await read(ref)).metadata.uid })
  expect(adopted).not.toHaveProperty('pawl_keep')
  await remove(images, ref)
})

test.concurrent('an active image of partial bytes is replaced', async () => {
  const ref = await declare('partial', gzipped(`${source.url}/small.gz`))
  const failUpload = (effect, perform) =>
    effect.what.startsWith('upload') ? Promise.reject(new Error('cut')) : perform()
  expect(await images.look(ref, failUpload)).toMatchObject({ message: 'cut' })
  const { id } = await inGlance(ref)
  await session.image.upload(
    { verb: 'upload', resource: id, idempotent: true },
    { path: ['images', id, 'file'], open: () => Readable.from([DISK.subarray(0, 1000)]) },
  )
  expect(await follow(images, ref)).toMatchObject({ phase: 'Available' })
  expect(hasHash(await inGlance(ref), [DISK])).toBe(true)
  await remove(images, ref)
})

// Only a cloud on this machine can reach the test's own web server.
const isLocal = new URL(parseCredentials(access, new Redactor()).authUrl).hostname === '127.0.0.1'

test.runIf(isLocal).concurrent('Glance downloads a plain image, or is seen to fail', async () => {
  const plain = await declare('plain', { url: `${source.url}/small` })
  const missing = await declare('missing', { url: `${source.url}/missing` })
  const [done, failed] = await Promise.all([follow(images, plain), follow(images, missing)])
  expect(done).toMatchObject({ phase: 'Available' })
  expect(hasHash(await inGlance(plain), [DISK])).toBe(true)
  expect((await read(plain)).status.downloadAttempts).toBe(1)
  expect(failed).toMatchObject({ phase: 'Failed', reason: 'InvalidConfiguration' })
  expect(await inGlance(missing)).toMatchObject({ status: 'queued' })
  for (const ref of [plain, missing]) await remove(images, ref)
})

test('nothing is left', async () => {
  expect(await projectInventory(session, prefix)).toEqual(EMPTY_INVENTORY)
  if (before) expect(await wholeProject()).toEqual(before)
})
