import { afterAll, beforeAll } from 'vitest'
import { RECORD_NAMESPACE } from '../../../lib/engine/record.ts'
import { kinds } from '../../../lib/kube/kinds.ts'
import type { ApiServer } from '../../../lib/local/api-server/start.ts'
import { controlPlaneMachine } from '../../../lib/local/demo/scenes/control-plane.ts'
import { infrastructure } from '../../../lib/local/demo/scenes/generate-cpms.ts'
import { INFRASTRUCTURE, NAMESPACE, SET } from '../../../lib/steps/generate-cpms/names.ts'
import { step } from '../../../lib/steps/generate-cpms/step.ts'
import { TEMPLATE_KEY } from '../../../lib/steps/shared/machine-api.ts'
import { startTestApiServer } from '../../support/api-server.ts'
import { harness } from '../../support/harness.ts'
import { wipe } from '../../support/wipe.ts'
import { openstack } from './specs.ts'

export const ZONED = ['az2', 'az0', 'az1'].map((zone) => openstack(zone))

// Every name is fixed, so a file has a server of its own and each test starts by emptying it.
let server: ApiServer
beforeAll(async () => {
  server = await startTestApiServer()
})
afterAll(() => server?.stop())

export async function given({ platform = 'OpenStack', specs = ZONED, mode = 'sole' } = {}) {
  const pawl = await harness(step, { server, mode })
  const { admin } = pawl
  await Promise.all([
    wipe(admin, RECORD_NAMESPACE, kinds.reconciliation),
    wipe(admin, NAMESPACE, kinds.machine, kinds.controlPlaneMachineSet, kinds.deployment),
  ])
  const setMachines = (values) =>
    pawl.arrange(...values.map((value, index) => controlPlaneMachine(NAMESPACE, index, value)))
  await Promise.all([setMachines(specs), pawl.arrange(infrastructure(platform))])
  const stored = () => pawl.read(kinds.controlPlaneMachineSet, SET)
  return {
    pawl,
    admin,
    setMachines,
    stored,
    look: (intercept?) => pawl.look(INFRASTRUCTURE, intercept),
    lookAs: async (other) => (await harness(step, { server, mode: other })).look(INFRASTRUCTURE),
    editSet: (patch) => admin.mergePatch(kinds.controlPlaneMachineSet, SET, patch),
    async template() {
      const { failureDomains, spec } = (await stored()).spec.template[TEMPLATE_KEY]
      return { failureDomains, value: spec.providerSpec.value }
    },
  }
}
