import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { afterAll } from 'vitest'
import { figuresOf } from '../../src/core/analysis/figures/figures.ts'
import { defaultScope, wholeRun } from '../../src/core/trace/scope.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { writeChromeTrace } from '../../src/main/library/formats/chrome/write.ts'
import { writeCsv } from '../../src/main/library/formats/csv/write.ts'
import { checkTrace } from '../../src/main/library/formats/qscope/check.ts'
import { writeQscope } from '../../src/main/library/formats/qscope/write.ts'
import { readRunFile } from '../support/files.ts'
import { temporaryFolder } from '../support/scratch.ts'
import { readerOf } from '../../src/core/run-reader.ts'

export const scratch = temporaryFolder(afterAll)

export function fileWith(content, name = 'input') {
  writeFileSync(join(scratch, name), content)
  return join(scratch, name)
}

/** Whatever an importer makes must pass the checks that a .qscope file of it would face. */
export async function traceOf(content) {
  const { trace } = (await readRunFile(fileWith(content))).repetitions[0]
  checkTrace(sourceOf(trace))
  return trace
}

export const csvOf = (trace, scope = wholeRun) =>
  Buffer.concat([...writeCsv([{ repetition: 0, open: () => readerOf(trace) }], scope)]).toString()

export const chromeOf = (trace, scope = wholeRun) =>
  Buffer.concat([...writeChromeTrace(readerOf(trace), scope, 'run')]).toString()

/** Without `startNs`, which depends on where the axis begins. */
export const figures = (trace) =>
  figuresOf(sourceOf(trace), defaultScope(trace)).map((device) => ({ ...device, startNs: 0 }))

export const namesOf = (trace, table = 'commands') =>
  Array.from(trace[table].name, (name: number) => trace.strings[name])

export const qscopeBytes = (traces, more = {}) =>
  buffer(
    writeQscope({
      name: 'run',
      notes: '',
      status: 'complete',
      origin: { type: 'file', fileName: 'run', format: 'test' },
      details: {},
      repetitions: traces.map((trace) => ({
        open: () => sourceOf(trace),
        warmup: false,
        complete: true,
        wallNs: null,
      })),
      ...more,
    }),
  )
