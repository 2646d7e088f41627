// What the source of AMD's and Intel's GPU runtimes shows, acted out by a layer over PoCL.
import { describe, expect, test } from 'vitest'
import { traitsOf } from '../../src/core/analysis/device/traits.ts'
import { Timing } from '../../src/core/trace/model.ts'
import { bench, useEnvironment } from '../workload/support.ts'
import { capture, habits, programs, rulesOf, timedCount } from './support.ts'

const compile = programs()
const collecting = () => compile('collecting', ['-g', '-rdynamic'])
const fill = "const queue = cl.queue('main'), data = cl.buffer('data', Int32Array, 16)\n"

describe.each(['amd', 'intel'])('GPU=%s', (GPU) => {
  const driver = (more = {}) => habits(compile, { GPU, ...more })

  test('commands on the device clock lie between their enqueues and the waits for them', async () => {
    const { trace } = await capture([compile('endings'), 'finish', 'exit'], { environment: driver() })
    const { startNs, endNs, call } = trace.commands
    const [{ clock }] = trace.devices
    const finish = trace.calls.name.indexOf(trace.strings.indexOf('clFinish'))
    expect([timedCount(trace), Boolean(clock.shiftNs)]).toEqual([10, GPU === 'amd'])
    expect(startNs[0]).toBeGreaterThanOrEqual(trace.calls.enterNs[call[0]] - clock.errorNs)
    expect(endNs[9]).toBeLessThanOrEqual(trace.calls.exitNs[finish] + clock.errorNs)
    expect(traitsOf(trace.devices[0])).toMatchObject({ submitsAtOnce: true, sharesCoresWithHost: false })
  })

  test('a failed command is not complete, though it has timestamps', async () => {
    const { trace, summary } = await capture([collecting(), 'failed_command'], { environment: driver() })
    expect(Array.from(trace.commands.timing)).toEqual([Timing.failed])
    expect(rulesOf(summary, 'error')).toEqual(['api-error'])
  })

  test('nor is it in a workload', async () => {
    useEnvironment(driver())
    const { run, trace } = await bench().run(`${fill}const gate = cl.userEvent()
      queue.fill(data, 1, { after: [gate] })
      gate.set(-5)
      await queue.finish()`)
    expect([run.status, ...trace.commands.timing]).toEqual(['failed', Timing.failed])
  })

  test('the recorder flushes nothing by asking for a status', async () => {
    const { run, trace } = await capture([collecting(), 'never_flushed'], { environment: driver({ NO_FLUSH: '1' }) })
    expect([run.status, ...trace.commands.timing]).toEqual(['complete', Timing.unfinished])
  })
})

test.each([
  ['a UUID', { UUID_BYTE: '1' }, `uuid:${'01'.repeat(16)}`],
  ['a UUID of zeros', { UUID_BYTE: '0' }, 'Intel(R) OpenCL Graphics/0'],
  ['no UUID', {}, 'Intel(R) OpenCL Graphics/0'],
])('a GPU with %s is the same device in a capture and in a workload', async (_, uuid, id) => {
  useEnvironment(habits(compile, { GPU: 'intel', ...uuid }))
  const runs = [await capture([compile('endings'), 'finish', 'exit']), await bench().run(`${fill}queue.fill(data, 1)`)]
  // PoCL works out its memory anew in each process.
  const [captured, run] = runs.map(({ trace }) => ({ ...trace.devices[0], clock: null, memoryBytes: null }))
  expect(captured).toEqual(run)
  expect(captured).toMatchObject({ id, type: 'gpu', unifiedMemory: true, computeUnits: expect.any(Number) })
})

test.each([
  ['AMD Accelerated Parallel Processing', '3608.0 (PAL,LC)'],
  ['Intel(R) OpenCL Graphics', '24.39.31294'],
])('a discrete GPU of %s with driver %s is not taken to submit at once', (platform, driver) => {
  expect(traitsOf({ id: '', name: '', type: 'gpu', platform, driver }).submitsAtOnce).toBe(false)
})
