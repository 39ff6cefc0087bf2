import { randomBytes } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import * as z from 'zod'
import { InputError } from '../../lib/base/errors.ts'
import { createHttp } from '../../lib/base/http/client.ts'
import type { ClientContext } from '../../lib/base/http/client-context.ts'
import { hasStatus } from '../../lib/base/http/errors.ts'
import { Redactor } from '../../lib/base/redactor.ts'
import { openGate, writeThrough } from '../../lib/base/write.ts'
import { parseCredentials } from '../../lib/clients/openstack/clouds.ts'
import { readCloudsFile } from '../../lib/clients/openstack/clouds-file.ts'
import type { Service } from '../../lib/clients/openstack/service.ts'
import { openSession, type Session } from '../../lib/clients/openstack/session.ts'
import type { Inventory } from '../../lib/testing/cloud/inventory.ts'

/** What a credentials Secret needs. A `CloudSimulator` is one too. */
export interface CloudAccess {
  cloudsYaml: string
  cloudName: string
  caPem?: string | undefined
}

const TEST_NAMES = 'pawl-test-'

/** Start each name with it (a floating IP's description, which has no name). */
export function uniquePrefix(): string {
  return `${TEST_NAMES}${randomBytes(4).toString('hex')}`
}

/** The real cloud that `OS_CLIENT_CONFIG_FILE` and `OS_CLOUD` name, with its `cacert` file if any. */
export async function realCloudAccess(env = process.env): Promise<CloudAccess> {
  const { OS_CLIENT_CONFIG_FILE: path, OS_CLOUD: cloudName } = env
  if (!path || !cloudName) {
    throw new InputError(
      'These tests need a real OpenStack. Set OS_CLIENT_CONFIG_FILE to the path of a clouds.yaml, ' +
        'and OS_CLOUD to the name of a cloud in it.',
    )
  }
  return readCloudsFile(path, cloudName)
}

export function clientContext(overrides: Partial<ClientContext> = {}): ClientContext {
  return {
    cluster: 'test',
    request: createHttp(),
    write: writeThrough(openGate),
    redactor: new Redactor(),
    now: Date.now,
    ...overrides,
  }
}

export function sessionFor(
  access: CloudAccess & { region?: string },
  context = clientContext(),
): Promise<Session> {
  const { cloudsYaml, cloudName, caPem, region } = access
  return openSession(
    parseCredentials({ cloudsYaml, cloudName, caPem, region }, context.redactor),
    context,
  )
}

/** Plain calls with untyped replies, for setting a scene or checking one: `nova.get('servers/ID')`. */
export function plainApi(service: Service) {
  const send =
    (method: 'POST' | 'PUT' | 'PATCH' | 'DELETE') =>
    (path: string, body?: object, options = {}) =>
      service.write(
        { verb: method, resource: path, idempotent: method !== 'POST' },
        { method, path: path.split('/'), body, ...options },
        z.any(),
      )
  return {
    get: (path: string, options = {}) => service.get(path.split('/'), z.any(), options),
    /** The items are taken from the member named like the path: `servers` for `servers/detail`. */
    list: (path: string, query = {}, options = {}) => {
      const key = path.replace(/^os-|\/.*/g, '').replace('-', '_')
      return service.list(path.split('/'), key, z.any(), { query, ...options })
    },
    post: send('POST'),
    put: send('PUT'),
    patch: send('PATCH'),
    delete: send('DELETE'),
  }
}

export function plainApis(session: Session) {
  return {
    nova: plainApi(session.compute),
    neutron: plainApi(session.network),
    glance: plainApi(session.image),
    cinder: plainApi(session.volume),
  }
}

/**
 * Picks what a test server needs: the oldest image, the smallest flavor that fits it, and a network,
 * routed if any is. `PAWL_TEST_IMAGE`, `PAWL_TEST_FLAVOR` and `PAWL_TEST_NETWORK` choose by name or ID.
 */
export async function discoverCloud(session: Session, env = process.env) {
  const { nova, neutron, glance } = plainApis(session)
  const [flavors, images, networks, subnets, routers, links, zones] = await Promise.all([
    nova.list('flavors/detail'),
    glance.list('images', { status: 'active' }),
    neutron.list('networks'),
    neutron.list('subnets', { ip_version: 4 }),
    neutron.list('routers'),
    neutron.list('ports'),
    nova.get('os-availability-zone'),
  ])
  const pick = (variable, all, suitable) => {
    const wanted = env[variable]
    const found = wanted
      ? all.find(({ id, name }) => wanted === id || wanted === name)
      : suitable.find(({ name }) => !name?.startsWith(TEST_NAMES))
    if (found) return found
    throw new InputError(
      `The cloud has nothing suitable for ${variable}. Set it to a name or an ID that the project can use.`,
    )
  }
  const gatewayOf = (network) => {
    const routerIds = links
      .filter((port) => port.network_id === network.id)
      .map((port) => port.device_id)
    return routers.find((one) => routerIds.includes(one.id) && one.external_gateway_info)
      ?.external_gateway_info.network_id
  }
  const subnetOf = (network) => subnets.find(({ network_id }) => network_id === network.id)
  const isUnschedulable = ({ name }) => name.includes('unschedulable')

  const image = pick(
    'PAWL_TEST_IMAGE',
    images,
    images.toSorted((a, b) => a.created_at.localeCompare(b.created_at)),
  )
  const imageGiB = Math.max(
    1,
    image.min_disk,
    Math.ceil((image.virtual_size ?? image.size) / 2 ** 30),
  )
  const fitting = flavors.filter(
    (one) => !isUnschedulable(one) && one.ram >= image.min_ram && one.disk >= imageGiB,
  )
  const flavor = pick(
    'PAWL_TEST_FLAVOR',
    flavors,
    fitting.sort((a, b) => a.ram - b.ram),
  )
  const internal = networks.filter((one) => !one['router:external'] && subnetOf(one))
  const network = pick('PAWL_TEST_NETWORK', networks, [...internal.filter(gatewayOf), ...internal])
  return {
    image,
    /** The smallest volume that the image fits in. */
    imageGiB,
    flavor,
    /** A flavor with `unschedulable` in its name, if the cloud has one. */
    unschedulableFlavor: flavors.find(isUnschedulable),
    network,
    subnet: subnetOf(network),
    /** Where the network's router leads, if it has one. */
    externalNetwork: networks.find(({ id }) => id === gatewayOf(network)),
    zones: zones.availabilityZoneInfo
      .filter((zone) => zone.zoneState.available)
      .map((zone) => zone.zoneName),
  }
}

