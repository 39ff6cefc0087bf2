import type { IncomingHttpHeaders, IncomingMessage } from 'node:http'
import { finished } from 'node:stream'
import { messageOf } from '../errors.ts'
import { NetworkError, TooLarge } from './errors.ts'

export const MAX_REPLY_BYTES = 32 * 1024 * 1024

/** The caller MUST read the body or discard it, or the socket stays taken. */
export interface HttpResponse {
  status: number
  headers: IncomingHttpHeaders
  /** Where the reply came from, after any redirect. */
  url: URL
  /** The body as a stream, which fails if the connection breaks before its end. */
  body: IncomingMessage
  /** @throws TooLarge past `limit` (32 MiB), NetworkError if the connection breaks. */
  bytes(limit?: number): Promise<Buffer>
  text(limit?: number): Promise<string>
  discard(): void
}

export function toResponse(body: IncomingMessage, url: URL): HttpResponse {
  const bytes = (limit = MAX_REPLY_BYTES): Promise<Buffer> =>
    new Promise((resolve, reject) => {
      const chunks: Buffer[] = []
      let size = 0
      body.on('data', (chunk: Buffer) => {
        size += chunk.length
        if (size <= limit) return void chunks.push(chunk)
        reject(new TooLarge(`The reply from ${url.host} is over ${limit} bytes.`))
        body.destroy()
      })
      finished(body, (cause) => {
        if (!cause) return resolve(Buffer.concat(chunks))
        const message = `The reply from ${url.host} broke off: ${messageOf(cause)}`
        reject(new NetworkError(message, { sent: true, cause }))
      })
    })
  return {
    status: body.statusCode ?? 0,
    headers: body.headers,
    url,
    body,
    bytes,
    text: async (limit) => (await bytes(limit)).toString(),
    // A body that has all arrived is drained to keep the socket; any other could be endless.
    discard: () => void (body.complete ? body.resume() : body.destroy()),
  }
}
