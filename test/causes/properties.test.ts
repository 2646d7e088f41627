import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { BusyTime } from '../../src/core/analysis/attribution/busy-time.ts'
import { Readiness } from '../../src/core/analysis/attribution/readiness.ts'
import { CostTally } from '../../src/core/analysis/rules/lost-time/cost-tally.ts'
import { Role } from '../../src/core/trace/model.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { programs, run } from './random-work.ts'
import { judged } from './support.ts'
import { onlySegment } from '../support/only-segment.ts'

/** The kernels and transfers that a command follows directly, or through markers and barriers. */
const workBefore = (command) => [
  ...new Set(command.follows.flatMap((other) => (other.engine ? [other] : workBefore(other)))),
]

test('a command is ready when all that it follows has ended, and is held by the last of it', async () => {
  await fc.assert(
    fc.property(programs, fc.boolean(), (program, oneEngine) => {
      const { trace, commands, work } = run(program, { oneEngine })
      const { why } = judged(trace)
      for (const command of work) {
        const ready = Math.max(command.enqueuedAt, ...workBefore(command).map(({ end }) => end))
        const found = why(command.id)
        expect(trace.commands.startNs[command.id] - found.readyNs).toBe(command.start - ready)
        if (command.start > ready)
          expect([found.reason, commands[found.command].end]).toEqual(['not-started', command.start])
        else if (ready === command.enqueuedAt) expect(found.reason).toBe('not-enqueued')
        else
          expect([workBefore(command).includes(commands[found.command]), commands[found.command].end]).toEqual([
            true,
            ready,
          ])
      }
    }),
  )
})

test('the critical path ends last, and only the host leaves gaps in it', async () => {
  await fc.assert(
    fc.property(programs, (program) => {
      const { trace, commands, work } = run(program)
      const path = [...judged(trace).criticalPath].map((id) => commands[id])
      expect(path.at(-1)?.end).toBe(work.length > 0 ? Math.max(...work.map(({ end }) => end)) : undefined)
      path.forEach((command, i) => {
        if (i > 0) expect(path[i - 1].end).toBeLessThanOrEqual(command.start)
        if (path[i - 1]?.end !== command.start) expect(command.start).toBe(command.enqueuedAt)
      })
    }),
  )
})

test('hideable time equals that of a schedule laid out millisecond by millisecond', async () => {
  await fc.assert(
    fc.property(programs, (program) => {
      const { trace, work } = run(program)
      const busy = { compute: new Set(), 'to device': new Set(), 'from device': new Set() }
      const done = new Map()
      work.forEach((command, i) => {
        const earlier = work.slice(0, i)
        const inputs = command.reads.map((buffer) => earlier.findLast(({ writes }) => writes.includes(buffer)))
        const onEngine = earlier.findLast(({ engine }) => engine === command.engine)
        const start = Math.max(...[...inputs, onEngine].map((other) => done.get(other) ?? 0))
        done.set(command, start + command.ns / 1e6)
        for (let t = start; t < done.get(command); t++) busy[command.engine].add(t)
      })
      const idealNs = 1e6 * busy.compute.intersection(busy['to device'].union(busy['from device'])).size
      const { hideableNs, overlapNs, transferNs, spanNs, idleNs } = judged(trace).device
      const savedNs = spanNs - idleNs - 1e6 * Math.max(0, ...done.values())
      expect(hideableNs).toBe(Math.max(Math.min(Math.min(idealNs, transferNs) - overlapNs, savedNs), 0))
    }),
  )
})

test("a thread's time is split as a walk over all of its calls would split it", async () => {
  await fc.assert(
    fc.property(programs, fc.nat(), fc.nat(), (program, pick, back) => {
      const { trace } = run(program)
      const { role, thread, enterNs, exitNs, length } = trace.calls
      const call = pick % length
      const from = enterNs[call] - (back % (enterNs[call] + 1))
      const inCalls = [...role.keys()]
        .filter((k) => k < call && thread[k] === thread[call] && role[k] !== Role.callback)
        .reduce((sum, k) => sum + Math.max(exitNs[k] - Math.max(enterNs[k], from), 0), 0)
      const segment = onlySegment(trace)
      const time = new Readiness(segment.trace, segment.graph).host.spend(call, enterNs[call], from, enterNs[call])
      expect([time.blockedNs + time.stagingNs + time.callingNs, time.ownNs]).toEqual([
        inCalls,
        enterNs[call] - from - inCalls,
      ])
    }),
  )
})

