import { kinds } from '../../../lib/clients/kube/kinds.ts'
import { UNWIRING_PATCH } from '../../../lib/demo/scenes/grant-cvo-metrics.ts'
import { ACCESS, CVO } from '../../../lib/steps/grant-cvo-metrics/names.ts'
import { crashMatrix } from '../../support/crash-matrix.ts'
import { given, OWNED } from './given.ts'
import { honouringBindings } from './honouring.ts'

function stage(world, pawl = world.pawl) {
  const { target, tick, namespace } = world
  async function state() {
    const objects = (await Promise.all(OWNED.map(world.ours))).map(
      (object) => object && { ...object, metadata: object.metadata.labels },
    )
    // The generation counts rollouts: a crash must not restart the CVO once more.
    const { metadata, spec } = await pawl.read(kinds.deployment, world.ref(CVO))
    const { status, reason } = await world.condition()
    const all = { objects, generation: metadata.generation, spec, status, reason }
    return JSON.parse(JSON.stringify(all).replaceAll(namespace, 'NS'))
  }
  const honouring = honouringBindings(world.admin)
  const run = (ref, trigger, crash) =>
    pawl.run(ref, trigger, (effect, perform) => crash(effect, () => honouring(effect, perform)))
  return { pawl: { ...pawl, run }, target, tick, state }
}

crashMatrix('grant-cvo-metrics', {
  create: async () => stage(await given()),
  async change() {
    const world = await given()
    await world.settle()
    const { metadata } = await world.ours(kinds.roleBinding)
    await world.remove(kinds.roleBinding, ACCESS)
    await world.admin.create(kinds.roleBinding, {
      metadata: { ...world.ref(ACCESS), labels: metadata.labels },
      roleRef: { apiGroup: kinds.role.group, kind: 'Role', name: 'other' },
    })
    await world.remove(kinds.networkPolicy, 'management-kas')
    await world.editCvo(UNWIRING_PATCH)
    return stage(world)
  },
  async delete() {
    const world = await given()
    await world.settle()
    return stage(world, await world.reconfigured({ params: { enabled: false } }))
  },
})
