import type { Trace } from '../trace/model.ts'
import { commandsInScope, type Scope } from '../trace/scope.ts'
import { MovedBytes } from './bandwidth.ts'
import { CommandOrder } from './command-order.ts'
import { lastAnswer } from './last-answer.ts'
import { pickRows } from './pick.ts'
import { matchCommands, narrowed } from './search.ts'
import { keyReader, type SortColumn } from './sort-keys.ts'

/** Which commands a table lists, and in what order. */
export interface Listing {
  readonly scope: Scope
  readonly search: string
  readonly column: SortColumn
  readonly descending: boolean
}

/** Times, sizes and bandwidth are NaN when unknown. */
export interface CommandRow {
  readonly id: number
  readonly name: string
  readonly kind: number
  readonly direction: number
  readonly queue: string
  readonly timing: number
  readonly startNs: number
  readonly durationNs: number
  /** From QUEUED to START. */
  readonly waitNs: number
  readonly bytes: number
  readonly bandwidth: number
}

export interface CommandPage {
  /** Of the whole listing. */
  readonly total: number
  readonly offset: number
  readonly rows: readonly CommandRow[]
}

export interface SearchStep {
  readonly total: number
  /** Null when nothing matches. */
  readonly match: { readonly command: number; readonly position: number } | null
}

const tableOrder = lastAnswer((trace, { scope, search, column, descending }: Listing) => {
  const found = matchCommands(trace, search)
  const matches = scope.type === 'run' ? found : narrowed(found, commandsInScope(trace, scope))
  return new CommandOrder(matches, keyReader(trace, column), descending)
})

const searchOrder = lastAnswer(
  (trace, search: string) => new CommandOrder(matchCommands(trace, search), keyReader(trace, 'start'), false),
)

const rowColumns = ['name', 'kind', 'direction', 'queue', 'timing', 'queuedNs', 'startNs', 'endNs', 'bytes'] as const

export function commandRows(trace: Trace, ids: readonly number[]): CommandRow[] {
  const columns = pickRows(trace.commands, rowColumns, ids)
  const { name, kind, direction, queue, timing, queuedNs, startNs, endNs, bytes } = columns
  const movedBytes = new MovedBytes(trace, columns)
  return ids.map((id, row) => ({
    id,
    name: trace.strings[name[row]],
    kind: kind[row],
    direction: direction[row],
    queue: trace.queues[queue[row]].name,
    timing: timing[row],
    startNs: startNs[row],
    durationNs: endNs[row] - startNs[row],
    waitNs: startNs[row] - queuedNs[row],
    bytes: bytes[row],
    bandwidth: (movedBytes.of(row) || NaN) / (endNs[row] - startNs[row]),
  }))
}

export function commandPage(trace: Trace, listing: Listing, offset: number, count: number): CommandPage {
  const order = tableOrder(trace, listing)
  return { total: order.length, offset, rows: commandRows(trace, order.slice(offset, offset + count)) }
}

/** Null when the listing leaves the command out. */
export function positionInListing(trace: Trace, listing: Listing, command: number): number | null {
  const order = tableOrder(trace, listing)
  return order.includes(command) ? order.positionOf(command) : null
}

/** The match that starts next after `from`, or last before it, going round at the ends. */
export function stepToMatch(trace: Trace, search: string, from: number | null, step: 1 | -1): SearchStep {
  const order = searchOrder(trace, search)
  const total = order.length
  if (total === 0) return { total, match: null }
  const before = from === null ? 0 : order.positionOf(from)
  const ahead = from !== null && order.includes(from) ? before + 1 : before
  const position = (step === 1 ? ahead : before - 1 + total) % total
  return { total, match: { command: order.slice(position, position + 1)[0], position } }
}
