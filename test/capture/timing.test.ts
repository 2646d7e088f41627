// The programs run on the scripted clock of programs/priced-layer.c, so their times do not depend on the machine.
import { expect, test } from 'vitest'
import { CommandFlag, Role, Status, Timing } from '../../src/core/trace/model.ts'
import { opened } from '../support/opened.ts'
import { capture, namesOf, pricedDriver, programs, rulesOf, timedCount } from './support.ts'

const compile = programs()
const priceUs = 300
const charging = (more = {}) => ({ ...pricedDriver(compile, priceUs), ...more })
const charged = (situation, count, options = {}) =>
  capture([compile('timing'), situation, String(count)], { environment: charging(), ...options })

test('where events are dear, every command is recorded and few are timed', async () => {
  const { trace, summary } = await charged('tiny', 5000)
  expect(trace.commands.length).toBe(5000)
  expect(new Set(trace.commands.status)).toEqual(new Set([Status.complete]))
  expect(new Set(trace.commands.timing)).toEqual(new Set([Timing.timed, Timing.skipped]))
  expect(timedCount(trace)).toBeLessThan(1000)
  expect(trace.costs.eventNs / 1000 / priceUs).toBeCloseTo(1, 1)
  expect(summary.devices[0].estimated).toBeDefined()
  expect([summary.headline, ...summary.remarks].join(' ')).toMatch(/estimates/)
  expect(summary.findings.map(({ rule }) => rule)).not.toContain('bad-timestamps')
  expect(opened(trace).timing()).toMatchObject({ estimated: true, timedCommands: timedCount(trace) })
})

test('--timing all times every command, measures the price apart, and blames it on nobody', async () => {
  const { trace, summary } = await charged('tiny', 500, { timing: 'all' })
  expect(timedCount(trace)).toBe(500)
  expect(trace.costs.eventNs / 1000 / priceUs).toBeCloseTo(1, 1)
  expect(opened(trace).timing().recorderNs).toBeGreaterThan(500 * priceUs * 500)
  expect(summary.devices[0].breakdown.recorderNs).toBeGreaterThan(0)
  expect(summary.devices[0].estimated).toBeUndefined()
  expect(namesOf(trace, 'calls').join()).toContain('clFinish,recorder')
})

test('timing stays complete where the program spends its time on other things', async () => {
  const { trace } = await charged('with_sleeps', 300, { environment: charging({ EVENT_PRICE_US: '5' }) })
  expect(timedCount(trace)).toBe(300)
})

test('time spent in set-up buys a later loop no timing', async () => {
  // One event costs more than a burst may. A hundredth of the set-up would pay for a dozen.
  const { trace } = await charged('after_set_up', 100, { environment: charging({ EVENT_PRICE_US: '2200' }) })
  expect(trace.commands.timing.indexOf(Timing.skipped)).toBeGreaterThan(0)
  expect(trace.commands.timing.indexOf(Timing.skipped)).toBeLessThan(10)
})

test('a short loop after a long set-up is said to be inflated when every command is timed', async () => {
  const { summary } = await charged('after_set_up', 300, { timing: 'all' })
  expect(summary.headline).toMatch(/1.5 s went to warming up.*Timing inflates an iteration about \d\d times/)
  expect(summary.headline).not.toMatch(/own code/)
})

test("learning a new call stack is the recorder's time", async () => {
  const { trace } = await charged('tiny', 1, { environment: charging({ CLOCK_READ_US: '30' }) })
  const [first] = trace.commands.call
  expect(trace.calls.role[first - 1]).toBe(Role.recorder)
})

test('large transfers, first launches and profiled commands are always timed, and races are found as before', async () => {
  const { trace, summary } = await charged('rare_commands', 1000)
  const { timing, queue, bytes } = trace.commands
  const names = namesOf(trace, 'commands')
  const rare = [...timing.keys()].filter((row) => bytes[row] > 1e6 || queue[row] === 1 || names[row] === 'rare')
  expect(rare.map((command) => timing[command])).toEqual(Array(13).fill(Timing.timed))
  expect(timing).toContain(Timing.skipped)
  expect(rulesOf(summary, 'error')).toEqual(['buffer-race'])
})

test("a program's own events go untimed only on a driver that can switch profiling off", async () => {
  const fixed = await charged('own_events', 300)
  expect(timedCount(fixed.trace)).toBe(300)
  const { trace } = await charged('own_events', 3000, { environment: charging({ SWITCHABLE: '1' }) })
  expect(timedCount(trace)).toBeLessThan(1000)
  expect(new Set(trace.commands.timing)).toEqual(new Set([Timing.timed, Timing.skipped]))
  expect(trace.commands.flags.every((flags) => flags & CommandFlag.eventTaken)).toBe(true)
  expect(trace.costs.profilingNs / 1000 / priceUs).toBeCloseTo(1, 1)
})

test('a wait for an untimed event ends its command, and keeps the times of those before it', async () => {
  const { trace } = await charged('killed_after_own_event', 200, { environment: charging({ SWITCHABLE: '1' }) })
  expect(Array.from(trace.commands.timing.subarray(200))).toEqual([Timing.timed, Timing.skipped])
  expect(new Set(trace.commands.status)).toEqual(new Set([Status.complete]))
})

test("the cost of noting calls is measured in the program, and kept out of its loop's time and of predictions", async () => {
  // Only the recorder reads the clock, ten times in an iteration that would take 7 µs.
  const environment = charging({ CLOCK_READ_US: '0.1', EVENT_PRICE_US: '7' })
  const { trace } = await charged('with_arguments', 4000, { environment })
  const run = opened(trace)
  expect(Math.abs(trace.costs.callNs / ((10 * 100) / 8) - 1)).toBeLessThan(0.1)
  expect(run.loops()[0].medianNs / 7000).toBeCloseTo(1, 1)
  const { unrecordedNs } = run.predictor(run.scope(undefined)).prediction()
  expect(unrecordedNs / (4000 * 7000)).toBeCloseTo(1, 1)
})

test('a hang after untimed commands names the kernel that runs, and what had finished', async () => {
  const stopWhen = ({ commands }) => commands.length === 2021 && commands.status[2020] === Status.running
  const { trace } = await charged('hangs', 2000, { stopWhen })
  expect(trace.commands.timing).toContain(Timing.skipped)
  expect(new Set(trace.commands.status.subarray(0, 2020))).toEqual(new Set([Status.complete]))
  const hang = opened({ ...trace, endNs: trace.endNs + 20e9 }, { status: 'timed-out' }).faults()[0]
  expect(hang).toMatchObject({ rule: 'hang', commands: [2020] })
})
