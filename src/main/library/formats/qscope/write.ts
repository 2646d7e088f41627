import { pipeline } from 'node:stream'
import { constants, createZstdCompress } from 'node:zlib'
import { bytesOf, type Column } from '../../../../core/columns/table.ts'
import { tableSchemas, type TableName, type Trace } from '../../../../core/trace/model.ts'
import type { RunFile } from '../run-file.ts'
import { blockRows, magic, packBlock, qscopeVersion } from './layout.ts'

const tableNames = Object.keys(tableSchemas) as TableName[]

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4)
  bytes.writeUInt32LE(value)
  return bytes
}

function jsonBlock(value: unknown): Buffer {
  const json = Buffer.from(JSON.stringify(value))
  return Buffer.concat([uint32(json.length), json])
}

function* traceBlocks(trace: Trace): Generator<Uint8Array> {
  const { strings, devices, queues, threads, processes, regions, sites, signatures, has, notes, endNs } = trace
  const header = { strings, devices, queues, threads, processes, regions, sites, signatures, has, notes, endNs }
  yield jsonBlock({ header, rows: Object.fromEntries(tableNames.map((table) => [table, trace[table].length])) })
  for (const table of tableNames) {
    for (const name of Object.keys(tableSchemas[table])) {
      const column = (trace[table] as unknown as Record<string, Column>)[name]
      for (let row = 0; row < trace[table].length; row += blockRows) {
        yield packBlock(bytesOf(column.subarray(row, row + blockRows)), column.BYTES_PER_ELEMENT)
      }
    }
  }
}

function* blocks({ repetitions, ...run }: RunFile): Generator<Uint8Array> {
  yield jsonBlock({
    ...run,
    repetitions: repetitions.map(({ warmup, complete, wallNs }) => ({ warmup, complete, wallNs })),
    tables: tableSchemas,
  })
  for (const repetition of repetitions) yield* traceBlocks(repetition.trace)
}

/** Reads each repetition's `trace` once and in order, so that may be a getter that loads it. */
export async function* writeQscope(run: RunFile): AsyncGenerator<Uint8Array> {
  yield Buffer.concat([magic, uint32(qscopeVersion)])
  const params = { [constants.ZSTD_c_checksumFlag]: 1, [constants.ZSTD_c_compressionLevel]: 5 }
  yield* pipeline(blocks(run), createZstdCompress({ params, chunkSize: 1 << 18 }), () => {})
}
