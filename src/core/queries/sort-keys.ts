import { commandBlocks } from '../analysis/figures/command-blocks.ts'
import type { RunReader } from '../run-reader.ts'
import { kindNames } from '../trace/model.ts'
import { blockRows, type TraceSource } from '../trace/source.ts'
import { bandwidthColumns, movedBytes } from './bandwidth.ts'

export const sortColumns = ['id', 'name', 'kind', 'queue', 'start', 'duration', 'wait', 'bytes', 'bandwidth'] as const
export type SortColumn = (typeof sortColumns)[number]

export type KeyBounds = readonly [least: number, greatest: number]

export interface SortKeys {
  /** The keys of the commands `[first, end)`: whole numbers, or NaN for none. */
  read(first: number, end: number): Float64Array
  /** Given if, without reading a block, it is known that all its commands have keys, spread between these. */
  boundsOf?(first: number, end: number): KeyBounds | null
}

export function sortKeysOf({ source, remember }: RunReader, column: SortColumn): SortKeys {
  const { header } = source
  switch (column) {
    case 'id':
      return {
        read: (first, end) => keysFrom(end - first, (row) => first + row),
        boundsOf: (first, end) => [first, end - 1],
      }
    case 'name':
      return alphabetical(source, 'name', header.strings)
    case 'kind':
      return alphabetical(source, 'kind', kindNames)
    case 'queue':
      return alphabetical(
        source,
        'queue',
        header.queues.map((queue) => queue.name),
      )
    case 'start': {
      const blocks = commandBlocks(source, remember)
      return {
        read: (first, end) => source.load('commands', ['startNs'], first, end).startNs,
        boundsOf(first) {
          const { firstStartNs, lastStartNs, untimed, untimedEnqueues } = blocks[first / blockRows]
          return untimed > 0 || untimedEnqueues ? null : [firstStartNs, lastStartNs]
        },
      }
    }
    case 'bytes':
      return { read: (first, end) => source.load('commands', ['bytes'], first, end).bytes }
    case 'duration':
      return elapsed(source, 'startNs', 'endNs')
    case 'wait':
      return elapsed(source, 'queuedNs', 'startNs')
    case 'bandwidth':
      return {
        read(first, end) {
          const rows = source.load('commands', bandwidthColumns, first, end)
          const perSecond = (row: number) =>
            (1e9 * (movedBytes(header, rows, row) || NaN)) / (rows.endNs[row] - rows.startNs[row])
          return keysFrom(rows.length, (row) => Math.floor(perSecond(row)))
        },
      }
  }
}

function keysFrom(length: number, keyOf: (row: number) => number): Float64Array {
  const keys = new Float64Array(length)
  for (let row = 0; row < length; row++) keys[row] = keyOf(row)
  return keys
}

function elapsed(source: TraceSource, from: 'queuedNs' | 'startNs', to: 'startNs' | 'endNs'): SortKeys {
  return {
    read(first, end) {
      const { [from]: fromNs, [to]: toNs } = source.load('commands', [from, to], first, end)
      const keys = new Float64Array(end - first)
      for (let row = 0; row < keys.length; row++) keys[row] = toNs[row] - fromNs[row]
      return keys
    },
  }
}

function alphabetical(source: TraceSource, name: 'name' | 'kind' | 'queue', names: readonly string[]): SortKeys {
  const ranks = new Uint32Array(names.length)
  const collator = new Intl.Collator('en', { numeric: true })
  const sorted = [...names.keys()].sort((a, b) => collator.compare(names[a], names[b]))
  sorted.forEach((value, rank) => (ranks[value] = rank))
  return {
    read(first, end) {
      const column = source.load('commands', [name], first, end)[name]
      const keys = new Float64Array(end - first)
      for (let row = 0; row < keys.length; row++) keys[row] = ranks[column[row]]
      return keys
    },
  }
}
