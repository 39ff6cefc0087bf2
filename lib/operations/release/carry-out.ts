import { setTimeout as sleep } from 'node:timers/promises'
import { ANNOTATIONS } from '../../engine/declaration.ts'
import { liveHold, recordRef, recordSchema } from '../../engine/record.ts'
import { hasStatus, unlessNotFound } from '../../http/errors.ts'
import type { Kube } from '../../kube/client.ts'
import { unlessKindMissing } from '../../kube/errors.ts'
import { formatRef, kinds } from '../../kube/kinds.ts'
import { kubeObject, refOf } from '../../kube/objects.ts'
import type { Release } from '../../steps/shared/operations.ts'
import { conditionsOf, marksOn, type Plan, placeOf, type Subject } from './plan.ts'

const CONFLICT_ATTEMPTS = 10

export interface Waiting {
  /** Epoch milliseconds. */
  giveUpAt: number
  onWait(subject: Subject, until: number): void
}

/**
 * Pauses every object, waits until no run can still write to any, and only then takes the marks off.
 * The annotations go last and at once, so a release that was cut short is found again by the next.
 */
export async function carryOut(
  kube: Kube,
  { items, release }: Plan,
  waiting: Waiting,
): Promise<void> {
  const marked = items.filter(({ marks }) => marks.length > 0)
  for (const { declaration, target } of marked) {
    const patch = { metadata: { annotations: { [ANNOTATIONS.paused]: 'true' } } }
    await unlessNotFound(kube.mergePatch(declaration.target.kind, refOf(target), patch))
  }
  for (const item of marked) await despiteConflicts(() => dropRecord(kube, item, waiting))
  for (const item of marked) await despiteConflicts(() => unmark(kube, item, release))
}

/** A run that read the object before the pause needs this record to take its hold, and now cannot. */
async function dropRecord(
  kube: Kube,
  subject: Subject,
  { giveUpAt, onWait }: Waiting,
): Promise<void> {
  const ref = recordRef({ step: subject.declaration.name, ...refOf(subject.target) })
  for (let isFirst = true; ; isFirst = false) {
    const record = await unlessKindMissing(kube.get(kinds.reconciliation, ref, recordSchema))
    if (!record) return
    const hold = liveHold(record.status, Date.now())
    if (!hold) return kube.delete(kinds.reconciliation, record, { ifUnchanged: true })
    if (Date.now() >= giveUpAt) {
      throw new Error(
        `A run holds ${formatRef(subject.target.metadata)} until ${new Date(hold.until).toISOString()}. ` +
          'The objects are paused and otherwise unchanged. Run this again then.',
      )
    }
    if (isFirst) onWait(subject, hold.until)
    await sleep(500)
  }
}

async function unmark(
  kube: Kube,
  { declaration, target: planned }: Subject,
  release: Release,
): Promise<void> {
  const { kind } = declaration.target
  // Read again, since the last run may have added to what the plan saw.
  const target = await kube.get(kind, refOf(planned), kubeObject)
  if (!target) return
  const subject = { declaration, target }
  const isSame = target.metadata.uid === planned.metadata.uid
  const marks = isSame ? await marksOn(subject, release) : []
  for (const mark of marks.filter(({ type }) => type !== 'annotation')) {
    const place = placeOf(mark, subject)
    const object = await kube.get(place.kind, place.ref, kubeObject)
    if (!object) continue
    const conditions = conditionsOf(object).filter(({ type }) => type !== mark.name)
    await (mark.type === 'finalizer'
      ? kube.setFinalizer(place.kind, object, mark.name, false)
      : kube.updateStatus(place.kind, object, { conditions }))
  }
  const names = marks.flatMap(({ type, name }) => (type === 'annotation' ? name : []))
  const annotations = Object.fromEntries([ANNOTATIONS.paused, ...names].map((name) => [name, null]))
  await unlessNotFound(kube.mergePatch(kind, refOf(target), { metadata: { annotations } }))
}

async function despiteConflicts(work: () => Promise<void>): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work()
    } catch (error) {
      if (!hasStatus(error, 409) || attempt === CONFLICT_ATTEMPTS) throw error
    }
  }
}
