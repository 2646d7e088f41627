import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { figuresOf } from '../../src/core/analysis/figures/figures.ts'
import { RowHeap } from '../../src/core/columns/heap.ts'
import { sortRows } from '../../src/core/columns/order.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { rememberNothing } from '../../src/core/byte-cache.ts'
import { activityOf, workByDevice } from '../../src/core/analysis/figures/activity.ts'
import { ScopeActivity } from '../../src/core/analysis/figures/scope-activity.ts'
import { inOrderOfStart } from '../../src/core/columns/time-order.ts'
import { blockRows, sourceOf } from '../../src/core/trace/source.ts'
import { traceOf } from './support.ts'

const queues = [
  ['in-order', 0],
  ['in-order', 0],
  ['out-of-order', 0],
  ['in-order', 1],
]
const commands = fc.array(
  fc
    .record({
      kind: fc.constantFrom('kernel', 'kernel', 'write', 'read', 'copy', 'marker'),
      queue: fc.nat(3),
      start: fc.nat(40),
      length: fc.nat(15),
    })
    .map(({ length, ...command }) => ({ ...command, end: command.start + length })),
  { maxLength: 14 },
)

/** The definitions, one nanosecond at a time. */
function slowFigures(trace, given, device, from = -Infinity, to = Infinity) {
  const work = given
    .map((command, id) => ({ ...command, start: trace.commands.startNs[id], end: trace.commands.endNs[id] }))
    .filter(({ kind, queue }) => kind !== 'marker' && queues[queue][1] === device)
  const figures = { computeNs: 0, transferNs: 0, overlapNs: 0, kernelOverlapNs: 0, duplexNs: 0, impossibleNs: 0 }
  const busy = []
  for (let time = Math.max(from, 0); time < Math.min(to, 100); time++) {
    const running = work.filter(({ start, end }) => start <= time && time < end)
    const pairs = running.flatMap((a) => running.filter((b) => b !== a).map((b) => [a, b]))
    const possible = pairs.filter(([a, b]) => a.queue !== b.queue || queues[a.queue][0] !== 'in-order')
    figures.computeNs += running.some(({ kind }) => kind === 'kernel')
    figures.transferNs += running.some(({ kind }) => kind !== 'kernel')
    figures.overlapNs += possible.some(([a, b]) => a.kind === 'kernel' && b.kind !== 'kernel')
    figures.kernelOverlapNs += possible.some(([a, b]) => a.kind === 'kernel' && b.kind === 'kernel')
    figures.duplexNs += possible.some(([a, b]) => a.kind === 'write' && b.kind === 'read')
    figures.impossibleNs += possible.length < pairs.length
    if (running.length > 0) busy.push(time)
  }
  const onAxis = (time) => Math.min(time, trace.endNs)
  const edges = from > -Infinity ? [onAxis(from), onAxis(to)] : work.flatMap(({ start, end }) => [start, end])
  const spanNs = work.length > 0 ? Math.max(...edges) - Math.min(...edges) : 0
  return { ...figures, spanNs, idleNs: spanNs - busy.length }
}

test('the figures of a run and of any range are those of the definitions', async () => {
  await fc.assert(
    fc.property(commands, fc.nat(50), fc.nat(50), (given, startNs, length) => {
      const trace = traceOf(given, queues)
      const range = { type: 'range', startNs, endNs: startNs + length }
      for (const device of [0, 1]) {
        expect(figuresOf(sourceOf(trace), wholeRun)[device]).toMatchObject(slowFigures(trace, given, device))
        expect(figuresOf(sourceOf(trace), range)[device]).toMatchObject(
          slowFigures(trace, given, device, startNs, range.endNs),
        )
      }
    }),
    { numRuns: 500 },
  )
})

test('stored periods give any intervals the totals of one sweep', async () => {
  const edges = fc.uniqueArray(fc.nat(60), { maxLength: 7 }).map((times) => times.sort((a, b) => a - b))
  await fc.assert(
    fc.property(commands, edges, fc.integer({ min: 1, max: 5 }), (given, times, periodCommands) => {
      const trace = traceOf(given, queues)
      const intervals = times.flatMap((endNs, i) => (i % 2 === 1 ? [{ startNs: times[i - 1], endNs }] : []))
      const expected = workByDevice(trace).map((work) => {
        const totals = new Float64Array(256)
        const { times: steps, states } = activityOf(trace, work)
        for (const { startNs, endNs } of intervals) {
          for (let ns = startNs; ns < endNs; ns++) totals[states[steps.findLastIndex((step) => step <= ns)] ?? 0]++
        }
        return totals.fill(0, 0, 1)
      })
      const activity = new ScopeActivity(sourceOf(trace), wholeRun, rememberNothing, periodCommands)
      expect(activity.timeByState(intervals)).toEqual(expected)
    }),
  )
})