const distortions = fc.array(
  fc.constantFrom('none', 'none', 'none', 'none', 'zero', 'early', 'long', 'instant', 'bare'),
  { minLength: 1 },
)
const distort = (how) => (given, id) =>
  ({
    none: given,
    zero: { ...given, start: 0n, end: 0n },
    early: { ...given, start: given.start - 1_500_000n },
    long: { ...given, end: given.end + 2_500_000n },
    instant: { ...given, end: given.start },
    bare: { start: given.start, end: given.end },
  })[how[id % how.length]]
const scopes = fc.oneof(
  fc.constant(wholeRun),
  fc
    .tuple(fc.nat(40e6), fc.nat(40e6))
    .map(([from, length]) => ({ type: 'range', startNs: from + 0.3, endNs: from + length + 0.6 })),
)

test('whatever the timestamps, the breakdown adds up to the span and every sentence is whole', async () => {
  const drivers = fc.record({ oneEngine: fc.boolean(), latencyNs: fc.nat(300_000) })
  const devices = fc.tuple(fc.constant(0), fc.nat(1), fc.nat(1))
  await fc.assert(
    fc.property(
      programs,
      drivers,
      fc.option(distortions, { freq: 2 }),
      scopes,
      devices,
      (program, driver, how, scope, on) => {
        const { trace, commands } = run(program, { ...driver, stamps: how ? distort(how) : undefined }, on)
        const { devices, losses, headline, why } = judged(trace, { scope })
        for (const { breakdown, spanNs, hideableNs, computeNs, transferNs, overlapNs } of devices) {
          const parts = Object.values(breakdown)
          expect(parts.reduce((a, b) => a + b)).toBe(spanNs)
          expect(parts.every((ns) => Number.isInteger(ns) && ns >= 0)).toBe(true)
          expect(hideableNs ?? 0).toBeLessThanOrEqual(Math.min(computeNs, transferNs) - overlapNs)
        }
        for (const { costNs, commands: evidence } of losses) {
          expect(Number.isInteger(costNs) && costNs >= 0).toBe(true)
          expect(costNs).toBeLessThanOrEqual(Math.max(...devices.map(({ spanNs }) => spanNs)))
          expect(evidence.length > 0 && evidence.every((id) => commands[id])).toBe(true)
        }
        const sentences = [
          headline,
          ...losses.flatMap(({ message, fix }) => [message, fix]),
          ...commands.map(({ id }) => why(id).sentence),
        ]
        for (const sentence of sentences)
          expect(sentence).toMatch(/^(?!.*(undefined|NaN|Infinity|#-1| -\d))[A-Zc].*\.$/)
      },
    ),
    { numRuns: 300 },
  )
})

test('busy time equals a count of the milliseconds in which anything ran', async () => {
  const stamps = (given) => ({
    ...given,
    start: (given.start / 1_000_000n) * 1_000_000n,
    end: (given.end / 1_000_000n) * 1_000_000n,
  })
  await fc.assert(
    fc.property(programs, fc.array(fc.tuple(fc.nat(60), fc.nat(60))), (program, questions) => {
      const { trace, work } = run(program, { stamps })
      const segment = onlySegment(trace)
      const [byStart] = new Readiness(segment.trace, segment.graph).occupancy.byStart
      const { startNs, spanNs } = judged(trace).device
      const edges = { setUpUntilNs: -Infinity, tearDownFromNs: Infinity }
      const busy = new BusyTime({ trace, byStart, startNs, endNs: startNs + spanNs, seesEnd: true, ...edges })
      const at = (ms) => startNs + ms * 1e6
      const runs = (ms) =>
        work.some(({ id }) => trace.commands.startNs[id] <= at(ms) && at(ms) < trace.commands.endNs[id])
      for (const [from, length] of questions) {
        const counted = Array.from({ length }, (_, i) => from + i).filter(runs).length
        expect(busy.between(at(from), at(from + length))).toBe(counted * 1e6)
      }
    }),
  )
})

test('a tally keeps its sum, and incidents close to the worst', async () => {
  await fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 1000 }), { minLength: 1, size: 'medium' }), (costs) => {
      const tally = new CostTally(() => null)
      costs.forEach((ns, command) => tally.add(ns, command))
      expect([tally.totalNs, tally.count]).toEqual([costs.reduce((a, b) => a + b), costs.length])
      expect(tally.without(1)).toBe(tally.totalNs - Math.max(...costs))
      expect(tally.without(2)).toBe(
        costs
          .toSorted((a, b) => b - a)
          .slice(2)
          .reduce((a, b) => a + b, 0),
      )
      expect(tally.exampleNs * 1.25 ** 2).toBeGreaterThanOrEqual(Math.max(...costs))
    }),
  )
})
