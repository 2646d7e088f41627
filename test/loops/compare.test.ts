import { join } from 'node:path'
import { expect, test } from 'vitest'
import { compareStored } from '../../src/main/library/compare/stored.ts'
import { importFile } from '../../src/main/library/formats/import.ts'
import { openRun } from '../../src/main/library/open.ts'
import { scratchLibrary } from '../store/support.ts'

test('a comparison and a prediction lead with the loop, and give iterations no interval of their own', async () => {
  const library = scratchLibrary()
  const open = (name) =>
    importFile(library, join(import.meta.dirname, `../fixtures/h200-predictions/${name}.qscope`), {})
  const [serial, overlapped] = [await open('c-serial-0.9'), await open('c-overlap-0.9')]
  const { sentence, first, figures } = compareStored(library, serial, overlapped)
  expect(sentence).toMatch(/^The loop is 1\.97× faster \(.*\): overlap rose/)
  expect(first).toMatchObject({ scope: 'loop', iterations: 26, spansNs: { length: 5 } })
  expect(figures.map(({ name }) => name)).toContain('iteration')
  const run = openRun(library, serial)
  expect(run.predictor(run.scope('run')).prediction().outlook).toMatch(
    /should take the loop from .* An iteration would/,
  )
})
