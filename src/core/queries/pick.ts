import { rowsOf, type Column } from '../columns/table.ts'

// A stored table loads a whole column on first use: 80 MB for one value, in a run of ten million commands.

/** Rows this close together are cheaper to read in one piece. */
const nearby = 32_768

type ColumnName<T> = Exclude<keyof T, 'length'> & string

export function valueAt<T extends { length: number }>(table: T, name: ColumnName<T>, row: number): number {
  return (rowsOf(table, name, row, row + 1) as Float64Array)[0]
}

/** A row's part `[from, to)` of a child table, from the column of where each part ends. */
export function childRows<T extends { length: number }>(table: T, ends: ColumnName<T>, row: number): [number, number] {
  return [row === 0 ? 0 : valueAt(table, ends, row - 1), valueAt(table, ends, row)]
}

/** Short columns that hold only these rows, in this order. */
export function pickRows<T extends { length: number }, Name extends ColumnName<T>>(
  table: T,
  names: readonly Name[],
  rows: readonly number[],
): Pick<T, Name> {
  const stretches = [...Map.groupBy(rows.keys(), (place) => Math.floor(rows[place] / nearby)).values()]
  const pick = (name: Name) => {
    const ofItsType = (rowsOf(table, name, 0, 0) as Column).constructor as new (length: number) => Column
    const values = new ofItsType(rows.length)
    for (const places of stretches) {
      const wanted = places.map((place) => rows[place])
      const from = Math.min(...wanted)
      const read = rowsOf(table, name, from, Math.max(...wanted) + 1) as Column
      for (const place of places) values[place] = read[rows[place] - from]
    }
    return values
  }
  return Object.fromEntries(names.map((name) => [name, pick(name)])) as Pick<T, Name>
}
