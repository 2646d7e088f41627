import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { overheadSentence } from '../../src/core/compare/overhead.ts'
import { resolveParameters, shortValue, valueFor } from '../../src/core/workload/parameters.ts'

const size = { name: 'size', default: 4, gpu: 64, min: 1, max: 2 ** 30, integer: true }
const parameters = [size, { name: 'variant', default: 'a', choices: ['a', 'b'] }, { name: 'fast', default: false }]
const workload = { name: 'w', parameters }

test('defaults follow the device, and given text takes the type of its parameter', () => {
  expect(resolveParameters(workload, {}, { type: 'gpu' })).toEqual({ size: 64, variant: 'a', fast: false })
  expect(resolveParameters(workload, { size: '2k', fast: 'true' }, { type: 'gpu' })).toEqual({
    size: 2048,
    variant: 'a',
    fast: true,
  })
})

test.each([
  [{ size: '' }, 'a number'],
  [{ size: 'M' }, 'a number'],
  [{ size: '1.5' }, 'a whole number'],
  [{ size: '0' }, 'at least 1'],
  [{ size: '2G' }, 'at most'],
  [{ variant: 'c' }, 'one of a, b'],
  [{ fast: 'yes' }, 'true or false'],
  [{ toString: '1' }, 'no parameter'],
])('%j is refused', (given, message) => expect(() => resolveParameters(workload, given)).toThrow(message))

test('a number reads back from its short form', async () => {
  const multiple = fc.tuple(fc.integer(), fc.nat(4)).map(([factor, power]) => factor * 1024 ** power)
  const number = fc.oneof(multiple, fc.double({ noNaN: true, noDefaultInfinity: true }))
  await fc.assert(fc.property(number, (value) => valueFor({ name: 'x', default: 0 }, shortValue(value)) === value))
})

test.each([
  [[150, 151, 152, 153, 154], /slowed the work by 49%: 152 ns with it, 102 ns without. That is large/],
  [[106, 107, 108, 109, 110], /slowed the work by 6%: 108 ns with it, 102 ns without.$/],
  [[90, 101, 103, 105, 130], /no measurable slowdown.*could hide in the noise/],
  [[150, 151], /takes 5 repetitions/],
  [[], /could not be measured/],
])("the profiler's effect, for %j", (profiledNs, sentence) => {
  expect(overheadSentence({ profiledNs, unprofiledNs: [100, 101, 102, 103, 104] })).toMatch(sentence)
})
