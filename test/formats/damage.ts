// What the fuzz tests share. Damaged input gives a refusal, or a run on which everything else works.
import * as fc from 'fast-check'
import { expect } from 'vitest'
import { InputError } from '../../src/core/errors.ts'
import { commandDetails } from '../../src/core/queries/details.ts'
import { markdownOf } from '../../src/core/report/markdown.ts'
import { runReport } from '../../src/core/report/run-report.ts'
import { SvgSurface } from '../../src/core/report/svg-surface.ts'
import { figureOf } from '../../src/core/report/typeset.ts'
import { linksOf } from '../../src/core/timeline/links.ts'
import { defaultScope } from '../../src/core/trace/scope.ts'
import { expectModestMemory } from '../support/memory.ts'
import { opened } from '../support/opened.ts'
import { chromeOf, csvOf } from './support.ts'

const measure = (text) => text.length * 6

/** Analyses, draws and exports a trace of this run. */
export function exercise(trace, run) {
  const scope = defaultScope(trace)
  const open = opened(trace, { status: run.status })
  const summary = open.summary(scope)
  for (let command = 0; command < trace.commands.length; command++) {
    open.whyHere(command)
    linksOf(open, open.timeline().info, command)
    commandDetails(open.source, command)
  }
  const report = runReport({ run: { ...run, createdAt: '', repetitions: [] }, repetition: 0, open, scope, summary })
  figureOf(report, measure).draw(new SvgSurface(measure))
  expect(markdownOf(report)).toContain('## Findings')
  expect(JSON.parse(chromeOf(trace)).traceEvents.length).toBeGreaterThan(0)
  expect(csvOf(trace)).toMatch(/^id,/)
}

/** Nothing if the input was refused with a message for the user. */
export const unlessRefused = (reading) =>
  reading.catch((error) => {
    if (!(error instanceof InputError)) throw error
  })

/** `accepts` says whether the damaged input was taken. Both must happen. FUZZ_RUNS and FUZZ_SEED search further. */
export async function fuzz(damage, accepts, runs = 300) {
  const outcomes = new Set()
  async function check(drawn) {
    outcomes.add((await accepts(drawn)) ? 'accepted' : 'refused')
    expectModestMemory()
  }
  const { FUZZ_RUNS = runs, FUZZ_SEED } = process.env
  await fc.assert(fc.property(damage, check), {
    numRuns: Number(FUZZ_RUNS),
    ...(FUZZ_SEED && { seed: Number(FUZZ_SEED) }),
  })
  expect([...outcomes].sort()).toEqual(['accepted', 'refused'])
}

export const anywhere = fc.noBias(fc.nat())
const values = [
  '0',
  '1',
  '7',
  '-1',
  '0.5',
  '""',
  '1e15',
  '1e400',
  '4294967296',
  '4503599627370496',
  '9999999999999999999',
]
export const pieces = [
  ...values,
  ...'",\n{}[]\0\\\xff',
  '',
  'null',
  'true',
  '{"toString":1}',
  'marker',
  'kernel',
  'unknown',
]

/** Replaces a value, overwrites a stretch, repeats or drops a line, or cuts the file. */
export const edits = fc.array(
  fc.record({
    how: fc.constantFrom('value', 'value', 'value', 'stretch', 'repeat', 'drop', 'cut'),
    at: anywhere,
    piece: fc.constantFrom(...pieces),
  }),
  { maxLength: 4 },
)

export function edited(text, { how, at, piece }) {
  const place = at % (text.length + 1)
  const lines = text.split('\n')
  switch (how) {
    case 'value': {
      const found = [...text.matchAll(/(?<=[:,])("[^"]*"(?!:)|[\w.-]+)/g)]
      const { index = 0, 0: value = '' } = found[at % found.length] ?? {}
      return text.slice(0, index) + piece + text.slice(index + value.length)
    }
    case 'stretch':
      return text.slice(0, place) + piece + text.slice(place + (at % 5))
    case 'repeat':
      return lines.toSpliced(at % lines.length, 0, lines[(at >> 8) % lines.length]).join('\n')
    case 'drop':
      return lines.toSpliced(at % lines.length, 1).join('\n')
    default:
      return text.slice(0, place)
  }
}
