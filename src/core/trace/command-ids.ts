import { firstAbove } from '../columns/order.ts'
import { none } from './model.ts'

// The code knows a command by its row, and the user knows it by its id. The two are equal unless the run was imported
// from a file whose ids leave numbers out, as that of a range does.

/** Parquet and the SQL view hold an id in 32 bits. */
export const maxCommandId = 2 ** 31 - 1

export interface Numbered {
  /** Pairs, one for each place where ids are left out: the rows since the last such place, and how many ids. */
  readonly idGaps?: readonly number[]
}

/** `ids` rise, one for each row. Undefined if they are the rows. */
export function idGapsOf(ids: ArrayLike<number>): number[] | undefined {
  const gaps: number[] = []
  for (let row = 0, lastGap = 0; row < ids.length; row++) {
    const skipped = ids[row] - (row === 0 ? 0 : ids[row - 1] + 1)
    if (skipped === 0) continue
    gaps.push(row - lastGap, skipped)
    lastGap = row
  }
  return gaps.length > 0 ? gaps : undefined
}

/** The first row and the first id of each stretch in which ids follow each other. */
type Stretches = { readonly rows: Float64Array; readonly ids: Float64Array }

const decoded = new WeakMap<readonly number[], Stretches>()

function stretchesOf(gaps: readonly number[]): Stretches {
  const known = decoded.get(gaps)
  if (known) return known
  const [rows, ids] = [new Float64Array(gaps.length / 2 + 1), new Float64Array(gaps.length / 2 + 1)]
  for (let at = 1; at < rows.length; at++) {
    rows[at] = rows[at - 1] + gaps[2 * at - 2]
    ids[at] = ids[at - 1] + gaps[2 * at - 2] + gaps[2 * at - 1]
  }
  decoded.set(gaps, { rows, ids })
  return { rows, ids }
}

/** The id of the command in this row of the run. A negative row, which is no command, stays as it is. */
export function commandId({ idGaps }: Numbered, row: number): number {
  if (!idGaps || row < 0) return row
  const { rows, ids } = stretchesOf(idGaps)
  const at = firstAbove(rows, row) - 1
  return ids[at] + row - rows[at]
}

/** The row of the command with this id, or `none` if the id was left out. It may lie past the run's last row. */
export function commandWithId(numbered: Numbered, id: number): number {
  if (!numbered.idGaps) return id
  const { rows, ids } = stretchesOf(numbered.idGaps)
  const at = firstAbove(ids, id) - 1
  const row = rows[at] + id - ids[at]
  return commandId(numbered, row) === id ? row : none
}

/** A finding as it is printed, with ids for its evidence. */
export const withCommandIds = <Item extends { readonly commands: readonly number[]; readonly origin?: unknown }>(
  numbered: Numbered,
  { origin: _origin, ...item }: Item,
) => ({ ...item, commands: item.commands.map((row) => commandId(numbered, row)) })
