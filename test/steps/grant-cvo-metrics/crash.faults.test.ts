import { kinds } from '../../../lib/clients/kube/kinds.ts'
import { UNWIRING_PATCH } from '../../../lib/demo/scenes/grant-cvo-metrics.ts'
import { mayQuery } from '../../../lib/steps/grant-cvo-metrics/access.ts'
import { ACCESS, CVO } from '../../../lib/steps/grant-cvo-metrics/names.ts'
import { until } from '../../support/cluster.ts'
import { crashMatrix } from '../../support/crash-matrix.ts'
import { given, OWNED } from './given.ts'

/** RBAC honours a binding a moment late. A play that had to wait for it would have more writes. */
function withPromptRbac(pawl, { admin, ref }) {
  const honoured = (effect, perform) => async () => {
    const result = await perform()
    if (effect.what.startsWith('patch RoleBinding')) await until(() => mayQuery(admin, ref(ACCESS)))
    return result
  }
  const run = (target, trigger, intercept) =>
    pawl.run(target, trigger, (effect, perform) => intercept(effect, honoured(effect, perform)))
  return { ...pawl, run }
}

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
  return { pawl: withPromptRbac(pawl, world), target, tick, state }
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
