import { pipeline } from 'node:stream'
import { constants, createZstdCompress } from 'node:zlib'
import type { Column } from '../../../../core/columns/table.ts'
import { tableSchemas } from '../../../../core/trace/model.ts'
import { columnNames, tableNames, type TraceSource } from '../../../../core/trace/source.ts'
import { bases, type ColumnKey } from '../../store/blocks/bases.ts'
import { encodeBlock } from '../../store/blocks/codec.ts'
import { lanesOf, type Lanes } from '../../store/blocks/lanes.ts'
import { traceFormat } from '../../store/upgrades/traces.ts'
import type { RepetitionFacts, RunFacts } from '../run-file.ts'
import { blocksInOrder, magic } from './layout.ts'

export interface RunToWrite extends RunFacts {
  /** Each is opened once, when its turn comes. Its times are on the axis. */
  readonly repetitions: readonly (RepetitionFacts & { readonly open: () => TraceSource })[]
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4)
  bytes.writeUInt32LE(value)
  return bytes
}

const sized = (bytes: Uint8Array): Uint8Array[] => [uint32(bytes.length), bytes]
const jsonBlock = (value: unknown) => Buffer.concat(sized(Buffer.from(JSON.stringify(value))))

function* traceBlocks(source: TraceSource): Generator<Uint8Array> {
  yield jsonBlock({ header: source.header, rows: source.lengths })
  for (const parts of blocksInOrder(tableNames, source.lengths)) {
    const columns = new Map<ColumnKey, Lanes>()
    for (const { table, first, length } of parts) {
      const rows = source.load(table, columnNames(table), first, first + length)
      for (const name of columnNames(table)) columns.set(`${table}.${name}`, lanesOf(rows[name] as Column))
    }
    const baseOf = (key: ColumnKey) => (bases.has(key) ? columns.get(bases.get(key)!)?.low : undefined)
    yield Buffer.concat([...columns].flatMap(([key, lanes]) => sized(encodeBlock(lanes, baseOf(key)))))
  }
}

function* blocks({ repetitions, ...run }: RunToWrite): Generator<Uint8Array> {
  yield jsonBlock({
    ...run,
    repetitions: repetitions.map(({ warmup, complete, wallNs }) => ({ warmup, complete, wallNs })),
    tables: tableSchemas,
  })
  for (const { open } of repetitions) yield* traceBlocks(open())
}

/** Holds one block at a time. */
export async function* writeQscope(run: RunToWrite): AsyncGenerator<Uint8Array> {
  yield Buffer.concat([magic, uint32(traceFormat)])
  const params = { [constants.ZSTD_c_checksumFlag]: 1 }
  yield* pipeline(blocks(run), createZstdCompress({ params, chunkSize: 1 << 18 }), () => {})
}
