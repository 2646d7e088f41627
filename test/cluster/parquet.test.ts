import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { DuckDBInstance } from '@duckdb/node-api'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { exportRun } from '../../src/main/library/formats/export.ts'
import { importFile } from '../../src/main/library/formats/import.ts'
import { writeParquetFile } from '../../src/main/library/formats/parquet/container.ts'
import { repositoryRoot, scratchFolder } from '../support/cli.ts'
import { examplePath } from '../support/examples.ts'
import { deviceEpoch, importedJob } from './support.ts'

const page = readFileSync(join(repositoryRoot, 'docs/parquet.md'), 'utf8')

async function duckDb() {
  const instance = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' })
  const connection = await instance.connect()
  onTestFinished(() => (connection.closeSync(), instance.closeSync()))
  return async (sql) => (await connection.runAndReadAll(sql)).getRowObjectsJS()
}

test('the documented queries work over the files of several runs', async () => {
  const [folder, query] = [scratchFolder(), await duckDb()]
  const slow = { relaxNs: (step) => (step === 5 ? 9e5 : 5e5) }
  const { library, run } = await importedJob([{}, { untimed: (step) => step >= 4 }, slow], { name: 'before' })
  const { run: after } = await importedJob([{}, {}], { name: 'after', startedAt: '2027-01-04T11:00:00.000Z' }, library)
  const foreign = await importFile(library, examplePath('h100-one-queue-pinned.csv'), { name: 'imported' })
  for (const one of [run, after, foreign]) await exportRun(library, one, join(folder, `${one.id}.parquet`))
  await query(/`(CREATE VIEW .*?)`/.exec(page)[1].replace('runs', folder))
  const sql = Array.from(page.matchAll(/```sql\n(.*?)```/gs), ([, text]) => text)
  const [kernels, ranks, iterations] = [await query(sql[0]), await query(sql[1]), await query(sql[2])]

  const row = (name, kernel, global_size, launches, ms) => ({
    run: name,
    name: kernel,
    global_size,
    launches,
    total_ms: expect.closeTo(ms),
  })
  expect(kernels.slice(0, 4)).toEqual([
    row('before', 'relax', '640x480', 24n, (24 * (12 * 0.2 + 7 * 0.5 + 0.9)) / 20),
    row('before', 'cool', '12', 24n, 1.2),
    row('after', 'relax', '640x480', 16n, 3.2),
    row('after', 'cool', '12', 16n, 0.8),
  ])
  expect(ranks[0]).toEqual({ run: 'before', rank: 2, host: 'node2', name: 'relax', excess_ms: expect.closeTo(2.8) })
  expect(iterations[0]).toMatchObject({ run: 'imported', rank: null })
  const [longest] = await query(sql[2].replace('WHERE', `WHERE run = 'before' AND`))
  expect(longest).toEqual({ run: 'before', repetition: 0, rank: 2, iteration: 5, span_ms: expect.closeTo(0.96) })
})

test('a row has its exact times, its own rank’s iteration and region, and no invented value', async () => {
  const [path, query] = [join(scratchFolder(), 'run.parquet'), await duckDb()]
  const { library, run, open } = await importedJob([{}, { untimed: (step) => step === 3 }])
  await exportRun(library, run, path)
  const rows = await query(`FROM '${path}' WHERE rank = 1 AND name = 'relax' ORDER BY id`)
  expect(rows.map(({ iteration, region }) => `${iteration} ${region}`).slice(1, 4)).toEqual([
    '1 null',
    '2 late 1',
    '3 null',
  ])
  const start_ns = deviceEpoch + 1_010_300n
  expect(rows[0]).toMatchObject({
    host: 'node1',
    start_ns,
    end_ns: start_ns + 200_000n,
    local_size: '16x8',
    work_items: 307_200n,
  })
  expect(rows[3]).toMatchObject({ start_ns: null, at_ns: null, duration_ns: null, host_enter_ns: expect.any(BigInt) })
  for (const column of Object.keys(rows[0])) expect(page).toContain(`\`${column}\``)

  await exportRun(library, run, path, { scope: { type: 'range', startNs: 5e6, endNs: 5.9e6 } })
  expect(await query(`SELECT DISTINCT iteration, count(*) AS count FROM '${path}' GROUP BY 1`)).toEqual([
    { iteration: 5, count: 6n },
  ])
  await exportRun(library, run, path, {
    scope: { type: 'range', startNs: open.header.endNs, endNs: open.header.endNs },
  })
  expect(await query(`FROM '${path}'`)).toEqual([])
})

test('DuckDB reads back any columns', async () => {
  const [folder, query] = [scratchFolder(), await duckDb()]
  const cell = fc.record({
    text: fc.option(fc.string({ unit: 'grapheme', maxLength: 2 })),
    number: fc.option(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)),
  })
  const group = fc.array(fc.tuple(cell, fc.integer({ min: 1, max: 20 })), { minLength: 1, maxLength: 300, size: 'max' })
  let files = 0
  const readsBack = async (runs) => {
    const groups = runs.map((one) => one.flatMap(([row, count]) => Array(count).fill(row)))
    const columnsOf = (rows) => ({
      text: { dictionary: rows.map(({ text }) => text), indices: Uint32Array.from(rows.keys()) },
      number: {
        values: BigInt64Array.from(rows.flatMap(({ number }) => number ?? [])),
        present: Uint8Array.from(rows, ({ number }) => Number(number !== null)),
      },
    })
    const rowGroups = groups.map((rows) => ({ length: rows.length, columns: columnsOf(rows) }))
    const path = join(folder, `${files++}.parquet`)
    writeFileSync(path, Buffer.concat([...writeParquetFile({ text: 'string', number: 'int64' }, rowGroups, 'test')]))
    expect(await query(`FROM '${path}'`)).toEqual(groups.flat())
  }
  await fc.assert(fc.asyncProperty(fc.array(group, { maxLength: 3 }), readsBack), { seed: 1, numRuns: 15 })
})
