import { setTimeout as sleep } from 'node:timers/promises'
import { InputError } from '../../base/errors.ts'
import { kubeEndpoint } from '../../clients/kube/endpoint.ts'
import { formatRef, type ObjectRef } from '../../clients/kube/kinds.ts'
import type { KubeAccess } from '../../clients/kube/kubeconfig.ts'
import { KubeReader } from '../../clients/kube/reader.ts'
import type { ReconcileRequest } from '../../engine/attempt.ts'
import { stepNamed } from '../../engine/contract/description.ts'
import type { Step } from '../../engine/contract/step.ts'
import type { Cluster, Engine } from '../../engine/engine.ts'
import { WRAP_UP_SECONDS } from '../../engine/limits.ts'
import { isSettled, type Phase } from '../../engine/outcome.ts'
import { reconcile } from '../../engine/reconcile.ts'
import { inScope, type StepSettings } from '../../engine/settings.ts'
import { targetPages } from '../../engine/targets.ts'
import { findMember, type Member } from '../../operations/fleet/members.ts'
import { toCluster } from '../../runtime/config/cluster.ts'
import { timingSchema } from '../../runtime/config/schema.ts'
import { secretSources } from '../../runtime/config/sources.ts'
import { EXIT, exitCodeOf, println, type Terminal, worstExitCode } from '../terminal.ts'
import { isAllowed, noteIgnoredSpecs } from './cautions.ts'
import { terminalEngine } from './engine.ts'
import { type InvokeFlags, settingsFrom, targetsFrom } from './flags.ts'
import { jsonOutput, outcomeIn, type Print, textOutput } from './output.ts'

const DEFAULT_TIMEOUT_SECONDS = 300
/** A reconcile that begins just before the timeout still gets this long, so that it is not cut in a write. */
const SHORTEST_RUN_SECONDS = 10
const TARGETS_AT_ONCE = 10
/** A step whose own writes bring a hint each time would otherwise go on until the timeout. */
const MOST_EXTRA_ROUNDS = 5

interface Place extends Pick<Member, 'allowedHosts' | 'graceSeconds'> {
  /** Absent without a fleet.yaml. */
  name?: string | undefined
  access: KubeAccess
  settings?: StepSettings | undefined
  stop?(): Promise<void>
}

export async function runInvoke(flags: InvokeFlags, terminal: Terminal): Promise<void> {
  const app = await terminal.app()
  const step = stepNamed(app, flags.step)
  // Bad input is refused before a demo is started for it. Only a fleet's file can add to the flags.
  if (!flags.config) settingsFrom(flags, step)
  const named = await targetsFrom(flags, step, terminal)

  const place = await placeOf(flags, terminal)
  try {
    await kubeEndpoint(place.access).credentials()
    const settings = settingsFrom(flags, step, place.settings)
    const steps = { [step.name]: settings }
    const cluster = toCluster({
      ...timingSchema.parse({ graceSeconds: place.graceSeconds }),
      name: place.name ?? 'local',
      access: place.access,
      steps,
      allowedHosts: place.allowedHosts && [...place.allowedHosts],
    })
    const engine = terminalEngine(app, terminal, flags.json)
    const { cancel } = engine
    const refs = named.refs(place.access.namespace)
    const stray = flags.config && refs.find((ref) => !inScope(step, settings, ref))
    if (stray) {
      throw new InputError(
        `${flags.config} does not run ${step.name} in namespace ${stray.namespace}. Add it there, or use --kubeconfig.`,
      )
    }
    const targets = await expand(refs, step, cluster, cancel)
    if (targets.length === 0) println(terminal.stderr, `No ${step.target.kind.kind} was found.`)
    const brief = AbortSignal.any([cancel, AbortSignal.timeout(SHORTEST_RUN_SECONDS * 1000)])
    const kube = new KubeReader(cluster.connect(brief))
    const run = { step, kube, targets, settings, configured: place.settings }
    if (!(await isAllowed(flags, run, terminal))) return terminal.setExitCode(EXIT.unfinished)
    await noteIgnoredSpecs(named.items ?? [], run, terminal)

    const print = flags.json ? jsonOutput(terminal) : textOutput(terminal)
    const giveUpAt =
      Date.now() +
      1000 *
        (flags.timeout ??
          Math.max(DEFAULT_TIMEOUT_SECONDS, settings.timeoutSeconds ?? step.timeoutSeconds))
    const codes: number[] = []
    const queue = targets.values()
    const lane = async (): Promise<void> => {
      for (const ref of queue) {
        const key = { cluster: cluster.name, step: step.name, ...ref }
        const request = { step, cluster, settings, key, dryRun: flags.dryRun }
        codes.push(
          exitCodeOf(await drive(request, { engine, print, giveUpAt, follow: flags.follow })),
        )
      }
    }
    await Promise.all(Array.from({ length: TARGETS_AT_ONCE }, lane))
    terminal.setExitCode(worstExitCode(codes))
  } finally {
    await place.stop?.()
  }
}

