// Deletes agreed orphans, a kind at a time. It keeps no state, so a second run finishes a first.
import { setTimeout as sleep } from 'node:timers/promises'
import { chooseDoomed, type Finding, findLeftovers, onlyWithId, wordsFor } from './findings.ts'
import { grouped } from './grouped.ts'
import { readInventory, resourcesIn } from './inventory.ts'
import { hasNewOwner } from './new-owner.ts'
import { RESOURCE_KINDS, type Resource, type ResourceKind } from './resource.ts'
import type { Fleet, Survey } from './survey.ts'

const FIRST_POLL_MS = 100
const SLOWEST_POLL_MS = 5000

export type Removal =
  | { result: 'deleted' }
  /** `kept`: it proved to be no orphan. `failed`: a later run may do better. */
  | { result: 'kept' | 'failed'; why: string }

export interface RemovalOptions {
  /** Reads the clusters and the projects anew. `undefined` if it cannot read all that it could. */
  survey(): Promise<Survey | undefined>
  /** Those that `--id` named. */
  named: ReadonlySet<string>
  madeBefore: number
  /** How long the cloud may take over the deletes of one kind. */
  timeoutMs: number
  describe(error: unknown): string
  report(resource: Resource, removal: Removal): void
}

const DELETED: Removal = { result: 'deleted' }
const kept = (why: string): Removal => ({ result: 'kept', why })
const failed = (why: string): Removal => ({ result: 'failed', why })

/** Reports on each of them once. */
export async function removeOrphans(
  agreed: readonly Resource[],
  options: RemovalOptions,
): Promise<void> {
  for (const kind of RESOURCE_KINDS) {
    const batch = agreed.filter((resource) => resource.kind === kind)
    if (batch.length === 0) continue
    // The question may have stood for hours, and the last kind's deletes have changed the ties.
    const survey = await options.survey()
    if (survey) await removeBatch(batch, survey, new Set(agreed.map(({ id }) => id)), options)
    else for (const each of batch) options.report(each, failed('It could not be judged again.'))
  }
}

async function removeBatch(
  batch: readonly Resource[],
  survey: Survey,
  agreed: ReadonlySet<string>,
  options: RemovalOptions,
): Promise<void> {
  const { named, madeBefore, describe, report } = options
  // A volume gains a caution when this run detaches it.
  const isNamed = ({ id, kind }: Resource): boolean => (kind === 'volume' ? agreed : named).has(id)
  const { doomed, findings } = chooseDoomed(survey, findLeftovers(survey, madeBefore), isNamed)
  const findingsOf = grouped(findings, ({ resource }) => [resource.id])
  const tiesOn = grouped(survey.ties, ({ held }) => [held])
  const present = new Map(survey.resources.map((resource) => [resource.id, resource]))

  const attempt = async ({ id, kind }: Resource): Promise<Removal | undefined> => {
    if (!present.has(id)) return DELETED
    const [finding] = findingsOf(id)
    if (!finding || !doomed.has(id)) return kept(finding?.why ?? 'It has an owner now.')
    for (const tie of tiesOn(id)) {
      const holder = present.get(tie.holder)
      if (tie.only || !holder) continue
      // Either it failed to go, or nobody has agreed that it should.
      if (goesBefore(holder.kind, kind) || !agreed.has(holder.id)) {
        return failed(`${wordsFor(tie, present)}, which is still there.`)
      }
    }
    return removeOne(finding, survey.fleet, named.has(id))
  }
  const awaited: Resource[] = []
  for (const resource of batch) {
    const removal = await attempt(resource).catch((error: unknown) => failed(describe(error)))
    if (removal) report(resource, removal)
    else awaited.push(resource)
  }
  await awaitGone(awaited, options)
}

function goesBefore(a: ResourceKind, b: ResourceKind): boolean {
  return RESOURCE_KINDS.indexOf(a) < RESOURCE_KINDS.indexOf(b)
}

/** `undefined` while the cloud is still at it. */
async function removeOne(
  { resource, owner }: Finding,
  { censuses }: Fleet,
  isNamed: boolean,
): Promise<Removal | undefined> {
  if (resource.isGoing) return undefined
  const state = await resource.compare()
  if (state === 'gone') return DELETED
  if (state === 'changed') return kept('It has changed since it was judged.')
  const caution = !isNamed && (await resource.lateCaution?.())
  if (caution) return kept(onlyWithId(caution))
  if (!owner || (await hasNewOwner(owner, censuses))) return kept('It has an owner now.')
  await resource.remove()
  return resource.kind === 'instance' || resource.kind === 'volume' ? undefined : DELETED
}

/** By lists, so that the calls do not grow with what is awaited. */
async function awaitGone(sent: readonly Resource[], options: RemovalOptions): Promise<void> {
  const { timeoutMs, describe, report } = options
  const giveUpAt = Date.now() + timeoutMs
  const inProject = grouped(sent, ({ project }) => [project.label])
  for (const project of new Map(sent.map((each) => [each.project.label, each.project])).values()) {
    const awaited = new Set(inProject(project.label))
    try {
      for (let ms = FIRST_POLL_MS; awaited.size > 0; ms = Math.min(ms * 2, SLOWEST_POLL_MS)) {
        await sleep(ms)
        const listed = grouped(resourcesIn(project, await readInventory(project)), ({ id }) => [id])
        for (const resource of awaited) {
          const [found] = listed(resource.id)
          const mayYetGo = found && (found.isGoing || resource.hidesDelete)
          if (mayYetGo && Date.now() < giveUpAt) continue
          awaited.delete(resource)
          const state = mayYetGo ? 'is still deleting it' : 'took the delete, and dropped it'
          report(resource, found ? failed(`The cloud ${state}.`) : DELETED)
        }
      }
    } catch (error) {
      for (const resource of awaited) report(resource, failed(describe(error)))
    }
  }
}
