import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { shapedTrace } from '../../bench/support/shapes.ts'
import { InputError } from '../../src/core/errors.ts'
import { stepToMatch } from '../../src/core/queries/command-table.ts'
import { exactTerm, parseSearch, searchExamples } from '../../src/core/queries/search-terms.ts'
import { matchCommands } from '../../src/core/queries/search.ts'
import { CommandFlag } from '../../src/core/trace/model.ts'
import { traceOf, idsMatching } from './traces.ts'
import { readerOf } from '../../src/core/run-reader.ts'

const found = (trace, text) => idsMatching(trace, text)

const trace = traceOf([
  { kind: 'write', name: 'clEnqueueWriteBuffer', start: 0, ns: 1500, bytes: 4096, flags: CommandFlag.pageable },
  { kind: 'kernel', name: 'blur', queue: 1, start: 9000, ns: 1000 },
  { kind: 'kernel', name: 'ns::Blur<3>', queue: 2, start: 3000, ns: 2_000_000 },
  { kind: 'read', name: 'clEnqueueReadBuffer', queue: 1, bytes: 64, flags: CommandFlag.blocking },
])

test.each([
  ['', [0, 1, 2, 3]],
  ['BLUR', [1, 2]],
  ['ns::blur<3>', [2]],
  ['name="blur"', [1]],
  ['upload', [0]],
  ['kernel', [1, 2]],
  ['queue:"queue 10" kind:read', [3]],
  ['"queue 9', [2]],
  ['device:card -kind:kernel', [0, 3]],
  ['>1us', [0, 2]],
  ['>= 1 µs <1.5ms', [0, 1]],
  ['<4KiB', [3]],
  ['<=4kib', [0, 3]],
  ['is:pageable', [0]],
  ['is:untimed is:blocking is:from-device is:transfer', [3]],
  ['#2', [2]],
  ['#99', []],
  ['constructor', []],
  ['<lambda>', []],
])('%j finds %j', (text, ids) => {
  expect(found(trace, text)).toEqual(ids)
  expect(matchCommands(readerOf(trace), text).count).toBe(ids.length)
})

test('buffers and regions are found by name', () => {
  const pipeline = { ...shapedTrace('dense', 9), regions: [{ name: 'warm', firstCommand: 1, endCommand: 3 }] }
  expect(found(pipeline, 'buffer="output 1"')).toEqual([4, 5])
  expect(found(pipeline, '"input 0"')).toEqual([0, 1, 6, 7])
  expect(found(pipeline, 'region:warm')).toEqual([1, 2])
})

test('a malformed term says what to write', () => {
  expect(() => parseSearch('>5')).toThrow(/such as 1.5ms or 64KiB/)
  expect(() => parseSearch('kind:kernal')).toThrow(/one of kernel, write/)
  for (const [example] of searchExamples) expect(parseSearch(example)).not.toEqual([])
})

test('any text is either terms or an input error, and any name can be quoted', async () => {
  const pieces = fc.constantFrom('"', '\\', ' ', '\n', '-', '>', '=', ':', '#', '1', 'ms', 'name', 'is', 'x')
  await fc.assert(
    fc.property(fc.string({ unit: pieces }), (text) => {
      expect(parseSearch(exactTerm('name', text))).toEqual([
        { type: 'text', field: 'name', text, whole: true, negated: false },
      ])
      try {
        matchCommands(readerOf(trace), text)
      } catch (error) {
        expect(error).toBeInstanceOf(InputError)
      }
    }),
    { numRuns: 1000 },
  )
})

test('next and previous go through the matches by start time, from any command, and go round', () => {
  const step = (from, direction) => stepToMatch(readerOf(trace), 'blur', from, direction).match
  expect([step(null, 1), step(2, 1), step(1, 1)]).toEqual([
    { command: 2, position: 0 },
    { command: 1, position: 1 },
    { command: 2, position: 0 },
  ])
  expect([step(null, -1), step(2, -1), step(0, 1), step(0, -1), step(3, 1)].map((match) => match.command)).toEqual([
    1, 1, 2, 1, 2,
  ])
  expect(stepToMatch(readerOf(trace), 'nothing', 1, 1)).toEqual({ total: 0, match: null })
})
