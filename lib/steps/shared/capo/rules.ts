import type { Rule } from '../../../engine/declaration.ts'
import { kinds } from '../../../kube/kinds.ts'

/** What `openCloud`, `readOwner`, `checkStanding` and Events need. */
export const CAPO_RULES: readonly Rule[] = [
  { on: kinds.secret, verbs: ['get'] },
  // kube-system for the owner mark, and the object's own for a cluster identity's selector.
  { on: kinds.namespace, verbs: ['get'] },
  { on: kinds.openStackClusterIdentity, verbs: ['get'] },
  { on: kinds.capiCluster, verbs: ['get'] },
  { on: kinds.event, verbs: ['create'] },
]
