import { expect, vi } from 'vitest'
import { unlessNotFound } from '../../../lib/base/http/errors.ts'
import { OpenStackError } from '../../../lib/clients/openstack/errors.ts'
import {
  type CloudAccess,
  discoverCloud,
  plainApis,
  removeAll,
  sessionFor,
  uniquePrefix,
} from '../../support/cloud.ts'

export const UNKNOWN_ID = '00000000-0000-4000-8000-00000000dead'

export type World = Awaited<ReturnType<typeof openWorld>>

/** A cloud as the contract sees it. `onPoll` lets the simulator's clock move while a test waits. */
export async function openWorld(access: CloudAccess, { env, pollMs, onPoll = () => {} }) {
  const session = await sessionFor(access)
  const apis = plainApis(session)
  const { nova, neutron, cinder } = apis
  const found = await discoverCloud(session, env)
  const prefix = uniquePrefix()
  let count = 0
  // Of one width, since `remove` takes whatever has a name within its own.
  const name = () => `${prefix}-${String(++count).padStart(3, '0')}`

  const ticking = async (wait) => {
    const timer = setInterval(onPoll, pollMs)
    return wait().finally(() => clearInterval(timer))
  }
  const until = (check) => ticking(() => vi.waitFor(check, { timeout: 240_000, interval: pollMs }))
  /** Waits until a resource has left the given statuses, so that a wrong end fails at once. */
  const settled = (read, ...passing) =>
    until(async () => {
      const resource = await read()
      expect(passing).not.toContain(resource.status)
      return resource
    })
  const server = async (id, microversion = '2.38') =>
    (await nova.get(`servers/${id}`, { microversion })).server
  const volume = async (id) => (await cinder.get(`volumes/${id}`)).volume

  return {
    access,
    session,
    ...apis,
    ...found,
    extensions: await session.networkExtensions(),
    prefix,
    name,
    until,
    server,
    volume,
    port: async (id) => (await neutron.get(`ports/${id}`)).port,
    builtServer: (id, microversion?) => settled(() => server(id, microversion), 'BUILD'),
    builtVolume: (id) => settled(() => volume(id), 'creating', 'downloading'),
    gone: (api, path) =>
      until(async () => expect(await unlessNotFound(api.get(path))).toBeUndefined()),
    remove: (names) => ticking(() => removeAll(session, names, { interval: pollMs })),
    newPort: async (fields = {}) =>
      (
        await neutron.post('ports', {
          port: { name: name(), network_id: found.network.id, ...fields },
        })
      ).port,
    newVolume: async (fields = {}) =>
      (await cinder.post('volumes', { volume: { name: name(), size: 1, ...fields } })).volume,
    newServer: async (fields = {}, { microversion = '2.38', hints = undefined } = {}) => {
      const defaults = {
        name: name(),
        flavorRef: found.flavor.id,
        imageRef: found.image.id,
        networks: 'none',
      }
      const body = { server: { ...defaults, ...fields }, 'os:scheduler_hints': hints }
      return (await nova.post('servers', body, { microversion })).server
    },
  }
}

/** Expects the service to refuse. `cause` is Neutron's error type, or a pattern for the message. */
export async function refused(request: Promise<unknown>, status: number, cause?: string | RegExp) {
  const error = await request.then(
    () => expect.unreachable(`The request succeeded; ${status} was expected.`),
    (thrown) => thrown,
  )
  if (!(error instanceof OpenStackError)) throw error
  expect(error.status, error.message).toBe(status)
  if (typeof cause === 'string') expect(error.type, error.message).toBe(cause)
  else if (cause) expect(error.detail).toMatch(cause)
  return error
}

export const idsOf = (resources) => resources.map(({ id }) => id).sort()
