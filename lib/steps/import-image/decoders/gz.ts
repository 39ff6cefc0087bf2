import { pipeline } from 'node:stream'
import { createGunzip } from 'node:zlib'

/** Each chunk costs a trip to zlib's thread and back. */
const CHUNK_BYTES = 256 * 1024

export function decode(compressed: AsyncIterable<Buffer>): AsyncIterable<Uint8Array> {
  // Whoever reads the result gets any error.
  return pipeline(compressed, createGunzip({ chunkSize: CHUNK_BYTES }), () => undefined)
}
