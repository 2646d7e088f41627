import { WindowTable } from '../columns/window-table.ts'
import { tableSchemas, type TableName } from './model.ts'
import { placedColumns, type PlacedColumn } from './on-axis.ts'
import type { TraceSink } from './source.ts'

const { raw: rawSchema, ...ownSchemas } = tableSchemas
const givenColumns = Object.entries(tableSchemas.commands).filter(([name]) => !placedColumns.includes(name as never))

const schemas = {
  ...ownSchemas,
  /** With `raw`, since the two change together, and with the survey's notes, which are not stored. */
  commands: {
    ...(Object.fromEntries(givenColumns) as Omit<typeof tableSchemas.commands, PlacedColumn>),
    ...rawSchema,
    enterNs: 'f64',
    exitNs: 'f64',
    doneByNs: 'f64',
    surveyed: 'u8',
  },
} as const

export type BuilderTables = { readonly [Name in keyof typeof schemas]: WindowTable<(typeof schemas)[Name]> }

/** Late changes to their stored columns go to the sink. */
export function createTables(sink: TraceSink | undefined): BuilderTables {
  const amend = (table: TableName) => (name: string, row: number, value: number | bigint) => {
    if (name in tableSchemas[table]) sink!.amend(table, name as never, row, value)
    else if (name in rawSchema) sink!.amend('raw', name as never, row, value)
  }
  const tables = Object.entries(schemas).map(([name, schema]) => [
    name,
    new WindowTable(schema, amend(name as TableName)),
  ])
  return Object.fromEntries(tables)
}