/** Each kind that tests make, in an order in which they can be deleted. */
function kindsIn(session: Session, hasTrunks: boolean) {
  const { nova, neutron, glance, cinder } = plainApis(session)
  const mine = { project_id: session.projectId }
  const kind = (api, path, list) => ({ api, path, list })
  return {
    servers: kind(nova, 'servers', () => nova.list('servers')),
    serverGroups: kind(nova, 'os-server-groups', () => nova.list('os-server-groups')),
    floatingIps: kind(neutron, 'floatingips', () => neutron.list('floatingips', mine)),
    trunks: kind(neutron, 'trunks', async () => (hasTrunks ? neutron.list('trunks', mine) : [])),
    ports: kind(neutron, 'ports', async () =>
      (await neutron.list('ports', mine)).filter(
        (port) => !port.device_owner.startsWith('network:'),
      ),
    ),
    volumes: kind(cinder, 'volumes', async () =>
      session.has('volume') ? cinder.list('volumes') : [],
    ),
    images: kind(glance, 'images', () => glance.list('images', { owner: session.projectId })),
  }
}

async function ownKinds(session: Session, prefix: string) {
  const kinds = kindsIn(session, (await session.networkExtensions()).has('trunk'))
  const isOwn = (one) =>
    (one.floating_ip_address ? one.description : (one.name ?? '')).includes(prefix)
  return Object.entries(kinds).map(([name, kind]) => ({
    ...kind,
    name,
    list: async () => (await kind.list()).filter(isOwn),
  }))
}

/** What the project holds with `prefix` in its name, so that others can use the project meanwhile. */
export async function projectInventory(session: Session, prefix: string): Promise<Inventory> {
  const kinds = (await ownKinds(session, prefix)).filter(({ name }) => name !== 'serverGroups')
  // Nova lists an instance for a moment after it has become DELETED.
  const instances = await plainApi(session.compute).list('servers/detail')
  const deleted = new Set(instances.filter((one) => one.status === 'DELETED').map(({ id }) => id))
  const entries = kinds.map(async ({ name, list }) => [
    name,
    (await list())
      .filter(({ id }) => !deleted.has(id))
      .map((one) => one.floating_ip_address ?? one.name ?? '')
      .sort(),
  ])
  return Object.fromEntries(await Promise.all(entries))
}

export const EMPTY_INVENTORY: Inventory = {
  servers: [],
  ports: [],
  trunks: [],
  floatingIps: [],
  volumes: [],
  images: [],
}

/** Deletes all that has `prefix` in its name, and waits until it is gone. For `afterAll`. */
export async function removeAll(
  session: Session,
  prefix: string,
  { timeout = 100_000, interval = 500 } = {},
): Promise<void> {
  if (prefix.length < 8)
    throw new Error(`"${prefix}" could match what others made. Use uniquePrefix().`)
  const failures: unknown[] = []
  for (const { api, path, name, list } of await ownKinds(session, prefix)) {
    const remove = async (one) => {
      if (one.protected) await unprotect(session, one.id)
      await api.delete(`${path}/${one.id}`)
    }
    // A resource that is busy refuses at first; the next look tries again.
    const isBusyOrGone = (error) => hasStatus(error, 400, 404, 409) || Promise.reject(error)
    const sweep = async () => {
      const left = await list()
      await Promise.all(left.map((one) => remove(one).catch(isBusyOrGone)))
      if (left.length > 0)
        throw new Error(`Delete these ${name} by hand: ${left.map(({ id }) => id).join(', ')}`)
    }
    const giveUp = Date.now() + timeout
    const retry = () =>
      sweep().catch((error) =>
        Date.now() < giveUp ? sleep(interval).then(retry) : failures.push(error),
      )
    await retry()
  }
  if (failures.length > 0) throw new AggregateError(failures, `Resources named ${prefix} are left.`)
}

export const GLANCE_PATCH = {
  headers: { 'content-type': 'application/openstack-images-v2.1-json-patch' },
}

function unprotect(session: Session, imageId: string) {
  const patch = [{ op: 'replace', path: '/protected', value: false }]
  return plainApi(session.image).patch(`images/${imageId}`, patch, GLANCE_PATCH)
}
