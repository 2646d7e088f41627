import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Timing } from '../../src/core/trace/model.ts'
import { TestStream, ingested } from '../support/stream.ts'
import { epoch, traceOf } from './support.ts'

/** Commands `gapNs` apart on the host, on a device whose tick is `rate` host nanoseconds. */
const commandsAt = (rate, gapNs, count = 40) =>
  Array.from({ length: count }, (_, i) => {
    const enter = i * gapNs
    const queued = Math.round((enter + 1000 + ((i * 7919) % 3000)) / rate)
    return { enter, exit: enter + 5000, queued, start: queued + 100, end: queued + 1100 }
  })

const durations = ({ commands }) => new Set(commands.endNs.map((end, i) => end - commands.startNs[i]))
const outsideCalls = ({ commands, calls }, slackNs = 0) =>
  [...commands.queuedNs].filter(
    (queued, i) => !(queued >= calls.enterNs[i] - slackNs && queued <= calls.exitNs[i] + slackNs),
  ).length

test('drift under 1% never changes a duration, and every QUEUED stays inside its call', async () => {
  await fc.assert(
    fc.property(fc.integer({ min: -9000, max: 9000 }), fc.integer({ min: 10_000, max: 1e10 }), (ppm, gapNs) => {
      const trace = traceOf(commandsAt(1 + ppm / 1e6, gapNs))
      expect(trace.devices[0].clock).toMatchObject({ joined: true, rescaled: false })
      expect(durations(trace)).toEqual(new Set([1000]))
      expect(outsideCalls(trace, 2)).toBe(0)
    }),
  )
})

test.each([125 / 3, 1.05, 0.5])('a tick of %f ns is measured and corrected', (rate) => {
  const trace = traceOf(commandsAt(rate, 1e6))
  expect(trace.devices[0].clock.rescaled).toBe(true)
  expect(trace.devices[0].clock.rate / rate).toBeCloseTo(1, 3)
  for (const ns of durations(trace)) expect(ns / (1000 * rate)).toBeCloseTo(1, 2)
})

test('a run too short to be certain is not rescaled', () => {
  expect(traceOf(commandsAt(1.05, 10_000, 8)).devices[0].clock.rescaled).toBe(false)
})

test('one garbage QUEUED, or some stamped late, do not move the rest', () => {
  const garbage = commandsAt(1, 1e6).map((command, i) =>
    i === 7 ? { ...command, queued: command.queued - 3e9 } : command,
  )
  expect(outsideCalls(traceOf(garbage))).toBe(1)
  const late = commandsAt(1, 1e6).map((command, i) => {
    const by = i % 4 === 0 ? 250_000 : 0
    return { ...command, queued: command.queued + by, start: command.start + by, end: command.end + by }
  })
  expect(outsideCalls(traceOf(late))).toBe(10)
})

test('a lone kernel whose enqueue was slow still ends before its clFinish returns', () => {
  const stream = new TestStream()
    .call('clCreateCommandQueue', { result: 1 })
    .call('clEnqueueTask', { queue: 1, kernel: 2, result: 3, enter: 10e6, exit: 60e6 })
    .call('clFinish', { queue: 1, enter: 60e6, exit: 61e6 })
    .times(3, { queued: 900e9, start: 900e9 + 50e6, end: 900e9 + 50.5e6 })
  const { commands, calls, devices } = ingested(stream)
  expect(commands.endNs[0]).toBeLessThan(calls.exitNs[2])
  expect(devices[0].clock.errorNs).toBe(250_000)
})

test('two devices with unrelated clocks meet on the host clock', () => {
  const far = (ticks) => 5_000_000_000_000n + BigInt(ticks)
  const commands = commandsAt(1, 1e5, 10).map((command, i) =>
    i % 2
      ? { ...command, queue: 1, queued: far(command.queued), start: far(command.start), end: far(command.end) }
      : command,
  )
  expect(
    outsideCalls(
      traceOf(commands, [
        ['in-order', 0],
        ['in-order', 1],
      ]),
    ),
  ).toBe(0)
})

test('unusable stamps are told apart, keep their raw values and do not stretch the axis', () => {
  const sound = [0, 1, 2, 3, 4].map((i) => ({ start: i * 10, end: i * 10 + 5 }))
  const unusable = [
    { start: 0n, end: 0n },
    { start: 0n, end: 30 },
    { start: 30, end: 20 },
    { start: 30, end: 2n ** 64n - 1n },
    { start: 30 },
  ]
  const { commands, raw, endNs } = traceOf([...sound, ...unusable])
  expect([...commands.timing.subarray(5)]).toEqual([
    Timing.zero,
    Timing.zero,
    Timing.inverted,
    Timing.absurd,
    Timing.unprofiled,
  ])
  expect([raw.start[7], raw.end[8]]).toEqual([epoch + 30n, 2n ** 64n - 1n])
  expect(endNs).toBe(45)
})

test('a file that counts from its own start may begin at zero', () => {
  const { commands } = traceOf([
    { start: 0n, end: 700n },
    { start: 700n, end: 900n },
  ])
  expect([...commands.startNs, ...commands.endNs]).toEqual([0, 700, 700, 900])
})
