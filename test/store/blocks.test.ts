import Sqlite from 'better-sqlite3'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { shapedTrace, shapeNames } from '../../bench/support/shapes.ts'
import { columnTypes } from '../../src/core/columns/table.ts'
import { blockRows, sourceOf } from '../../src/core/trace/source.ts'
import { openRun } from '../../src/main/library/open.ts'
import { decodeBlock, encodeBlock } from '../../src/main/library/store/blocks/codec.ts'
import { columnOf, lanesOf } from '../../src/main/library/store/blocks/lanes.ts'
import { traceOf } from '../trace/support.ts'
import { addTraces, scratchLibrary } from './support.ts'

const edges = [NaN, 0, -1, 2 ** 31, -(2 ** 31), 2 ** 32, -(2 ** 32), 2 ** 53 - 1, 1 - 2 ** 53]
const whole = fc.oneof(fc.constantFrom(...edges), fc.maxSafeInteger(), fc.nat(300))
const values = [
  ['u8', fc.nat(255)],
  ['i16', fc.integer({ min: -(2 ** 15), max: 2 ** 15 - 1 })],
  ['u32', fc.integer({ min: 0, max: 2 ** 32 - 1 })],
  ['i32', fc.integer()],
  ['f64', whole],
  ['f64', fc.oneof(whole, fc.double(), fc.constantFrom(-0, 0.5, -(2 ** -60), 2 ** 53, Infinity))],
  ['u64', fc.oneof(fc.bigInt(0n, 2n ** 64n - 1n), fc.bigInt(18n * 10n ** 17n, 18n * 10n ** 17n + 9999n))],
]

test.each(values)('a block of %s comes back exactly, whatever its base', async (type, value) => {
  const rows = fc.array(fc.tuple(value, value, fc.boolean()), { minLength: 1, maxLength: 80, size: 'max' })
  await fc.assert(
    fc.property(rows, fc.constantFrom(1, 9), fc.boolean(), (drawn, copies, based) => {
      const all = Array(copies).fill(drawn).flat()
      const column = columnTypes[type].from(all, ([own]) => own)
      const base = based
        ? lanesOf(columnTypes[type].from(all, ([own, other, near]) => (near ? own : other))).low
        : undefined
      const back = columnOf(
        decodeBlock(encodeBlock(lanesOf(column), base), () => base),
        type,
      )
      expect(Array.from(back)).toEqual(Array.from(column))
    }),
  )
})

const empty = sourceOf(traceOf([{ start: 0, end: 5 }]))
const noRows = Object.fromEntries(Object.keys(empty.lengths).map((table) => [table, 0]))
const begin = (library) => library.beginRun({ name: 'growing', origin: { type: 'file' } })

test('any order of writes and amendments reads like plain arrays, at every publication', async () => {
  // Each of these is stored against the next.
  const names = { commands: ['endNs'], raw: ['end', 'start', 'queued'] }
  const rows = 100
  const place = { table: fc.constantFrom('commands', 'raw'), block: fc.nat(1), value: fc.nat() }
  const step = fc.oneof(
    fc.record({ ...place, leftOut: fc.nat(6) }),
    fc.record({ ...place, name: fc.nat(2), row: fc.nat(rows - 1) }),
    fc.constant('publish'),
  )
  const library = scratchLibrary()
  const draft = begin(library)
  await fc.assert(
    fc.property(fc.array(step, { maxLength: 20, size: 'max' }), (steps) => {
      const writer = draft.beginRepetition()
      const plain = new Map()
      const arrayOf = (table, name, block) => plain.get(`${table} ${name} ${block}`) ?? Array(rows).fill(0)
      const typed = (table, value) => (table === 'raw' ? BigInt(value) : value)
      for (const one of [...steps, 'publish']) {
        const { table, block, value } = one
        if (one === 'publish') {
          writer.publish(empty.header, { ...noRows, commands: blockRows + rows, raw: blockRows + rows })
          const source = writer.source()
          for (const [table, columns] of Object.entries(names)) {
            for (const block of [0, 1]) {
              const loaded = source.load(table, columns, block * blockRows, block * blockRows + rows)
              for (const name of columns) expect(Array.from(loaded[name], Number)).toEqual(arrayOf(table, name, block))
            }
          }
        } else if ('row' in one) {
          const name = names[table][one.name % names[table].length]
          plain.set(`${table} ${name} ${block}`, arrayOf(table, name, block).with(one.row, value))
          writer.amend(table, name, block * blockRows + one.row, typed(table, value))
        } else {
          const written = { first: block * blockRows, length: rows }
          names[table].forEach((name, i) => {
            const times = Array.from({ length: rows }, (_, row) => (i === one.leftOut ? 0 : value + row ** 3 - i + 3))
            plain.set(`${table} ${name} ${block}`, times)
            if (i !== one.leftOut)
              written[name] = table === 'raw' ? BigUint64Array.from(times, BigInt) : Float64Array.from(times)
          })
          writer.write(table, written)
        }
      }
    }),
    { numRuns: 40 },
  )
  draft.discard()
})

test('others see a growing repetition from its first publication, and cache nothing of it', () => {
  const library = scratchLibrary()
  const reader = scratchLibrary(library.path)
  const draft = begin(library)
  const writer = draft.beginRepetition()
  const publish = (count) => {
    const trace = traceOf(Array.from({ length: count }, (_, i) => ({ start: 10 * i, end: 10 * i + 5 })))
    const { header, lengths } = sourceOf(trace)
    for (const table of Object.keys(lengths)) writer.write(table, { ...trace[table], first: 0 })
    writer.publish(header, lengths)
  }
  expect(reader.run(1).repetitions).toEqual([])
  publish(2)
  const early = openRun(reader, reader.run(1))
  publish(3)
  writer.finish({ complete: true, wallNs: null })
  draft.finish('complete')
  expect(early.summary().devices).toMatchObject([{ spanNs: 15 }])
  expect(openRun(reader, reader.run(1)).summary().devices).toMatchObject([{ spanNs: 25 }])
})

test.each(shapeNames)('the blocks of a %s run take under 30 bytes a command', (shape) => {
  const library = scratchLibrary()
  addTraces(library, shape, shapedTrace(shape, 20_000))
  const database = new Sqlite(library.path)
  expect(database.prepare('SELECT sum(length(bytes)) / 20000.0 FROM blocks').pluck().get()).toBeLessThan(30)
  database.close()
})

test('a changed block is reported as damage, and a deleted run as deleted', () => {
  const library = scratchLibrary()
  addTraces(library, 'run', shapedTrace('bursty', 5000))
  const [first, second] = [library.source(1, 0), library.source(1, 0)]
  new Sqlite(library.path).exec(`UPDATE blocks SET bytes = substr(bytes, 1, 500) WHERE name = 'raw.queued'`).close()
  expect(() => first.load('commands', ['startNs'], 0, 10)).toThrow('is damaged')
  library.delete(1)
  expect(() => second.load('commands', ['kind'], 0, 10)).toThrow('has been deleted')
})
