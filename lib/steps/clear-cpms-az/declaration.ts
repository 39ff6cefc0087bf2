import * as z from 'zod'
import { declare } from '../../engine/declaration.ts'
import { kinds } from '../../kube/kinds.ts'

const SET_NAME = 'cluster'

export const declaration = declare({
  name: 'clear-cpms-az',
  summary: 'Clears the template values that every failure domain overrides',
  target: { kind: kinds.controlPlaneMachineSet, name: SET_NAME },
  related: [
    {
      kind: kinds.machine,
      labelSelector: 'machine.openshift.io/cluster-api-machine-role in (master,control-plane)',
      targets: ({ namespace }) => [{ namespace, name: SET_NAME }],
    },
  ],
  rules: [
    { on: kinds.controlPlaneMachineSet, verbs: ['patch'], names: [SET_NAME] },
    { on: kinds.machine, verbs: ['list'] },
  ],
  params: z.strictObject({}),
  timeoutSeconds: 30,
})
