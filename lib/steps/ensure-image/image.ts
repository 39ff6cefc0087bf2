import type { Context } from '../../index.ts'
import {
  available,
  blocked,
  failed,
  findCondition,
  formatRef,
  isTrue,
  KubeError,
  type KubeObject,
  kinds,
  type Manifest,
  type ObjectRef,
  type Outcome,
  ownerReferenceTo,
  progressing,
  refOf,
  sameJson,
} from '../../index.ts'
import { imageNameOf } from '../shared/release/names.ts'
import type { Disk } from '../shared/release/payload.ts'
import { retryOnConflict } from '../shared/retry-on-conflict.ts'
import { type CloudCredentialsRef, type OrcImage, orcImage } from './objects.ts'

// An older ORC writes Progressing=False while it still retries, so only the reason tells.
const TERMINAL_REASONS = ['InvalidConfiguration', 'UnrecoverableError']

export interface WantedImage {
  disk: Disk
  /** The OpenStackCluster. It has the HostedCluster's name, and the Image goes beside it. */
  owner: KubeObject
  credentials: CloudCredentialsRef
}

const hashOf = ({ sha256 }: Disk): object => ({ algorithm: 'sha256', value: sha256 })

/** Makes the Image if it is missing, and says where it stands. Pools of one release share it. */
export function declareImage(wanted: WantedImage, context: Context): Promise<Outcome> {
  return retryOnConflict(() => applyImage(wanted, context))
}

async function applyImage(wanted: WantedImage, context: Context): Promise<Outcome> {
  const ref = { namespace: wanted.owner.metadata.namespace, name: imageNameOf(wanted.disk) }
  const image = await context.kube.get(kinds.image, ref, orcImage)
  if (!image) {
    await context.kube.apply(kinds.image, newImage(ref, wanted))
    const afterwards = ['download the disk and upload it to Glance, through that Image']
    return { ...waitingFor(ref), afterwards }
  }
  const obstacle = obstacleIn(image, wanted.disk)
  if (obstacle) return obstacle
  if (context.mode === 'beside' || sameJson(image.spec.cloudCredentialsRef, wanted.credentials)) {
    return readinessOf(image)
  }
  try {
    const updated = await context.kube.apply(kinds.image, withCredentials(image, wanted))
    return readinessOf(orcImage.parse(updated))
  } catch (error) {
    if (!(error instanceof KubeError && error.message.includes('Apply failed with'))) throw error
    return blocked(
      'CredentialsConflict',
      `Another writer owns spec.cloudCredentialsRef of Image ${formatRef(ref)}. ` +
        `Stop that writer and set the field to ${JSON.stringify(wanted.credentials)}.`,
    )
  }
}

/** Field for field what the HyperShift operator makes: any other content would stop its reconcile. */
function newImage(ref: ObjectRef, { disk, owner, credentials }: WantedImage): Manifest {
  return {
    metadata: { ...ref, ownerReferences: [ownerReferenceTo(owner)] },
    spec: {
      cloudCredentialsRef: credentials,
      resource: {
        name: `${owner.metadata.name}-${ref.name}`,
        content: {
          containerFormat: 'bare',
          diskFormat: 'qcow2',
          download: { url: disk.url, decompress: 'gz', hash: hashOf(disk) },
        },
      },
    },
  }
}

/** An apply drops what it leaves out, so all else that `newImage` set is repeated as it now is. */
function withCredentials(image: OrcImage, { owner, credentials }: WantedImage): Manifest {
  const { uid, resourceVersion } = image.metadata
  const ownerReferences = image.metadata.ownerReferences.filter(({ kind }) => kind === owner.kind)
  return {
    metadata: { ...refOf(image), uid, resourceVersion, ownerReferences },
    spec: { cloudCredentialsRef: credentials, resource: image.spec.resource },
  }
}

/** Why an Image of the right name cannot serve. Another URL for the same bytes is no reason. */
function obstacleIn(image: OrcImage, disk: Disk): Outcome | undefined {
  const name = formatRef(image.metadata)
  if (image.metadata.deletionTimestamp) {
    return progressing(
      'WaitingForImageDeletion',
      `Waiting for Image ${name} to go, to make it anew.`,
      { afterwards: [`create Image ${name}`] },
    )
  }
  if (sameJson(image.spec.resource?.content?.download.hash, hashOf(disk))) return undefined
  return failed(
    'ImageMismatch',
    `Image ${name} does not have the release's sha256, ${disk.sha256}, and its content cannot change. ` +
      'Once no machine needs it, delete it, which deletes its Glance image too. Or set spec.platform.openstack.imageName.',
  )
}

function readinessOf({ metadata, status }: OrcImage): Outcome {
  const name = formatRef(metadata)
  if (isTrue(status?.conditions, 'Available')) {
    return available(
      'ImageAvailable',
      `Image ${name} is Available. Machines use it as image.imageRef.name: ${metadata.name}.`,
    )
  }
  const progress = findCondition(status?.conditions, 'Progressing')
  const isTerminal =
    progress?.status === 'False' &&
    TERMINAL_REASONS.includes(progress.reason ?? '') &&
    (progress.observedGeneration ?? metadata.generation) === metadata.generation
  const trouble = progress?.reason === 'TransientError' ? progress.message : undefined
  if (!isTerminal) return waitingFor(metadata, trouble)
  return failed(
    'ImageFailed',
    `Image ${name} failed for good. Mend the cause, then delete the Image to have it made anew. ` +
      `It reports ${progress.reason}: ${progress.message ?? ''}`,
  )
}

function waitingFor(image: ObjectRef, trouble?: string): Outcome {
  return progressing(
    'ImageNotAvailable',
    `Waiting for ORC or import-image to make Image ${formatRef(image)} Available.${trouble ? ` It reports: ${trouble}` : ''}`,
  )
}
