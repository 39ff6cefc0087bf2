import { randomUUID } from 'node:crypto'
import { Hono } from 'hono'
import * as z from 'zod'
import { zoneList } from '../cinder.ts'
import type { Call, Cloud, Env } from '../cloud.ts'
import { matchesTags, page } from '../listing.ts'
import { atLeast, negotiate } from '../microversions.ts'
import { parseBody, refuse } from '../refusal.ts'
import { type Server, type ServerGroup, store } from '../state.ts'
import { admit } from './admission.ts'
import { createServer, scheduleBuild, scheduleDeletion } from './lifecycle.ts'
import { metadataSchema, parseServerRequest, tagsSchema } from './request.ts'
import { boundPorts, listedServerView, serverGroupView, serverView } from './views.ts'

const groupSchema = z.object({
  server_group: z.object({
    name: z.string(),
    policy: z.string().optional(),
    policies: z.tuple([z.string()]).optional(),
  }),
})

export function nova(cloud: Cloud): Hono<Env> {
  const { state, settings } = cloud
  return new Hono<Env>()
    .use(negotiate(() => ({ min: '2.1', max: settings.maxComputeVersion })))
    .get('/', (c) =>
      c.json({
        version: {
          id: 'v2.1',
          status: 'CURRENT',
          min_version: '2.1',
          version: settings.maxComputeVersion,
        },
      }),
    )
    .get('/flavors/detail', (c) =>
      page(
        cloud,
        c,
        'flavors',
        [...state.flavors.values()].map(({ schedulable: _, ...shown }) => shown),
      ),
    )
    .get('/os-availability-zone', (c) => c.json(zoneList(state.computeZones)))
    .get('/os-keypairs', (c) =>
      c.json({ keypairs: [...state.keyPairs].map((name) => ({ keypair: { name } })) }),
    )
    .route('/os-server-groups', serverGroups(cloud))
    .route('/servers', servers(cloud))
}

function serverGroups(cloud: Cloud): Hono<Env> {
  const groups = cloud.state.serverGroups
  const find = (c: Call): ServerGroup =>
    groups.get(c.req.param('id') ?? '') ??
    refuse(404, `Instance group ${c.req.param('id')} could not be found.`)
  return new Hono<Env>()
    .get('/', (c) =>
      c.json({
        server_groups: [...groups.values()].map((group) => serverGroupView(cloud, c, group)),
      }),
    )
    .get('/:id', (c) => c.json({ server_group: serverGroupView(cloud, c, find(c)) }))
    .post('/', (c) => {
      const { name, ...given } = parseBody(groupSchema, c.var.body).server_group
      const policy =
        (atLeast(c, '2.64') ? given.policy : given.policies?.[0]) ??
        refuse(400, 'A policy is required.')
      return c.json({
        server_group: serverGroupView(cloud, c, store(groups, { id: randomUUID(), name, policy })),
      })
    })
    .delete('/:id', (c) => {
      groups.delete(find(c).id)
      return c.body(null, 204)
    })
}

function servers(cloud: Cloud): Hono<Env> {
  const find = (c: Call): Server =>
    cloud.state.servers.get(c.req.param('id') ?? '') ??
    refuse(404, `Instance ${c.req.param('id')} could not be found.`)
  const settled = (c: Call, action: string): Server => {
    const server = find(c)
    if (['ACTIVE', 'SHUTOFF', 'PAUSED', 'SUSPENDED'].includes(server.status)) return server
    const vmState = server.status === 'BUILD' ? 'building' : server.status.toLowerCase()
    return refuse(
      409,
      `Cannot '${action}' instance ${server.id} while it is in vm_state ${vmState}`,
    )
  }
  return new Hono<Env>()
    .get('/', (c) =>
      page(
        cloud,
        c,
        'servers',
        matching(cloud, c).map(({ id, name }) => ({ id, name })),
      ),
    )
    .get('/detail', (c) =>
      page(
        cloud,
        c,
        'servers',
        matching(cloud, c).map((one) => listedServerView(cloud, c, one)),
      ),
    )
    .post('/', (c) => {
      const request = parseServerRequest(c)
      admit(cloud, c, request)
      const server = createServer(cloud, request)
      scheduleBuild(cloud, server)
      return c.json({ server: { id: server.id, links: [], adminPass: randomUUID() } }, 202)
    })
    .get('/:id', (c) => c.json({ server: serverView(cloud, c, find(c)) }))
    .delete('/:id', (c) => {
      const server = find(c)
      if (server.locked) refuse(409, `Instance ${server.id} is locked`)
      scheduleDeletion(cloud, server)
      return c.body(null, 204)
    })
    .get('/:id/os-interface', (c) => {
      const interfaceAttachments = boundPorts(cloud, find(c)).map((port) => ({
        port_id: port.id,
        net_id: port.network_id,
        mac_addr: port.mac_address,
        port_state: port.status,
        fixed_ips: port.fixed_ips,
      }))
      return c.json({ interfaceAttachments })
    })
    .on(['POST', 'PUT'], '/:id/metadata', (c) => {
      const { metadata } = parseBody(z.object({ metadata: metadataSchema }), c.var.body)
      const server = settled(c, 'update metadata')
      if (server.locked) refuse(409, `Instance ${server.id} is locked`)
      server.metadata = { ...(c.req.method === 'POST' && server.metadata), ...metadata }
      return c.json({ metadata: server.metadata })
    })
    .put('/:id/tags', (c) => {
      if (!atLeast(c, '2.26')) return c.notFound()
      const { tags } = parseBody(z.object({ tags: tagsSchema }), c.var.body)
      settled(c, 'update tags').tags = tags
      return c.json({ tags })
    })
    .post('/:id/action', (c) => {
      const [action = ''] = Object.keys(parseBody(z.looseObject({}), c.var.body))
      act(find(c), action)
      return c.body(null, 202)
    })
}

function act(server: Server, action: string): void {
  if (action === 'lock' || action === 'unlock') server.locked = action === 'lock'
  else if (action === 'os-stop' && server.status === 'ACTIVE') server.status = 'SHUTOFF'
  else if (action === 'os-start' && server.status === 'SHUTOFF') server.status = 'ACTIVE'
  else if (['os-stop', 'os-start'].includes(action))
    refuse(409, `Cannot '${action}' instance ${server.id} in its state`)
  else refuse(400, `There is no such action: ${action}`)
}

/** Newest first. Unknown filters are ignored, and so are tag filters before 2.26. */
function matching({ state }: Cloud, c: Call): Server[] {
  const { name = '', status } = c.req.query()
  const pattern = namePattern(name)
  return [...state.servers.values()]
    .filter((server) => server.status !== 'SOFT_DELETED')
    .filter((server) => pattern.test(server.name) && (!status || server.status === status))
    .filter((server) => !atLeast(c, '2.26') || matchesTags(c, server.tags))
    .reverse()
}

/** The name filter is a regular expression with no anchors. */
function namePattern(filter: string): RegExp {
  try {
    return new RegExp(filter, 'i')
  } catch {
    return refuse(
      400,
      `Invalid input for query parameters name. Value: ${filter}. It is not a 'regex'`,
    )
  }
}
