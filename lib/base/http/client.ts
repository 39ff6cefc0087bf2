import http from 'node:http'
import https from 'node:https'
import { pipeline, type Readable } from 'node:stream'
import { codeOf, messageOf } from '../errors.ts'
import { type AgentRequest, agentFor } from './agents.ts'
import { DEFAULT_SILENCE_MS, type Route } from './connect.ts'
import { checkUrl, type DestinationPolicy } from './destinations.ts'
import { DestinationRefused, NetworkError, ProxyMisconfigured } from './errors.ts'
import { parseProxy, proxyFor } from './proxy.ts'
import { type HttpResponse, toResponse } from './response.ts'
import { type Network, type Site, siteOf } from './site.ts'
import type { Tls } from './trust.ts'
import { isForwarded, proxyHeaders, proxyRefusal } from './tunnel.ts'

const MAX_REDIRECTS = 10
const REDIRECTS = [301, 302, 303, 307, 308]
/** All that follows a redirect to another origin, so that no credential does. */
const PORTABLE_HEADERS = ['accept', 'accept-encoding', 'range']

export interface HttpRequest {
  method?: string
  url: URL | string
  headers?: http.OutgoingHttpHeaders
  /** If a stream fails, the connection is cut and the request rejects with the stream's error. */
  body?: string | Buffer | Readable | undefined
  tls?: Tls | undefined
  /** How long the connection may stay silent, at any point. Default 15 s. */
  silenceMs?: number | undefined
  /** For GET and HEAD. */
  followRedirects?: boolean
  /** Refuses a redirect from https to http. */
  refuseDowngrade?: boolean
  /** A plan does not send it, and rejects with a `Halt`. */
  isDownload?: boolean
  /** A kubeconfig's `proxy-url`. It wins over every other proxy setting, and has no exceptions. */
  proxyUrl?: string | undefined
}

/**
 * Sends one request, and resolves with any status.
 * @throws NetworkError, DestinationRefused. Their messages hold the host, never path or query.
 */
export type Http = (request: HttpRequest) => Promise<HttpResponse>

export interface HttpOptions {
  /** Ends every request and reply in flight; the engine ties it to the run's deadline. */
  signal?: AbortSignal | undefined
  /** Given for URLs that a cluster's users choose; absent for those that the operator does. */
  destinations?: DestinationPolicy | undefined
  /** Extra CAs, and a proxy in place of the environment's. */
  network?: Network | undefined
  /** Where the proxy and CA variables are read. Default: the process's. */
  env?: NodeJS.ProcessEnv | undefined
}

type Sender = Pick<HttpOptions, 'signal' | 'destinations'> & { site: Site }

export function createHttp(options: HttpOptions = {}): Http {
  let sender: Sender | undefined
  return async (first) => {
    // Only now, since a reconcile is given several clients that it may never use.
    const { signal, destinations, network, env } = options
    sender ??= { signal, destinations, site: siteOf(network, env) }
    let request = first
    for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
      const response = await sendOnLiveSocket(request, sender)
      const { location } = response.headers
      if (!request.followRedirects || !location || !REDIRECTS.includes(response.status)) {
        return response
      }
      response.discard()
      request = redirected(request, response.url, location)
    }
    const message = `${new URL(first.url).host} redirected more than ${MAX_REDIRECTS} times.`
    throw new NetworkError(message, { sent: true })
  }
}

function redirected(request: HttpRequest, from: URL, location: string): HttpRequest {
  const url = parseUrl(location, from)
  if (url.origin === from.origin) return { ...request, url }
  if (request.refuseDowngrade && from.protocol === 'https:' && url.protocol === 'http:') {
    throw new DestinationRefused(
      `${from.host} redirected to plain HTTP at ${url.host}. Make it redirect to https.`,
    )
  }
  const headers = Object.entries(request.headers ?? {}).filter(([name]) =>
    PORTABLE_HEADERS.includes(name.toLowerCase()),
  )
  const { ca, extraCa, insecure } = request.tls ?? {}
  const tls = { ca, extraCa, insecure }
  return { ...request, url, tls, headers: Object.fromEntries(headers) }
}

function parseUrl(text: URL | string, base?: URL): URL {
  const url = URL.parse(String(text), base?.href)
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url
  throw new DestinationRefused('The URL is not a valid http or https URL. Correct it.')
}

/** OpenSSL has one code for it before 3.2, and another since. */
export const speaksNoTls = (cause: unknown): boolean =>
  /^ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG)$/.test(codeOf(cause) ?? '')

const explain = (cause: Error): string =>
  speaksNoTls(cause) ? 'it does not speak TLS. Check the scheme and the port.' : cause.message

