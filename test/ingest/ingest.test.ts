import { appendFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { firstOf } from '../../src/core/columns/table.ts'
import { buildTimeline } from '../../src/core/timeline/build.ts'
import { readLaunch } from '../../src/core/trace/launch.ts'
import { MemorySink } from '../../src/core/trace/memory-sink.ts'
import { Access, CommandFlag, Kind, Role, none } from '../../src/core/trace/model.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { HandleTable, unbound } from '../../src/main/record/ingest/handles.ts'
import { Ingest } from '../../src/main/record/ingest/ingest.ts'
import { scratchFolder } from '../support/cli.ts'
import { expectModestMemory } from '../support/memory.ts'
import { simulate } from '../support/simulate.ts'
import { TestStream, ingested } from '../support/stream.ts'
import { readerOf } from '../../src/core/run-reader.ts'
import { opened } from '../support/opened.ts'

const [queue, buffer, kernel, host] = [0x10000, 0x20000, 0x30000, 0x7f00_0000_0000]

function started() {
  return new TestStream()
    .describe('device', 1, { id: 'a', name: 'GPU', type: 'gpu' })
    .call('clCreateCommandQueue', { device: 1, result: queue })
    .call('clCreateBuffer', { size: 4096, result: buffer })
}

function accessesOf({ commands, accesses }, command) {
  const rows = Array.from({ length: commands.accessesEnd[command] }, (_, row) => row).slice(
    firstOf(commands.accessesEnd, command),
  )
  return rows.map((row) => [accesses.mode[row], accesses.memory[row], accesses.begin[row], accesses.end[row]])
}

test('a recycled handle names its newest object', () => {
  const fill = { queue, memory: buffer, size: 8, result: 9 }
  const trace = ingested(
    started()
      .call('clEnqueueFillBuffer', fill)
      .call('clCreateBuffer', { size: 64, result: buffer })
      .call('clEnqueueFillBuffer', { ...fill, waits: [9] })
      .call('clEnqueueMarkerWithWaitList', { queue, waits: [9], result: 10 }),
  )
  expect([...trace.accesses.memory]).toEqual([0, 1])
  expect([...trace.waits.event]).toEqual([0, 1])
})

test('host memory is pinned only while it is a mapping of a host buffer', () => {
  const write = (at) => ['clEnqueueWriteBuffer', { queue, memory: buffer, size: 8, host: at, result: 9 }]
  const stream = started()
    .call('clCreateBuffer', { flags: 16, size: 4096, result: 0x40000 })
    .call('clEnqueueMapBuffer', { queue, memory: 0x40000, mapFlags: 3, size: 4096, blocking: true, exit: 0 })
    .return({ result: 9, pointer: host })
    .call(...write(host + 100))
    .call(...write(host + 4096))
    .call('clEnqueueUnmapMemObject', { queue, memory: 0x40000, pointer: host, result: 9 })
    .call(...write(host))
    .call('clReleaseMemObject', { memory: 0x40000 })
    .call(...write(host))
  const { flags, detail } = ingested(stream).commands
  expect([1, 2, 4, 5].map((command) => flags[command])).toEqual([
    CommandFlag.pinned,
    CommandFlag.pageable,
    0,
    CommandFlag.pageable,
  ])
  expect(detail[3]).toBe(0)
})

test("a rectangle of a sub-buffer is counted in its root's bytes", () => {
  const rectangle = { origin: [4, 1, 0], region: [8, 3, 1], pitch: [32, 0] }
  const trace = ingested(
    started()
      .call('clCreateSubBuffer', { parent: buffer, offset: 1024, size: 1024, result: 0x40000 })
      .call('clEnqueueReadBufferRect', { queue, memory: 0x40000, ...rectangle, host, result: 9 }),
  )
  expect(accessesOf(trace, 0)).toEqual([
    [Access.read, 1, 1060, 1132],
    [Access.write, 2, host, host + 24],
  ])
  expect([trace.commands.bytes[0], trace.strides.rows[0], trace.accesses.stride[1]]).toEqual([24, 3, none])
})

test('a launch keeps the arguments that it had, and a scalar that equals a handle is no buffer', () => {
  const launch = ['clEnqueueNDRangeKernel', { queue, kernel, dimensions: 2, global: [2 ** 33, 4], result: 9 }]
  const set = (index, size, ...value) => ['clSetKernelArg', { kernel, index, size, value }]
  const trace = ingested(
    started()
      .kernel(kernel, 'scale', ['global const float* in', 'ulong count', 'local float* scratch'])
      .call(...set(0, 8, buffer))
      .call(...set(1, 8, buffer))
      .call(...set(2, 256))
      .call(...launch)
      .call(...launch)
      .call(...set(1, 8, 7))
      .call(...launch),
  )
  const [first, second, third] = trace.commands.detail
  expect(second).toBe(first)
  expect(readLaunch(trace, first)).toMatchObject({
    global: [2 ** 33, 4],
    arguments: [{ type: 'memory', memory: 0 }, { type: 'value' }, { type: 'local', size: 256 }],
  })
  expect(readLaunch(trace, third).arguments[1].bytes[0]).toBe(7)
  expect(accessesOf(trace, 0)).toEqual([[Access.read | Access.somewhere, 0, 0, 4096]])
})

test('a refused enqueue leaves a failed call and nothing else', () => {
  const trace = ingested(
    started().call('clEnqueueFillBuffer', { queue: 77, memory: 78, size: 8, exit: 0 }).return({ error: -36 }),
  )
  expect([trace.commands.length, trace.accesses.length, trace.queues.length, trace.devices.length]).toEqual([
    0, 0, 1, 1,
  ])
  expect([trace.calls.status[2], trace.calls.target[2], trace.has.everyCall]).toEqual([-36, none, true])
})

test('an object that no recorded call made means that calls are missing', () => {
  expect(ingested(started().call('clEnqueueMarkerWithWaitList', { queue, waits: [55], result: 9 })).has.everyCall).toBe(
    false,
  )
})

test('a polling loop is one call, however long it spins', () => {
  const stream = started().call('clEnqueueMarker', { queue, result: 9 })
  for (let i = 0; i < 1000; i++) stream.call('clGetEventInfo', { event: 9, result: 1 })
  const { calls } = ingested(stream.call('clGetEventInfo', { event: 9, result: 0 }))
  expect([...calls.role.subarray(3)]).toEqual([Role.poll, Role.pollFinished])
  expect(calls.exitNs[3] - calls.enterNs[3]).toBe(100_000)
})

test("processes that share a card share a device, but not a queue's name", () => {
  const other = started()
  other.pid = 2
  const trace = ingested([started(), other.call('clEnqueueBarrier', { queue })])
  expect([trace.devices.length, trace.processes.length, trace.commands.queue[0], trace.commands.kind[0]]).toEqual([
    1,
    2,
    1,
    Kind.barrier,
  ])
  expect(trace.queues.map(({ name }) => name)).toEqual(['queue 0', 'queue 1'])
})

function sampleBytes() {
  let stream
  simulate((cl) => {
    stream = cl.stream
    const [first, second] = [cl.queue('first'), cl.queue('second', { outOfOrder: true })]
    const data = cl.buffer('data')
    const pinned = first.pinnedMemory()
    const gate = cl.userEvent()
    cl.region('work', () => {
      const sent = first.write(data, { host: pinned, after: [gate], line: 3 })
      gate.set()
      cl.callback(second.run('step', { writes: [cl.subBuffer('part', data, 0, 64)], values: [3], after: [sent] }))
      second.barrier()
      cl.poll(second.unmap(second.map(data, 'read', { blocking: true })))
      cl.wait([first.read(data, { host: cl.hostMemory() })])
      second.finish()
    })
  })
  return stream.bytes()
}

test('a stream read as it grows gives the trace of the whole', async () => {
  const bytes = sampleBytes()
  await fc.assert(
    fc.property(fc.array(fc.nat(bytes.length), { maxLength: 6 }), (cuts) => {
      const folder = scratchFolder()
      const sink = new MemorySink()
      const ingest = new Ingest(folder, sink, 4)
      writeFileSync(join(folder, '1.qsr'), '')
      let written = 0
      for (const cut of [...cuts.sort((a, b) => a - b), bytes.length]) {
        appendFileSync(join(folder, '1.qsr'), bytes.subarray(written, (written = cut)))
        ingest.read(true).toArray()
        ingest.publish(5_000_000n)
      }
      ingest.publish()
      expect(sink.trace()).toEqual(ingested(bytes))
    }),
    { numRuns: 30 },
  )
})

test('any truncated or mutated stream gives a trace that can be analysed, drawn and replayed', async () => {
  const bytes = sampleBytes()
  const whole = ingested(bytes)
  const change = fc.tuple(fc.nat(bytes.length - 1), fc.oneof(fc.nat(255), fc.constantFrom(0, 1, 255)))
  await fc.assert(
    fc.property(fc.array(change, { maxLength: 5 }), fc.option(fc.nat(bytes.length), { freq: 2 }), (changes, cut) => {
      const mutated = Buffer.from(bytes.subarray(0, cut ?? undefined))
      for (const [at, value] of changes) mutated[at] = value
      const trace = ingested(mutated)
      const circumstances = { status: 'interrupted', calibrations: [] }
      const run = opened(trace, circumstances)
      buildTimeline(readerOf(trace))
      run.predictor(wholeRun).prediction()
      expect(run.summary(wholeRun).headline).not.toMatch(/NaN|undefined/)
      expectModestMemory()
      if (changes.length === 0)
        expect(trace.commands.kind).toEqual(whole.commands.kind.subarray(0, trace.commands.length))
    }),
    { numRuns: 3000 },
  )
})

test('damage is reported, and what came before it is kept', () => {
  const trace = ingested(started().call('clEnqueueMarker', { queue, result: 9 }).record('call', [1], 9999))
  expect(trace.commands.length).toBe(1)
  expect(trace.notes).toEqual([expect.stringMatching(/damaged at byte \d+/)])
})

test('the handle table is a map', async () => {
  await fc.assert(
    fc.property(
      fc.array(
        fc.tuple(
          fc.oneof(fc.integer({ min: 1, max: 300 }), fc.integer({ min: 1, max: 2 ** 52 })),
          fc.integer({ min: -9, max: 9 }),
        ),
        { maxLength: 400, size: 'max' },
      ),
      (entries) => {
        const table = new HandleTable()
        for (const [handle, value] of entries) table.set(handle, value)
        const map = new Map(entries)
        expect([...map.keys(), 301].map((handle) => table.get(handle))).toEqual([
          ...map.values(),
          map.get(301) ?? unbound,
        ])
      },
    ),
  )
})
