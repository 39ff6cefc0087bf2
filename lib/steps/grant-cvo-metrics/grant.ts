import type { Context, Deployment } from '../../index.ts'
import {
  available,
  blocked,
  formatRef,
  halt,
  KubeError,
  kinds,
  type ObjectRef,
  type Outcome,
  progressing,
  sameJson,
} from '../../index.ts'
import { applyRoles } from '../shared/apply-roles.ts'
import { notServing } from '../shared/rollout.ts'
import { mayQuery, RULE, RULE_TEXT, requireAccount } from './access.ts'
import { namesOf, planEgress, policySpec } from './egress.ts'
import type { Endpoint } from './endpoint.ts'
import { ACCESS, METRICS_LABEL } from './names.ts'
import type { Found } from './objects.ts'
import { type Owned, stillThere } from './owned.ts'
import { accountOf, rewire, wiringOn } from './wiring.ts'

const PULL_SECRET = 'pull-secret'
const ROLE_REF = { apiGroup: kinds.role.group, kind: kinds.role.kind, name: ACCESS }

/** The whole job, for a CVO that no operator controls. The pod is changed last, once it can work. */
export async function grant(
  { cluster, kube }: Context,
  owned: Owned,
  found: Found & { deployment: Deployment },
  endpoint: Endpoint,
): Promise<Outcome> {
  const { deployment } = found
  const account = {
    namespace: deployment.metadata.namespace,
    name: accountOf(deployment) ?? ACCESS,
  }
  const usesOurAccount = account.name === ACCESS
  const egress = planEgress(found.policies, deployment.spec.template.metadata.labels, owned.app)

  // First, since with its baseline gone our policy is cutting the CVO off right now.
  const lingering = !egress.needsPolicy && (await owned.remove(kinds.networkPolicy, found.policy))
  if (lingering) return stillThere(lingering)
  if (egress.escaped.length > 0) {
    return blocked(
      'EgressConflict',
      `The label ${METRICS_LABEL} takes the CVO pod out of NetworkPolicy ${namesOf(egress.escaped)}. Make that select the pod with the label too.`,
    )
  }
  owned.require(
    usesOurAccount ? found.account : undefined,
    found.role,
    found.binding,
    egress.needsPolicy ? found.policy : undefined,
  )

  await (usesOurAccount ? ensureAccount(owned, found) : requireAccount(kube, account))
  await ensureRole(owned, found, account).catch((error) => explainEscalation(error, cluster))
  if (egress.needsPolicy) {
    await owned.ensure(kinds.networkPolicy, found.policy, { spec: policySpec(endpoint) })
  }
  if (!(await mayQuery(kube, account))) {
    return progressing(
      'Progressing',
      `Waiting for the API server to honour RoleBinding ${ACCESS}.`,
      { afterwards: [`patch Deployment ${formatRef(deployment.metadata)}`] },
    )
  }

  const wiring = { ...wiringOn(endpoint, account.name, egress.needsLabel), annotation: true }
  const rollout = notServing(await rewire(kube, deployment, wiring))
  if (rollout) return rollout
  if (!usesOurAccount) await owned.remove(kinds.serviceAccount, found.account)
  return available('Available', `The CVO may query ${endpoint.url} as ${account.name}.`)
}

function ensureAccount(owned: Owned, { account }: Found): Promise<void> {
  const present = account?.imagePullSecrets ?? []
  const isListed = present.some(({ name }) => name === PULL_SECRET)
  const imagePullSecrets = isListed ? present : [...present, { name: PULL_SECRET }]
  return owned.ensure(kinds.serviceAccount, account, { imagePullSecrets })
}

async function ensureRole(owned: Owned, found: Found, account: ObjectRef): Promise<void> {
  // The Role comes first: a binding to a missing Role is refused with a misleading 404.
  await owned.ensure(kinds.role, found.role, { rules: [RULE] })
  // `roleRef` cannot be changed.
  const isMisbound = found.binding !== undefined && !sameJson(found.binding.roleRef, ROLE_REF)
  const lingering = isMisbound && (await owned.remove(kinds.roleBinding, found.binding))
  if (lingering) halt(stillThere(lingering))
  await owned.ensure(kinds.roleBinding, isMisbound ? undefined : found.binding, {
    roleRef: ROLE_REF,
    subjects: [{ kind: kinds.serviceAccount.kind, ...account }],
  })
}

function explainEscalation(error: unknown, cluster: string): never {
  const isRefusal = error instanceof KubeError && error.status === 403
  if (!isRefusal || !error.message.includes('not currently held')) throw error
  halt(
    blocked(
      'EscalationDenied',
      `pawl cannot grant a right that it lacks: ${RULE_TEXT} in namespace ${error.attempt.namespace}. ${applyRoles(cluster)}`,
    ),
  )
}
