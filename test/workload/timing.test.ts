import { expect, test } from 'vitest'
import { openRun } from '../../src/main/library/open.ts'
import { pricedDriver, programs } from '../capture/support.ts'
import { bench, useEnvironment } from './support.ts'

const compile = programs()

test("where events are dear, a workload's headline says that timing inflates its figures", async () => {
  useEnvironment(pricedDriver(compile, 300))
  const workloads = bench()
  const { run, trace } = await workloads.run(
    `const data = cl.buffer('data', Int32Array, 16)
    const add = cl.build('k.cl').kernel('add').setArgs(data, data, 1)
    const queue = cl.queue('launches')
    for (let i = 0; i < 500; i++) queue.run(add, { global: 16 })
    await queue.finish()`,
    { warmup: 1 },
  )
  expect(trace.costs.eventNs).toBeGreaterThan(150_000)
  expect(openRun(workloads.library, run).summary().headline).toMatch(/Timing and recording inflate these figures/)
})
