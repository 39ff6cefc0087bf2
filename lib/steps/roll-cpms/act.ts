// The only code that creates or deletes a Machine.

import {
  ANNOTATIONS,
  blocked,
  type Context,
  halt,
  hasStatus,
  type Kube,
  kinds,
  type Manifest,
  type Outcome,
  progressing,
  refOf,
  sameJson,
  selects,
} from '../../index.ts'
import { applyRoles } from '../shared/apply-roles.ts'
import { describeDomain } from '../shared/control-plane/failure-domains.ts'
import { type ControlPlaneSet, setSchema } from '../shared/control-plane/objects.ts'
import { explainRejection } from '../shared/rejected.ts'
import type { Assessment } from './assessment.ts'
import { specToSend } from './goal.ts'
import { referenceTo } from './ownership.ts'
import { rehearse } from './rehearsal.ts'
import { machineManifest, nameSuffix } from './replacement.ts'
import { CHANGED } from './stops.ts'
import { type Survey, survey } from './survey.ts'
import { type Action, about, reasonFor } from './walk.ts'

const NO_DRY_RUN =
  'pawl may not create Machines, so it cannot tell what admission would make of one, and changes none.'

/** A name protects only its own index, so a create whose outcome is unknown must keep the lease too. */
export async function act(
  context: Context,
  set: ControlPlaneSet,
  { machines }: Survey,
  assessment: Assessment,
  action: Action,
): Promise<Outcome> {
  const { kube, event } = context
  const { namespace, uid } = set.metadata
  const { seat } = action
  const confirm = (): Promise<void> => confirmUnchanged(context, set, assessment)
  const afterwards = rehearse(assessment, namespace)
    .replacements.filter(({ index, creates }) => creates && index !== seat.index)
    .map(({ index, machine }) =>
      machine ? `replace Machine ${machine}` : `create a Machine for index ${index}`,
    )
  const done = (reason: string, name: string, what: string): Outcome => {
    const message = `${reason} Machine ${name} (${what}): ${reasonFor(action)}.`
    event(reason, message)
    return progressing(reason, message, { ...about(namespace, name), afterwards })
  }

  if (action.verb === 'delete') {
    const { name } = action.machine
    const machine = machines.find(({ metadata }) => metadata.name === name) ?? halt(CHANGED)
    await kube.delete(kinds.machine, machine, { ifUnchanged: true, confirm })
    return done('Deleted', name, `index ${seat.index}`)
  }

  const value = specToSend(assessment.goal.template, seat.domain)
  const manifest = machineManifest(
    namespace,
    set.spec,
    nameSuffix(uid, seat.index, seat.machines),
    value,
  )
  manifest.metadata.ownerReferences = [referenceTo(set)]
  const { name } = manifest.metadata
  await kube
    .create(kinds.machine, manifest, { confirm })
    .catch((error) => explainConflict(kube, set, manifest, error))
    .catch(explainRejection(`Machine ${name} cannot be created. Correct the template.`))
  if (action.machine?.isDeleting === false)
    afterwards.unshift(`delete Machine ${action.machine.name}`)
  return done('Created', name, `index ${seat.index}, failure domain ${describeDomain(seat.domain)}`)
}

async function confirmUnchanged(
  { cluster, kube, now }: Context,
  set: ControlPlaneSet,
  { goal, members }: Assessment,
): Promise<void> {
  if (!goal.isDefaulted) halt(blocked('Forbidden', `${NO_DRY_RUN} ${applyRoles(cluster)}`))
  const latest = await survey(kube, set, now())
  const gist = ({ metadata }: ControlPlaneSet): unknown[] => [
    metadata.uid,
    metadata.generation,
    metadata.deletionTimestamp,
    metadata.annotations[ANNOTATIONS.paused],
  ]
  const again = await kube.get(kinds.controlPlaneMachineSet, set.metadata, setSchema)
  if (!again || !sameJson(gist(again), gist(set)) || !sameJson(latest.members, members))
    halt(CHANGED)
}

async function explainConflict(
  kube: Kube,
  set: ControlPlaneSet,
  manifest: Manifest,
  error: unknown,
): Promise<never> {
  if (!hasStatus(error, 409)) throw error
  const { namespace, name } = refOf(manifest)
  const [namesake] = await kube.list(kinds.machine, {
    namespace,
    fieldSelector: `metadata.name=${name}`,
  })
  if (!namesake || selects(set.spec.selector, namesake.metadata.labels)) halt(CHANGED)
  const message = `Machine ${name} has the name of the next replacement, but the set's selector does not match it. Give it the template's labels, or set spec.machineNamePrefix.`
  halt(blocked('NameConflict', message))
}
