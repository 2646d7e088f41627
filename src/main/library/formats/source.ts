import { open, type FileHandle } from 'node:fs/promises'
import { pipeline, type Readable } from 'node:stream'
import { constants, createGunzip, gunzipSync } from 'node:zlib'
import { InputError, messageOf } from '../../../core/errors.ts'

const chunkBytes = 256 * 1024
/** V8 maps fresh pages for each string of over 128 KiB, and the objects parsed from a small one die young. */
const textBytes = 32 * 1024

export interface ReadOptions {
  /** The fraction of the file that has been read. */
  readonly onProgress?: (fraction: number) => void
  readonly signal?: AbortSignal
}

/** A stream whose first chunk can be inspected. `chunks` includes it. */
export interface Source<Chunk = Buffer> {
  readonly head: Chunk | undefined
  readonly chunks: AsyncIterable<Chunk>
  /** As it lies on disk, so only a hint of how much will come. */
  readonly fileBytes: number
}

async function peek<Chunk>(stream: AsyncGenerator<Chunk>, fileBytes: number): Promise<Source<Chunk>> {
  const first = await stream.next()
  async function* chunks() {
    if (!first.done) yield first.value
    yield* stream
  }
  return { head: first.value, chunks: chunks(), fileBytes }
}

async function* fileChunks(
  file: FileHandle,
  size: number,
  { onProgress, signal }: ReadOptions,
): AsyncGenerator<Buffer> {
  let read = 0
  let percent = -1
  for await (const chunk of file.createReadStream({ highWaterMark: chunkBytes })) {
    signal?.throwIfAborted()
    yield chunk
    read += chunk.length
    if (size > 0 && percent !== (percent = Math.floor((100 * read) / size))) onProgress?.(Math.min(read / size, 1))
  }
}

/** `chunks` through a decompressor, whose complaints become a refusal. */
export async function* decompressed(
  chunks: AsyncIterable<Buffer>,
  decompressor: Readable & NodeJS.WritableStream,
  signal?: AbortSignal,
): AsyncGenerator<Buffer> {
  try {
    for await (const chunk of pipeline(chunks, decompressor, () => {})) {
      signal?.throwIfAborted()
      yield chunk
    }
  } catch (error) {
    if (!/^(Z_|ZSTD_)/.test(String((error as NodeJS.ErrnoException).code))) throw error
    throw new InputError(`The file is damaged or cut short (${messageOf(error)}).`)
  }
}

const encodingOf = (head: Buffer | undefined) => (head?.[0] === 0xff && head[1] === 0xfe ? 'utf-16le' : 'utf-8')

export function isJson(head: Buffer): boolean {
  return /^\s*(\[\s*([{\]]|$)|\{)/.test(new TextDecoder(encodingOf(head)).decode(head.subarray(0, 4096)))
}

/** Empty if it is damaged, which reading the file then explains. */
function unzippedStart(head: Buffer): Buffer {
  try {
    return gunzipSync(head.subarray(0, 1024), { finishFlush: constants.Z_SYNC_FLUSH })
  } catch {
    return Buffer.alloc(0)
  }
}

/** Gives `read` a file's bytes, unpacked if it is a gzip file. */
export async function withSource<Result>(
  path: string,
  options: ReadOptions,
  read: (source: Source) => Promise<Result>,
): Promise<Result> {
  const file = await open(path)
  try {
    const { size } = await file.stat()
    const source = await peek(fileChunks(file, size, options), size)
    if (source.head?.[0] !== 0x1f || source.head[1] !== 0x8b) return await read(source)
    // A killed program leaves its trace's gzip stream open too. In JSON a cut shows; in CSV it could shorten a number.
    const finishFlush = isJson(unzippedStart(source.head)) ? constants.Z_SYNC_FLUSH : constants.Z_FINISH
    const gunzip = createGunzip({ chunkSize: chunkBytes, finishFlush })
    return await read(await peek(decompressed(source.chunks, gunzip, options.signal), size))
  } finally {
    await file.close()
  }
}

/** `strict` refuses bytes that are no text, where replacing them could make two names into one. */
export function asText({ head, chunks, fileBytes }: Source, { strict }: { strict: boolean }): Promise<Source<string>> {
  const decoder = new TextDecoder(encodingOf(head), { fatal: strict })
  function decoded(chunk: Buffer): string {
    try {
      return decoder.decode(chunk, { stream: true })
    } catch {
      throw new InputError(
        'This is not UTF-8 or UTF-16 text, so its names cannot be read. In a spreadsheet, save it as "CSV UTF-8".',
      )
    }
  }
  async function* decode() {
    for await (const chunk of chunks) {
      // The head stays whole, since it tells the format.
      const step = chunk === head ? chunk.length : textBytes
      for (let at = 0; at < chunk.length; at += step) yield decoded(chunk.subarray(at, at + step))
    }
  }
  return peek(decode(), fileBytes)
}
