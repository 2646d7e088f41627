import { describe, expect, test } from 'vitest'
import { capture, loaders, programs, rulesOf, timedCount } from './support.ts'

const compile = programs()
const plugin = () => compile('stamps', ['-shared', '-fPIC'], 'stamps.so')

function expectOwnStamps({ run, trace }) {
  expect(run.status, run.output).toBe('complete')
  const { queued, submit, start, end } = trace.raw
  const ours = Array.from(queued, (_, i) => `${queued[i]} ${submit[i]} ${start[i]} ${end[i]}`)
  expect(ours).toHaveLength(600)
  expect(ours).toEqual(run.output.trimEnd().split('\n'))
}

describe.each(Object.keys(loaders))('under %s', (name) => {
  test('a linked program has its own timestamps, digit for digit, once each', async () => {
    const captured = await capture([compile('stamps')], loaders[name]())
    expectOwnStamps(captured)
    expect(rulesOf(captured.summary, 'error')).toEqual([])
  })

  test('so has a plug-in whose libraries are private', async () => {
    expectOwnStamps(await capture([compile('plugin-host'), plugin()], loaders[name]()))
  })

  test('the program keeps the loader that it would have had', async () => {
    const { path, environment } = loaders[name]()
    const { run: traced } = await capture(
      ['sh', '-c', 'LD_DEBUG=libs "$0" 2>&1 | grep "init: .*libOpenCL"', compile('stamps')],
      { environment },
    )
    expect(traced.status).toBe('complete')
    expect(traced.output.includes('cuda-opencl')).toBe(path.includes('cuda-opencl'))
    expect(traced.output.trimEnd().split('\n')).toHaveLength(1)
  })

  test.each(['name', 'path'])('a program opens OpenCL by %s', async (by) => {
    const { path, environment } = loaders[name]()
    const { run, trace } = await capture([compile('dynamic'), by === 'path' ? path : 'libOpenCL.so.1'], { environment })
    expect(run.status, run.output).toBe('complete')
    expect([trace.commands.length, timedCount(trace)]).toEqual([5, 5])
  })

  test('threads, contexts, devices, forks and a launcher', async () => {
    const environment = { ...loaders[name]().environment, POCL_DEVICES: 'pthread pthread' }
    const { run, trace, summary } = await capture(['sh', '-c', '"$0"; exit $?', compile('crowd')], {
      environment,
      timing: 'all',
    })
    expect(run.status, run.output).toBe('complete')
    expect(timedCount(trace)).toBe(3 * 4 * 1001)
    expect(trace.commands.length).toBe(3 * 4 * 1001)
    expect(trace.processes.map(({ name }) => name)).toEqual(['crowd', 'crowd', 'crowd'])
    expect(trace.devices).toHaveLength(2)
    expect(trace.threads.filter(({ name }) => name === 'worker')).toHaveLength(12)
    for (const process of [0, 1, 2]) expect(trace.queues.filter((queue) => queue.process === process)).toHaveLength(4)
    expect(rulesOf(summary, 'error')).toEqual([])
  })
})

test('a plug-in that bypasses preloading is reached as a layer', async () => {
  expectOwnStamps(await capture([compile('plugin-host'), plugin(), 'deep']))
})

test('a launcher that leaves the program in the background is waited for', async () => {
  const { run, trace } = await capture(['sh', '-c', '"$0" & exit 0', compile('stamps')])
  expect(run.status).toBe('complete')
  expect(timedCount(trace)).toBe(600)
})

test('no OpenCL call is a failure that says why', async () => {
  const { run } = await capture(['true'])
  expect(run).toMatchObject({ status: 'failed', exitCode: 0, error: expect.stringMatching(/^No OpenCL call was seen/) })
})

test('a program that finds no platform is told apart from one that never looked', async () => {
  const script = '"$0"; exit 0'
  const { run } = await capture(['sh', '-c', script, compile('stamps')], { environment: { OCL_ICD_VENDORS: '/none' } })
  expect(run).toMatchObject({ status: 'failed', error: expect.stringMatching(/loaded OpenCL but enqueued no command/) })
})
