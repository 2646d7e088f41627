import { sum } from 'd3'
import { expect, test } from 'vitest'
import { shapedTrace } from '../../bench/support/shapes.ts'
import { wallTitle } from '../../src/core/queries/usage-tables.ts'
import { RecordingState } from '../../src/main/record/stream/format.ts'
import { opened } from '../support/opened.ts'
import { ingested } from '../support/stream.ts'
import { ms, Program, us } from './support.ts'

/** The clocks' fit may stretch the host's times by a few parts in a million. */
const inMicroseconds = ({ parts }) =>
  Object.fromEntries(Object.entries(parts).map(([part, ns]) => [part, Math.round(ns / us)]))

test('every part of a process, from its start to its end', () => {
  const program = new Program({ startedAt: 400 * us })
  program.build(50 * ms)
  const kernel = program.kernel('step')
  const buffer = program.buffer(64, { ns: 3 * ms })
  program.work(7 * ms)
  program.run(kernel, 20 * ms)
  program.call('clEnqueueReadBuffer', 2 * ms, {
    queue: program.queue,
    memory: buffer,
    size: 64,
    host: 4096,
    blocking: true,
  })
  program.call('recorder', 30 * us)
  program.release(buffer, ms)
  program.stream.describe('process', 0, { endedAt: program.stream.now + 5 * ms })
  const wall = program.open().wall()
  expect(inMicroseconds(wall)).toEqual({
    startUpNs: 601,
    buildNs: 50_001,
    allocationNs: 4000,
    deviceWaitNs: 22_001,
    otherCallsNs: 1,
    hostNs: 12_000,
    recorderNs: 30,
  })
  expect(wall).toMatchObject({ totalNs: sum(Object.values(wall.parts)), fromProcessStart: true, builds: 1 })
})

test('a worker that enqueues gets the builds from before it began, and not those made beside it', () => {
  const program = new Program()
  program.build(40 * ms)
  const launch = { queue: program.queue, kernel: program.kernel('step'), dimensions: 1, global: [64], thread: 2 }
  program.call('clEnqueueNDRangeKernel', us, launch)
  program.build(9 * ms)
  program.call('clEnqueueNDRangeKernel', us, launch)
  const wall = program.open().wall()
  expect(inMicroseconds(wall)).toMatchObject({ buildNs: 40_001, hostNs: 9000, otherCallsNs: 2 })
  expect(wall).toMatchObject({ thread: 1, fromProcessStart: false })
})

test("what recording costs is the recorder's, and neither the program's nor the driver's", () => {
  const program = new Program()
  program.stream.describe('costs', 0, { callNs: 2000, eventNs: 600 })
  const kernel = program.kernel('step')
  for (let i = 0; i < 10; i++) {
    program.work(ms)
    program.run(kernel, ms)
  }
  expect(inMicroseconds(program.open().wall())).toMatchObject({
    recorderNs: 22 * 2 + 6,
    hostNs: 10_000 - 44,
    otherCallsNs: 4,
  })
})

test('time in which the recording was paused is left out', () => {
  const program = new Program({ startedAt: 1 })
  const kernel = program.kernel('step')
  program.run(kernel, ms)
  program.stream.record('state', [program.stream.now, RecordingState.paused])
  program.work(500 * ms)
  program.stream.record('state', [program.stream.now, RecordingState.on])
  program.work(3 * ms)
  program.run(kernel, ms)
  program.stream.record('state', [program.stream.now, RecordingState.ended])
  program.stream.describe('process', 0, { endedAt: program.stream.now + 900 * ms })
  expect(inMicroseconds(program.open().wall())).toMatchObject({ hostNs: 3000, deviceWaitNs: 2002 })
})

test('so is a pause from the start, though the recorder did some work in it', () => {
  const program = new Program({
    startedAt: 1,
    beforeSetUp(stream) {
      stream.record('state', [stream.now, RecordingState.paused]).call('recorder', {})
      stream.record('state', [(stream.now += 3000 * ms), RecordingState.on])
    },
  })
  program.run(program.kernel('step'), ms)
  const run = program.open()
  expect(run.wall()).toMatchObject({ fromProcessStart: false, parts: { hostNs: 0 } })
  expect(run.header.endNs).toBeLessThan(2 * ms)
})

test("a trace without the host's waits has no wall time", () => {
  const trace = shapedTrace('dense', 9)
  expect(opened({ ...trace, has: { ...trace.has, synchronization: false } }).wall()).toBeNull()
})

test('with several processes, the time is said to be that of one', () => {
  const streamOf = (pid, launches) => {
    const program = new Program({ startedAt: 1 })
    program.stream.pid = pid
    const kernel = program.kernel('step')
    for (let i = 0; i < launches; i++) program.run(kernel, ms)
    return program.stream
  }
  const wall = opened(ingested([streamOf(11, 1), streamOf(12, 3)])).wall()
  expect([wall.pid, wallTitle(wall)]).toEqual([12, "The busiest process's wall time"])
  expect(wallTitle(opened(ingested(streamOf(11, 1))).wall())).toBe('Wall time')
})
