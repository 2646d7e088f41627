import { createZstdDecompress } from 'node:zlib'
import { z } from 'zod'
import { bytesOf, columnTypes, type Column, type Schema } from '../../../../core/columns/table.ts'
import { InputError } from '../../../../core/errors.ts'
import { maxCalls, maxCommands, tooMany } from '../../../../core/limits.ts'
import { tableSchemas, type Trace } from '../../../../core/trace/model.ts'
import { formatBytes } from '../../../../core/units.ts'
import { count, damaged, headerSchema, validated } from '../header-schema.ts'
import { maxJsonBlockBytes, maxUnpackedBytes } from '../limits.ts'
import type { FileRepetition, RunFile } from '../run-file.ts'
import { decompressed, type Source } from '../source.ts'
import { checkTrace } from './check.ts'
import { blockRows, magic, preambleBytes, qscopeVersion, unpackBlock } from './layout.ts'
import { manifestSchema } from './manifest.ts'

const repetitionSchema = z.object({ header: headerSchema, rows: z.record(z.enum(Object.keys(tableSchemas)), count) })

class BlockReader {
  readonly #chunks: AsyncIterator<Buffer>
  #chunk: Buffer = Buffer.alloc(0)
  #allowance = maxUnpackedBytes

  constructor(chunks: AsyncIterator<Buffer>) {
    this.#chunks = chunks
  }

  /** A few bytes can claim, or unpack to, more than the machine holds. */
  expect(bytes: number): void {
    this.#allowance -= bytes
    if (this.#allowance >= 0) return
    throw new InputError(
      `This run unpacks to more than ${formatBytes(maxUnpackedBytes)}, the most that can be imported.`,
    )
  }

  async bytes(length: number): Promise<Buffer> {
    const parts: Buffer[] = []
    for (let left = length; left > 0; left -= parts.at(-1)!.length) {
      if (await this.atEnd()) throw damaged('it is cut short')
      parts.push(this.#chunk.subarray(0, left))
      this.#chunk = this.#chunk.subarray(left)
    }
    return Buffer.concat(parts)
  }

  async json<Value>(schema: z.ZodType<Value>): Promise<Value> {
    const length = (await this.bytes(4)).readUInt32LE()
    if (length > maxJsonBlockBytes) throw damaged('a description is impossibly long')
    this.expect(length)
    const text = (await this.bytes(length)).toString()
    let value: unknown
    try {
      value = JSON.parse(text)
    } catch {
      throw damaged('a description is not valid JSON')
    }
    return validated(schema, value)
  }

  async atEnd(): Promise<boolean> {
    while (this.#chunk.length === 0) {
      const next = await this.#chunks.next()
      if (next.done) return true
      this.#chunk = next.value
    }
    return false
  }
}

async function readTable(
  reader: BlockReader,
  schema: Schema,
  length: number,
): Promise<Record<string, Column | number>> {
  const table: Record<string, Column | number> = { length }
  for (const [name, type] of Object.entries(schema)) {
    const column = (table[name] = new columnTypes[type](length))
    for (let row = 0; row < length; row += blockRows) {
      const values = bytesOf(column.subarray(row, row + blockRows))
      unpackBlock(await reader.bytes(values.length), column.BYTES_PER_ELEMENT, values)
    }
  }
  return table
}

async function readTrace(reader: BlockReader): Promise<Trace> {
  const { header, rows } = await reader.json(repetitionSchema)
  if (rows.commands > maxCommands) throw tooMany(maxCommands, 'commands')
  if (rows.calls > maxCalls) throw tooMany(maxCalls, 'host calls')
  const schemas = Object.entries<Schema>(tableSchemas)
  for (const [name, schema] of schemas) {
    for (const type of Object.values(schema)) reader.expect(rows[name] * columnTypes[type].BYTES_PER_ELEMENT)
  }
  const tables: Record<string, unknown> = {}
  for (const [name, schema] of schemas) tables[name] = await readTable(reader, schema, rows[name])
  return { ...header, ...tables } as unknown as Trace
}

export async function readQscope({ head, chunks }: Source, signal?: AbortSignal): Promise<RunFile> {
  if (!head || head.length < preambleBytes) throw damaged('it is cut short')
  const version = head.readUInt32LE(magic.length)
  if (version > qscopeVersion) {
    throw new InputError(`A newer Queuescope wrote this file, in format ${version}. This one reads ${qscopeVersion}.`)
  }
  if (version === 0) throw damaged('it has no version')
  async function* body() {
    for await (const chunk of chunks) yield chunk === head ? chunk.subarray(preambleBytes) : chunk
  }
  const reader = new BlockReader(decompressed(body(), createZstdDecompress({ chunkSize: 1 << 20 }), signal))
  const { tables, repetitions: outcomes, ...run } = await reader.json(manifestSchema)
  if (JSON.stringify(tables) !== JSON.stringify(tableSchemas)) throw damaged('its columns are not those of its version')
  const repetitions: FileRepetition[] = []
  for (const outcome of outcomes) repetitions.push({ ...outcome, trace: await readTrace(reader) })
  // Reaching the end is also what verifies the checksum.
  if (!(await reader.atEnd())) throw damaged('data follows the last repetition')
  for (const { trace } of repetitions) checkTrace(trace)
  return { ...run, repetitions }
}
