import xz from 'xz-decompress'

const FOOTER_END = 'Z'.charCodeAt(0)
const UNSUPPORTED =
  'it is damaged or cut short, or uses a check other than CRC32 and CRC64, or a filter other than LZMA2'

/**
 * A file can hold several xz streams. The library stops after the first and drops the rest of the
 * piece that it was reading, so it is fed pieces that never reach past the end of a stream.
 */
export async function* decode(compressed: AsyncIterable<Buffer>): AsyncGenerator<Uint8Array> {
  const pieces = cutAtFooters(compressed)
  for (let first = await skipPadding(pieces); first; first = await skipPadding(pieces)) {
    yield* decodeStream(first, pieces)
  }
}

async function* decodeStream(
  first: Buffer,
  rest: AsyncIterator<Buffer>,
): AsyncGenerator<Uint8Array> {
  const input = new ReadableStream<Uint8Array>(
    {
      start: (controller) => controller.enqueue(first),
      async pull(controller) {
        const next = await rest.next()
        if (next.done) controller.close()
        else controller.enqueue(next.value)
      },
    },
    { highWaterMark: 0 },
  )
  try {
    yield* new xz.XzReadableStream(input)
  } catch (cause) {
    const isDecoders = cause instanceof Error && cause.message.includes('get_next_output')
    throw isDecoders ? new Error(UNSUPPORTED, { cause }) : cause
  }
}

/** Every stream ends in `YZ`, which two chunks can share. */
async function* cutAtFooters(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length; ) {
      const footer = chunk.indexOf('YZ', start)
      const usualEnd = footer < 0 ? chunk.length : footer + 2
      const end = start === 0 && chunk[0] === FOOTER_END ? 1 : usualEnd
      yield chunk.subarray(start, end)
      start = end
    }
  }
}

/** The start of the next stream, after any zeros. */
async function skipPadding(pieces: AsyncIterator<Buffer>): Promise<Buffer | undefined> {
  for (let next = await pieces.next(); !next.done; next = await pieces.next()) {
    const start = next.value.findIndex((byte) => byte !== 0)
    if (start >= 0) return next.value.subarray(start)
  }
  return undefined
}
