// A namespace's deletion takes its Secrets at once, and none can be put back. So a finalizer keeps
// the credentials until the last object that needs them has deleted what it has in the cloud.
import {
  type Kind,
  type KubeObject,
  type KubeReader,
  kinds,
  type ObjectMeta,
  type Release,
  type Trace,
} from '../../../index.ts'
import { retryOnConflict } from '../retry-on-conflict.ts'
import {
  type Annotated,
  type Annotations,
  annotate,
  annotationOf,
  hasAnnotations,
  mayPatch,
  mayRecord,
} from './annotations.ts'
import type { Cloud } from './identity.ts'

const KEPT = 'pawl.dev/kept-secret'
/** The object no longer needs it. Its own uid says that it has nothing left in the cloud. */
const UNNEEDED = 'pawl.dev/secret-unneeded'

/** One for each kind, so that no step needs to list another's targets. */
function finalizerFor({ plural }: Kind): string {
  return `pawl.dev/${plural}`
}

/** Keeps the cloud's Secret for the target, and stores `more` in the same write. */
export async function keepSecret(
  target: Annotated,
  { secret }: Cloud,
  more: Annotations = {},
): Promise<void> {
  const { kind, context } = target
  const finalizer = finalizerFor(kind)
  const isKept = secret?.metadata.finalizers.includes(finalizer)
  // The role may be from before this right was needed, and a deleted object takes no new finalizer.
  const keeps =
    secret &&
    !isKept &&
    !secret.metadata.deletionTimestamp &&
    (await mayPatch(context, kinds.secret, secret.metadata))
  const name = isKept || keeps ? secret?.metadata.name : undefined
  const wanted = { ...more, [KEPT]: name, [UNNEEDED]: undefined }

  if (!hasAnnotations(target, wanted) && (await mayRecord(target))) {
    if (annotationOf(target, KEPT) !== secret?.metadata.name) await letGo(target, 'true')
    await annotate(target, wanted)
  }
  // Only an annotated object comes back for the finalizer. This patch never conflicts.
  if (keeps && annotationOf(target, KEPT) === name) {
    const patch = { metadata: { finalizers: [finalizer] } }
    await context.kube.strategicPatch(kinds.secret, secret.metadata, patch)
  }
}

export function keepsSecret(target: Annotated): boolean {
  return annotationOf(target, KEPT) !== undefined
}

/** For a target that lives on. `more` is stored with the last write. */
export async function freeSecret(target: Annotated, more: Annotations = {}): Promise<void> {
  const wanted = { ...more, [KEPT]: undefined, [UNNEEDED]: undefined }
  if (hasAnnotations(target, wanted) || !(await mayRecord(target))) return
  await letGo(target, 'true')
  await annotate(target, wanted)
}

/** For a target that is being deleted, and has nothing left in the cloud. */
export function freeSecretForGood(target: Annotated): Promise<void> {
  return letGo(target, target.context.current().metadata.uid)
}

/** If so, the Secret may be gone already. */
export function hasLeftCloud({ metadata }: KubeObject): boolean {
  return metadata.annotations[UNNEEDED] === metadata.uid
}

/** Each says that it is done before it lists, so of two that go at once, one sees both done. */
async function letGo(target: Annotated, note: string): Promise<void> {
  const { kind, context } = target
  const { kube } = context
  const name = annotationOf(target, KEPT)
  if (!name) return
  await annotate(target, { [UNNEEDED]: note })

  const ref = { namespace: context.current().metadata.namespace, name }
  const finalizer = finalizerFor(kind)
  await retryOnConflict(async () => {
    for await (const other of objectsIn(kube, kind, ref.namespace)) {
      if (neededBy(other) === name) return
    }
    const secret = await kube.get(kinds.secret, ref)
    if (!secret?.metadata.finalizers.includes(finalizer)) return
    if (await mayPatch(context, kinds.secret, ref)) {
      await kube.setFinalizer(kinds.secret, secret, finalizer, false)
    }
  })
}

function neededBy({ annotations }: ObjectMeta): string | undefined {
  return UNNEEDED in annotations ? undefined : annotations[KEPT]
}

async function* objectsIn(
  kube: KubeReader,
  kind: Kind,
  namespace: string,
): AsyncGenerator<ObjectMeta> {
  let next: string | undefined
  do {
    const page = await kube.metadataPage(kind, { namespace, continue: next, limit: 100 })
    yield* page.items
    next = page.continue
  } while (next)
}

/** By `pawl release`, kind and namespace, so that a whole namespace is listed once. */
const stillNeeded = new WeakMap<Release, Map<string, Set<string | undefined>>>()

/** No operator knows this finalizer, so it comes off with the last object that pawl gives up. */
export async function secretTraces(
  kind: Kind,
  { metadata: { namespace, annotations } }: KubeObject,
  release: Release,
): Promise<Trace[]> {
  const name = annotations[KEPT]
  if (!name) return []
  const known = stillNeeded.get(release) ?? new Map<string, Set<string | undefined>>()
  const key = `${kind.plural} ${namespace}`
  const needed = known.get(key) ?? new Set()
  if (!known.has(key)) {
    for await (const other of objectsIn(release.kube, kind, namespace)) {
      if (!release.leaving.has(other.uid)) needed.add(neededBy(other))
    }
    stillNeeded.set(release, known.set(key, needed))
  }
  const on = { kind: kinds.secret, ref: { namespace, name } }
  return needed.has(name) ? [] : [{ type: 'finalizer', name: finalizerFor(kind), on }]
}
