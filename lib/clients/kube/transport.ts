import type { IncomingHttpHeaders } from 'node:http'
import { createHttp } from '../../base/http/client.ts'
import { GatewayError, needsOwnWords, type ReplyHead } from '../../base/http/gateway.ts'
import type { Network } from '../../base/http/site.ts'
import { isObject, tryJson } from '../../base/json.ts'
import type { KubeEndpoint } from './endpoint.ts'

/** A page of 500 large objects fits. */
const MAX_KUBE_REPLY_BYTES = 64 * 1024 * 1024
/** Short, because a run that waits keeps its worker from the other clusters. */
const SILENCE_MS = 10_000

export interface KubeRequest {
  method: string
  /** With its query. */
  path: string
  body?: unknown
  contentType?: string | undefined
  accept?: string | undefined
}

export interface KubeReply {
  status: number
  headers: IncomingHttpHeaders
  text: string
}

/** Carries requests to one API server. */
export interface KubeTransport {
  /** Equal for the same server, so that what was discovered about it can be kept. */
  id: string
  send(request: KubeRequest): Promise<KubeReply>
}

/** @throws GatewayError for a "not found" or the like that is not the API server's own. */
export function toKubeReply(head: ReplyHead, text: string): KubeReply {
  const { status, headers } = head
  // For a group that it does not serve it has no Status, only the text that any Go gateway has too.
  if (needsOwnWords(status) && !headers['audit-id'] && !isStatus(tryJson(text))) {
    throw new GatewayError('the API server', 'a request', head)
  }
  return { status, headers, text }
}

const isStatus = (json: unknown): boolean => isObject(json) && json.kind === 'Status'

export function httpTransport(
  endpoint: KubeEndpoint,
  signal?: AbortSignal,
  network?: Network,
): KubeTransport {
  const http = createHttp({ signal, network })
  return {
    id: endpoint.id,
    async send({ method, path, body, contentType, accept }) {
      const { headers: credentials, tls, proxyUrl } = await endpoint.credentials()
      const headers = Object.assign({}, credentials, { accept: accept ?? 'application/json' })
      if (body !== undefined) headers['content-type'] = contentType ?? 'application/json'
      const response = await http({
        method,
        url: endpoint.server + path,
        headers,
        tls,
        proxyUrl,
        body: body === undefined ? undefined : JSON.stringify(body),
        silenceMs: SILENCE_MS,
      })
      const text = await response.text(MAX_KUBE_REPLY_BYTES)
      return toKubeReply(response, text)
    },
  }
}
