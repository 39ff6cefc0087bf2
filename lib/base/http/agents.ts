import http from 'node:http'
import https from 'node:https'
import type { Duplex } from 'node:stream'
import { LRUCache } from 'lru-cache'
import { connect, type Patience, type Route } from './connect.ts'
import { proxyFor } from './proxy.ts'
import { siteOf } from './site.ts'
import { trustKey } from './trust.ts'

/** Below the five seconds after which Apache and Node close an idle connection. */
export const IDLE_SOCKET_MS = 4000

/** Node hands a request's options on to its agent, whatever they are. */
export type AgentRequest = https.RequestOptions & { patience?: Patience }

// Agents outlive a run, so that a warm function reuses its connections and TLS sessions.
const agents = new LRUCache<string, http.Agent>({ max: 5000 })
// A process that visits a thousand clusters within seconds would run out of file descriptors.
const idleSockets = new LRUCache<Duplex, true>({
  max: 400,
  dispose: (_value, socket, reason) => reason === 'evict' && socket.destroy(),
})
const resolverIds = new WeakMap<object, number>()
let resolverCount = 0

/** A keep-alive agent. A socket opened under one policy or identity never serves another. */
export function agentFor({ protocol }: URL, route: Route): http.Agent {
  const { tls, site, proxy, proxyTls, destinations } = route
  const trust = [trustKey(tls, site), proxyTls && trustKey(proxyTls, site)]
  const key = JSON.stringify([
    protocol,
    trust,
    proxy,
    destinations,
    resolverId(destinations?.resolve),
  ])
  const known = agents.get(key)
  if (known) return known
  const agent = createAgent(protocol, () => route)
  agents.set(key, agent)
  return agent
}

/** Agents for an SDK's client, with the environment's CAs and, for HTTPS, its proxy. */
export function sdkAgents(): { httpAgent: http.Agent; httpsAgent: http.Agent } {
  const site = siteOf()
  return {
    httpAgent: createAgent('http:', () => ({ site, tls: {}, proxy: undefined })),
    httpsAgent: createAgent('https:', (url) => ({ site, tls: {}, proxy: proxyFor(url, site) })),
  }
}

function createAgent(protocol: string, routeTo: (target: URL) => Route): http.Agent {
  const { Agent } = protocol === 'https:' ? https : http
  const agent = new Agent({ keepAlive: true, timeout: IDLE_SOCKET_MS })
  const startTls = agent.createConnection.bind(agent)
  const [keep, reuse] = [agent.keepSocketAlive.bind(agent), agent.reuseSocket.bind(agent)]
  const open = async ({ patience, ...options }: AgentRequest): Promise<Duplex> => {
    const { host, port } = options
    const target = new URL(`${protocol}//${host?.includes(':') ? `[${host}]` : host}:${port}`)
    const socket = await connect(target, routeTo(target), patience, (tls) =>
      startTls({ ...options, ...tls }),
    )
    return socket.once('close', () => idleSockets.delete(socket)).setTimeout(IDLE_SOCKET_MS)
  }
  return Object.assign(agent, {
    keepSocketAlive(socket: Duplex): unknown {
      idleSockets.set(socket, true)
      return keep(socket)
    },
    reuseSocket(socket: Duplex, request: http.ClientRequest): void {
      idleSockets.delete(socket)
      reuse(socket, request)
    },
    createConnection(options: AgentRequest, done: (error: unknown, socket?: Duplex) => void): void {
      open(options).then((socket) => done(null, socket), done)
    },
  })
}

function resolverId(resolve: object | undefined): number | undefined {
  if (resolve && !resolverIds.has(resolve)) resolverIds.set(resolve, ++resolverCount)
  return resolve && resolverIds.get(resolve)
}
