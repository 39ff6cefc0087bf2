import type { Cluster } from '../engine/engine.ts'
import { kubeEndpoint } from '../kube/endpoint.ts'
import type { KubeAccess } from '../kube/kubeconfig.ts'
import { httpTransport } from '../kube/transport.ts'
import type { ClusterConfig, Timing } from './schema.ts'

export interface ClusterSetup
  extends Pick<ClusterConfig, 'steps' | 'allowedHosts'>,
    Omit<Timing, 'sweepSeconds'> {
  name: string
  access: KubeAccess
  /** True on a person's machine; false in Lambda, whose runtime API listens there. */
  allowLoopback: boolean
}

export function toCluster(setup: ClusterSetup): Cluster {
  const { name, steps, graceSeconds, resyncSeconds, allowLoopback, allowedHosts } = setup
  const endpoint = kubeEndpoint(setup.access)
  return {
    name,
    steps,
    graceSeconds,
    resyncSeconds,
    destinations: { allowLoopback, allowedHosts },
    secrets: endpoint.secrets,
    connect: (signal) => httpTransport(endpoint, signal),
  }
}
