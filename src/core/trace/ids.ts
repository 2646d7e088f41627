import { firstAbove } from '../columns/order.ts'
import { none, type Trace } from './model.ts'

export type NumberedTable = 'commands' | 'calls' | 'accesses' | 'memories' | 'userEvents' | 'kernels'

/** A place in a trace: after this many calls and commands. */
export interface Position {
  readonly call: number
  readonly command: number
}

/** Some rows of a run, renumbered so that every index in them points into the excerpt itself. */
export type Excerpt = Trace & {
  /** By row: the row of the run, ascending. */
  readonly ids: Readonly<Record<NumberedTable, Int32Array>>
}

/** The number by which the user and the rest of the run know a row. `none` stays `none`. */
export function runId(trace: Trace | Excerpt, table: NumberedTable, row: number): number {
  return 'ids' in trace && row !== none ? trace.ids[table][row] : row
}

/** The excerpt's row for a row of the run, or `none` if it was left out. */
export function rowOf({ ids }: Excerpt, table: NumberedTable, id: number): number {
  const row = firstAbove(ids[table], id) - 1
  return ids[table][row] === id ? row : none
}
