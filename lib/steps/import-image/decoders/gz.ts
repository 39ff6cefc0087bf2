import { pipeline } from 'node:stream'
import { createGunzip } from 'node:zlib'

const MIB = 1024 * 1024
/** Each chunk costs a trip to zlib's thread, and the buffers let hashing go on meanwhile. */
const OPTIONS = { chunkSize: MIB, highWaterMark: 2 * MIB }

export function decode(compressed: AsyncIterable<Buffer>): AsyncIterable<Uint8Array> {
  // Whoever reads the result gets any error.
  return pipeline(compressed, createGunzip(OPTIONS), () => undefined)
}
