// scripts/test-drivers repeats this file on other drivers.
import { expect, test } from 'vitest'
import { traitsOf } from '../../src/core/analysis/device/traits.ts'
import { Status } from '../../src/core/trace/model.ts'
import { grades, liveFaultsIn } from '../rules/faults.ts'
import { variants } from '../rules/variants.ts'
import { stoppingAtHang } from '../support/stopping.ts'
import { bench } from './support.ts'

const sizes = {
  'double-buffer': { elements: 4099, steps: 5 },
  'ping-pong': { cells: 1000, steps: 7 },
  'spin-wait': { spins: 100_000 },
  'shared-input': { pixels: 5000 },
  'row-cache': { width: 1000, rows: 23 },
}

test.each(variants)('%s as %s computes its result, and its faults are %j', async (workload, variant, faults) => {
  const { run, trace } = await bench().runNamed(workload, { params: { ...sizes[workload], variant } })
  expect([run.status, run.error]).toEqual(['complete', undefined])
  expect(run.checks.some(({ passed, mayFail }) => passed && !mayFail)).toBe(true)
  const found = liveFaultsIn(trace)
  expect([...new Set(grades(found))]).toEqual(faults)
  if (workload === 'spin-wait' && found.length > 0) expect(found[0].fix).toMatch(/^If kernel "spin" #\d+ loops until/)
  if (workload === 'shared-input' && found.length > 0) {
    const hazards = found.map(({ message }) => /\w+ after \w+/.exec(message)[0])
    expect(hazards.sort()).toEqual(['read after write', 'write after read'])
  }
})

test('spin-wait with no bound hangs, and the report names the kernel', async () => {
  const observers = stoppingAtHang()
  const params = { variant: 'sequential', spins: 0 }
  const { run, trace } = await bench().runNamed('spin-wait', { params, device: 'cpu', observers })
  const found = liveFaultsIn(trace, run.status)
  expect([run.status, ...grades(found)]).toEqual(['cancelled', 'error hang'])
  const [state, status] = traitsOf(trace.devices[0]).queriesBlock
    ? ['was never seen to finish', Status.unseen]
    : ['started and has not ended', Status.running]
  for (const { message } of [observers.signal.reason, found[0]])
    expect(message).toMatch(new RegExp(`waits for kernel "spin" .* which ${state}`))
  expect(trace.commands.status[trace.commands.length - 2]).toBe(status)
})
