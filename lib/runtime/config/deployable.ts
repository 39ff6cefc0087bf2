import { InputError, messageOf } from '../../base/errors.ts'
import { kubeEndpoint } from '../../clients/kube/endpoint.ts'
import type { KubeAccess } from '../../clients/kube/kubeconfig.ts'
import { connectCommand } from './advice.ts'
import {
  clusterConfig,
  type FleetFile,
  isInCluster,
  readAccess,
  readTokens,
  type SecretSources,
} from './fleet-file.ts'
import type { ClusterConfig, Timing } from './schema.ts'
import { type ClusterSelection, isPartial, selectClusters } from './selection.ts'
import { regionIn } from './sources.ts'
import { type PortableAccess, portableAccess } from './ssm/layout.ts'

export interface DeployableCluster
  extends Pick<ClusterConfig, 'steps' | 'allowedHosts' | 'paused'> {
  name: string
  /** Absent if it could not be read. */
  access: PortableAccess | undefined
  /** The tokens themselves. Absent if one could not be read. */
  tokens: string[] | undefined
}

export interface DeployableFleet extends Omit<Timing, 'sweepSeconds'> {
  clusters: DeployableCluster[]
  /** These are only some of the fleet's clusters. */
  isPartial?: boolean
}

/**
 * A fleet with every reference followed.
 * @throws InputError for the first thing in it that could not work in Lambda.
 */
export async function readDeployable(
  file: FleetFile,
  sources: SecretSources,
): Promise<DeployableFleet> {
  const { fleet, faults } = await readPushable(file, sources, {})
  if (faults[0]) throw new InputError(faults[0])
  return fleet
}

/** The chosen clusters, as far as each can be read. */
export async function readPushable(
  file: FleetFile,
  sources: SecretSources,
  selection: ClusterSelection,
): Promise<{ fleet: DeployableFleet; faults: string[] }> {
  const clusters: DeployableCluster[] = []
  const faults: string[] = []
  const note = (error: unknown): undefined => void faults.push(messageOf(error))
  for (const name of selectClusters(file, selection)) {
    const { steps, allowedHosts, paused } = clusterConfig(file, name)
    const access = await readPortable(file, name, sources).catch(note)
    const tokens = await readTokens(file, name, sources).catch(note)
    clusters.push({ name, access, tokens, steps, allowedHosts, paused })
  }
  const { resyncSeconds, graceSeconds } = file.config
  const fleet = { resyncSeconds, graceSeconds, clusters, isPartial: isPartial(selection) }
  return { fleet, faults }
}

/** What ties a kubeconfig to this machine, in words; `undefined` if nothing does. */
export function localNeedOf({ cluster, user }: KubeAccess): string | undefined {
  if (user.exec) return 'an exec plugin'
  if (user['auth-provider']) return 'an auth-provider plugin'
  const files = {
    tokenFile: user.tokenFile,
    'client-certificate': !user['client-certificate-data'] && user['client-certificate'],
    'client-key': !user['client-key-data'] && user['client-key'],
    'certificate-authority':
      !cluster['certificate-authority-data'] && cluster['certificate-authority'],
  }
  const [field] = Object.entries(files).find(([, path]) => path) ?? []
  return field && `a local file (${field})`
}

async function readPortable(
  file: FleetFile,
  name: string,
  sources: SecretSources,
): Promise<PortableAccess> {
  const { path } = file
  if (isInCluster(file, name)) {
    throw new InputError(
      `${path}: clusters.${name}.kubeconfig: a deployed function is in no cluster. Set it to file:${name}.kubeconfig, and run ${connectCommand(name, path)}.`,
    )
  }
  const access = await readAccess(file, name, sources)
  const need = localNeedOf(access)
  if (need) {
    throw new InputError(
      `${path}: clusters.${name}.kubeconfig: it needs ${need}, which a deployed function does not have. ` +
        `Make a self-contained one with ${connectCommand(name, path)}.`,
    )
  }
  // Throws for a mangled certificate or token, which is better found here than in Lambda.
  await kubeEndpoint(access).credentials()
  return portableAccess.parse(access)
}

/**
 * The one region of a deployment and its configuration.
 * @throws InputError if none is named, since SST and the SDK would each fall back to their own.
 */
export function regionOf({ path, config }: FleetFile, env: NodeJS.ProcessEnv): string {
  const region = config.deploy?.region ?? regionIn(env)
  if (region) return region
  throw new InputError(`${path}: deploy.region is missing. Set it, or export AWS_REGION.`)
}
