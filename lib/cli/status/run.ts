import { setMaxListeners } from 'node:events'
import { InputError } from '../../base/errors.ts'
import { suggest } from '../../base/input/suggest.ts'
import type { App } from '../../engine/contract/app.ts'
import { stepNamed } from '../../engine/contract/description.ts'
import { PHASES, type Phase } from '../../engine/outcome.ts'
import { findMembers, type Member, type MemberChoice } from '../../operations/fleet/members.ts'
import { type ReadOptions, readCluster, watchFleet } from '../../operations/status/read-fleet.ts'
import { type Standing, standingKey } from '../../operations/status/standing.ts'
import { waitForFleet } from '../../operations/status/wait.ts'
import { secretSources } from '../../runtime/config/sources.ts'
import { checkNamespace, namedBy } from '../target.ts'
import { exitCodeOf, println, type Terminal, worstExitCode } from '../terminal.ts'
import { Sightings } from './sightings.ts'
import { explanations, flagsFor, jsonRows, statusTable, summary, type View } from './view.ts'

/** The table waits this long after the first answer. Later clusters follow as they come. */
const PATIENCE_MS = 1500
const WATCH_SECONDS = 2

export interface StatusFlags extends MemberChoice {
  /** The step, given as an argument. */
  only?: string
  target?: string
  step?: string[]
  phase?: string[]
  namespace?: string
  watch?: boolean
  /** Seconds. */
  wait?: number
  timeout?: number
  json?: boolean
}

export async function runStatus(flags: StatusFlags, terminal: Terminal): Promise<void> {
  const { only, target, namespace, json } = flags
  const app = await terminal.app()
  const steps = (only === undefined ? flags.step : [only])?.map((each) => stepNamed(app, each).name)
  checkNamespace(namespace)
  const isShown = filterOf(app, flags)
  const members = await findMembers(app, flags, secretSources(terminal.env))
  const options: ReadOptions = { steps, namespace, timeoutSeconds: flags.timeout }
  const sightings = new Sightings()
  const view = (json ? jsonRows : target ? explanations : statusTable)(terminal, sightings, flags)
  const output = { isShown, view, sightings, terminal }
  if (flags.watch) return watch(members, options, output)

  const shown = await (flags.wait
    ? wait(members, { ...options, seconds: flags.wait, needsRow: Boolean(target) }, output)
    : readOnce(members, options, output))
  if (target && shown.length === 0) {
    throw new InputError(
      `${only} knows no ${target}. Check the name, or see what it knows with \`pawl status ${[only, ...flagsFor(flags)].join(' ')}\`.`,
    )
  }
  const closing =
    json || target ? sightings.warnings() : [summary(shown, flags), ...sightings.lines()]
  for (const line of closing) println(terminal.stderr, line)
  terminal.setExitCode(worstExitCode(shown.map(({ phase }) => exitCodeOf(phase))))
}

interface Output {
  isShown(row: Standing): boolean
  view: View
  sightings: Sightings
  terminal: Terminal
}

async function readOnce(
  members: readonly Member[],
  options: ReadOptions,
  { isShown, view, sightings }: Output,
): Promise<Standing[]> {
  const batch = batched(view)
  const all = await Promise.all(
    members.map(async (member) => {
      const reading = await readCluster(member, options)
      sightings.note(member.name, reading)
      const rows = reading.rows.filter(isShown)
      batch.add(rows)
      return rows
    }),
  )
  batch.flush()
  return all.flat()
}

async function wait(
  members: readonly Member[],
  options: ReadOptions & { seconds: number; needsRow: boolean },
  { isShown, view, sightings, terminal }: Output,
): Promise<Standing[]> {
  const rows = await waitForFleet(members, {
    ...options,
    isShown,
    signal: terminal.interrupted(),
    everySeconds: WATCH_SECONDS,
    onReading: ({ name }, reading) => sightings.note(name, reading),
    onProgress: (done) =>
      println(terminal.stderr, `${done} of ${members.length} clusters are done.`),
  })
  if (rows.length > 0) view(rows)
  return rows
}

/** What cannot be read is always shown, since it may hide what was asked for. */
export function filterOf(
  app: App,
  { only, target, namespace, phase }: StatusFlags,
): (row: Standing) => boolean {
  const phases = phase?.map(parsePhase)
  const isNamed =
    only && target !== undefined ? namedBy(target, stepNamed(app, only), namespace) : () => true
  return (row) => !row.name || (isNamed(row) && (phases?.includes(row.phase) ?? true))
}

function parsePhase(text: string): Phase {
  const phase = PHASES.find((each) => each.toLowerCase() === text.toLowerCase())
  if (phase) return phase
  throw new InputError(`There is no phase "${text}". ${suggest(text, PHASES)}`)
}

function batched(view: View): { add(rows: Standing[]): void; flush(): void } {
  const waiting: Standing[][] = []
  let timer: NodeJS.Timeout | undefined
  const flush = (): void => {
    clearTimeout(timer)
    timer = undefined
    const rows = waiting.splice(0).flat()
    if (rows.length > 0) view(rows)
  }
  return {
    flush,
    add(rows) {
      waiting.push(rows)
      timer ??= setTimeout(flush, PATIENCE_MS)
    },
  }
}

async function watch(
  members: readonly Member[],
  options: ReadOptions,
  { isShown, view, sightings, terminal }: Output,
): Promise<void> {
  const signal = terminal.interrupted()
  setMaxListeners(0, signal)
  const batch = batched(view)
  const printed = new Map<Member, Map<string, Standing>>()
  await watchFleet(
    members,
    { ...options, signal, everySeconds: WATCH_SECONDS },
    (member, reading) => {
      const { rows } = reading
      const news = sightings.note(member.name, reading)
      if (news) println(terminal.stderr, news)
      const before = printed.get(member) ?? new Map<string, Standing>()
      // Through an outage, what was last seen is kept: it is unknown, not gone.
      const kept = rows.some(({ name }) => !name) ? [...before].filter(([, row]) => row.name) : []
      const now = new Map([...kept, ...rows.map((row) => [standingKey(row), row] as const)])
      batch.add(changesBetween(before, now, isShown))
      printed.set(member, now)
    },
  )
  batch.flush()
}

/** A row that leaves the filter is shown once more, so that its last line is not a stale one. */
function changesBetween(
  before: Map<string, Standing>,
  now: Map<string, Standing>,
  isShown: (row: Standing) => boolean,
): Standing[] {
  const gist = (row: Standing | undefined): string =>
    JSON.stringify([row?.phase, row?.reason, row?.message, row?.isOverdue])
  const changed = [...now].flatMap(([key, row]) => {
    const old = before.get(key)
    return gist(old) !== gist(row) && (isShown(row) || (old && isShown(old))) ? row : []
  })
  const gone = [...before].flatMap(([key, row]): Standing | [] => {
    if (now.has(key) || !isShown(row)) return []
    const { cluster, step, namespace, name } = row
    const ending = name
      ? ({ phase: 'Skipped', reason: 'Gone', message: 'It is no longer listed.' } as const)
      : ({ phase: 'Available', reason: 'Readable', message: 'It can be read again.' } as const)
    return { cluster, step, namespace, name, ...ending }
  })
  return [...changed, ...gone]
}