test('blocks come out in order of start, however little may be held back', async () => {
  const blocks = fc.array(fc.array(fc.nat(30), { minLength: 1, maxLength: 12 }), { maxLength: 10 })
  await fc.assert(
    fc.property(blocks, fc.integer({ min: 1, max: 40 }), (starts, maxPending) => {
      const bounded = starts.map((times, block) => ({
        block,
        firstStartNs: Math.min(...times),
        lastStartNs: Math.max(...times),
      }))
      const seen = []
      inOrderOfStart(
        bounded,
        ({ block }, sink) => starts[block].forEach((ns, row) => sink.add(ns, ns, block * 100 + row, 0, 0)),
        ({ startNs, id }, order) => order.forEach((row) => seen.push([startNs[row], id[row]])),
        maxPending,
      )
      expect(seen.map(([ns]) => ns)).toEqual(starts.flat().sort((a, b) => a - b))
      expect(new Set(seen.map(([, id]) => id)).size).toBe(seen.length)
    }),
    { numRuns: 1000 },
  )
})

const verdictOf = (given) => figuresOf(sourceOf(traceOf(given, queues.slice(0, 3))), wholeRun)[0].verdict
const kernel = (start, end, queue = 0) => ({ kind: 'kernel', queue, start, end })
const write = (start, end, queue = 1) => ({ kind: 'write', queue, start, end })

test.each([
  [30, 'overlapped'],
  [31, 'partial'],
  [95, 'partial'],
  [96, 'serial'],
])('a transfer that starts %i%% into a kernel is %s', (start, verdict) => {
  expect(verdictOf([kernel(0, 100), write(start, start + 100)])).toBe(verdict)
})

test('untimed commands make the verdict unknown only where they could change it', () => {
  const untimed = (kind, queue) => ({ kind, queue })
  expect(verdictOf([kernel(0, 100)])).toBe('not-applicable')
  expect(verdictOf([kernel(0, 100), untimed('kernel', 0)])).toBe('not-applicable')
  expect(verdictOf([kernel(0, 100), untimed('write', 1)])).toBe('unknown')
  expect(verdictOf([kernel(0, 100), write(100, 200), untimed('marker', 2)])).toBe('serial')
  // Between its neighbours on the one queue, it ran beside nothing.
  expect(verdictOf([kernel(0, 100), untimed('write', 0), write(150, 200, 0)])).toBe('serial')
  expect(verdictOf([kernel(0, 100), untimed('write', 1), write(150, 200)])).toBe('unknown')
  expect(verdictOf([kernel(0, 1000), write(0, 500), untimed('write', 1), write(510, 1000)])).toBe('overlapped')
})

test('an untimed command is bounded by its neighbours in other blocks', () => {
  const markers = Array(blockRows).fill({ kind: 'marker', queue: 2, start: 10, end: 10 })
  const around = (untimed) => [kernel(0, 100), ...markers, untimed, ...markers, write(150, 200, 0), kernel(200, 300)]
  expect(verdictOf(around({ kind: 'write', queue: 0 }))).toBe('serial')
  expect(verdictOf(around({ kind: 'write', queue: 1 }))).toBe('unknown')
})

test('sorting and the heap agree with the built-in sort', async () => {
  await fc.assert(
    fc.property(fc.array(fc.oneof(fc.nat(20), fc.integer({ min: 0, max: 2 ** 50 })), { maxLength: 60 }), (keys) => {
      const expected = [...keys.keys()].sort((a, b) => keys[a] - keys[b])
      expect([...sortRows(Uint32Array.from(keys.keys()), keys)]).toEqual(expected)
      const heap = new RowHeap()
      keys.forEach((key, row) => heap.push(key, row))
      expect(keys.map(() => keys[heap.pop()])).toEqual(expected.map((row) => keys[row]))
    }),
  )
})
