import { readFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { examplePath } from '../support/examples.ts'
import { figures, namesOf, traceOf } from './support.ts'

describe('rocprof', () => {
  const origin = 20_000_000_000_000_000n
  const slice = (pid, name, fromNs, toNs, more = {}) => {
    const [BeginNs, EndNs] = [fromNs, toNs].map((ns) => String(origin + BigInt(ns)))
    const args = { BeginNs, EndNs, pid: '7', ...more }
    return { ph: 'X', name, pid: `${pid}`, tid: '7', ts: BeginNs.slice(0, -3), dur: '1', args }
  }
  const on = (device, stream) => ({ 'dev-id': `${device}`, 'queue-id': '0', 'stream-id': `${stream}` })
  const fileOf = (...events) => traceOf(JSON.stringify({ traceEvents: [{}, ...events] }))
  const load = slice(2, 'hipModuleLoad', 0, 900_000)

  test('copies join their device, to the nanosecond, and host calls are no device time', async () => {
    const trace = await fileOf(
      slice(1, 'CopyDeviceToHost', 5001, 7000, on(2, 2)),
      slice(1, 'CopyHostToDevice', 1000, 2000, on(2, 1)),
      load,
      slice(8, 'scale', 3000, 6003, on(2, 1)),
      slice(5, '<barrier packet>', 7000, 9000, on(2, 1)),
    )
    expect(figures(trace)).toMatchObject([
      { name: 'GPU 2', spanNs: 6000, computeNs: 3003, toDeviceNs: 1000, fromDeviceNs: 1999, overlapNs: 1002 },
    ])
    expect(namesOf(trace)).toEqual(['CopyHostToDevice', 'scale', 'CopyDeviceToHost', '<barrier packet>'])
    expect(namesOf(trace, 'calls')).toEqual(['hipModuleLoad'])
  })

  test('a copy that names no device belongs to the only one, and leaves several without a verdict', async () => {
    const events = [slice(1, 'async-copy', 0, 1000), slice(6, 'scale', 0, 1000, { 'gpu-id': '0', 'queue-id': '1' })]
    expect(figures(await fileOf(...events))).toMatchObject([{ verdict: 'overlapped' }])
    const several = await fileOf(...events, slice(7, 'scale', 0, 1000, { 'gpu-id': '1' }))
    expect(new Set(figures(several).map(({ verdict }) => verdict))).toEqual(new Set(['unknown']))
  })

  test('a file of host calls says so', async () =>
    expect((await fileOf(load)).notes[0]).toMatch(/holds no device commands/))
})

describe('PyTorch', () => {
  const host = { ph: 'X', pid: 9, tid: 9, cat: 'cpu_op', name: 'matmul', ts: 0, dur: 5e6 }

  test('a lone kernel is all the compute, on a device named by its label', async () => {
    const events = [
      host,
      { ph: 'X', pid: 0, tid: 7, cat: 'kernel', name: 'gemm', ts: 10, dur: 1.76 },
      { ph: 'X', pid: 0, tid: 7, cat: 'gpu_user_annotation', name: 'step', ts: 5, dur: 100 },
      { ph: 'M', pid: 0, name: 'process_name', args: { name: 'python3' } },
      { ph: 'M', pid: 0, name: 'process_labels', args: { labels: 'GPU 0' } },
    ]
    expect(figures(await traceOf(JSON.stringify(events)))).toMatchObject([
      { name: 'GPU 0', computeNs: 1760, verdict: 'not-applicable' },
    ])
  })

  test('a run on the host alone says so', async () =>
    expect((await traceOf(JSON.stringify([host]))).notes[0]).toMatch(/holds no device commands/))
})

test('XRT gives each command its four times, its queue and its call', async () => {
  const kernel = 'KERNEL|card-0|binary|scale|1:1:1'
  const trace = await traceOf(`Timeline Trace
Tool version: 2020.1

Time_msec,Name,Event,Address_Port,Size,Latency_cycles,Start_cycles,End_cycles,Latency_usec,Start_msec,End_msec,
1,clEnqueueMigrateMemObjects|77,START,,,,,,,,,,,0,
1.1,WRITE_BUFFER,QUEUE,0X0|bank0,4096,,,,,,,,,
1.2,clEnqueueMigrateMemObjects|77,END,,,,,,,,,,,0,
1.3,clEnqueueTask|88,START,,,,,,,,,,,1,
1.4,${kernel}|all,QUEUE,0X1,1,,,,,,,,,
1.5,clEnqueueTask|88,END,,,,,,,,,,,1,
1.6,WRITE_BUFFER,SUBMIT,0X0|bank0,4096,,,,,,,,,
1.7,${kernel}|all,SUBMIT,0X1,1,,,,,,,,,
2,WRITE_BUFFER,START,0X0|bank0|0X7f00,4096,,,,,,,2,None,
3,${kernel}|all,START,0X1,1,,,,,,,3,None,
4,WRITE_BUFFER,END,0X0|bank0|0X7f00,4096,,,,,,,2,None,
5.000001,${kernel}|all,END,0X1,1,,,,,,,3,None,
3.1,${kernel}|scale_1,START,,1,1,
4.9,${kernel}|scale_1,END,,1,1,
3.2,Kernel_Read|card-0|binary|scale|scale_1|m_axi|DDR,Read,in,16,15,1,2,0.06,3.2,3.3,
Footer,begin
Device,card-0,begin
`)
  const { queuedNs, submitNs, startNs, endNs, queue, call, bytes } = trace.commands
  expect([queuedNs, submitNs, startNs, endNs, queue, call, bytes].map((column) => [...column])).toEqual([
    [1e5, 4e5],
    [6e5, 7e5],
    [1e6, 2e6],
    [3e6, 4_000_001],
    [0, 1],
    [0, 1],
    [4096, NaN],
  ])
  expect(namesOf(trace)).toEqual(['WRITE_BUFFER', 'scale'])
  expect(figures(trace)).toMatchObject([{ name: 'card-0', overlapNs: 1e6, verdict: 'partial' }])
})

test('a gzipped trace that was cut gives its whole events', async () => {
  const text = readFileSync(examplePath('h200-intercept-layer.json'))
  const zipped = gzipSync(text)
  const [whole, cut] = [await traceOf(text), await traceOf(zipped.subarray(0, zipped.length >> 1))]
  expect(cut.commands.length).toBeGreaterThan(whole.commands.length / 4)
  expect(namesOf(cut, 'calls').slice(0, 500)).toEqual(namesOf(whole, 'calls').slice(0, 500))
  expect(cut.notes[0]).toMatch(/ends early/)
})
