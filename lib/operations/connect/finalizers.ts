import { InputError } from '../../base/errors.ts'
import { shellWord } from '../../base/shell-word.ts'
import { unlessKindMissing } from '../../clients/kube/errors.ts'
import { formatRef, qualifiedPlural } from '../../clients/kube/kinds.ts'
import type { KubeReader } from '../../clients/kube/reader.ts'
import type { App } from '../../engine/contract/app.ts'
import { finalizerOf, type Step } from '../../engine/contract/step.ts'
import type { Release, Trace } from '../../engine/contract/upstream.ts'
import { listTargets } from '../fleet/targets.ts'
import { OUR_FINALIZER, placeOf, type Subject, tracesOn } from '../release/plan.ts'

/** A finalizer that nothing would remove once the app is gone. */
export interface Held {
  finalizer: string
  /** Its kind, namespace and name. */
  object: string
  /** What takes it off. */
  command: string
  /** The app no longer has its step, so the command only opens an editor. */
  isOfFormerStep?: boolean
}

/** Whether or not fleet.yaml still runs their steps. One that was handed back is the operator's. */
export async function heldFinalizers(kube: KubeReader, app: App): Promise<Held[]> {
  const held = new Map<string, Held>()
  for (const step of app.steps) {
    for (const each of await heldBy(step, kube, app)) {
      held.set(`${each.object} ${each.finalizer}`, each)
    }
  }
  return [...held.values()]
}

async function heldBy(step: Step, kube: KubeReader, app: App): Promise<Held[]> {
  const { upstream } = step.definition
  const targets = (await unlessKindMissing(listTargets(kube, step, {}))) ?? []
  const leaving = new Set(targets.map(({ metadata }) => metadata.uid))
  const handBack = { app: app.name, kube, leaving, orphan: false }
  const orphan = { ...handBack, orphan: true }
  const command = `pawl release ${step.name} --all${upstream ? '' : ' --orphan'}`
  const current = app.steps.map((each) => finalizerOf(each, app.name))
  const held: Held[] = []
  for (const target of targets) {
    const subject = { step, target }
    const isHandedBack = upstream && (await tracesLeft(subject, handBack)).length === 0
    for (const trace of isHandedBack ? [] : await tracesLeft(subject, orphan)) {
      if (trace.type === 'finalizer') held.push({ ...describe(trace, subject), command })
    }
    for (const name of target.metadata.finalizers) {
      const isOfFormerStep = name.startsWith(`${app.name}.pawl.dev/`) && !current.includes(name)
      if (!isOfFormerStep) continue
      const found = describe({ type: 'finalizer', name }, subject)
      held.push({ ...found, command: editCommand(subject), isOfFormerStep })
    }
  }
  return held
}

/** A step can refuse to give its finalizer up. `pawl release` then says why. */
function tracesLeft(subject: Subject, release: Release): Promise<Trace[]> {
  const name = finalizerOf(subject.step, release.app)
  return tracesOn(subject, release).catch((error: unknown): Trace[] => {
    const names = subject.target.metadata.finalizers.filter(
      (each) => each === name || OUR_FINALIZER.test(each),
    )
    if (!(error instanceof InputError) || names.length === 0) throw error
    return names.map((each) => ({ type: 'finalizer', name: each }))
  })
}

function editCommand({ step, target }: Subject): string {
  const { name, namespace } = target.metadata
  const object = `${qualifiedPlural(step.target.kind)} ${shellWord(name)}`
  return `kubectl edit ${object}${namespace ? ` -n ${namespace}` : ''}`
}

function describe(trace: Trace, subject: Subject): Pick<Held, 'finalizer' | 'object'> {
  const { kind, ref } = placeOf(trace, subject)
  return { finalizer: trace.name, object: `${kind.kind} ${formatRef(ref)}` }
}
