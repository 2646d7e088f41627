import { columnTypes } from '../../src/core/columns/table.ts'
import { tableSchemas } from '../../src/core/trace/model.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { checkTrace } from '../../src/main/library/formats/qscope/check.ts'
import { withRunFile } from '../../src/main/library/formats/read-file.ts'

async function inMemory({ header, lengths, blocks, ...facts }) {
  const trace = { ...header }
  for (const [table, schema] of Object.entries(tableSchemas)) {
    const columns = Object.entries(schema).map(([name, type]) => [name, new columnTypes[type](lengths[table])])
    trace[table] = { ...Object.fromEntries(columns), length: lengths[table] }
  }
  for await (const { table, name, first, column } of blocks) trace[table][name].set(column, first)
  checkTrace(sourceOf(trace))
  return { ...facts, trace }
}

/** A file of any format with its traces in memory, without a library. */
export const readRunFile = (path) =>
  withRunFile(path, {}, async (file) => {
    if (!('stream' in file)) return file
    const { stream, ...run } = file
    return { ...run, repetitions: await Array.fromAsync(stream, inMemory) }
  })
