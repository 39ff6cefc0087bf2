import type { ServiceName } from '../../clients/openstack/catalog.ts'

/** Milliseconds on the simulator's clock. At 0, the next request finds the change finished. */
export interface Durations {
  /** BUILD. Ports and volumes are attached halfway through. */
  serverBuild: number
  /** The task `deleting`, during which the status stays as it was. */
  serverDelete: number
  /** After that, how long the server is still shown and listed, as DELETED with no task. */
  serverLinger: number
  volumeCreate: number
  volumeDelete: number
  /** PENDING_*, for any change of a load balancer or its members. */
  loadBalancerChange: number
}

export interface Quotas {
  instances: number
  cores: number
  ports: number
  floatingIps: number
  volumes: number
  gigabytes: number
  members: number
}

/** How the cloud is set up. A change takes effect at the next request. */
export interface CloudSettings {
  durations: Durations
  quotas: Quotas
  /** The services in the catalogue. */
  services: ServiceName[]
  /** Each has its own endpoints, and all show the same project. */
  regions: string[]
  maxComputeVersion: string
  /** Neutron's aliases. */
  extensions: string[]
  importMethods: string[]
  /** The longest page of any list. */
  pageSize: number
  tokenSeconds: number
  /** Allows what default policy refuses a member: port bindings, a chosen floating IP, public images. */
  admin: boolean
}

export type SettingsOverrides = Partial<Omit<CloudSettings, 'durations' | 'quotas'>> & {
  durations?: Partial<Durations>
  quotas?: Partial<Quotas>
}

export function settingsWith({ durations, quotas, ...rest }: SettingsOverrides): CloudSettings {
  return {
    durations: {
      serverBuild: 0,
      serverDelete: 0,
      serverLinger: 0,
      volumeCreate: 0,
      volumeDelete: 0,
      loadBalancerChange: 0,
      ...durations,
    },
    quotas: {
      instances: Infinity,
      cores: Infinity,
      ports: Infinity,
      floatingIps: Infinity,
      volumes: Infinity,
      gigabytes: Infinity,
      members: Infinity,
      ...quotas,
    },
    services: ['compute', 'network', 'image', 'volume', 'load-balancer'],
    regions: ['RegionOne', 'RegionTwo'],
    maxComputeVersion: '2.93',
    extensions: [
      'allowed-address-pairs',
      'binding',
      'dns-integration',
      'external-net',
      'port-security',
      'router',
      'security-group',
      'standard-attr-tag',
      'trunk',
      'trunk-details',
      'uplink-status-propagation',
    ],
    importMethods: ['web-download'],
    pageSize: 1000,
    tokenSeconds: 3600,
    admin: false,
    ...rest,
  }
}
