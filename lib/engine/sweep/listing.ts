import pLimit from 'p-limit'
import { hasStatus } from '../../base/http/errors.ts'
import { type Envelope, MAX_DELAY_SECONDS } from '../../base/queue.ts'
import type { Kube } from '../../clients/kube/client.ts'
import { formatRef, kinds } from '../../clients/kube/kinds.ts'
import { kubeObject, type ObjectMeta } from '../../clients/kube/objects.ts'
import type { Page } from '../../clients/kube/reader.ts'
import type { StepDescription } from '../contract/description.ts'
import { type Engine, send } from '../engine.ts'
import { envelope, type Key } from '../message.ts'
import { pack } from '../pack.ts'
import { type BriefRecord, liveLease } from '../record.ts'
import { inScope, listedNamespaces, type StepSettings } from '../settings.ts'
import { targetPage } from '../targets.ts'
import type { Census } from './census.ts'
import { dueFor, NOW, type SweepMoment } from './due.ts'
import type { Cursor } from './message.ts'
import type { Records } from './records.ts'
import type { SecretVersions } from './secrets.ts'

/** Each more would cost a TLS handshake. */
const PAGES_AHEAD = 3

export interface Tally {
  targets: number
  enqueued: number
  removed: number
}

export interface StepSweep {
  cluster: string
  step: StepDescription
  settings: StepSettings
  kube: Kube
  secrets: SecretVersions
  engine: Engine
  moment: Omit<SweepMoment, 'now'>
  tally: Tally
  census: Census[]
  pageSize?: number | undefined
  packsResyncs?: boolean | undefined
  /** The first page of its first listing, if that has been asked for already. */
  ahead?: { namespace: string; page: Promise<Page<ObjectMeta>> }
  isOutOfTime(): boolean
  noteFailure(error: unknown): void
}

/** So that the waits of these steps overlap. The records must have been read. */
export function readAhead(sweeps: readonly StepSweep[]): void {
  const limit = pLimit(PAGES_AHEAD)
  for (const sweep of sweeps) {
    const { kube, step, settings, pageSize } = sweep
    const [namespace] = listedNamespaces(step, settings)
    if (namespace === undefined) continue
    const page = limit(() => targetPage(kube, step, { namespace, limit: pageSize }))
    // The step hears of a failure in its turn, if it gets one.
    page.catch(() => undefined)
    sweep.ahead = { namespace, page }
  }
}

/** Sweeps one listing from the cursor on, by at least a page. Resolves to a cursor if time ran out. */
export async function sweepListing(
  sweep: StepSweep,
  records: Records,
  from: Cursor,
): Promise<Cursor | undefined> {
  const { step, settings, tally } = sweep
  let cursor = from
  do {
    const page = await nextPage(sweep, cursor)
    const { after = '' } = cursor
    const targets = page.items.filter((target) => formatRef(target) > after)
    await enqueueDue(sweep, targets, records)
    for (const target of targets) records.delete(formatRef(target))
    tally.targets += targets.length
    const last = targets.at(-1)
    cursor = { ...cursor, continue: page.continue, after: last ? formatRef(last) : cursor.after }
  } while (cursor.continue && !sweep.isOutOfTime())

  // Listings come in key order, so a record left over within the stretch covered has no target.
  const isCovered = (key: string, { spec: target }: BriefRecord): boolean =>
    (!from.namespace || target.namespace === from.namespace) &&
    key > (from.after ?? '') &&
    (!cursor.continue || key < (cursor.after ?? ''))
  for (const [key, entry] of records) {
    if (isCovered(key, entry) && inScope(step, settings, entry.spec))
      await removeIfOrphan(sweep, entry)
    // The next sweep takes the rest.
    if (tally.removed > 0 && sweep.isOutOfTime()) break
  }
  return cursor.continue ? cursor : undefined
}

async function enqueueDue(
  { cluster, step, settings, engine, moment, secrets, packsResyncs, tally }: StepSweep,
  targets: readonly ObjectMeta[],
  records: Records,
): Promise<void> {
  const present = { ...moment, now: engine.clock.now() }
  const messages: Envelope[] = []
  const resyncs: Key[] = []
  for (const target of targets) {
    const key = { cluster, step: step.name, namespace: target.namespace, name: target.name }
    const state = records.get(formatRef(target))?.status
    let due = dueFor(target, state, settings, present)
    const mayWait = !due || due === 'resync'
    if (mayWait && state?.secrets && (await secrets.haveChanged(state.secrets))) due = NOW
    if (due === 'resync') resyncs.push(key)
    else if (due) {
      const { delaySeconds, ...extra } = due
      messages.push(envelope(key, delaySeconds, extra))
    }
  }
  // Spread over the period, or a fleet's packs would keep its hints waiting.
  const packs = packsResyncs
    ? pack(resyncs, () => engine.random() * Math.min(moment.everySeconds, MAX_DELAY_SECONDS))
    : resyncs.map((key) => envelope(key, 0))
  await send(engine, [...messages, ...packs])
  tally.enqueued += messages.length + resyncs.length
}

async function nextPage(sweep: StepSweep, cursor: Cursor): Promise<Page<ObjectMeta>> {
  if (!cursor.continue && sweep.ahead?.namespace === cursor.namespace) return sweep.ahead.page
  const options = { namespace: cursor.namespace, limit: sweep.pageSize }
  try {
    return await targetPage(sweep.kube, sweep.step, {
      ...options,
      continue: cursor.continue,
    })
  } catch (error) {
    if (!hasStatus(error, 410)) throw error
    // The token expired. Listing starts again, and `after` skips what is done.
    return targetPage(sweep.kube, sweep.step, options)
  }
}

async function removeIfOrphan(
  { kube, step, engine, tally }: StepSweep,
  entry: BriefRecord,
): Promise<void> {
  if (liveLease(entry.status, engine.clock.now())) return
  // A resumed listing shows the past, which can be older than the record.
  if (await kube.get(step.target.kind, entry.spec, kubeObject)) return
  try {
    await kube.delete(kinds.reconciliation, entry, { ifUnchanged: true })
    tally.removed += 1
  } catch (error) {
    if (!hasStatus(error, 409)) throw error
  }
}
