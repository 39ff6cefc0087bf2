import type { Instance } from '../../clients/openstack/nova.ts'
import { blocked, findCondition, type Outcome, sameJson } from '../../index.ts'
import { AVAILABLE } from '../shared/capo/conditions.ts'
import { SERVER_FINALIZER } from '../shared/capo/labels.ts'
import type { Job } from './job.ts'
import {
  type Claims,
  idsOf,
  isMarkedForOthers,
  isRecordedByRival,
  sortClaims,
  whose,
} from './ownership.ts'
import { attempt, STAGES } from './stages.ts'

export interface FoundInstances extends Claims<Instance> {
  /** The one with the recorded ID, whatever its mark. The claims are on the others. */
  recorded: Instance | undefined
}

/** One listing shows both the recorded instance and any twin of it. */
export function findInstances(job: Job): Promise<FoundInstances> {
  return attempt('read', search(job))
}

/** A cheap read, when the last one found nothing amiss but a build. Any doubt gets a full one. */
export async function isStillBuilding(job: Job): Promise<boolean> {
  const { metadata, status } = job.server
  const wasOnlyWaiting =
    status.instanceState === 'BUILD' &&
    wasWaitingFor(job, 'InstanceNotReady') &&
    metadata.finalizers.includes(SERVER_FINALIZER)
  if (!wasOnlyWaiting) return false
  const ids = await attempt('read', job.nova.idsBuilding(job.name, job.context.now))
  return sameJson(ids, [status.instanceID])
}

/** A failed read counts too: a Nova that is overloaded must not get the dearer question. */
export function wasWaitingFor(job: Job, reason: string): boolean {
  return [reason, STAGES.read.reason].includes(lastReason(job) ?? '')
}

export function lastReason({ server }: Job): string | undefined {
  return findCondition(server.status.conditions, AVAILABLE)?.reason
}

/** A listing leaves out the fault of an instance that never found a host. */
export async function withFault({ nova }: Job, listed: Instance): Promise<Instance> {
  if (listed.status !== 'ERROR' || listed.fault) return listed
  return { ...listed, fault: (await attempt('read', nova.instance(listed.id)))?.fault }
}

export function isGone({ status }: Instance): boolean {
  return status === 'DELETED' || status === 'SOFT_DELETED'
}

/** A cloud that keeps deleted instances for a while says `soft-deleting`. */
export function isGoing(instance: Instance): boolean {
  return /^(soft-)?deleting$/.test(instance['OS-EXT-STS:task_state'] ?? '')
}

export function duplicates(name: string, instances: readonly Instance[]): Outcome {
  return blocked(
    'DuplicateServerNames',
    `${instances.length} instances are named ${name}: ${idsOf(instances)}. Delete or rename all but this server's.`,
  )
}

async function search(job: Job): Promise<FoundInstances> {
  const { nova, recordedInstanceId: id } = job
  // Before a create there is mostly none, and Nova says so far sooner without the details.
  const isAbsent = !id && (await nova.idsNamed(job.name)).length === 0
  const namesakes = isAbsent ? [] : await nova.instancesNamed(job.name)
  const others = namesakes.filter((each) => each.id !== id && !isGone(each))
  if (!id) {
    const claims = await sortClaims(job, others, (unmarked) => mayAdopt(job, unmarked))
    return { ...claims, recorded: undefined }
  }
  // It is not listed if it was renamed or soft-deleted.
  const recorded = namesakes.find((each) => each.id === id) ?? (await nova.instance(id))
  if (!recorded || isGone(recorded)) {
    return { ...(await sortClaims(job, others, async () => false)), recorded }
  }
  return {
    recorded,
    marked: others.filter((each) => whose(job, each) === 'ours'),
    foreign: [],
    adoptable: [],
  }
}

/** Its ports can tell whose it is before anybody has recorded the instance itself. */
async function mayAdopt(job: Job, { id }: Instance): Promise<boolean> {
  if (await isRecordedByRival(job, id)) return false
  const attached = await job.neutron.ports({ device_id: id })
  if (attached.some((port) => isMarkedForOthers(job, port))) return false
  const ownIds = job.status().resources?.ports?.map((port) => port.id) ?? []
  if (attached.some((port) => ownIds.includes(port.id))) return true
  if (attached.length > 0 && ownIds.length > 0) return false
  for (const port of attached) {
    if (await isRecordedByRival(job, port.id)) return false
  }
  return true
}
