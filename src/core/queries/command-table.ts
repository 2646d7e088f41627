import { commandsOfScope } from '../analysis/figures/scope-commands.ts'
import type { RunReader } from '../run-reader.ts'
import { CommandSet } from '../trace/command-set.ts'
import { pickRows } from '../trace/pick.ts'
import type { Scope } from '../trace/scope.ts'
import type { TraceSource } from '../trace/source.ts'
import { movedBytes } from './bandwidth.ts'
import { CommandOrder } from './command-order.ts'
import { matchCommands } from './search.ts'
import { sortKeysOf, type SortColumn } from './sort-keys.ts'

/** Which commands a table lists, and in what order. */
export interface Listing {
  readonly scope: Scope
  readonly search: string
  /** If given, no other command is listed. */
  readonly among?: readonly number[]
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

function tableOrder(run: RunReader, listing: Listing): CommandOrder {
  const { scope, search, among, column, descending } = listing
  return run.kept('table-order', listing, () => {
    const found = matchCommands(run, search).intersection(commandsOfScope(run.source, scope, run.remember))
    const listed = among ? found.intersection(CommandSet.of(run.source.lengths.commands, among)) : found
    return new CommandOrder(listed, sortKeysOf(run, column), descending)
  })
}

const searchOrder = (run: RunReader, search: string): CommandOrder =>
  run.kept('search-order', search, () => new CommandOrder(matchCommands(run, search), sortKeysOf(run, 'start'), false))

const rowColumns = ['name', 'kind', 'direction', 'queue', 'timing', 'queuedNs', 'startNs', 'endNs', 'bytes'] as const

export function commandRows(source: TraceSource, ids: readonly number[]): CommandRow[] {
  const { header } = source
  const columns = pickRows(source, 'commands', rowColumns, ids)
  const { name, kind, direction, queue, timing, queuedNs, startNs, endNs, bytes } = columns
  return ids.map((id, row) => ({
    id,
    name: header.strings[name[row]],
    kind: kind[row],
    direction: direction[row],
    queue: header.queues[queue[row]].name,
    timing: timing[row],
    startNs: startNs[row],
    durationNs: endNs[row] - startNs[row],
    waitNs: startNs[row] - queuedNs[row],
    bytes: bytes[row],
    bandwidth: (movedBytes(header, columns, row) || NaN) / (endNs[row] - startNs[row]),
  }))
}

export function commandPage(run: RunReader, listing: Listing, offset: number, count: number): CommandPage {
  const order = tableOrder(run, listing)
  return { total: order.length, offset, rows: commandRows(run.source, order.slice(offset, offset + count)) }
}

/** Null when the listing leaves the command out. */
export function positionInListing(run: RunReader, listing: Listing, command: number): number | null {
  const order = tableOrder(run, listing)
  return order.includes(command) ? order.positionOf(command) : null
}

/** The match that starts next after `from`, or last before it, going round at the ends. */
export function stepToMatch(run: RunReader, search: string, from: number | null, step: 1 | -1): SearchStep {
  const order = searchOrder(run, search)
  const total = order.length
  if (total === 0) return { total, match: null }
  const before = from === null ? 0 : order.positionOf(from)
  const ahead = from !== null && order.includes(from) ? before + 1 : before
  const position = (step === 1 ? ahead : before - 1 + total) % total
  return { total, match: { command: order.slice(position, position + 1)[0], position } }
}
