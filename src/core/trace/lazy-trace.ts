import type { Column, RowReader } from '../columns/table.ts'
import type { TableName, Trace } from './model.ts'
import { columnNames, tableNames, type TraceSource } from './source.ts'

function lazyTable(source: TraceSource, table: TableName): object {
  const length = source.lengths[table]
  const loaded = new Map<string, Column>()
  const read: RowReader['readRows'] = (name, from, to) =>
    loaded.get(name)?.subarray(from, to) ?? source.load(table, [name as never], from, to)[name as never]
  const result = Object.defineProperty({ length }, 'readRows', { value: read })
  for (const name of columnNames(table)) {
    const get = () => loaded.get(name) ?? loaded.set(name, read(name, 0, length)).get(name)
    Object.defineProperty(result, name, { get, enumerable: true })
  }
  return result
}

/** @deprecated For code that does not read through a source yet. Each column loads whole on first use. */
export function lazyTrace(source: TraceSource): Trace {
  return {
    ...source.header,
    ...Object.fromEntries(tableNames.map((table) => [table, lazyTable(source, table)])),
  } as Trace
}
