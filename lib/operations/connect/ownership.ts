import { InputError } from '../../base/errors.ts'
import { unlessKindMissing } from '../../clients/kube/errors.ts'
import { formatRef, kinds } from '../../clients/kube/kinds.ts'
import { kindOf } from '../../clients/kube/manifests.ts'
import {
  type KubeObject,
  kubeObject,
  refOf,
  type TypedManifest,
} from '../../clients/kube/objects.ts'
import type { KubeReader } from '../../clients/kube/reader.ts'
import type { App } from '../../engine/contract/app.ts'
import { systemNamespace } from '../../engine/contract/description.ts'
import { APP_LABEL, kindsOf } from '../manifests/manifests.ts'
import { recordCrd } from '../manifests/record-crd.ts'

export const MANAGED_BY = 'app.kubernetes.io/managed-by'

/** An object to install, and what the cluster has under its name. */
export interface Wanted {
  manifest: TypedManifest
  stored: KubeObject | undefined
}

export const titleOf = (object: Pick<TypedManifest, 'kind' | 'metadata'>): string =>
  `${object.kind} ${formatRef(refOf(object))}`

export function ownerOf({ metadata: { labels } }: KubeObject): string | undefined {
  return labels[APP_LABEL] ?? labels[MANAGED_BY]
}

/**
 * The manifests that are the app's to apply. Someone else's CRD is used as it is.
 * @throws InputError if any other name is taken.
 */
export async function claim(
  kube: KubeReader,
  app: App,
  manifests: readonly TypedManifest[],
): Promise<{ wanted: Wanted[]; notes: string[] }> {
  const known = kindsOf(app)
  const home = systemNamespace(app.name)
  const wanted: Wanted[] = []
  const notes: string[] = []
  for (const manifest of manifests) {
    const ref = refOf(manifest)
    const stored = await unlessKindMissing(kube.get(kindOf(manifest, known), ref, kubeObject))
    // All that is in its namespace is the app's, such as a token's Secret that was made by hand.
    const isFree = manifest === recordCrd || ref.namespace === home
    if (stored && !isFree && ownerOf(stored) !== app.name) {
      if (manifest.kind !== kinds.crd.kind) throw taken(stored, app.name)
      notes.push(`${titleOf(stored)} is not ${app.name}'s, so it is left as it is.`)
      continue
    }
    if (stored?.kind === kinds.namespace.kind && stored.metadata.deletionTimestamp) {
      throw new Error(`${titleOf(stored)} is being deleted. Run this again once it is gone.`)
    }
    wanted.push({ manifest, stored })
  }
  return { wanted, notes }
}

function taken(stored: KubeObject, app: string): InputError {
  const { name, namespace } = stored.metadata
  const owner = ownerOf(stored)
  const label = stored.kind === kinds.namespace.kind ? APP_LABEL : MANAGED_BY
  const object = `${stored.kind.toLowerCase()} ${name}${namespace ? ` -n ${namespace}` : ''}`
  return new InputError(
    `${titleOf(stored)} exists, and ${owner ? `belongs to ${owner}` : `${app} did not make it`}. Nothing was changed. ` +
      `Rename the app or its step. Or, if it is meant for ${app}, run \`kubectl label --overwrite ${object} ${label}=${app}\` in this cluster's context.`,
  )
}
