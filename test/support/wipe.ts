import type { Kube } from '../../lib/kube/client.ts'
import type { Kind } from '../../lib/kube/kinds.ts'
import { kubeObject } from '../../lib/kube/objects.ts'

/** Deletes every object of these kinds, finalizers and all. Only for a server of the file's own. */
export async function wipe(admin: Kube, namespace: string, ...wiped: Kind[]) {
  for (const kind of wiped) {
    for (const object of await admin.list(kind, { namespace }, kubeObject)) {
      if (object.metadata.finalizers.length > 0)
        await admin.mergePatch(kind, object.metadata, { metadata: { finalizers: null } })
      await admin.delete(kind, object)
    }
  }
}
