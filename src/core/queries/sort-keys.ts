import { kindNames, type Trace } from '../trace/model.ts'
import { MovedBytes } from './bandwidth.ts'

export const sortColumns = ['id', 'name', 'kind', 'queue', 'start', 'duration', 'wait', 'bytes', 'bandwidth'] as const
export type SortColumn = (typeof sortColumns)[number]

/**
 * Writes the keys of the commands `[from, to)` to the start of `keys`: whole numbers, or NaN for none. A block at a
 * time, because a call per command would cost more than the rest of a pass.
 */
export type KeyReader = (from: number, to: number, keys: Float64Array) => void

const collator = new Intl.Collator('en', { numeric: true })

export function keyReader(trace: Trace, column: SortColumn): KeyReader {
  const { commands } = trace
  switch (column) {
    case 'id':
      return (from, to, keys) => {
        for (let command = from; command < to; command++) keys[command - from] = command
      }
    case 'name':
      return alphabetical(commands.name, trace.strings)
    case 'kind':
      return alphabetical(commands.kind, kindNames)
    case 'queue':
      return alphabetical(
        commands.queue,
        trace.queues.map((queue) => queue.name),
      )
    case 'start':
      return (from, to, keys) => keys.set(commands.startNs.subarray(from, to))
    case 'bytes':
      return (from, to, keys) => keys.set(commands.bytes.subarray(from, to))
    case 'duration':
      return elapsed(commands.startNs, commands.endNs)
    case 'wait':
      return elapsed(commands.queuedNs, commands.startNs)
    case 'bandwidth': {
      const { startNs, endNs } = commands
      const movedBytes = new MovedBytes(trace, commands)
      return (from, to, keys) => {
        for (let command = from; command < to; command++) {
          const moved = movedBytes.of(command)
          keys[command - from] = moved > 0 ? Math.floor((1e9 * moved) / (endNs[command] - startNs[command])) : NaN
        }
      }
    }
  }
}

function elapsed(fromNs: Float64Array, toNs: Float64Array): KeyReader {
  return (from, to, keys) => {
    for (let command = from; command < to; command++) keys[command - from] = toNs[command] - fromNs[command]
  }
}

function alphabetical(column: Uint8Array | Uint32Array, names: readonly string[]): KeyReader {
  const ranks = new Uint32Array(names.length)
  const sorted = [...names.keys()].sort((a, b) => collator.compare(names[a], names[b]))
  sorted.forEach((name, rank) => (ranks[name] = rank))
  return (from, to, keys) => {
    for (let command = from; command < to; command++) keys[command - from] = ranks[column[command]]
  }
}
