import * as z from 'zod'
import { handOverFinalizer } from '../../clients/kube/finalizer-owners.ts'
import type { Context, Kube, ObjectRef } from '../../index.ts'
import { conditionList, type KubeObject, kinds, kubeObject, refOf } from '../../index.ts'
import { retryOnConflict } from '../shared/retry-on-conflict.ts'
import { isDeletedFromGlance } from './conditions.ts'
import { HELD_SECRET_ANNOTATION, IMAGE_FINALIZER } from './names.ts'
import type { Image } from './objects.ts'
import { ORC_ON_SECRET, orcOwnsFinalizer } from './orc.ts'

/** Lenient, so that one faulty Image cannot delay the deletion of another. */
const neighbour = kubeObject.extend({
  spec: z
    .object({ cloudCredentialsRef: z.object({ secretName: z.string() }) })
    .optional()
    .catch(undefined),
  status: z.object({ conditions: conditionList }).optional().catch(undefined),
})

export const isProtected = ({ metadata }: KubeObject): boolean =>
  metadata.finalizers.includes(IMAGE_FINALIZER)

/** Puts the finalizer on the Image, then on its Secret: only a protected Image lets the Secret go again. */
export async function protect(image: Image, secret: KubeObject, context: Context): Promise<void> {
  const { kube } = context
  const { annotations, finalizers, resourceVersion } = image.metadata
  const previous = annotations[HELD_SECRET_ANNOTATION]
  const isNewUser = !isProtected(image) || previous !== secret.metadata.name
  if (isNewUser) {
    if (previous && previous !== secret.metadata.name) await freeSecret(image, previous, context)
    const metadata = {
      resourceVersion,
      finalizers: [...new Set([...finalizers, IMAGE_FINALIZER])],
      annotations: { [HELD_SECRET_ANNOTATION]: secret.metadata.name },
    }
    await kube.mergePatch(kinds.image, refOf(image), { metadata })
  }
  // Until now, the Secret's last other user was free to let it go.
  if (isNewUser || !isProtected(secret)) await protectSecret(kube, refOf(secret))
}

/** Images that share a Secret start at once, so this patch is one that never conflicts. */
async function protectSecret(kube: Kube, ref: ObjectRef): Promise<void> {
  const secret = await kube.get(kinds.secret, ref)
  // An object that is being deleted takes no new finalizer.
  if (!secret || isProtected(secret) || secret.metadata.deletionTimestamp) return
  await kube.strategicPatch(kinds.secret, ref, { metadata: { finalizers: [IMAGE_FINALIZER] } })
}

/** It comes before the Image's own finalizer goes, since nothing would come back for the Secret. */
export async function freeSecrets(image: Image, context: Context): Promise<void> {
  const named = image.spec.cloudCredentialsRef.secretName
  for (const name of new Set([
    named,
    image.metadata.annotations[HELD_SECRET_ANNOTATION] ?? named,
  ])) {
    await freeSecret(image, name, context)
  }
}

/** An Image says that it is done before it lists, so of two that go at once, one sees both done. */
function freeSecret(image: Image, name: string, context: Context): Promise<void> {
  const { kube } = context
  const ref = { namespace: image.metadata.namespace, name }
  return retryOnConflict(async () => {
    const secret = await kube.get(kinds.secret, ref)
    if (!secret || !isProtected(secret)) return
    const users = await otherUsers(kube, ref, image)
    if (users.length === 0) {
      await kube.setFinalizer(kinds.secret, secret, IMAGE_FINALIZER, false)
      if ((await otherUsers(kube, ref, image)).length === 0) return
      // An Image that came meanwhile saw the finalizer still on. It may be ORC's, or go as quickly.
      await protectSecret(kube, ref)
      await freeSecret(image, name, context)
    } else if (users.every(orcOwnsFinalizer) && !orcOwnsFinalizer(secret)) {
      // No Image of ours will come back for it.
      const handover = { finalizer: IMAGE_FINALIZER, heir: ORC_ON_SECRET }
      await handOverFinalizer(kube, kinds.secret, secret, handover)
    }
  })
}

async function otherUsers(kube: Kube, secret: ObjectRef, image: Image): Promise<KubeObject[]> {
  return (await kube.list(kinds.image, { namespace: secret.namespace }, neighbour)).filter(
    (other) =>
      other.metadata.uid !== image.metadata.uid &&
      other.spec?.cloudCredentialsRef.secretName === secret.name &&
      isProtected(other) &&
      !isDeletedFromGlance(other),
  )
}
