import { readFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { examplePath } from '../support/examples.ts'
import { figures, namesOf, traceOf } from './support.ts'
import { rocprofSample, slice, xrtSample } from './vendor-samples.ts'

describe('rocprof', () => {
  const fileOf = (...events) => traceOf(JSON.stringify({ traceEvents: [{}, ...events] }))
  const load = slice(2, 'hipModuleLoad', 0, 900_000)

  test('copies join their device, to the nanosecond, and host calls are no device time', async () => {
    const trace = await traceOf(rocprofSample)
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
  const trace = await traceOf(xrtSample)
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

test.each([
  ['semicolons and decimal commas', (text) => text.replaceAll(',', ';').replaceAll(/(?<=\d)\.(?=\d)/g, ',')],
  ['tabs', (text) => text.replaceAll(',', '\t')],
  ['quotes', (text) => text.replaceAll(/[^,\n]+/g, '"$&"')],
  ['carriage returns', (text) => text.replaceAll('\n', '\r')],
  ['grouped digits', (text) => text.replaceAll('4096', '"4,096"')],
])('an XRT timeline that a spreadsheet saved with %s reads the same', async (_, saved) => {
  expect(await traceOf(saved(xrtSample))).toEqual(await traceOf(xrtSample))
})

test('an XRT call that ends before it starts is refused by its line', async () => {
  await expect(traceOf(xrtSample.replace('1.5,clEnqueueTask', '1.25,clEnqueueTask'))).rejects.toThrow(
    /Line 10: The call "clEnqueueTask" has its END before its START/,
  )
})

test("XRT's transfers of buffers that were already in place are left out", async () => {
  const kernel = 'KERNEL|card-0|binary|scale|1:1:1|all'
  const trace = await traceOf(`Time_msec,Name,Event,Address_Port,Size,
1,WRITE_BUFFER,START,0X0|bank0|0X7f00,4096,,,,,,,0,None,
1.1,clEnqueueTask|88,START,,,,,,,,,,,1,
1.2,WRITE_BUFFER,QUEUE,0X0|bank0,4096,,,,,,,,,
1.3,${kernel},QUEUE,0X1,1,,,,,,,,,
1.4,clEnqueueTask|88,END,,,,,,,,,,,1,
2,WRITE_BUFFER,END,0X0|bank0|0X7f00,4096,,,,,,,0,1,
2.1,WRITE_BUFFER,SUBMIT,0X0|bank0,4096,,,,,,,,,
2.2,WRITE_BUFFER,END,0X0|bank0|0X7f00,4096,,,,,,,1,2,
3,${kernel},START,0X1,1,,,,,,,2,None,
5,${kernel},END,0X1,1,,,,,,,2,None,
`)
  expect([namesOf(trace), [...trace.commands.call]]).toEqual([
    ['WRITE_BUFFER', 'scale'],
    [-1, 0],
  ])
  expect(figures(trace)).toMatchObject([{ computeNs: 2e6, transferNs: 1e6, verdict: 'serial' }])
})

test('a gzipped trace that was cut gives its whole events', async () => {
  const text = readFileSync(examplePath('h200-intercept-layer.json'))
  const zipped = gzipSync(text)
  const [whole, cut] = [await traceOf(text), await traceOf(zipped.subarray(0, zipped.length >> 1))]
  expect(cut.commands.length).toBeGreaterThan(whole.commands.length / 4)
  expect(namesOf(cut, 'calls').slice(0, 500)).toEqual(namesOf(whole, 'calls').slice(0, 500))
  expect(cut.notes[0]).toMatch(/ends early/)
})
