import { describe, expect, it } from 'vitest'
import { kinds } from '../../../lib/clients/kube/kinds.ts'
import { refOf } from '../../../lib/clients/kube/objects.ts'
import { secret } from '../../../lib/demo/arrange.ts'
import { nodePool, PULL_SECRET, pullSecret } from '../../../lib/demo/scenes/hosted-cluster.ts'
import { buildImage, contentOf } from '../../../lib/testing/registry/images.ts'
import { justBefore } from '../../support/intercept.ts'
import {
  given,
  nameOf,
  outcome,
  PASSWORD,
  RHEL_9,
  RHEL_10,
  registryForTest,
  WAITING,
} from './stage.ts'

const ROTATED = { platform: { openstack: { identityRef: { name: 'rotated' } } } }

/** An Image of the right name that someone else made. */
function theirImage({ pawl, place }, sha256 = RHEL_10.sha256) {
  const download = {
    url: 'https://elsewhere.test/disk.gz',
    hash: { algorithm: 'sha256', value: sha256 },
  }
  return pawl.admin.create(kinds.image, {
    metadata: { namespace: place, name: nameOf(RHEL_10) },
    spec: {
      cloudCredentialsRef: { secretName: 'cloud-credentials', cloudName: 'openstack' },
      resource: { content: { diskFormat: 'qcow2', download } },
    },
  })
}

async function startDeleting({ admin, read }, kind, ref) {
  await admin.delete(
    kind,
    await admin.setFinalizer(kind, await read(kind, ref), 'test/finalizer', true),
  )
}

describe('an Image that exists', () => {
  it.each([
    [RHEL_10.sha256, 'Available/ImageAvailable'],
    [RHEL_9.sha256, 'Failed/ImageMismatch'],
  ])('with another URL and hash %s is left as it is: %s', async (sha256, expected) => {
    const stage = await given()
    await theirImage(stage, sha256)
    await stage.orcReports('Success')
    await stage.editCluster(ROTATED)
    expect(await stage.reconcile()).toMatchObject({ ...outcome(expected), writes: [] })
  })

  it('is waited out while it is being deleted, then made anew', async () => {
    const stage = await given()
    const { pawl, reconcile, images } = stage
    const old = await theirImage(stage, RHEL_9.sha256)
    await startDeleting(pawl, kinds.image, refOf(old))
    expect(await reconcile()).toMatchObject(outcome('Progressing/WaitingForImageDeletion'))
    await pawl.admin.setFinalizer(kinds.image, (await images())[0], 'test/finalizer', false)
    expect(await reconcile()).toMatchObject(WAITING)
    expect((await images())[0].metadata.uid).not.toBe(old.metadata.uid)
  })

  it('gets new credentials in sole mode, keeps all else, and is judged afresh', async () => {
    const { pawl, reconcile, images, orcReports, editCluster } = await given({ mode: 'sole' })
    await reconcile()
    const detach = { spec: { managedOptions: { onDelete: 'detach' } } }
    const before = await pawl.admin.mergePatch(kinds.image, refOf((await images())[0]), detach)
    await orcReports('InvalidConfiguration')
    await editCluster(ROTATED)
    expect(await reconcile()).toMatchObject(WAITING)
    const [after] = await images()
    const cloudCredentialsRef = { secretName: 'rotated', cloudName: 'openstack' }
    expect(after.spec).toEqual({ ...before.spec, cloudCredentialsRef })
    expect(after.metadata.ownerReferences).toEqual(before.metadata.ownerReferences)
    expect((await reconcile()).writes).toEqual([])
  })

  it('gets new credentials from two pools at once, and fails neither', async () => {
    const { pawl, target, demo, release, images, editCluster } = await given({ mode: 'sole' })
    await pawl.arrange(nodePool(demo, 'infra', release))
    await pawl.look(target)
    await editCluster(ROTATED)
    const race = justBefore(/^patch Image/, () => pawl.look({ ...target, name: 'infra' }))
    expect(await pawl.look(target, race)).toMatchObject(WAITING)
    expect(await race.result()).toMatchObject(WAITING)
    expect(await images()).toMatchObject([
      { spec: { cloudCredentialsRef: { secretName: 'rotated' } } },
    ])
  })

  it("is not forced to give up another writer's credentials", async () => {
    const stage = await given({ mode: 'sole' })
    const theirs = await theirImage(stage)
    await stage.editCluster(ROTATED)
    expect(await stage.reconcile()).toMatchObject(outcome('Blocked/CredentialsConflict', 'rotated'))
    expect(await stage.images()).toEqual([theirs])
  })

  it('because another pool made it just now is the only one', async () => {
    const { pawl, target, demo, release, images } = await given()
    await pawl.arrange(nodePool(demo, 'infra', release))
    const raced = await pawl.look(target, async ({ kind }, perform) => {
      if (kind === 'write') await pawl.look({ ...target, name: 'infra' })
      return perform()
    })
    expect(raced).toMatchObject(WAITING)
    expect(await images()).toMatchObject([{ metadata: { generation: 1 } }])
  })
})

