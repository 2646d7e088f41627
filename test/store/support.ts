import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { bytesOf } from '../../src/core/columns/table.ts'
import { tableSchemas } from '../../src/core/trace/model.ts'
import { Library } from '../../src/main/library/store/library.ts'
import { scratchFolder } from '../support/cli.ts'

/** Closes with the test. */
export function scratchLibrary(path = join(scratchFolder(), 'library.db')) {
  const library = Library.open(path)
  onTestFinished(() => library.close())
  return library
}

export function addTraces(library, name, ...traces) {
  const origin = { type: 'file', fileName: name, format: 'test' }
  return library.addRun(
    { name, origin },
    traces.map((trace) => ({ trace })),
  )
}

/** Of every column and the header. */
export function digestOf(trace, { header = true } = {}) {
  const hash = createHash('sha256')
  for (const key of Object.keys(trace).sort()) {
    if (key in tableSchemas)
      for (const column of Object.keys(tableSchemas[key])) hash.update(bytesOf(trace[key][column]))
    else if (header) hash.update(JSON.stringify(trace[key]))
  }
  return hash.digest('hex')
}
