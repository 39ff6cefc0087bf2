import { messageOf } from '../../base/errors.ts'
import { shellWord } from '../../base/shell-word.ts'
import { someOf } from '../../base/some.ts'
import { connect } from '../../operations/connect/connect.ts'
import type { Connection } from '../../operations/connect/enrol.ts'
import type { Candidate, ConnectRequest } from '../../operations/connect/survey.ts'
import { pushCommand } from '../../runtime/config/advice.ts'
import { secretSources } from '../../runtime/config/sources.ts'
import { readForwarderScript } from '../forwarder-script.ts'
import { table } from '../table.ts'
import { EXIT, inert, println, type Terminal } from '../terminal.ts'
import { findLeads, type LeadChoice } from './leads.ts'

export interface ConnectFlags extends LeadChoice, Omit<ConnectRequest, 'app' | 'readScript'> {
  json?: boolean
}

const DRY_RUN = 'Dry run: nothing was changed.'

export async function runConnect(flags: ConnectFlags, terminal: Terminal): Promise<void> {
  const { stdout, stderr } = terminal
  const leads = await findLeads(flags, terminal)
  const isOne = flags.name !== undefined
  const failures = new Map<string, unknown>()
  const heardOf = new Set<string>()
  const progress = (cluster: string, news: string): void => {
    heardOf.add(cluster)
    if (!isOne) println(stderr, inert(`[${heardOf.size}/${leads.length}] ${cluster} ${news}`))
  }
  const onFailure = (cluster: string, error: unknown): void => {
    failures.set(cluster, error)
    progress(cluster, 'failed')
  }
  const candidates = leads.flatMap(({ open, ...lead }): Candidate | [] => {
    try {
      return { ...lead, admin: open() }
    } catch (error) {
      onFailure(lead.name, error)
      return []
    }
  })
  const connections = await connect(
    { ...flags, app: await terminal.app(), readScript: readForwarderScript },
    candidates,
    secretSources(terminal.env),
    { onFailure, onEnrolled: (cluster) => progress(cluster, 'done') },
  )
  if (isOne && failures.size > 0) throw [...failures.values()][0]

  const errors = [...failures].map(([cluster, error]) => ({ cluster, error: messageOf(error) }))
  if (errors.length > 0) terminal.setExitCode(EXIT.unfinished)
  if (flags.json)
    return println(stdout, ...[...connections, ...errors].map((each) => JSON.stringify(each)))
  const linesOf = flags.dryRun ? previewOf : isOne ? reportOf : briefOf
  const push = `A deployed fleet learns of this from ${pushCommand(flags.config)}.`
  const isSaved = connections.some(({ saved }) => saved.length > 0)
  println(
    stdout,
    ...connections.flatMap(linesOf),
    ...errors.map(({ cluster, error }) => inert(`${cluster} failed: ${error}`)),
    ...(flags.dryRun ? [DRY_RUN] : isSaved ? [push] : []),
    ...closing(flags, connections.length, [...failures.keys()]),
  )
}

function closing({ name, config, dryRun }: ConnectFlags, done: number, failed: string[]): string[] {
  if (name !== undefined)
    return dryRun ? [] : [`Next: pawl doctor --config ${shellWord(config)} --cluster ${name}`]
  const names = failed.length > 0 ? `: ${inert(someOf(failed))}` : ''
  return [`${done} ${dryRun ? 'checked' : 'connected'}, ${failed.length} failed${names}.`]
}

function reportOf(connection: Connection): string[] {
  const { cluster, server, modes, hasForwarder, mayWatch, saved, removed, notes } = connection
  return [
    `${cluster} is connected to ${inert(server)}.`,
    table(Object.entries(modes), '  ') || '  It runs no step.',
    hasForwarder
      ? 'The forwarder is installed.'
      : mayWatch
        ? 'The fleet may watch it, with `pawl serve --watch`.'
        : 'There is no forwarder. Add --url once the webhook has one.',
    ...saved.map((path) => `Saved ${path}`),
    ...removed.map((object) => `Removed ${inert(object)}`),
    ...notes.map(inert),
  ]
}

function briefOf({ cluster, modes, removed, notes }: Connection): string[] {
  const steps = Object.entries(modes).map(([step, mode]) => `${step} (${mode})`)
  const details = [...(removed.length > 0 ? [`Removed ${someOf(removed)}`] : []), ...notes]
  return [
    `${cluster}: ${steps.join(', ') || 'no steps'}`,
    ...details.map((each) => `  ${inert(each)}`),
  ]
}

function previewOf({ cluster, changes = [], removed, saved, notes }: Connection): string[] {
  const lines = [
    ...changes,
    ...removed.map((each) => `- ${each}`),
    ...saved.map((path) => `Would save ${path}`),
  ]
  return [
    lines.length > 0 ? `${cluster}:` : `${cluster} is up to date.`,
    ...[...lines, ...notes].map((line) => `  ${inert(line)}`),
  ]
}
