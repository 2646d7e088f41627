import { quantile, sum } from 'd3'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { shapedTrace } from '../../bench/support/shapes.ts'
import { matchCommands } from '../../src/core/queries/search.ts'
import { statisticsTable } from '../../src/core/queries/statistics-table.ts'
import { maxGroups } from '../../src/core/queries/statistics-model.ts'
import { statisticsOf as statisticsOfRun } from '../../src/core/queries/statistics.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { ingested, TestStream } from '../support/stream.ts'
import { queueNames, someRows, traceOf } from './traces.ts'
import { readerOf } from '../../src/core/run-reader.ts'
import { Distribution } from '../../src/core/queries/distribution.ts'

const statisticsOf = (trace, scope, by) => statisticsOfRun(readerOf(trace), scope, by)

const slowNames = {
  kernel: (row) => row.kind === 'kernel' && row.name,
  transfer: (row) => ({ write: 'To device', read: 'From device', copy: 'Within device' })[row.kind],
  queue: (row) => row.kind !== 'marker' && queueNames[row.queue],
}

test.each(Object.keys(slowNames))('statistics by %s equal those of sorted lists', async (by) => {
  await fc.assert(
    fc.property(someRows, (rows) => {
      const trace = traceOf(rows)
      const expected = Map.groupBy(rows.filter(slowNames[by]), slowNames[by])
      const { groups, exact } = statisticsOf(trace, wholeRun, by)
      expect(exact).toBe(true)
      expect(groups.map((group) => group.name).sort()).toEqual([...expected.keys()].sort())
      for (const group of groups) {
        const members = expected.get(group.name)
        const times = members.filter((row) => row.start !== undefined).map((row) => row.ns)
        const at = (fraction) => quantile(times, fraction)
        expect(group).toMatchObject({
          count: members.length,
          untimed: members.length - times.length,
          totalNs: sum(times),
        })
        expect(sum(group.histogram.counts)).toBe(times.length)
        if (by !== 'queue') expect(matchCommands(readerOf(trace), group.search).count).toBe(members.length)
        if (times.length === 0) expect(group.medianNs).toBeNull()
        else {
          const spreadNs = Math.round(at(0.75) - at(0.25))
          expect(group).toMatchObject({ minNs: at(0), medianNs: Math.round(at(0.5)), maxNs: at(1), spreadNs })
          expect(rows[group.longest].ns).toBe(at(1))
        }
      }
    }),
  )
})

test('one pass gives close quartiles, and a second one exact quartiles', async () => {
  const anyDuration = fc.oneof(
    fc.nat(300),
    fc.nat(1e6),
    fc.integer({ min: 2 ** 30, max: 2 ** 34 }),
    fc.integer({ min: 0, max: 2 ** 52 }),
  )
  await fc.assert(
    fc.property(fc.array(anyDuration, { minLength: 1, maxLength: 40 }), (times) => {
      const expected = [0.25, 0.5, 0.75].map((fraction) => quantile(times, fraction))
      const distribution = new Distribution()
      for (const ns of times) distribution.add(ns)
      const rough = distribution.describe()
      rough.quartilesNs.forEach((ns, at) =>
        expect(Math.abs(ns - expected[at])).toBeLessThanOrEqual(expected[at] * 0.008),
      )
      expect(sum(rough.histogram.counts)).toBe(times.length)
      for (const ns of times) distribution.refine(ns)
      expect(distribution.describe().quartilesNs).toEqual(expected)
    }),
  )
})

test('a map that moves no data has no bandwidth and does not inflate that of reads', () => {
  const read = { kind: 'read', start: 0, ns: 1000, bytes: 20_000 }
  const groupOf = (rows, device) => statisticsOf(traceOf(rows, device), wholeRun, 'transfer').groups[0]
  const instantMap = { kind: 'map', start: 0, ns: 900, bytes: 2 ** 30 }
  const plausibleMap = { kind: 'map', start: 0, ns: 1000, bytes: 10_000 }
  expect(groupOf([instantMap], {})).toMatchObject({ count: 1, bytes: null, bandwidth: null, bySize: [] })
  expect(groupOf([instantMap, read], {})).toMatchObject({ count: 2, bytes: 20_000, bandwidth: 20 })
  expect(groupOf([plausibleMap], {}).bandwidth).toBe(10)
  expect(groupOf([plausibleMap], { unifiedMemory: true }).bandwidth).toBeNull()
  expect(groupOf([{ ...read, ns: 0 }], {}).bandwidth).toBeNull()
})

test('bandwidth rises with size where each transfer has a fixed latency', () => {
  const [{ bySize, count }] = statisticsOf(shapedTrace('bursty', 6000), wholeRun, 'transfer').groups
  expect(bySize.map((point) => point.bytes)).toEqual(Array.from({ length: 11 }, (_, i) => 4096 << i))
  expect(bySize.map((point) => point.bandwidth)).toEqual(bySize.map((point) => point.bandwidth).sort((a, b) => a - b))
  expect(sum(bySize, (point) => point.count)).toBe(count)
})

test('a range cuts totals and bytes at its edges, and keeps whole durations', () => {
  const trace = traceOf([0, 100, 200].map((start) => ({ kind: 'write', start, ns: 100, bytes: 1000 })))
  const startNs = trace.commands.startNs[1] + 50
  const { groups } = statisticsOf(trace, { type: 'range', startNs, endNs: startNs + 60 }, 'transfer')
  expect(groups).toMatchObject([{ count: 2, totalNs: 60, bytes: 600, bandwidth: 10, medianNs: 100 }])
})

test('API calls are counted by scope, and one that never returned is untimed', () => {
  const stream = new TestStream().describe('device', 1, { id: '0', name: 'Card', type: 'gpu' })
  stream.call('clCreateCommandQueue', { device: 1, result: 2 }).beginRegion('loop')
  stream.call('clFlush', { queue: 2 }).call('clFlush', { queue: 2 }).endRegion()
  stream.call('clFinish', { queue: 2, enter: stream.now + 500, exit: 0 })
  const trace = ingested(stream)
  const counts = (scope) =>
    statisticsOf(trace, scope, 'call').groups.map(({ name, count, untimed }) => [name, count, untimed])
  expect(counts(wholeRun)).toEqual([
    ['clFlush', 2, 0],
    ['clCreateCommandQueue', 1, 0],
    ['clFinish', 1, 1],
  ])
  expect(counts({ type: 'region', name: 'loop' })).toEqual([['clFlush', 2, 0]])
  expect(counts({ type: 'range', startNs: trace.calls.enterNs[3] - 1, endNs: Infinity })).toEqual([['clFinish', 1, 1]])
})

test('of very many names the largest are kept, and the table says so', () => {
  const rows = Array.from({ length: maxGroups + 5 }, (_, i) => ({ kind: 'kernel', name: `k${i}`, start: 0, ns: i + 1 }))
  const table = statisticsTable(statisticsOf(traceOf(rows), wholeRun, 'kernel'))
  expect(table.title).toBe('Kernels (5 smaller ones left out)')
  expect(table.columns.map((column) => column.title)).not.toContain('Bandwidth')
  expect(table.rows.at(-1).slice(0, 4)).toEqual(['k5', '1', '<1%', '6 ns'])
})
