import { InputError } from '../../base/errors.ts'
import { parseInput } from '../../base/input/parse.ts'
import type { Gate } from '../../base/write.ts'
import { Kube } from '../../clients/kube/client.ts'
import { formatRef, isSameKind } from '../../clients/kube/kinds.ts'
import type { KubeObject } from '../../clients/kube/objects.ts'
import { OwnWrites } from '../../clients/kube/own-writes.ts'
import type { StepCall } from '../attempt.ts'
import type { Context } from '../contract/context.ts'
import { finalizerOf, type Step } from '../contract/step.ts'
import { untilAborted, withDeadline } from '../deadline.ts'
import { outcomeOf } from '../failure.ts'
import type { StepGate } from '../gate.ts'
import { LONGEST_MESSAGE } from '../limits.ts'
import { blocked, type Outcome, skipped } from '../outcome.ts'
import { failuresOf, type State } from '../record.ts'
import { see } from '../seen.ts'
import { ANNOTATIONS, inScope } from '../settings.ts'
import { limitWait } from '../wait.ts'
import { availability } from './availability.ts'
import { applyChild } from './children.ts'
import { createContext } from './context.ts'
import { type Lifecycle, parseTarget, runHooks } from './lifecycle.ts'
import { TargetWriter } from './target.ts'

export interface StepResult {
  outcome: Outcome
  /** The target as the step's own writes left it. */
  written: KubeObject
  /** See the record's member of this name. */
  finalizerOn: string | undefined
}

/** Runs the step's own code behind the gate. Whatever that does, the result is an outcome. */
export async function runStep(
  call: StepCall,
  target: KubeObject,
  gate: StepGate,
  state: State = {},
): Promise<StepResult> {
  const { step, engine, settings, deadline } = call
  const pause = whyPaused(call, target)
  if (pause) return { outcome: pause, written: target, finalizerOn: state.finalizerOn }

  const ownWrites = new OwnWrites()
  ownWrites.noteRead(step.target.kind, target.metadata, target)
  const moment = { seen: see(target.metadata, settings), now: engine.clock.now() }
  const limited = (outcome: Outcome): Outcome =>
    limitWait(outcome, step.definition.waits ?? {}, state, moment)
  const { uid } = target.metadata
  const failures = failuresOf(state, uid)
  const isOurs = addsFinalizer(step, gate)
  let needsFinalizer = isOurs && state.finalizerOn === uid
  const work = async (signal: AbortSignal): Promise<Outcome> => {
    const lifecycle = {
      ...prepare(call, target, { gate, ownWrites, signal, failures }),
      limited,
      needsFinalizer,
    }
    return runHooks(lifecycle).finally(() => {
      needsFinalizer &&= !lifecycle.writer.hasLetGo
      return lifecycle.writer.sendEvents()
    })
  }
  const guarded = async (signal: AbortSignal): Promise<Outcome> => {
    const outcome = await untilAborted(signal, work(signal)).catch(outcomeOf)
    await gate.shut(signal)
    return gate.refusal ? outcomeOf(gate.refusal) : limited(outcome)
  }
  const outcome = await withDeadline(engine.clock, deadline, guarded, engine.cancel)
  const written = ownWrites.newest(target)
  if (!isOurs) return { outcome, written, finalizerOn: state.finalizerOn }
  const hasFinalizer = written.metadata.finalizers.includes(finalizerOf(step, engine.app.name))
  // One that stands down may share the finalizer's name with the operator that has the target now.
  const keeps = outcome.phase !== 'Skipped' && (hasFinalizer || needsFinalizer)
  return { outcome, written, finalizerOn: keeps ? uid : undefined }
}

/** Observe mode leaves it out, so that it names the change itself. */
function addsFinalizer({ definition }: Step, gate: StepGate): boolean {
  return Boolean(definition.finalize) && !definition.finalizer?.manual && !gate.isObserving
}

export function whenGone({ step, key }: StepCall): Outcome {
  const message = `There is no ${step.target.kind.kind} ${formatRef(key)}.`
  return step.definition.whenGone ?? skipped('TargetGone', message)
}

