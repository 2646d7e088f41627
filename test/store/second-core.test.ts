import { expect, test } from 'vitest'
import { columnNames, sourceOf, tableNames } from '../../src/core/trace/source.ts'
import { openRun } from '../../src/main/library/open.ts'
import { onSecondCore } from '../../src/main/service/second-core.ts'
import { simulate } from '../support/simulate.ts'
import { scratchLibrary } from './support.ts'

test('the faults that a thread finds before a repetition is finished are those of the finished run', async () => {
  const source = sourceOf(
    simulate((cl) => {
      const [upload, compute, input] = [cl.queue('upload'), cl.queue('compute'), cl.buffer('input')]
      upload.write(input)
      compute.run('scale', { reads: [input] })
    }),
  )
  const library = scratchLibrary()
  const draft = library.beginRun({ name: 'racing', origin: { type: 'file' } })
  const writer = draft.beginRepetition()
  for (const table of tableNames) writer.write(table, source.load(table, columnNames(table), 0, source.lengths[table]))
  writer.publish(source.header, source.lengths)
  const early = await onSecondCore(library, 'verdict.faultsOfComplete', { trace: { run: draft.id, repetition: 0 } })
  writer.finish({ complete: true, wallNs: null })
  draft.finish('complete')

  expect(early.map(({ rule }) => rule)).toContain('buffer-race')
  expect(early).toEqual(openRun(library, library.run(draft.id)).faults())
})
