import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { shapedTrace } from '../../bench/support/shapes.ts'
import { CommandOrder } from '../../src/core/queries/command-order.ts'
import { commandPage, commandRows, positionInListing } from '../../src/core/queries/command-table.ts'
import { matchCommands } from '../../src/core/queries/search.ts'
import { sortKeysOf, sortColumns } from '../../src/core/queries/sort-keys.ts'
import { kindNames } from '../../src/core/trace/model.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { idsMatching, someRows, traceOf } from './traces.ts'
import { readerOf } from '../../src/core/run-reader.ts'
import { sourceOf } from '../../src/core/trace/source.ts'

const fields = { start: 'startNs', duration: 'durationNs', wait: 'waitNs' }

function slowOrder(trace, search, column, descending) {
  const valueOf = (row) => (column === 'kind' ? kindNames[row.kind] : row[fields[column] ?? column])
  const compare = (a, b) => (typeof a === 'string' ? a.localeCompare(b, 'en', { numeric: true }) : a - b)
  const rows = commandRows(sourceOf(trace), idsMatching(trace, search))
  const known = rows.filter((row) => !Number.isNaN(valueOf(row)))
  known.sort((a, b) => compare(valueOf(a), valueOf(b)) * (descending ? -1 : 1))
  return [...known, ...rows.filter((row) => Number.isNaN(valueOf(row)))].map((row) => row.id)
}

test('every stretch and position equals that of a full sort, however poor the sample', async () => {
  const listing = fc.tuple(fc.constantFrom('', 'blur', 'is:transfer'), fc.constantFrom(...sortColumns), fc.boolean())
  const places = fc.array(fc.nat(160), { minLength: 1, maxLength: 4 })
  await fc.assert(
    fc.property(
      someRows,
      listing,
      fc.integer({ min: 1, max: 60 }),
      places,
      (rows, [search, column, descending], sampleSize, offsets) => {
        const trace = traceOf(rows)
        const expected = slowOrder(trace, search, column, descending)
        const order = new CommandOrder(
          matchCommands(readerOf(trace), search),
          sortKeysOf(readerOf(trace), column),
          descending,
          sampleSize,
        )
        for (const offset of offsets) {
          if (offset < expected.length) expect(order.positionOf(expected[offset])).toBe(offset)
          expect(order.slice(offset, offset + 7)).toEqual(expected.slice(offset, offset + 7))
        }
      },
    ),
    { numRuns: 400 },
  )
})

test.each(['duration', 'queue', 'start', 'id'])('pages of a large run by %s', (column) => {
  const trace = shapedTrace('out-of-order', 140_000)
  const expected = slowOrder(trace, '', column, true)
  const listing = { scope: wholeRun, search: '', column, descending: true }
  for (const offset of [0, 65_520, 139_990]) {
    const { rows, total } = commandPage(readerOf(trace), listing, offset, 50)
    expect([total, rows.map((row) => row.id)]).toEqual([140_000, expected.slice(offset, offset + 50)])
  }
  expect(positionInListing(readerOf(trace), listing, expected[12_345])).toBe(12_345)
})

test('a region narrows the listing', () => {
  const trace = traceOf([0, 100, 200].map((start) => ({ kind: 'kernel', start, ns: 100 })))
  const run = readerOf({ ...trace, regions: [{ name: 'loop', firstCommand: 1, endCommand: 2 }] })
  const listing = { scope: { type: 'region', name: 'loop' }, search: '', column: 'id', descending: false }
  expect(commandPage(run, listing, 0, 10).rows.map((row) => row.id)).toEqual([1])
})

test('a range narrows the listing', () => {
  const trace = traceOf([0, 100, 200].map((start) => ({ kind: 'kernel', start, ns: 100 })))
  const scope = { type: 'range', startNs: trace.commands.startNs[1], endNs: trace.endNs }
  const listing = { scope, search: 'kernel', column: 'id', descending: true }
  expect(commandPage(readerOf(trace), listing, 0, 10).rows.map((row) => row.id)).toEqual([2, 1])
  expect(positionInListing(readerOf(trace), listing, 0)).toBeNull()
  expect(idsMatching(trace, 'kernel')).toEqual([0, 1, 2])
})
