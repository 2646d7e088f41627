import { readFileSync } from 'node:fs'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { InputError } from '../../src/core/errors.ts'
import { commandDetails } from '../../src/core/queries/details.ts'
import { markdownOf } from '../../src/core/report/markdown.ts'
import { runReport } from '../../src/core/report/run-report.ts'
import { SvgSurface } from '../../src/core/report/svg-surface.ts'
import { figureOf } from '../../src/core/report/typeset.ts'
import { linksOf } from '../../src/core/timeline/links.ts'
import { tableSchemas } from '../../src/core/trace/model.ts'
import { defaultScope } from '../../src/core/trace/scope.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { checkTrace } from '../../src/main/library/formats/qscope/check.ts'
import { readRunFile } from '../support/files.ts'
import { examplePath } from '../support/examples.ts'
import { expectModestMemory } from '../support/memory.ts'
import { richTrace } from './rich-run.ts'
import { chromeOf, csvOf, fileWith, qscopeBytes } from './support.ts'
import { OpenRun } from '../../src/core/open-run.ts'
import { memoryCache } from '../../src/core/byte-cache.ts'
import { opened } from '../support/opened.ts'

// A damaged file gives a refusal, or a run on which everything else works.

const numRuns = Number(process.env.FUZZ_RUNS ?? 300)
const measure = (text) => text.length * 6

function exercise(trace, file) {
  checkTrace(sourceOf(trace))
  const scope = defaultScope(trace)
  const open = new OpenRun(sourceOf(trace), memoryCache(), () => ({ status: file.status, calibrations: [] }))
  const analysed = opened(trace, { status: file.status })
  const summary = analysed.summary(scope)
  for (let command = 0; command < trace.commands.length; command++) {
    analysed.whyHere(command)
    linksOf(open, open.timeline().info, command)
    commandDetails(open.source, command)
  }
  const run = { ...file, createdAt: '', repetitions: [] }
  const report = runReport({ run, repetition: 0, open, scope, summary })
  figureOf(report, measure).draw(new SvgSurface(measure))
  expect(markdownOf(report)).toContain('## Findings')
  expect(JSON.parse(chromeOf(trace)).traceEvents.length).toBeGreaterThan(0)
  expect(csvOf(trace)).toMatch(/^id,/)
}

async function outcomeOf(content) {
  const file = await readRunFile(fileWith(content)).catch((error) => {
    if (!(error instanceof InputError)) throw error
  })
  for (const { trace } of file?.repetitions ?? []) exercise(trace, file)
  expectModestMemory()
  return file ? 'accepted' : 'refused'
}

async function fuzz(damage, contentOf) {
  const outcomes = new Set()
  const check = async (drawn) => void outcomes.add(await outcomeOf(await contentOf(drawn)))
  await fc.assert(fc.property(damage, check), { numRuns })
  expect([...outcomes].sort()).toEqual(['accepted', 'refused'])
}

const anywhere = fc.noBias(fc.nat())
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
const pieces = [...values, ...'",\n{}[]\0\\\xff', '', 'null', 'true', '{"toString":1}', 'marker', 'kernel', 'unknown']

/** Replaces a value, overwrites a stretch, repeats or drops a line, or cuts the file. */
const edits = fc.array(
  fc.record({
    how: fc.constantFrom('value', 'value', 'value', 'stretch', 'repeat', 'drop', 'cut'),
    at: anywhere,
    piece: fc.constantFrom(...pieces),
  }),
  { maxLength: 4 },
)

function edited(text, { how, at, piece }) {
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

const intercepted = readFileSync(examplePath('h200-intercept-layer.json'), 'utf8').split('\n')
const generic = Array.from({ length: 24 }, (_, i) => {
  const cat = ['kernel', 'gpu_memcpy', 'host'][i % 3]
  return JSON.stringify({ ph: 'XXXBbXEe'[i % 8], pid: 1, tid: i % 3, cat, id: 1, name: 'a', ts: i * 10, dur: 15 })
})

test.each([
  ['a recorded CSV file', readFileSync(examplePath('h100-three-queues-pinned.csv'), 'utf8')],
  ['a CSV file with every column', csvOf(richTrace({ hangs: true }))],
  ['our Chrome trace', chromeOf(richTrace({ hangs: true }))],
  ['an intercept layer trace', intercepted.filter((line, at) => at < 8 || /"id":\d}/.test(line)).join('\n')],
  ['another Chrome trace', `{"traceEvents":[\n${generic.join(',\n')}]}`],
])('damage to %s', async (_, text) => {
  await fuzz(edits, (changes) => Buffer.from(changes.reduce(edited, text), 'latin1'))
})

test('damage to the bytes of a .qscope file', async () => {
  const bytes = await qscopeBytes([richTrace()])
  await fuzz(edits, (changes) => Buffer.from(changes.reduce(edited, bytes.toString('latin1')), 'latin1'))
})

test('a well-formed .qscope file with wrong values', async () => {
  const originals = [richTrace(), richTrace({ hangs: true })]
  const columns = Object.entries(tableSchemas).flatMap(([table, schema]) =>
    Object.keys(schema).map((name) => [table, name]),
  )
  const change = fc.record({
    column: fc.noBias(fc.constantFrom(...columns)),
    row: anywhere,
    value: fc.oneof(
      fc.integer({ min: -3, max: 20 }),
      fc.constantFrom(NaN, Infinity, 0.5, 255, 1e7, 2 ** 31, 2 ** 53, 1e300),
    ),
  })
  const header = fc.record({ endNs: fc.constantFrom(0, 2 ** 53 - 1), notes: fc.constant([]) }, { requiredKeys: [] })
  await fuzz(fc.tuple(fc.nat(1), header, fc.array(change, { maxLength: 3 })), ([original, fields, changes]) => {
    const trace = { ...structuredClone(originals[original]), ...fields }
    for (const {
      column: [table, name],
      row,
      value,
    } of changes) {
      const column = trace[table][name]
      column[row % column.length] = column instanceof BigUint64Array ? BigInt(row) ** 2n : value
    }
    return qscopeBytes([trace])
  })
})
