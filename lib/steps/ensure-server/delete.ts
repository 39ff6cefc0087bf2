import type { Instance } from '../../clients/openstack/nova.ts'
import { halt, type Outcome, sameJson, skipped } from '../../index.ts'
import { freeClaim } from './claim.ts'
import { deleteInstances, waitingFor } from './delete-instances.ts'
import { deletePorts } from './delete-ports.ts'
import { deleteVolumes, recordOwnVolumes, requireCinder } from './delete-volumes.ts'
import { duplicates, findInstances, isGoing, isGone, wasWaitingFor } from './find-instance.ts'
import type { Job } from './job.ts'
import { isMarkedForOthers, isRecordedByRival, label, refuseForeign, whose } from './ownership.ts'
import { attempt } from './stages.ts'

/** After this, each read is a full one, which notices a deletion that Nova has dropped. */
const CHEAP_READS_MS = 120_000

/** Only reads and removes: it creates nothing, and resolves neither image nor flavor. */
export async function deleteServer(job: Job): Promise<Outcome> {
  const { instanceID = '' } = job.status()
  if (await isStillGoing(job)) return waitingFor(job, [instanceID])

  const { own, left } = await doomedInstances(job)
  const standing = own.filter((instance) => !isGone(instance))
  await requireCinder(job, standing)
  if (standing.length > 0) {
    if (!standing.every(isGoing)) await recordOwnVolumes(job, standing)
    return deleteInstances(job, standing)
  }
  if (job.status().instanceID) job.context.stageStatus({ ready: false, instanceState: 'DELETED' })

  left.push(...(await deletePorts(job)))
  const volumes = await deleteVolumes(job, own)
  if (volumes.wait) return volumes.wait
  left.push(...volumes.left)

  await freeClaim(job)
  if (left.length === 0) return skipped('Deleted', 'All that the server had is deleted.')
  const message = `Not deleted, since another has or may have a claim: ${left.join(', ')}.`
  job.context.event('LeftBehind', message, 'Warning')
  return skipped('Deleted', message)
}

/** A cheap read, when the last one only waited for this instance. Nova shows it ACTIVE to the end. */
async function isStillGoing(job: Job): Promise<boolean> {
  const { metadata, status } = job.server
  const wasOnlyWaiting =
    status.instanceState === 'ACTIVE' &&
    status.ready === false &&
    wasWaitingFor(job, 'Deleting') &&
    job.context.now() < Date.parse(metadata.deletionTimestamp ?? '') + CHEAP_READS_MS
  if (!wasOnlyWaiting) return false
  const ids = await attempt('read', job.nova.idsNamed(job.name, 'ACTIVE'))
  return sameJson(ids, [status.instanceID])
}

async function doomedInstances(job: Job): Promise<{ own: Instance[]; left: string[] }> {
  const { recorded, marked, foreign, adoptable } = await findInstances(job)
  const named = (instances: Instance[]): string[] =>
    instances.map((each) => `instance ${label(each)}`)
  if (adoptable.length > 1) halt(duplicates(job.name, adoptable))
  if (!recorded) return { own: [...marked, ...adoptable], left: named(foreign) }
  if (isGone(recorded)) return { own: [recorded, ...marked], left: [] }

  const ownership = whose(job, recorded)
  // Only a person knows whether the other cluster still wants it, and it must not be orphaned.
  if (ownership === 'another cluster' && !job.owner.adopts)
    refuseForeign(job, 'Instance', [recorded])
  // CAPO lets two servers of one name share an instance. It goes with the last of them.
  const isShared = ownership === 'unmarked' && (await isRecordedByRival(job, recorded.id))
  return isShared || isMarkedForOthers(job, recorded)
    ? { own: marked, left: named([recorded]) }
    : { own: [recorded, ...marked], left: [] }
}
