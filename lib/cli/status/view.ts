import { formatAge } from '../../base/age.ts'
import { shellFlags } from '../../base/shell-word.ts'
import { formatRef } from '../../clients/kube/kinds.ts'
import { PHASES } from '../../engine/outcome.ts'
import type { MemberChoice } from '../../operations/fleet/members.ts'
import { adviceFor, fleetAdvice, nextLookOf } from '../../operations/status/advice.ts'
import { describeLastSeen } from '../../operations/status/last-seen.ts'
import { type Standing, worstFirst } from '../../operations/status/standing.ts'
import { table } from '../table.ts'
import { inert, paintPhase, println, type Terminal } from '../terminal.ts'
import type { Sightings } from './sightings.ts'

/** Prints some rows. It may be called again, with more. */
export type View = (rows: Standing[]) => void

const HEADINGS = ['CLUSTER', 'STEP', 'TARGET', 'PHASE', 'REASON', 'AGE', 'MESSAGE']

export function statusTable(terminal: Terminal): View {
  let isFirst = true
  return (rows) => {
    const cells = rows
      .toSorted(worstFirst)
      .map((row) => [
        inert(row.cluster),
        inert(row.step) || '*',
        inert(formatRef(row)) || '*',
        paintPhase(terminal, row.phase),
        inert(row.reason),
        row.since === undefined ? '-' : formatAge(Date.now() - row.since),
        `${row.isOverdue ? '(overdue) ' : ''}${inert(row.message)}`,
      ])
    // The headings always count for the widths, so that later rows line up where they can.
    const text = table([HEADINGS, ...cells])
    println(terminal.stdout, isFirst ? text : text.slice(text.indexOf('\n') + 1))
    isFirst = false
  }
}

export function jsonRows({ stdout }: Terminal, sightings: Sightings): View {
  const time = (at: number | undefined): string | null =>
    at === undefined ? null : new Date(at).toISOString()
  return (rows) => {
    for (const row of rows.toSorted(worstFirst)) {
      const {
        isOverdue = false,
        isHeld = false,
        failures = 0,
        since,
        nextLook,
        child: _,
        ...rest
      } = row
      const timing = { since: time(since), nextLook: time(nextLook), overdue: isOverdue }
      const fleetSeen = time(sightings.of(row.cluster)?.seenAt)
      println(stdout, JSON.stringify({ ...rest, ...timing, held: isHeld, failures, fleetSeen }))
    }
  }
}

export function explanations(terminal: Terminal, sightings: Sightings, choice: MemberChoice): View {
  return (rows) => {
    for (const row of rows.toSorted(worstFirst)) {
      const seen = sightings.of(row.cluster)
      const facts: [string, string | undefined][] = [
        ['Phase', `${paintPhase(terminal, row.phase)}/${inert(row.reason)}`],
        ['Message', inert(row.message)],
        ['Since', row.since === undefined ? undefined : moment(row.since)],
        ['Failures', row.failures ? `${row.failures} in a row` : undefined],
        ['Next reconcile', row.name ? nextLookOf(row, moment) : undefined],
        ['What to do', row.name ? adviceFor(row, flagsFor(choice, row.cluster)) : undefined],
        ['Fleet seen', seen && inert(describeLastSeen(seen, moment))],
      ]
      const subject = row.name ? `${row.step} ${formatRef(row)}` : 'Nothing can be told'
      const lines = facts.flatMap(([label, value]) => (value ? [[`${label}:`, value]] : []))
      println(terminal.stdout, inert(`${subject} in cluster ${row.cluster}`), table(lines, '  '))
    }
  }
}

export function summary(rows: readonly Standing[], choice: MemberChoice): string {
  const counts = PHASES.flatMap((phase) => {
    const count = rows.filter((row) => row.phase === phase).length
    return count > 0 ? `${count} ${phase}` : []
  })
  if (counts.length === 0) return 'Nothing was found.'
  const late = rows.some(({ isOverdue }) => isOverdue)
    ? ` Some are overdue. ${fleetAdvice(flagsFor(choice))}`
    : ''
  return `${counts.join(', ')}.${late}`
}

/** The flags that lead another command to the same fleet, or to one of its clusters. */
export function flagsFor(
  { config, kubeconfig, context }: MemberChoice,
  cluster?: string,
): string[] {
  return shellFlags({ config, kubeconfig, context, cluster: config && cluster })
}

function moment(at: number): string {
  const ahead = at - Date.now()
  const relative = ahead > 0 ? `in ${formatAge(ahead)}` : `${formatAge(-ahead)} ago`
  return `${new Date(at).toISOString()} (${relative})`
}
