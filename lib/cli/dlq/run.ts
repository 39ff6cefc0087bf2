import { formatAge } from '../../base/age.ts'
import { InputError } from '../../base/errors.ts'
import { shellFlags } from '../../base/shell-word.ts'
import type { DeadLetter } from '../../operations/dlq/dead-letters.ts'
import { type PostMortem, postMortem } from '../../operations/dlq/post-mortem.ts'
import { readFleetFile } from '../../runtime/config/fleet-file.ts'
import {
  type ClusterSelection,
  refuseSelection,
  selectClusters,
} from '../../runtime/config/selection.ts'
import { confirm } from '../confirm.ts'
import { table } from '../table.ts'
import { EXIT, inert, println, type Terminal } from '../terminal.ts'
import { type FoundQueue, findQueues, type QueueChoice, queueFlags } from './queues.ts'

/** From each queue, in one go: they must all be dealt with before the first comes back. */
const MOST_LETTERS = 1000

export interface DlqFlags extends QueueChoice, ClusterSelection {
  action: string
  ids: string[]
  all?: boolean
  yes?: boolean
  json?: boolean
}

interface Case extends DeadLetter, PostMortem {
  queue: FoundQueue
}

export async function runDlq(flags: DlqFlags, terminal: Terminal): Promise<void> {
  const { action, ids, all = false } = flags
  const list = ['pawl dlq list', ...queueFlags(flags)].join(' ')
  if (action !== 'list' && ids.length > 0 === all) {
    throw new InputError(
      `Name the letters in one way: by the IDs that \`${list}\` shows, or with --all.`,
    )
  }
  const cluster = await clustersOf(flags, terminal)
  const queues = await findQueues(await terminal.app(), flags, terminal.env)
  try {
    const { cases, others, unseen } = await receive(
      queues,
      { ...flags, cluster },
      terminal.interrupted(),
    )
    const unknown = ids.find((id) => !cases.some((each) => each.id === id))
    if (unknown) throw new InputError(`No dead letter has the ID ${unknown}. See \`${list}\`.`)
    if (cases.length === 0 && unseen === 0) println(terminal.stderr, noneMessage(others))
    let isDone = true
    if (action === 'list') print(cases, flags, terminal)
    else isDone = await settle(cases, { ...flags, cluster }, terminal)
    if (unseen > 0) {
      println(
        terminal.stderr,
        `About ${unseen} more are past the limit, or hidden by another reader for up to 2 minutes.`,
      )
    }
    if (!isDone || (all && unseen > 0)) terminal.setExitCode(EXIT.unfinished)
  } finally {
    await Promise.all(queues.map(({ letters }) => letters.close()))
  }
}

/** A name alone need not be in the file: a cluster that has left can still have letters. */
async function clustersOf(flags: DlqFlags, terminal: Terminal): Promise<DlqFlags['cluster']> {
  const { config, cluster, selector } = flags
  if (!selector) return cluster
  if (config !== undefined)
    return selectClusters(await readFleetFile(config, await terminal.app()), flags)
  return void refuseSelection({ selector })
}

function noneMessage(others: number): string {
  return others === 0
    ? 'There are no dead letters.'
    : `No dead letter names that cluster. Leave out --cluster to see the other ${others}.`
}

async function receive(
  queues: readonly FoundQueue[],
  { ids, cluster: clusters }: DlqFlags,
  signal: AbortSignal,
): Promise<{ cases: Case[]; others: number; unseen: number }> {
  let unseen = 0
  const lists = queues.map(async (queue) => {
    const received = await queue.letters.receive(MOST_LETTERS, signal)
    unseen += received.unseen
    return received.letters.map((letter) => ({
      queue,
      ...letter,
      ...postMortem(queue.part, letter.body, queue.intakeOf),
    }))
  })
  const all = (await Promise.all(lists)).flat()
  const cases = all.filter(
    ({ id, cluster = '' }) =>
      (ids.length === 0 || ids.includes(id)) && (clusters?.includes(cluster) ?? true),
  )
  return { cases, others: all.length - cases.length, unseen }
}

/** Resolves to whether every letter was dealt with. */
async function settle(
  cases: readonly Case[],
  flags: DlqFlags,
  terminal: Terminal,
): Promise<boolean> {
  const isDrop = flags.action === 'drop'
  // An unreadable one would only come back.
  const chosen = cases.filter(({ remedy }) => isDrop || remedy === 'redrive')
  if (isDrop && chosen.length > 0 && !flags.yes) {
    println(terminal.stderr, tableOf(chosen))
    if (!(await confirm(`Drop ${chosen.length}?`, { signal: terminal.interrupted() }, terminal)))
      return false
  }
  const done: Case[] = []
  try {
    for (const each of chosen) {
      if (terminal.interrupted().aborted) break
      await (isDrop
        ? each.queue.letters.drop(each)
        : each.queue.letters.redrive(each, each.cluster))
      done.push(each)
    }
  } finally {
    if (flags.json) print(done, flags, terminal)
    else
      println(
        terminal.stdout,
        `${isDrop ? 'Dropped' : 'Sent back'} ${done.length} of ${cases.length}.`,
      )
  }
  if (chosen.length < cases.length) {
    const left = flags.all
      ? ['--all', ...shellFlags({ cluster: flags.cluster?.join(',') })]
      : cases.filter((each) => !chosen.includes(each)).map(({ id }) => id)
    const drop = ['pawl dlq drop', ...left, ...queueFlags(flags)].join(' ')
    println(
      terminal.stderr,
      `Left ${cases.length - chosen.length} that no worker can read. Use \`${drop}\`.`,
    )
  }
  return done.length === cases.length
}

function print(cases: readonly Case[], { json }: DlqFlags, { stdout }: Terminal): void {
  if (!json && cases.length > 0) println(stdout, tableOf(cases))
  for (const { id, queue, cluster = null, key = null, cause, why, remedy, sentAt } of json
    ? cases
    : []) {
    const sent = sentAt === undefined ? null : new Date(sentAt).toISOString()
    println(
      stdout,
      JSON.stringify({ id, queue: queue.part, cluster, key, cause, why, remedy, sent }),
    )
  }
}

function tableOf(cases: readonly Case[]): string {
  const rows = cases.map(({ id, queue, key, cluster, sentAt, why, remedy }) =>
    [
      id,
      queue.part,
      key ?? cluster ?? '-',
      sentAt ? formatAge(Date.now() - sentAt) : '-',
      remedy,
      why,
    ].map(inert),
  )
  return table([['ID', 'QUEUE', 'KEY', 'AGE', 'REMEDY', 'WHY'], ...rows])
}
