import * as z from 'zod'
import type { Kube } from '../../index.ts'
import {
  blocked,
  defineStep,
  failed,
  formatRef,
  kinds,
  lastWrite,
  type Outcome,
  progressing,
  type StepContext,
  skipped,
} from '../../index.ts'
import { outcomeCondition } from '../shared/outcome-condition.ts'
import { audit } from './audit.ts'
import { isRosa, pause, unfitVersion } from './control-plane.ts'
import { RHOBS_ENDPOINT, TENANCY_PORT, thanosEndpoint } from './endpoint.ts'
import { grant } from './grant.ts'
import { CVO, THANOS } from './names.ts'
import { type ControlPlane, controlPlaneSchema, find, serviceSchema } from './objects.ts'
import { Owned } from './owned.ts'
import { owns, related, rules } from './reach.ts'
import { revoke } from './revoke.ts'
import { isOperatorOwned, requireContainer } from './wiring.ts'

const params = z.object({ enabled: z.boolean().default(true), rhobs: z.boolean().default(false) })

const { conditions, handover } = outcomeCondition({
  type: 'CVOMetricsAccessAvailable',
  trueFor: 'Available',
  quietFor: ['Revoked', 'RHOBSUnsupported', 'VersionUnknown', 'ReleaseTooOld', 'NoMetricsEndpoint'],
  hasGeneration: true,
})

export const grantCvoMetrics = defineStep({
  name: 'grant-cvo-metrics',
  summary: "Grants, verifies and revokes a hosted CVO's access to its own metrics",
  for: kinds.hostedControlPlane,
  schema: controlPlaneSchema,
  params,
  owns,
  wakeOnChildren: false,
  related,
  rules,
  upstream: {
    name: 'the control-plane operator',
    deployments: [{ name: 'control-plane-operator', local: true }],
  },
  handover: {
    ...handover,
    async made({ metadata: { namespace } }, { kube, app }) {
      const cvo = await kube.get(kinds.deployment, { namespace, name: CVO })
      return cvo && lastWrite(cvo, app) ? [`the edits to Deployment ${namespace}/${CVO}`] : []
    },
  },
  waits: {
    Progressing: {
      minutes: 30,
      remedy:
        "For a rollout, see the Deployment's pods and whether it is paused. For a deletion, see the object's finalizers. For a RoleBinding, check that the API server authorizes by RBAC.",
    },
    VersionUnknown: {
      remedy:
        "See the HostedControlPlane's conditions, and the log of Deployment control-plane-operator in its namespace.",
    },
    WaitingForCVO: {
      remedy:
        "See the HostedControlPlane's conditions, and the log of Deployment control-plane-operator in its namespace, which makes it.",
    },
  },
  conditions,

  precheck: (controlPlane, { now }) =>
    controlPlane.metadata.deletionTimestamp
      ? skipped('TargetGone', 'The HostedControlPlane is being deleted, with all that it owns.')
      : pause(controlPlane, now()),

  reconcile: decide,
})

async function decide(
  controlPlane: ControlPlane,
  context: StepContext<ControlPlane, z.infer<typeof params>>,
): Promise<Outcome> {
  const { kube, params } = context
  const { namespace } = controlPlane.metadata
  const owned = new Owned(context)
  if (!params.enabled) return revoke(kube, owned, await find(kube, namespace))

  if (params.rhobs && !isRosa(controlPlane)) {
    return failed(
      'RHOBSUnsupported',
      'With RHOBS monitoring, only ROSA clusters (AWS resource tag red-hat-managed=true) have an endpoint to query. Set the parameter rhobs or enabled to false.',
    )
  }
  const unfit = unfitVersion(controlPlane)
  if (unfit) return unfit
  if (!params.rhobs && !(await hasTenancyPort(kube))) {
    return blocked(
      'NoMetricsEndpoint',
      `There is no Service ${formatRef(THANOS)} with port ${TENANCY_PORT}. The management cluster must run OpenShift's monitoring stack.`,
    )
  }

  const found = await find(kube, namespace)
  const { deployment } = found
  if (!deployment)
    return progressing('WaitingForCVO', `Waiting for Deployment ${namespace}/${CVO}.`)
  requireContainer(deployment)
  const endpoint = params.rhobs ? RHOBS_ENDPOINT : thanosEndpoint(namespace)
  return isOperatorOwned(deployment)
    ? audit(context, deployment, found.policies, endpoint)
    : grant(context, owned, { ...found, deployment }, endpoint)
}

async function hasTenancyPort(kube: Kube): Promise<boolean> {
  const service = await kube.get(kinds.service, THANOS, serviceSchema)
  return service?.spec.ports.some(({ port }) => port === TENANCY_PORT) ?? false
}
