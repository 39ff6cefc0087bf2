declare module 'unbzip2-stream/lib/bit_iterator.js' {
  export type BitReader = ((count: number | null) => number) & { bytesRead: number }
  export default function bitIterator(nextChunk: () => Buffer | undefined): BitReader
}

declare module 'unbzip2-stream/lib/bzip2.js' {
  import type { BitReader } from 'unbzip2-stream/lib/bit_iterator.js'

  const bzip2: {
    /** Reads a stream's header, and returns its block size in units of 100,000 bytes. */
    header(bits: BitReader): number
    /** Decodes one block, and returns the stream's CRC so far, or `null` at its end. */
    decompress(
      bits: BitReader,
      emit: (byte: number) => void,
      workspace: Int32Array,
      blockSize: number,
      crc: number,
    ): number | null
  }
  export default bzip2
}