/** The outcome as it may be stored and shown. */
export function presentable(outcome: Outcome, { redactor }: Pick<StepCall, 'redactor'>): Outcome {
  const clean = (text: string): string => redactor.scrub(text).slice(0, LONGEST_MESSAGE)
  const { message, afterwards } = outcome
  return {
    ...outcome,
    message: clean(message),
    ...(afterwards && { afterwards: afterwards.map(clean) }),
  }
}

function whyPaused({ step, settings }: StepCall, { metadata }: KubeObject): Outcome | undefined {
  if (settings.paused)
    return blocked('Paused', 'Paused in fleet.yaml. Remove `paused: true` there.')
  if (metadata.annotations[ANNOTATIONS.paused] !== 'true') return undefined
  return blocked(
    'Paused',
    `Paused by the annotation ${ANNOTATIONS.paused}. Remove it, or run \`pawl resume ${step.name} ${formatRef(metadata)}\`.`,
  )
}

interface Parts {
  gate: StepGate
  ownWrites: OwnWrites
  signal: AbortSignal
  failures: number
}

function prepare(
  call: StepCall,
  target: KubeObject,
  { gate, ownWrites, signal, failures }: Parts,
): Omit<Lifecycle, 'limited' | 'needsFinalizer'> {
  const { step, cluster, settings, engine, redactor } = call
  const { definition } = step
  const { clock, app } = engine
  const finalizer = finalizerOf(step, app.name)
  const options = { ...call, app: app.name, mode: modeOf(call), clock, ownWrites, signal }
  const writer = new TargetWriter(target, {
    kind: step.target.kind,
    finalizer,
    kube: new Kube(cluster.connect(signal), { ...options, gate, fieldManager: app.name }),
    ownWrites,
    redactor,
    now: () => clock.now(),
  })

  const finalizing: Gate = {
    report: (write, perform) => gate.report(write, perform),
    async change(write, perform, planned) {
      if (addsFinalizer(step, gate) && !target.metadata.deletionTimestamp)
        await writer.setFinalizer(true)
      return gate.change(write, perform, planned)
    },
  }
  const base = createContext({
    ...options,
    gate: finalizing,
    guard: (request) => gate.guard?.(request) ?? request,
    event(reason, message, type = 'Normal') {
      writer.addEvent({ type, reason, message })
      const change = call.changes.findLast(({ isAnnounced }) => !isAnnounced)
      if (change && type === 'Normal') change.isAnnounced = true
    },
  })
  const requireFinalize = (): void => {
    if (!definition.finalize) throw new InputError('The step adds a finalizer. Give it `finalize`.')
  }
  const context: Lifecycle['context'] = {
    ...base,
    params: parseInput(step.params, settings.params, `${step.name} params`),
    failures,
    current: () => parseTarget(step, writer.withStaged),
    reload: () => writer.reload(),
    stageStatus: (members) => writer.stage(members),
    setStatus(members = {}) {
      writer.stage(members)
      return writer.saveStatus()
    },
    async addFinalizer() {
      requireFinalize()
      await writer.setFinalizer(true)
    },
    removeFinalizer: () => writer.setFinalizer(false),
    apply: (child, more) => applyChild(base.kube, step.owns, child, { owner: target, ...more }),
  }
  const defaultConditions: Lifecycle['defaultConditions'] = (outcome) =>
    definition.for.crd ? availability(outcome, asOf(target, writer), stepsFor(call)) : []
  return { step, finalizer, writer, context, defaultConditions }
}

/** An outcome speaks for the generation that the step was given. */
function asOf({ metadata }: KubeObject, writer: TargetWriter): KubeObject {
  return { ...writer.stored, metadata }
}

function modeOf({ step, settings: { mode } }: StepCall): Context['mode'] {
  if (!step.hasUpstream) return 'act'
  return mode === 'sole' || mode === 'observe' ? 'sole' : 'beside'
}

/** The steps that write status to this target in this cluster. */
function stepsFor({ step, cluster, engine, key }: StepCall): { step: string; steps: string[] } {
  const writers = engine.app.steps.filter((other) => {
    const settings = cluster.steps[other.name]
    const acts = settings && settings.mode !== 'observe' && inScope(other, settings, key)
    return other.name === step.name || (acts && isSameKind(other.target.kind, step.target.kind))
  })
  return { step: step.name, steps: writers.map(({ name }) => name) }
}
