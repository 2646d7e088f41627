/** A table in words, which the window, the terminal and the reports each lay out in their own way. */
export interface TextTable {
  readonly title: string
  readonly columns: readonly { readonly title: string; readonly numeric: boolean }[]
  readonly rows: readonly (readonly string[])[]
}

export const noValue = '–'

export const cell = (value: number | null | undefined, format: (value: number) => string): string =>
  typeof value === 'number' && !Number.isNaN(value) ? format(value) : noValue

export interface TextColumn<Row> {
  readonly title: string
  readonly numeric?: boolean
  text(row: Row): string
}

/** Leaves out the columns in which no row has a value. */
export function textTable<Row>(title: string, columns: readonly TextColumn<Row>[], rows: readonly Row[]): TextTable {
  const filled = columns.filter((column) => rows.some((row) => column.text(row) !== noValue))
  return {
    title,
    columns: filled.map((column) => ({ title: column.title, numeric: column.numeric ?? false })),
    rows: rows.map((row) => filled.map((column) => column.text(row))),
  }
}
