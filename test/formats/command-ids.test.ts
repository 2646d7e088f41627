// A file's own command ids are those that the user sees everywhere.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { DuckDBInstance } from '@duckdb/node-api'
import Database from 'better-sqlite3'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { stepToMatch } from '../../src/core/queries/command-table.ts'
import { commandDetails } from '../../src/core/queries/details.ts'
import { commandId, commandWithId, idGapsOf } from '../../src/core/trace/command-ids.ts'
import { exportRun } from '../../src/main/library/formats/export.ts'
import { importFile } from '../../src/main/library/formats/import.ts'
import { openRun } from '../../src/main/library/open.ts'
import { scratchLibrary } from '../store/support.ts'
import { commandLine } from '../support/cli.ts'
import { examplePath } from '../support/examples.ts'
import { fileWith, scratch, traceOf } from './support.ts'

const spread = (id) => 100 + 5 * Number(id)

/** An example with the ids 100, 105, 110 and so on, in its wait lists too. */
function renumbered(name) {
  const [header, ...rows] = readFileSync(examplePath(name), 'utf8').trimEnd().split('\n')
  const places = ['id', 'waits_on'].map((column) => header.split(',').indexOf(column))
  const changed = rows.map((row) =>
    row.split(',').map((cell, at) => (places.includes(at) ? cell.replace(/\d+/g, (id) => `${spread(id)}`) : cell)),
  )
  return `${[header, ...changed].join('\n')}\n`
}

test('gaps give each row its id, and each id its row', async () => {
  const idLists = fc.uniqueArray(fc.nat(60), { minLength: 1 }).map((ids) => ids.toSorted((a, b) => a - b))
  const agrees = (ids) => {
    const numbered = { idGaps: idGapsOf(ids) }
    expect(ids.map((_, row) => commandId(numbered, row))).toEqual(ids)
    for (let id = 0; id <= ids.at(-1); id++) expect(commandWithId(numbered, id)).toBe(ids.indexOf(id))
  }
  await fc.assert(fc.property(idLists, agrees), { seed: 17 })
})

test('search, details and every export use them, and they survive a trip through JSON and .qscope', async () => {
  const library = scratchLibrary()
  const csv = renumbered('h100-three-queues-pinned.csv')
  let run = await importFile(library, fileWith(csv))
  for (const extension of ['qscope', 'json']) {
    const path = join(scratch, `ids.${extension}`)
    await exportRun(library, run, path)
    const open = openRun(library, await importFile(library, path))
    const found = (search) => stepToMatch(open, search, null, 1).match?.command
    expect(['#110', '#111', '#2', '#900'].map(found)).toEqual([2, undefined, undefined, undefined])
    expect(commandDetails(open.source, 2).waits.links).toEqual([{ command: 1, name: 'kernel "work" #105' }])
  }
  run = await importFile(library, join(scratch, 'ids.qscope'))
  await exportRun(library, run, join(scratch, 'ids.csv'))
  expect(readFileSync(join(scratch, 'ids.csv'), 'utf8')).toBe(csv)

  await exportRun(library, run, join(scratch, 'ids.parquet'))
  const duckDb = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' })
  const connection = await duckDb.connect()
  onTestFinished(() => (connection.closeSync(), duckDb.closeSync()))
  const rows = await connection.runAndReadAll(`SELECT id FROM '${join(scratch, 'ids.parquet')}' ORDER BY id LIMIT 3`)
  expect(rows.getRowsJS().flat()).toEqual([100, 105, 110])
})

test('findings and the SQL view use them, and deleting the run leaves no row', async () => {
  const { json, run, db } = commandLine()
  const name = 'h100-three-queues-blocking.csv'
  const { findings: plain } = await json(['import', examplePath(name)])
  const { findings } = await json(['import', fileWith(renumbered(name))])
  expect(plain[0].message).toMatch(/#\d/)
  expect(findings.map(({ message, commands }) => ({ message, commands }))).toEqual(
    plain.map(({ message, commands }) => ({
      message: message.replace(/#(\d+)/g, (_, id) => `#${spread(id)}`),
      commands: commands.map(spread),
    })),
  )
  const database = new Database(db, { readonly: true })
  onTestFinished(() => void database.close())
  expect(database.prepare('SELECT id, waits_on FROM commands WHERE run_id = 2 AND id = 110').all()).toEqual([
    { id: 110, waits_on: '105' },
  ])
  await run(['delete', 2])
  expect(database.prepare('SELECT count(*) FROM command_rows').pluck().get()).toBe(36)
})

test('ids that are too large to keep are replaced, and the run says so', async () => {
  const trace = await traceOf('id,queue,kind,start_ns,end_ns\n7,0,kernel,1,2\n5000000000,0,kernel,3,4\n')
  expect([commandId(trace, 0), trace.notes]).toEqual([
    0,
    expect.arrayContaining([expect.stringMatching(/count from 0/)]),
  ])
})
