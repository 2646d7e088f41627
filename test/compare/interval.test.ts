import { randomExponential, randomLcg, randomLogNormal, randomNormal } from 'd3'
import { expect, test } from 'vitest'
import { ratioOf, verdictOf } from '../../src/core/compare/interval.ts'

const trials = 2000

/** Timing noise of about 5%, in the forms that it takes. */
const noises = {
  normal: (random) => randomNormal.source(random)(1, 0.05),
  skewed: (random) => {
    const delay = randomExponential.source(random)(20)
    return () => 1 + delay()
  },
  'with outliers': (random) => {
    const usual = randomLogNormal.source(random)(0, 0.04)
    return () => usual() * (random() < 0.02 ? 3 : 1)
  },
  'two modes': (random) => () => (random() < 0.5 ? 1 : 1.1) + 0.01 * random(),
}

function shareOf(noise, repetitions, change, accept) {
  const draw = noise(randomLcg(0.42))
  const sample = (scale) => Array.from({ length: repetitions }, () => Math.round(1e7 * scale * draw()))
  return Array.from({ length: trials }, () => ratioOf(sample(1), sample(change))).filter(accept).length / trials
}

const cases = Object.keys(noises).flatMap((noise) => [5, 10, 30].map((repetitions) => [noise, repetitions]))

test.each(cases)(
  '%s noise, %i repetitions: one distribution is called different at most once in twenty',
  (noise, repetitions) => {
    const different = (ratio) => ['faster', 'slower'].includes(verdictOf(ratio))
    expect(shareOf(noises[noise], repetitions, 1, different)).toBeLessThanOrEqual(0.05)
  },
)

test.each(cases)('%s noise, %i repetitions: a change of a fifth is found', (noise, repetitions) => {
  const least = repetitions === 5 ? 0.85 : 0.99
  expect(shareOf(noises[noise], repetitions, 1.2, (ratio) => verdictOf(ratio) === 'slower')).toBeGreaterThan(least)
  expect(shareOf(noises[noise], repetitions, 0.8, (ratio) => verdictOf(ratio) === 'faster')).toBeGreaterThan(least)
})

test.each([5, 12, 30])('with %i repetitions the interval holds the true ratio about 19 times in 20', (repetitions) => {
  const covered = shareOf(noises.skewed, repetitions, 1.5, ({ interval: [low, high] }) => low <= 1.5 && high >= 1.5)
  expect(covered).toBeGreaterThan(0.94)
  expect(covered).toBeLessThan(0.985)
})

test.each([
  [5, 5, 2],
  [5, 8, 6],
  [10, 10, 23],
  [20, 20, 127],
])('%i against %i drops the %i pairs of the Mann-Whitney table', (m, n, dropped) => {
  const random = randomLcg(0.1)
  const [first, second] = [m, n].map((length) => Array.from({ length }, () => 1 + random()))
  const pairs = first.flatMap((a) => second.map((b) => b / a)).sort((a, b) => a - b)
  expect(ratioOf(first, second).interval).toEqual([pairs[dropped], pairs.at(-1 - dropped)])
})

test('too few repetitions give a ratio but no verdict, and a zero gives neither', () => {
  expect(ratioOf([10, 10, 10, 10, 10], [5, 5, 5, 5])).toEqual({ ratio: 0.5, interval: null })
  expect(verdictOf(ratioOf([10], [5]))).toBe('inconclusive')
  expect([ratioOf([], [1]), ratioOf([1], [0])]).toEqual([null, null])
})

test('a certain change within 3% is no change', () => {
  expect(verdictOf(ratioOf([1000, 1001, 1002, 1003, 1004], [1020, 1021, 1022, 1023, 1024]))).toBe('no-change')
})