async function placeOf(flags: InvokeFlags, terminal: Terminal): Promise<Place> {
  const { env, stderr } = terminal
  if (!flags.demo)
    return placeIn(await findMember(await terminal.app(), flags, secretSources(env)), flags)
  const { startBackdrop } = await import('../../demo/backdrop.ts')
  const onProgress = (text: string): void => (flags.json ? undefined : println(stderr, `${text}…`))
  return startBackdrop(flags.step, { env, onProgress })
}

async function placeIn(member: Member, { step, config }: InvokeFlags): Promise<Place> {
  const { name, steps, paused, allowedHosts, graceSeconds } = member
  const own = steps?.[step]
  if (steps && !own) {
    throw new InputError(
      `${config} does not run ${step} in ${name}. Add it there, or use --kubeconfig.`,
    )
  }
  const settings = own && { ...own, paused: paused || own.paused }
  return {
    name: steps && name,
    access: await member.access(),
    settings,
    allowedHosts,
    graceSeconds,
  }
}

async function expand(
  refs: ObjectRef[],
  step: Step,
  cluster: Cluster,
  signal: AbortSignal,
): Promise<ObjectRef[]> {
  const kube = new KubeReader(cluster.connect(signal))
  const settings = cluster.steps[step.name] ?? {}
  const all = refs.filter(({ name }) => name !== '')
  for (const { namespace } of refs.filter(({ name }) => name === '')) {
    for await (const page of targetPages(kube, step, settings, namespace)) all.push(...page)
  }
  return [
    ...new Map(
      all.map(({ namespace, name }) => [formatRef({ namespace, name }), { namespace, name }]),
    ).values(),
  ]
}

/** Resolves to the last phase; `undefined` if it was interrupted before the first reconcile. */
export async function drive(
  request: Omit<ReconcileRequest, 'trigger'>,
  {
    engine,
    print,
    giveUpAt,
    follow,
  }: { engine: Engine; print: Print; giveUpAt: number; follow: boolean | undefined },
): Promise<Phase | undefined> {
  let phase: Phase | undefined
  let extraRounds = 0
  while (!engine.cancel?.aborted) {
    const deadline = Math.max(giveUpAt, Date.now() + SHORTEST_RUN_SECONDS * 1000)
    const hardDeadline = deadline + WRAP_UP_SECONDS * 1000
    const report = await reconcile(
      { ...request, trigger: { kind: 'manual' }, hardDeadline },
      engine,
    )
    print(report)
    phase = outcomeIn(report).phase
    // A fleet's hint that came during our lease was dropped, trusting us to reconcile again.
    const owesHint = report.wasHinted && isSettled(phase) && Date.now() < giveUpAt
    if (owesHint && ++extraRounds <= MOST_EXTRA_ROUNDS) continue
    const waitMs = Math.min((report.requeueAfterSeconds ?? 1) * 1000, giveUpAt - Date.now())
    if (!follow || (phase !== 'Progressing' && phase !== 'Retrying') || waitMs <= 0) break
    await sleep(waitMs, undefined, { signal: engine.cancel }).catch(() => undefined)
  }
  return phase
}