describe('a wait becomes Blocked, with a remedy', () => {
  const nothing = () => undefined
  async function deleteImage(stage) {
    await stage.reconcile()
    await startDeleting(stage.pawl, kinds.image, (await stage.images())[0].metadata)
  }

  it.each([
    ['WaitingForHostedCluster', 'HostedCluster', nothing],
    ['WaitingForOpenStackCluster', 'OpenStackCluster', nothing],
    ['WaitingForPullSecret', 'Secret', nothing],
    ['WaitingForImageDeletion', '', deleteImage],
    ['ImageNotAvailable', '', nothing],
  ])('%s', async (reason, without, prepare) => {
    const stage = await given({ without })
    const { pawl, reconcile } = stage
    await prepare(stage)
    expect(await reconcile()).toMatchObject(outcome(`Progressing/${reason}`))
    pawl.clock.advance(90 * 60)
    const { remedy } = pawl.step.definition.waits[reason]
    expect(await reconcile()).toMatchObject(outcome(`Blocked/${reason}`, remedy))
  })

  it("and the Image's own trouble, and goes on by itself", async () => {
    const { pawl, reconcile, orcReports } = await given()
    await reconcile()
    await orcReports('TransientError', 'The mirror answered 503.')
    pawl.clock.advance(90 * 60)
    expect(await reconcile()).toMatchObject(outcome('Blocked/ImageNotAvailable', 'answered 503'))
    await orcReports('Success')
    expect(await reconcile()).toMatchObject(outcome('Available/ImageAvailable'))
  })
})

describe('teardown', () => {
  it.each([
    ['nodePool', ({ target }) => target, 'Skipped/Deleting'],
    ['hostedCluster', ({ demo }) => demo, 'Skipped/Deleting'],
    [
      'openStackCluster',
      ({ place }) => ({ namespace: place, name: 'demo' }),
      'Progressing/WaitingForOpenStackCluster',
    ],
  ])('of the %s is not undone', async (kind, refIn, expected) => {
    const stage = await given()
    await startDeleting(stage.pawl, kinds[kind], refIn(stage))
    expect(await stage.reconcile()).toMatchObject({ ...outcome(expected), writes: [] })
  })
})

