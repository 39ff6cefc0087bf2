import { LRUCache } from 'lru-cache'
import * as z from 'zod'
import { unlessNotFound } from '../../base/http/errors.ts'
import type { JsonObject } from '../../base/json.ts'
import { NOT_YET_KNOWN } from '../../base/write.ts'
import type { Microversion } from './microversion.ts'
import { remove } from './removal.ts'
import type { Service } from './service.ts'

/** What CAPO speaks unless a create needs more. An instance still shows its flavor's ID there. */
export const BASE_MICROVERSION = '2.38'

const named = z.object({ id: z.string(), name: z.string() })
const address = z.object({
  addr: z.string(),
  version: z.number(),
  'OS-EXT-IPS:type': z.string().optional(),
  'OS-EXT-IPS-MAC:mac_addr': z.string().optional(),
})
const attachment = z.object({ id: z.string(), delete_on_termination: z.boolean().default(false) })
// `image` is the empty string for an instance that boots from a volume.
const reference = z.object({ id: z.string() }).optional().catch(undefined)

const instance = named.extend({
  status: z.string(),
  'OS-EXT-STS:task_state': z.string().nullish(),
  metadata: z.record(z.string(), z.string()),
  addresses: z.record(z.string(), z.array(address)).default(() => ({})),
  'OS-EXT-AZ:availability_zone': z.string().nullish(),
  'os-extended-volumes:volumes_attached': z.array(attachment).default(() => []),
  locked: z.boolean().default(false),
  tags: z.array(z.string()).default(() => []),
  /** One for each group of each port. */
  security_groups: z.array(z.object({ name: z.string() })).default(() => []),
  key_name: z.string().nullish(),
  image: reference,
  flavor: reference,
  fault: z.object({ message: z.string() }).optional(),
  created: z.string().optional(),
})

export type Instance = z.infer<typeof instance>

export interface NewInstance {
  server: { name: string } & JsonObject
  'os:scheduler_hints'?: JsonObject | undefined
}

const base = { microversion: BASE_MICROVERSION } as const
const lookup = { ...base, mayShare: true } as const

interface Builds {
  at: number
  rows: z.infer<typeof named>[]
  unasked: Set<string>
}

const BUILDS_FRESH_MS = 1000
const lastBuilds = new LRUCache<string, Builds>({ max: 1000 })

/** Nova takes a name as a regular expression, and may ignore its case. */
const exactly = (name: string): string => `^${name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}$`

/** Nova, over `session.compute`. */
export class Nova {
  readonly #service: Service

  constructor(service: Service) {
    this.#service = service
  }

  /** Resolves to `undefined` if it is gone. */
  async instance(id: string): Promise<Instance | undefined> {
    const reply = this.#service.get(['servers', id], z.object({ server: instance }), base)
    return (await unlessNotFound(reply))?.server
  }

  instances(): Promise<Instance[]> {
    return this.#service.list(['servers', 'detail'], 'servers', instance, base)
  }

  async instancesNamed(name: string): Promise<Instance[]> {
    const options = { ...base, query: { name: exactly(name) } }
    const found = await this.#service.list(['servers', 'detail'], 'servers', instance, options)
    return found.filter((each) => each.name === name)
  }

  /** Only the IDs. Unlike any view with details, it costs Nova no call to Neutron. */
  async idsNamed(name: string, status?: string): Promise<string[]> {
    const options = { ...base, query: { name: exactly(name), status } }
    const found = await this.#service.list(['servers'], 'servers', named, options)
    return found.filter((each) => each.name === name).map(({ id }) => id)
  }

  /**
   * The IDs of this name that are being built, from a cheap listing of all builds. For a second
   * after it came, that listing also answers the other names in it.
   */
  async idsBuilding(name: string, now: () => number): Promise<string[]> {
    const project = this.#service.identity()
    let builds = lastBuilds.get(project)
    if (!builds?.unasked.has(name) || now() - builds.at >= BUILDS_FRESH_MS) {
      const options = { ...lookup, query: { status: 'BUILD' } }
      const rows = await this.#service.list(['servers'], 'servers', named, options)
      builds = { at: now(), rows, unasked: new Set(rows.map((row) => row.name)) }
      lastBuilds.set(project, builds)
    }
    builds.unasked.delete(name)
    return builds.rows.filter((row) => row.name === name).map(({ id }) => id)
  }

  flavors(): Promise<z.infer<typeof named>[]> {
    return this.#service.list(['flavors', 'detail'], 'flavors', named, lookup)
  }

  serverGroups(): Promise<z.infer<typeof named>[]> {
    return this.#service.list(['os-server-groups'], 'server_groups', named, lookup)
  }

  /** Resolves to the new instance's ID. `names` are shown beside the request, which has only IDs. */
  async createInstance(
    body: NewInstance,
    microversion: Microversion,
    names: { flavor: string; image: string },
  ): Promise<string> {
    const { user_data, ...shown } = body.server
    const reply = await this.#service.write(
      {
        verb: 'create',
        resource: `instance ${body.server.name}`,
        idempotent: false,
        body: { ...names, ...body, server: shown },
        planned: () => ({ server: { id: NOT_YET_KNOWN } }),
      },
      { method: 'POST', path: ['servers'], body, microversion },
      z.object({ server: z.object({ id: z.string() }) }),
    )
    return reply.server.id
  }

  /** Sets these keys, and keeps the others. */
  setMetadata(found: Instance, metadata: Record<string, string>): Promise<void> {
    const { id, name } = found
    return this.#service.write(
      { verb: 'update', resource: `instance ${name}`, idempotent: true, before: found },
      { method: 'POST', path: ['servers', id, 'metadata'], body: { metadata }, ...base },
    )
  }

  deleteInstance({ id, name }: Instance): Promise<void> {
    return remove(this.#service, `instance ${name}`, ['servers', id])
  }
}
