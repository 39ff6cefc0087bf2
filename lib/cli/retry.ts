import pLimit from 'p-limit'
import { InputError } from '../base/errors.ts'
import { shellWord } from '../base/shell-word.ts'
import { formatRef } from '../clients/kube/kinds.ts'
import type { Report } from '../engine/attempt.ts'
import { stepNamed } from '../engine/contract/description.ts'
import type { Cluster } from '../engine/engine.ts'
import type { Key } from '../engine/message.ts'
import type { Outcome } from '../engine/outcome.ts'
import { clusterOf, eachMember, OBJECTS_AT_ONCE } from '../operations/fleet/each-member.ts'
import { findMembers, type Member, type MemberChoice } from '../operations/fleet/members.ts'
import { readCluster } from '../operations/status/read-fleet.ts'
import type { Standing } from '../operations/status/standing.ts'
import { secretSources } from '../runtime/config/sources.ts'
import { terminalEngine } from './invoke/engine.ts'
import { outcomeIn, writesOf } from './invoke/output.ts'
import { drive } from './invoke/run.ts'
import { filterOf } from './status/run.ts'
import {
  EXIT,
  exitCodeOf,
  inert,
  paint,
  paintPhase,
  println,
  type Terminal,
  worstExitCode,
} from './terminal.ts'

export interface RetryFlags extends MemberChoice {
  only?: string
  target?: string
  step?: string[]
  phase?: string[]
  json?: boolean
}

export async function runRetry(flags: RetryFlags, terminal: Terminal): Promise<void> {
  const { config, only, target, json } = flags
  if (config === undefined) {
    throw new InputError(
      'retry keeps to the modes of a fleet.yaml. Pass that file with --config, or use `pawl invoke STEP NAMESPACE/NAME`.',
    )
  }
  const app = await terminal.app()
  const steps = (only === undefined ? flags.step : [only])?.map((each) => stepNamed(app, each).name)
  const matches = filterOf(app, flags)
  const members = await findMembers(app, flags, secretSources(terminal.env))
  const engine = terminalEngine(app, terminal, json)
  const { cancel } = engine

  const show = json ? showJson : showText
  const print = (report: Report): void =>
    show(terminal, report.key, outcomeIn(report), writesOf(report))
  const retry = async (member: Member, cluster: Cluster, row: Standing): Promise<number> => {
    const step = stepNamed(member.app, row.step)
    const settings = cluster.steps[step.name]
    if (!settings) throw new Error(`${config} does not run ${step.name} in ${cluster.name}.`)
    const giveUpAt = Date.now() + (settings.timeoutSeconds ?? step.timeoutSeconds) * 1000
    const request = { step, cluster, settings, key: keyOf(row) }
    return exitCodeOf(await drive(request, { engine, print, giveUpAt, follow: false }))
  }
  const retryIn = async (member: Member): Promise<number[]> => {
    const rows = (await readCluster(member, { steps, signal: cancel })).rows.filter(matches)
    const troubles = rows.filter(({ name }) => !name)
    for (const row of troubles) show(terminal, keyOf(row), row, [])
    const objects = rows.filter(({ name }) => name)
    const cluster = objects.length > 0 && (await clusterOf(member))
    const codes = cluster
      ? await pLimit(OBJECTS_AT_ONCE).map(objects, (row) => retry(member, cluster, row))
      : []
    return [...codes, ...troubles.map(() => EXIT.unfinished)]
  }

  const codes = (await eachMember(members, retryIn)).flat()
  if (codes.length === 0 && target !== undefined && !flags.phase) {
    throw new InputError(
      `${config} does not run ${only} on any ${target}. See what it runs on with \`pawl status ${only} --config ${shellWord(config)}\`.`,
    )
  }
  if (codes.length === 0) println(terminal.stderr, 'No object matches.')
  terminal.setExitCode(worstExitCode(codes))
}

const keyOf = ({ cluster, step, namespace, name }: Standing): Key => ({
  cluster,
  step,
  namespace,
  name,
})

function showJson(
  { stdout }: Terminal,
  key: Key,
  { phase, reason, message }: Outcome,
  writes: string[],
): void {
  println(stdout, JSON.stringify({ ...key, phase, reason, message, writes }))
}

function showText(
  terminal: Terminal,
  key: Key,
  { phase, reason, message }: Outcome,
  writes: string[],
): void {
  const subject = inert(`${key.cluster}  ${key.step || '*'} ${formatRef(key) || '*'}`)
  println(
    terminal.stdout,
    `${subject}  ${paintPhase(terminal, phase)}/${inert(reason)}  ${inert(message)}`,
    ...writes.map((write) => paint(terminal, 'dim', `  ${inert(write)}`)),
  )
}