class StaleSocket extends NetworkError {}

/** A kept socket can die while a function is frozen. Only a read is safe to send again. */
async function sendOnLiveSocket(request: HttpRequest, sender: Sender): Promise<HttpResponse> {
  const isRead = ['GET', 'HEAD'].includes(request.method ?? 'GET')
  for (;;) {
    try {
      return await send(request, sender)
    } catch (error) {
      // Each failure uses up one kept socket, so this ends.
      if (!(error instanceof StaleSocket && isRead)) throw error
    }
  }
}

export function routeOf(
  url: URL,
  request: Pick<HttpRequest, 'tls' | 'proxyUrl'>,
  { site, destinations }: Sender,
): Route {
  if (destinations) checkUrl(url, destinations)
  const { tls = {}, proxyUrl } = request
  try {
    if (!proxyUrl) return { site, tls, destinations, proxy: proxyFor(url, site) }
    const proxy = parseProxy({ url: proxyUrl, source: 'proxy-url' })
    // kubectl checks such a proxy as it does the API server.
    return { site, tls, destinations, proxy, proxyTls: { extraCa: tls.ca, insecure: tls.insecure } }
  } catch (error) {
    const cause = new ProxyMisconfigured(messageOf(error))
    throw new NetworkError(cause.message, { sent: false, cause })
  }
}

function send(request: HttpRequest, sender: Sender): Promise<HttpResponse> {
  const { method = 'GET', body, silenceMs = DEFAULT_SILENCE_MS } = request
  const { signal } = sender
  const url = parseUrl(request.url)
  const route = routeOf(url, request, sender)
  const forwarder = route.proxy && isForwarded(url, route.proxy) ? route.proxy : undefined
  const isWhole = typeof body === 'string' || Buffer.isBuffer(body)
  const isSentAtOnce = body === undefined || isWhole
  const options: AgentRequest = {
    method,
    agent: agentFor(url, route),
    ...(forwarder && { path: url.origin + url.pathname + url.search }),
    headers: {
      'user-agent': 'pawl',
      ...(isWhole && { 'content-length': Buffer.byteLength(body) }),
      ...(forwarder && proxyHeaders(forwarder)),
      ...request.headers,
    },
    timeout: silenceMs,
    patience: { signal, silenceMs },
  }
  const failure = (cause: Error, sent: boolean, Failure = NetworkError): NetworkError => {
    const why = signal?.aborted ? 'the time limit passed' : explain(cause)
    const via = route.proxy ? ` through the proxy ${route.proxy.host}` : ''
    return new Failure(`${method} to ${url.host}${via} failed: ${why}`, { sent, cause })
  }
  return new Promise((resolve, reject) => {
    let connected = false
    let incoming: http.IncomingMessage | undefined
    const outgoing = (url.protocol === 'https:' ? https : http).request(url, options)
    // Node's own `signal` would also close the socket of a request that has had its whole reply.
    const cancel = (): void => {
      const isDone = incoming?.readableEnded && outgoing.writableEnded
      if (!isDone) outgoing.destroy(new Error('The request was cancelled.'))
    }
    signal?.addEventListener('abort', cancel)
    outgoing.once('close', () => signal?.removeEventListener('abort', cancel))
    // The agent hands over only a socket that is ready.
    outgoing.on('socket', () => (connected = true))
    outgoing.on('timeout', () => {
      const silence = new Error(`no answer for ${silenceMs / 1000} s`)
      ;(incoming ?? outgoing).destroy(silence)
    })
    outgoing.on('response', (response) => {
      incoming = response
      // Whoever reads the body sees the error; one that is never read must not end the process.
      response.on('error', () => undefined)
      const answer = (): void => resolve(toResponse(response, url))
      if (forwarder && response.statusCode === 407) {
        response.destroy()
        reject(failure(proxyRefusal(407), false))
      } else if (isSentAtOnce && !outgoing.writableFinished) {
        // TLS reports a write late. Until then the socket is taken, and the next request would open another.
        setImmediate(answer)
      } else answer()
    })
    outgoing.on('error', (cause) => {
      // Once there is a reply, its body carries the error.
      if (incoming) return
      if (cause instanceof DestinationRefused) return reject(cause)
      const isStale = outgoing.reusedSocket && ['ECONNRESET', 'EPIPE'].includes(codeOf(cause) ?? '')
      reject(failure(cause, connected, isStale ? StaleSocket : NetworkError))
    })
    if (signal?.aborted) cancel()
    if (isSentAtOnce) outgoing.end(body)
    else {
      // Listening first lets the source's own error win over the reset that it causes.
      body.once('error', reject)
      pipeline(body, outgoing, () => undefined)
    }
  })
}
