import { createHash } from 'node:crypto'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { onTestFinished } from 'vitest'
import { bytesOf } from '../../src/core/columns/table.ts'
import { tableSchemas } from '../../src/core/trace/model.ts'
import { Library } from '../../src/main/library/store/library.ts'
import { temporaryFolder } from '../support/scratch.ts'
import { addRun } from '../support/add-run.ts'

/** Closes with the test. */
export function scratchLibrary(path = join(temporaryFolder(onTestFinished), 'library.db')) {
  const library = Library.open(path)
  onTestFinished(() => library.close())
  return library
}

export function addTraces(library, name, ...traces) {
  const origin = { type: 'file', fileName: name, format: 'test' }
  return addRun(
    library,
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

export const fixture = (name) => join(import.meta.dirname, '../fixtures', name)

export function unpack(name, path) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, gunzipSync(readFileSync(fixture(name))))
  return path
}

/** Version 1 captured a program twice: run 1 to its end, and run 2 until Queuescope was killed. */
export function unpackVersion1Captures(db) {
  unpack('version-1-captures/library.db.gz', db)
  unpack('version-1-captures/killed.qsr.gz', `${db}-work/2/repetition-0/00000002338593873122-4835.qsr`)
}
