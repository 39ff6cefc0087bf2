import { expect, test } from 'vitest'
import { kinds } from '../../lib/clients/kube/kinds.ts'
import { kubeObject } from '../../lib/clients/kube/objects.ts'
import { zonedControlPlane } from '../../lib/demo/scenes/control-plane.ts'
import { clearCpmsAz } from '../../lib/steps/clear-cpms-az/step.ts'
import { adviceIn } from '../support/advice.ts'
import { adminKube, until } from '../support/cluster.ts'
import { harness } from '../support/harness.ts'
import { ownServer, server } from '../support/own-server.ts'
import { shell, terminalFor } from '../support/shell.ts'
import { given as hostedCvo } from './grant-cvo-metrics/given.ts'
import { given as controlPlane, original, XLARGE } from './roll-cpms/given.ts'

// The commands in the built-in steps' messages, each given to a shell as it is printed.
ownServer()

async function previewAdvised({ message }) {
  const command = adviceIn(message, 'pawl roll-preview')
  return (await shell(command, terminalFor(server)).ended).output
}

/** Takes a right from a connected step, and gives it back as the step's message says. */
async function loseAndRegain({ step, mode, target, without, says }) {
  const terminal = terminalFor(server)
  const run = async (command) => {
    const { status, output } = await shell(command, terminal).ended
    expect(status, output).toBe(0)
  }
  const command = `pawl invoke ${step} ${target.namespace}/${target.name} --config fleet.yaml`
  const invoke = async () => (await shell(command, terminal).ended).output
  // The harness made that namespace.
  await run('kubectl label --overwrite namespace pawl-system pawl.dev/app=pawl')
  await run(`pawl config connect a --steps ${step} --mode ${mode}`)
  const role = { namespace: '', name: `pawl-${step}` }
  const { rules } = await adminKube(server).get(kinds.clusterRole, role, kubeObject)
  await adminKube(server).mergePatch(kinds.clusterRole, role, { rules: rules.flatMap(without) })

  const refusal = await invoke()
  expect(refusal).toContain(says)
  await run(`${adviceIn(refusal, 'pawl manifests')} | kubectl apply -f -`)
  return until(() => invoke().then((output) => !output.includes(says) && output))
}

test('an Inactive set: the preview shows what activating it would replace', async () => {
  const world = await controlPlane({ value: XLARGE, set: { state: 'Inactive' } })
  expect(await previewAdvised(await world.reconcile())).toMatch(
    new RegExp(`${world.target.namespace}/cluster\\n.*${original(0)}.*\\n.*m1.xlarge`),
  )
})

test('a set that never settles: the preview says why', async () => {
  const pawl = await harness(clearCpmsAz, { server })
  const target = { namespace: pawl.namespace, name: 'cluster' }
  await pawl.arrange(...zonedControlPlane(pawl.namespace))
  await pawl.reconcile(target)
  pawl.clock.advance(180 * 60)
  expect(await previewAdvised(await pawl.reconcile(target))).toMatch(
    new RegExp(`${pawl.namespace}/cluster\\n.*None of the 3 Machines .* is ready`),
  )
})

test('roll-cpms without the right to create a Machine', async () => {
  const { target, machines } = await controlPlane({ value: XLARGE })
  const without = (rule) => {
    const lost = rule.resources.includes('machines') && 'create'
    const verbs = rule.verbs.filter((verb) => verb !== lost)
    return verbs.length > 0 ? { ...rule, verbs } : []
  }
  const says = 'cannot tell what admission would make'
  await loseAndRegain({ step: 'roll-cpms', mode: 'sole', target, without, says })
  expect(await machines()).toHaveLength(4)
})

test('grant-cvo-metrics without the right that it grants', async () => {
  const { target, present } = await hostedCvo({ options: { server } })
  const without = (rule) => (rule.apiGroups.includes('metrics.k8s.io') ? [] : rule)
  const says = 'EscalationDenied'
  await loseAndRegain({ step: 'grant-cvo-metrics', mode: 'sole', target, without, says })
  expect(await present()).toContain('RoleBinding')
})
