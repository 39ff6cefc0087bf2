/** Where the CVO sends its queries. The URL and the NetworkPolicy both come from this one value. */
export interface Endpoint {
  url: string
  port: number
  podLabels: Record<string, string>
}

export const TENANCY_PORT = 9092

export function thanosEndpoint(namespace: string): Endpoint {
  return {
    url: `https://thanos-querier.openshift-monitoring.svc:${TENANCY_PORT}?namespace=${namespace}`,
    port: TENANCY_PORT,
    podLabels: {
      'app.kubernetes.io/instance': 'thanos-querier',
      'app.kubernetes.io/name': 'thanos-query',
    },
  }
}

export const RHOBS_ENDPOINT: Endpoint = {
  url: 'http://hypershift-monitoring-stack-prometheus.openshift-observability-operator.svc:9090',
  port: 9090,
  podLabels: {
    'app.kubernetes.io/instance': 'hypershift-monitoring-stack',
    'app.kubernetes.io/name': 'prometheus',
  },
}
