import type { Column, Schema } from '../../../../core/columns/table.ts'
import { blockRows } from '../../../../core/trace/source.ts'

// A .qscope file is the magic, a 32-bit version, and one Zstandard stream. docs/formats.md describes what that holds.

export const magic = Buffer.from('\x89QSCOPE\n', 'latin1')
export const preambleBytes = magic.length + 4

export const hasMagic = (head: Buffer): boolean => magic.equals(head.subarray(0, magic.length))

/** A file's columns and their types, by table. */
export type FileTables = Readonly<Record<string, Schema>>

/** One block of one column. */
export interface FileBlock {
  readonly table: string
  readonly name: string
  readonly first: number
  readonly column: Column
}

/** The columns of a repetition in the order of a file: by block, then by table. */
export function* blocksInOrder<Table extends string>(
  tables: readonly Table[],
  lengths: Readonly<Record<Table, number>>,
) {
  const longest = Math.max(0, ...tables.map((table) => lengths[table]))
  for (let first = 0; first < longest; first += blockRows) {
    const parts = tables.map((table) => ({ table, first, length: Math.min(lengths[table] - first, blockRows) }))
    yield parts.filter(({ length }) => length > 0)
  }
}
