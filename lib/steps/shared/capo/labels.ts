// Cluster API's and CAPO's own words. Declarations may import this file: it holds no step code.

export const CLUSTER_NAME_LABEL = 'cluster.x-k8s.io/cluster-name'
export const CAPO_PAUSED = 'cluster.x-k8s.io/paused'
export const SERVER_FINALIZER = 'openstackserver.infrastructure.cluster.x-k8s.io'

/** CAPO's description of the ports and floating IPs that it makes. */
export function defaultDescription(cluster: string): string {
  return `Created by cluster-api-provider-openstack cluster ${cluster}`
}