describe('modes and rights', () => {
  it('observe says what it would make, and passes over the condition', async () => {
    const stage = await given({ mode: 'observe' })
    expect(await stage.reconcile()).toMatchObject(outcome('Blocked/WouldWrite', nameOf(RHEL_10)))
    expect(await stage.images()).toEqual([])
    await theirImage(stage)
    await stage.orcReports('Success')
    expect(await stage.reconcile()).toMatchObject({ phase: 'Available', writes: [] })
    expect(await stage.conditions()).toBeUndefined()
  })

  it("sole reports a pool's own image", async () => {
    const platform = { type: 'OpenStack', openstack: { flavor: 'm1', imageName: 'mine' } }
    const { reconcile, conditions } = await given({ mode: 'sole', pool: { platform } })
    await reconcile()
    expect(await conditions()).toMatchObject([
      { status: 'True', message: 'Bootstrap OpenStack Image is "mine"' },
    ])
  })

  it('a missing right is named', async () => {
    const editGrants = (grants) =>
      grants.map((grant) => (grant.resource === 'images' ? { ...grant, verbs: ['get'] } : grant))
    const { reconcile } = await given({ editGrants })
    expect(await reconcile()).toMatchObject(outcome('Blocked/Forbidden', 'patch images'))
  })

  it('osStreams off keeps release 5.0 on RHEL 9', async () => {
    const { reconcile, imageNames } = await given({ params: { osStreams: false } })
    await reconcile()
    expect(await imageNames()).toEqual([nameOf(RHEL_9)])
  })
})

describe('bad input', () => {
  const release = (image) => ({ release: { image } })

  it.each([
    [
      'Failed/Invalid',
      'neither a tag nor a digest',
      (s) => s.editPool(release(`${s.registry.host}/a`)),
    ],
    [
      'Failed/Invalid',
      'no spec.platform.openstack',
      (s) => s.editPool({ platform: { openstack: null } }),
    ],
    ['Blocked/ReleaseNotFound', 'answered 404', (s) => s.editPool(release(`${s.release}-typo`))],
    [
      'Failed/InvalidRelease',
      'not a tar',
      (s) => {
        const layer = contentOf('application/gzip', Buffer.from('1f8b0102030405', 'hex'))
        s.registry.push('ocp/release:5.0', buildImage([layer]))
      },
    ],
    [
      'Blocked/PullDenied',
      'login in the pull secret',
      (s) => s.pawl.arrange(pullSecret(s.demo, { [s.registry.host]: `bob:${PASSWORD}` })),
    ],
    ...[
      ['is not JSON', { '.dockerconfigjson': `{"auths": ${PASSWORD}` }],
      ['has no key .dockerconfigjson', { config: PASSWORD }],
    ].map(([text, data]) => [
      'Blocked/InvalidInput',
      text,
      async ({ pawl, editCluster }) => {
        await pawl.arrange(secret(pawl.namespace, `other-${PULL_SECRET}`, data))
        await editCluster({ pullSecret: { name: `other-${PULL_SECRET}` } })
      },
    ]),
    [
      'Retrying/ServiceError',
      'answered 500',
      (s) => s.registry.inject({ reply: { status: 500, body: PASSWORD } }),
    ],
  ])('gives %s: %s', async (expected, text, spoil) => {
    const stage = await given({ mode: 'sole' })
    await spoil(stage)
    expect(await stage.reconcile()).toMatchObject(outcome(expected, text))
    expect(await stage.conditions()).toMatchObject([
      { status: 'False', reason: 'ValidationFailed', message: expect.stringContaining(text) },
    ])
    expect(await stage.images()).toEqual([])
    expect((await stage.reconcile()).writes).toEqual([])
    await stage.pawl.expectNoLeak(stage.target, [PASSWORD, `ann:${PASSWORD}`, `bob:${PASSWORD}`])
  })

  it('a registry that the cluster may not call is not called', async () => {
    const { reconcile, registry } = await given({ destinations: { allowLoopback: false } })
    expect(await reconcile()).toMatchObject(outcome('Blocked/DestinationRefused', 'allowedHosts'))
    expect(registry.requests).toEqual([])
  })

  it("a registry's Retry-After is honoured", async () => {
    const registry = await registryForTest()
    registry.inject({ reply: { status: 429, headers: { 'retry-after': '120' } } })
    const result = await (await given({ registry })).reconcile()
    expect(result).toMatchObject(outcome('Retrying/Throttled'))
    expect(result.report.requeueAfterSeconds).toBeGreaterThanOrEqual(120)
  })
})
