import { describe, expect, it } from 'vitest'
import { directKube } from '../../../lib/clients/kube/connect.ts'
import { finalizerOwners } from '../../../lib/clients/kube/finalizer-owners.ts'
import { kinds } from '../../../lib/clients/kube/kinds.ts'
import { IMAGE_FINALIZER } from '../../../lib/steps/import-image/names.ts'
import { ORC_ON_IMAGE, ORC_ON_SECRET } from '../../../lib/steps/import-image/orc.ts'
import { adminAccess } from '../../support/cluster.ts'
import { justBefore } from '../../support/intercept.ts'
import { imported, start } from './situations.ts'

const AVAILABLE = { phase: 'Available' }
const DELETED = { phase: 'Skipped', reason: 'Deleted' }
const OTHER = 'example.com/other'

async function declared(world, name) {
  const ref = { ...world.ref, name }
  await world.declare({ metadata: ref })
  return ref
}

const secretRef = ({ ref }) => ({ ...ref, name: 'cloud' })
const addOtherFinalizer = (world) =>
  world.pawl.admin.strategicPatch(kinds.secret, secretRef(world), {
    metadata: { finalizers: [OTHER] },
  })

describe('a Secret that others write too', () => {
  it('fails no new Image when a second protects it first', async () => {
    const world = await start()
    const [first, second] = [await declared(world, 'a'), await declared(world, 'b')]
    const race = justBefore(/^patch Secret/, () => world.pawl.look(second))
    expect(await world.pawl.look(first, race)).toMatchObject(AVAILABLE)
    expect(await race.result()).toMatchObject(AVAILABLE)
    expect(await world.secretFinalizers()).toEqual([IMAGE_FINALIZER])
  })

  it('keeps a finalizer that arrives just before ours', async () => {
    const world = await start()
    await world.declare()
    const race = justBefore(/^patch Secret/, () => addOtherFinalizer(world))
    expect(await world.pawl.look(world.ref, race)).toMatchObject(AVAILABLE)
    expect((await world.secretFinalizers()).toSorted()).toEqual([OTHER, IMAGE_FINALIZER])
  })

  it('stays protected for an Image that logs in while the last one goes', async () => {
    const world = await imported()
    const next = await declared(world, 'next')
    await world.remove()
    const race = justBefore(/^patch Image/, () => world.pawl.look(world.ref))
    expect(await world.pawl.look(next, race)).toMatchObject(AVAILABLE)
    expect(await race.result()).toMatchObject(DELETED)
    expect(await world.secretFinalizers()).toEqual([IMAGE_FINALIZER])
  })

  it('is freed in one reconcile, and keeps a finalizer that arrives meanwhile', async () => {
    const world = await imported()
    await world.remove()
    const race = justBefore(/^patch Secret/, () => addOtherFinalizer(world))
    expect(await world.pawl.look(world.ref, race)).toMatchObject(DELETED)
    expect(await world.secretFinalizers()).toEqual([OTHER])
  })

  it('fails no deletion when it vanishes just before it is freed', async () => {
    const world = await imported()
    const { admin, read } = world.pawl
    await admin.delete(kinds.secret, await read(kinds.secret, secretRef(world)))
    await world.remove()
    const race = justBefore(/^patch Secret/, () =>
      admin.mergePatch(kinds.secret, secretRef(world), { metadata: { finalizers: [] } }),
    )
    expect(await world.pawl.look(world.ref, race)).toMatchObject(DELETED)
    await race.result()
    expect([await world.read(), await world.secretFinalizers()]).toEqual([undefined, undefined])
  })

  it('is protected again by an Image that comes just before it is freed', async () => {
    const world = await imported()
    const next = await declared(world, 'next')
    await world.remove()
    const race = justBefore(/^patch Secret/, () => world.pawl.look(next))
    expect(await world.pawl.look(world.ref, race)).toMatchObject(DELETED)
    expect(await race.result()).toMatchObject(AVAILABLE)
    expect(await world.secretFinalizers()).toEqual([IMAGE_FINALIZER])
  })

  it('is freed after all if that Image goes before the finalizer is back', async () => {
    const world = await imported()
    const { pawl } = world
    const next = await declared(world, 'next')
    await world.remove()
    const rivals = [
      () => pawl.look(next),
      () => world.remove(next.name).then(() => pawl.look(next)),
    ]
    const outcome = await pawl.look(world.ref, async ({ what }, perform) => {
      if (what.startsWith('patch Secret')) await rivals.shift()?.()
      return perform()
    })
    expect([outcome, rivals]).toMatchObject([DELETED, []])
    expect([await world.read(next.name), await world.secretFinalizers()]).toEqual([undefined, []])
  })

  it("is left to ORC if an Image of ORC's comes just before it is freed", async () => {
    const world = await imported()
    const orc = directKube(adminAccess(), { fieldManager: ORC_ON_IMAGE })
    const theirs = await declared(world, 'theirs')
    await world.remove()
    const race = justBefore(/^patch Secret/, () =>
      orc.apply(kinds.image, { metadata: { ...theirs, finalizers: [IMAGE_FINALIZER] } }),
    )
    expect(await world.pawl.look(world.ref, race)).toMatchObject(DELETED)
    const secret = await world.pawl.read(kinds.secret, secretRef(world))
    expect(secret.metadata.finalizers).toEqual([IMAGE_FINALIZER])
    expect(finalizerOwners(secret, IMAGE_FINALIZER)).toEqual([ORC_ON_SECRET])
  })

  it('is tried five times in one reconcile, and freed by the next', async () => {
    const world = await imported()
    const { pawl } = world
    await world.remove()
    let edits = 0
    const outcome = await pawl.look(world.ref, async ({ what }, perform) => {
      if (what.startsWith('patch Secret')) {
        const metadata = { annotations: { edit: `${++edits}` } }
        await pawl.admin.mergePatch(kinds.secret, secretRef(world), { metadata })
      }
      return perform()
    })
    expect([outcome, edits]).toMatchObject([{ phase: 'Retrying', reason: 'Conflict' }, 5])
    expect(await pawl.look(world.ref)).toMatchObject(DELETED)
    expect(await world.secretFinalizers()).toEqual([])
  })
})
