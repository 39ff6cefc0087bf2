import { PassThrough, pipeline, Readable } from 'node:stream'
import { createGunzip } from 'node:zlib'

const MIB = 1024 * 1024
/** Unpacked chunks that may wait, so that zlib works while Glance takes the last one. */
const CHUNKS_AHEAD = 4

export function decode(compressed: AsyncIterable<Buffer>): AsyncIterable<Uint8Array> {
  return pipeline(
    inLargeChunks(compressed),
    createGunzip({ chunkSize: MIB }),
    new PassThrough({ objectMode: true, highWaterMark: CHUNKS_AHEAD }),
    // Whoever reads the result gets any error.
    () => undefined,
  )
}

/** Each chunk costs a trip to zlib's thread, so all that has arrived meanwhile goes as one. */
async function* inLargeChunks(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  yield* Readable.from(chunks, { objectMode: false, highWaterMark: MIB })
}
