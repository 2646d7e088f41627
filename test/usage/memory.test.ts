import { max } from 'd3'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { CurveWriter } from '../../src/core/analysis/usage/live-bytes.ts'
import { lanesOf } from '../../src/core/timeline/model.ts'
import { Api, RecordingState } from '../../src/main/record/stream/format.ts'
import { opened } from '../support/opened.ts'
import { ingested } from '../support/stream.ts'
import { copyHostPointer, MiB, ms, Program, us } from './support.ts'

test('the peak and what is left equal those of counting references, in blocks of any size', async () => {
  const step = fc.record({
    act: fc.constantFrom('create', 'create', 'part', 'retain', 'release', 'release'),
    pick: fc.nat(),
    size: fc.integer({ min: 1, max: 99 }),
  })
  await fc.assert(
    fc.property(fc.array(step, { minLength: 1, maxLength: 60, size: 'max' }), (steps) => {
      const program = new Program()
      const objects = []
      const liveBytes = () =>
        [...new Set(objects.filter(({ references }) => references > 0).map((each) => each.parent ?? each))].reduce(
          (sum, { size }) => sum + size,
          0,
        )
      let peakBytes = 0
      for (const { act, pick, size } of steps) {
        const held = objects.filter(({ references }) => references > 0)
        const object = held[pick % held.length]
        if (act === 'create' || !object) objects.push({ handle: program.buffer(size), size, references: 1 })
        else if (act === 'part' && !object.parent)
          objects.push({
            handle: program.call('clCreateSubBuffer', us, { parent: object.handle, size: 1 }),
            parent: object,
            references: 1,
          })
        else {
          object.references += act === 'retain' ? 1 : -1
          program.call(act === 'retain' ? 'clRetainMemObject' : 'clReleaseMemObject', us, { memory: object.handle })
        }
        peakBytes = Math.max(peakBytes, liveBytes())
      }
      const [memory] = opened(ingested(program.stream, undefined, 4)).memory()
      expect(memory).toMatchObject({ peakBytes, unreleasedBytes: liveBytes() })
      expect([max(memory.curve.bytes), memory.curve.bytes.at(-1)]).toEqual([peakBytes, liveBytes()])
    }),
    { numRuns: 60 },
  )
})

test('a long curve stays short, and keeps its spike and its end', () => {
  const writer = new CurveWriter()
  for (let i = 0; i < 100_000; i++) writer.add(i * 10, i === 54_321 ? 999 : 1 + (i >> 16))
  const { timesNs, bytes } = writer.curve()
  expect(timesNs.length).toBeLessThan(2100)
  expect([timesNs[bytes.indexOf(999)], bytes[bytes.indexOf(999) + 1], bytes.at(-1)]).toEqual([543_210, 1, 2])
})

test('the largest buffers name their lines, and copied bytes are counted', () => {
  const program = new Program()
  program.release(program.buffer(8 * MiB, { line: 21, flags: copyHostPointer }))
  for (let i = 0; i < 3; i++) program.buffer(MiB, { line: 22 })
  program.call('clSVMFree', us, { pointer: program.call('clSVMAlloc', us, { size: 2 * MiB, line: 23 }) })
  program.run(program.kernel('step'), ms)
  const open = program.open()
  const [memory] = open.memory()
  expect(memory).toMatchObject({
    peakBytes: 8 * MiB,
    unreleasedBytes: 3 * MiB,
    unreleasedCount: 3,
    uploadedBytes: 8 * MiB,
  })
  expect(memory.largest.slice(0, 2)).toMatchObject([{ site: 'main.c:21' }, { site: 'main.c:23', bytes: 2 * MiB }])
  expect(
    program
      .rows('memory')
      .map(({ name, count, peakBytes, unreleasedBytes }) => [name, count, peakBytes / MiB, unreleasedBytes / MiB]),
  ).toEqual([
    ['main.c:21', 1, 8, 0],
    ['main.c:22', 3, 3, 3],
    ['main.c:23', 1, 2, 0],
  ])
  expect(lanesOf(open.timeline().info).find(({ type }) => type === 'memory').note).toBe('peak 8 MiB')
})

test('each device is charged with the memory that its commands use', () => {
  const program = new Program()
  program.stream.describe('device', 8, { name: 'Other card', type: 'gpu' })
  const queues = [program.queue, program.call('clCreateCommandQueue', us, { device: 8 })]
  const [first, second, both] = [100, 20, 3].map((size) => program.buffer(size))
  for (const [queue, memory] of [
    [queues[0], first],
    [queues[1], second],
    [queues[0], both],
    [queues[1], both],
  ])
    program.call('clEnqueueFillBuffer', us, { queue, memory, size: 1 })
  expect(program.open().memory()).toMatchObject([
    { label: 'Card', peakBytes: 103 },
    { label: 'Other card', peakBytes: 23 },
  ])
})

test('memory that outlasts a pause counts, and what came and went in it does not', () => {
  const program = new Program()
  const paused = (api, result, ...words) =>
    program.stream.record('pausedCall', [1, 1, 1, result, 0, ...words], Api[api])
  const early = program.buffer(500)
  program.stream.record('state', [program.stream.now, RecordingState.paused])
  for (let handle = 1; handle <= 9; handle++) {
    paused('clCreateBuffer', handle, 0, 1000, 0)
    paused('clReleaseMemObject', 0, handle)
  }
  paused('clReleaseMemObject', 0, early)
  paused('clCreateBuffer', 10, 0, 70, 0)
  program.work(ms)
  program.stream.record('state', [program.stream.now, RecordingState.on])
  program.buffer(4)
  expect(program.open().memory()).toMatchObject([{ peakBytes: 500, unreleasedBytes: 74, allocations: 3 }])
})

test('a run that does not say what it released claims no peak', () => {
  const program = new Program()
  program.release(program.buffer(MiB))
  const trace = ingested(program.stream)
  const old = opened({ ...trace, has: { ...trace.has, memoryLifetimes: undefined } })
  expect(old.memory()).toMatchObject([{ peakBytes: null, unreleasedBytes: null, curve: null, allocatedBytes: MiB }])
})
