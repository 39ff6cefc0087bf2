import { describe, expect, it } from 'vitest'
import { kinds } from '../../../lib/clients/kube/kinds.ts'
import { IMAGE_FINALIZER } from '../../../lib/steps/import-image/names.ts'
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
})
