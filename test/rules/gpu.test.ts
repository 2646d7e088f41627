// The correctness rules on runs recorded on an NVIDIA H200.
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readRunFile } from '../support/files.ts'
import { faultsIn, grades } from './faults.ts'
import { variants } from './variants.ts'

async function faultsByRepetition(workload, variant) {
  const { repetitions } = await readRunFile(join(import.meta.dirname, `../fixtures/h200/${workload}-${variant}.qscope`))
  return repetitions.map(({ trace }) => faultsIn(trace))
}

test.each(variants)('%s, %s has %j in every repetition', async (workload, variant, expected) => {
  const repetitions = await faultsByRepetition(workload, variant)
  expect(repetitions.length).toBeGreaterThan(0)
  for (const found of repetitions) expect([...new Set(grades(found))]).toEqual(expected)
})

test.each([
  ['out-of-order', 'they did not run together'],
  ['two-queues', 'they did run together'],
])('spin-wait, %s: %s', async (variant, outcome) => {
  const [[race]] = await faultsByRepetition('spin-wait', variant)
  expect(race.message).toContain(outcome)
})
