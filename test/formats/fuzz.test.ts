import { readFileSync } from 'node:fs'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { tableSchemas } from '../../src/core/trace/model.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { Acceptance, entriesFor, readAccepted } from '../../src/main/cli/accepted.ts'
import { checkTrace } from '../../src/main/library/formats/qscope/check.ts'
import { examplePath } from '../support/examples.ts'
import { readRunFile } from '../support/files.ts'
import { anywhere, edited, edits, exercise, fuzz, unlessRefused } from './damage.ts'
import { richTrace } from './rich-run.ts'
import { chromeOf, csvOf, fileWith, qscopeBytes } from './support.ts'
import { rocprofSample, xrtSample } from './vendor-samples.ts'

const fuzzFile = (damage, contentOf) =>
  fuzz(damage, async (drawn) => {
    const file = await unlessRefused(readRunFile(fileWith(await contentOf(drawn))))
    for (const { trace } of file?.repetitions ?? []) {
      checkTrace(sourceOf(trace))
      exercise(trace, file)
    }
    return file !== undefined
  })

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
  ['a rocprof trace', rocprofSample],
  ['an XRT timeline', xrtSample],
])('damage to %s', async (_, text) => {
  await fuzzFile(edits, (changes) => Buffer.from(changes.reduce(edited, text), 'latin1'))
})

test('damage to the bytes of a .qscope file', async () => {
  const bytes = await qscopeBytes([richTrace()])
  await fuzzFile(edits, (changes) => Buffer.from(changes.reduce(edited, bytes.toString('latin1')), 'latin1'))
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
  await fuzzFile(fc.tuple(fc.nat(1), header, fc.array(change, { maxLength: 3 })), ([original, fields, changes]) => {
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

test('damage to a file of accepted findings', async () => {
  const spot = (line) => ({ what: 'clFlush', file: 'a.c', function: 'f', code: `clFlush(q[${line % 3}]);` })
  const places = [0, 1, 2, 3].map((line) => ({ rule: 'api-error', at: [spot(line)], identity: `${line}`, title: '' }))
  const text = JSON.stringify({ version: 1, accepted: entriesFor(places) }, null, 2).replaceAll('": ', '":')
  await fuzz(edits, async (changes) => {
    const entries = await unlessRefused(readAccepted(fileWith(Buffer.from(changes.reduce(edited, text), 'latin1'))))
    // No damage accepts a finding of a rule that the file never named.
    expect(new Acceptance(entries ?? []).accepts({ ...places[0], rule: 'buffer-race' })).toBe(false)
    return entries !== undefined
  })
})
