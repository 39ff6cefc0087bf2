import bitIterator from 'unbzip2-stream/lib/bit_iterator.js'
import bzip2 from 'unbzip2-stream/lib/bzip2.js'

const LARGEST_BLOCK = 900_000
/** The decoder cannot wait in the middle of a block, which takes at most 20 bits a symbol. */
const LOOKAHEAD_BYTES = LARGEST_BLOCK * 3
const CHUNK_BYTES = 256 * 1024

/**
 * Drives the library's decoder one block at a time. Its own stream ignores backpressure, and one
 * chunk of a sparse disk can unpack to gigabytes.
 */
export async function* decode(compressed: AsyncIterable<Buffer>): AsyncGenerator<Uint8Array> {
  const input = compressed[Symbol.asyncIterator]()
  const queue: Buffer[] = []
  let queued = 0
  const readUpTo = async (position: number): Promise<void> => {
    while (queued < position) {
      const next = await input.next()
      if (next.done) return
      queue.push(next.value)
      queued += next.value.length
    }
  }

  await readUpTo(LOOKAHEAD_BYTES)
  const bits = bitIterator(() => queue.shift())
  // It keeps its tables in `this`, and two imports can run in one process.
  const decoder = { ...bzip2 }
  const workspace = new Int32Array(LARGEST_BLOCK)
  const output = new Output()
  while (bits.bytesRead < queued) {
    const blockSize = explained(() => decoder.header(bits)) * 100_000
    for (let crc: number | null = 0; crc !== null; ) {
      const soFar: number = crc
      crc = explained(() => decoder.decompress(bits, output.add, workspace, blockSize, soFar))
      yield* output.take()
      await readUpTo(bits.bytesRead + LOOKAHEAD_BYTES)
    }
  }
}

/** The library's own messages say nothing of use. */
function explained<T>(read: () => T): T {
  try {
    return read()
  } catch (cause) {
    throw new Error('it is damaged or cut short', { cause })
  }
}

/** Gathers a block's bytes. Equal chunks share memory, since a block of zeros is 45 MB. */
class Output {
  #chunks: Buffer[] = []
  readonly #scratch = Buffer.allocUnsafe(CHUNK_BYTES)
  #length = 0

  readonly add = (byte: number): void => {
    this.#scratch[this.#length++] = byte
    if (this.#length === CHUNK_BYTES) this.#flush()
  }

  take(): Buffer[] {
    this.#flush()
    return this.#chunks.splice(0)
  }

  #flush(): void {
    const bytes = this.#scratch.subarray(0, this.#length)
    const last = this.#chunks.at(-1)
    this.#chunks.push(last?.equals(bytes) ? last : Buffer.from(bytes))
    this.#length = 0
  }
}
