import { createZstdDecompress } from 'node:zlib'
import { z } from 'zod'
import { columnTypes, type Schema } from '../../../../core/columns/table.ts'
import { InputError } from '../../../../core/errors.ts'
import { maxCalls, maxCommands, tooMany } from '../../../../core/limits.ts'
import type { TraceHeader } from '../../../../core/trace/header.ts'
import { tableSchemas } from '../../../../core/trace/model.ts'
import { blockRows, tableNames, type TableLengths } from '../../../../core/trace/source.ts'
import { formatBytes } from '../../../../core/units.ts'
import { InvalidBlock } from '../../store/blocks/codec.ts'
import { BlockDecoder } from '../../store/blocks/decoder.ts'
import { traceFormat, upgradeHeader, version1Tables } from '../../store/upgrades/traces.ts'
import { count, damaged, headerSchema, validated } from '../header-schema.ts'
import { maxUnpackedBytes } from '../limits.ts'
import { quoted } from '../refusal.ts'
import type { RepetitionFacts, RunFacts } from '../run-file.ts'
import { decompressed, type Source } from '../source.ts'
import { ByteReader } from './byte-reader.ts'
import { blocksInOrder, magic, preambleBytes, type FileBlock, type FileTables } from './layout.ts'
import { manifestSchema } from './manifest.ts'
import { version1Blocks } from './version-1.ts'

/** Its values are not checked yet; see `checkTrace`. */
export interface StreamedRepetition extends RepetitionFacts {
  readonly header: TraceHeader
  readonly lengths: TableLengths
  /** Take all of them before the next repetition. A column that never comes is all zeros. */
  readonly blocks: AsyncIterable<FileBlock>
}

export interface QscopeFile extends RunFacts {
  /** The file is sound only once this has ended without an error. */
  readonly stream: AsyncIterable<StreamedRepetition>
}

const repetitionSchema = z.object({
  header: z.record(z.string(), z.unknown()),
  rows: z.record(z.string(), count.max(2 ** 32 - 1)),
})

// Whatever was recorded must come back, so only the size of the description bounds these lists.
const { queues, threads, processes } = headerSchema.shape
const anyHeaderSchema = headerSchema.extend({
  queues: z.array(queues.element),
  threads: z.array(threads.element),
  processes: z.array(processes.element),
})

/** Twice what a block of a 64-bit column takes uncompressed. */
const mostBlockBytes = 16 * blockRows

function checkColumns(tables: Readonly<Record<string, Record<string, string>>>, version: number): FileTables {
  if (version === 1 && JSON.stringify(tables) !== JSON.stringify(version1Tables)) {
    throw damaged('its columns are not those of its version')
  }
  const known = new Map(Object.entries<Schema>(tableSchemas))
  for (const [table, schema] of Object.entries(tables)) {
    for (const [name, type] of Object.entries(schema)) {
      if (known.get(table)?.[name] === type) continue
      throw new InputError(`It has the column ${quoted(`${table}.${name}`)}, which this Queuescope does not know.`)
    }
  }
  return tables as FileTables
}

async function* blocksOf(
  reader: ByteReader,
  tables: FileTables,
  lengths: Readonly<Record<string, number>>,
): AsyncGenerator<FileBlock> {
  for (const parts of blocksInOrder(Object.keys(tables), lengths)) {
    const columns = parts.flatMap((part) => Object.keys(tables[part.table]).map((name) => ({ ...part, name })))
    const stored = new Map<string, Buffer>()
    for (const { table, name } of columns) stored.set(`${table}.${name}`, await reader.sized('a block', mostBlockBytes))
    const decoder = new BlockDecoder((key) => stored.get(key))
    try {
      for (const { table, name, first, length } of columns) {
        yield { table, name, first, column: decoder.column(`${table}.${name}`, tables[table][name], length, true) }
      }
    } catch (error) {
      throw error instanceof InvalidBlock ? damaged('a block of a column is not valid') : error
    }
  }
}

function unpackedBytes(lengths: TableLengths): number {
  const rowBytes = (schema: Schema) =>
    Object.values(schema).reduce((sum, type) => sum + columnTypes[type].BYTES_PER_ELEMENT, 0)
  return tableNames.reduce((sum, table) => sum + lengths[table] * rowBytes(tableSchemas[table]), 0)
}

export async function readQscope({ head, chunks }: Source, signal?: AbortSignal): Promise<QscopeFile> {
  if (!head || head.length < preambleBytes) throw damaged('it is cut short')
  const version = head.readUInt32LE(magic.length)
  if (version > traceFormat) {
    throw new InputError(`A newer Queuescope wrote this file, in format ${version}. This one reads ${traceFormat}.`)
  }
  if (version === 0) throw damaged('it has no version')
  async function* body() {
    for await (const chunk of chunks) yield chunk === head ? chunk.subarray(preambleBytes) : chunk
  }
  const reader = new ByteReader(decompressed(body(), createZstdDecompress({ chunkSize: 1 << 20 }), signal))
  const { tables: listed, repetitions, ...run } = validated(manifestSchema, await reader.json())
  const tables = checkColumns(listed, version)

  async function* stream(): AsyncGenerator<StreamedRepetition> {
    let allowance = maxUnpackedBytes
    for (const facts of repetitions) {
      const { header, rows } = validated(repetitionSchema, await reader.json())
      const lengths = Object.fromEntries(tableNames.map((table) => [table, rows[table] ?? 0])) as TableLengths
      if (lengths.commands > maxCommands) throw tooMany(maxCommands, 'commands')
      if (lengths.calls > maxCalls) throw tooMany(maxCalls, 'host calls')
      // A few bytes can claim more than could be checked in a day.
      if ((allowance -= unpackedBytes(lengths)) < 0) {
        throw new InputError(
          `This run unpacks to more than ${formatBytes(maxUnpackedBytes)}, the most that can be imported.`,
        )
      }
      yield {
        ...facts,
        header: validated(anyHeaderSchema, upgradeHeader(header, version, run.origin.type)),
        lengths,
        blocks: version === 1 ? version1Blocks(reader, lengths) : blocksOf(reader, tables, lengths),
      }
    }
    // Reaching the end is also what verifies the checksum.
    if (!(await reader.atEnd())) throw damaged('data follows the last repetition')
  }
  return { ...run, stream: stream() }
}
