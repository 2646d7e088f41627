import { execFileSync } from 'node:child_process'
import { cpSync, appendFileSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { shapedTrace } from '../../bench/support/shapes.ts'
import { bytesOf } from '../../src/core/columns/table.ts'
import { rowsByDefaultUpTo } from '../../src/core/limits.ts'
import { fingerprintOf } from '../../src/main/fingerprint.ts'
import { Library } from '../../src/main/library/store/library.ts'
import { commandLine, repositoryRoot, scratchFolder } from '../support/cli.ts'
import { examplePath } from '../support/examples.ts'
import { traceOf } from '../trace/support.ts'
import { addTraces, digestOf, scratchLibrary } from './support.ts'
import { wholeTrace } from '../../src/core/trace/source.ts'
import { addRun } from '../support/add-run.ts'

test('a stored trace comes back whole, and any rows of it alone', async () => {
  const trace = shapedTrace('out-of-order', 70_000)
  const library = scratchLibrary()
  const { id } = addTraces(library, 'run', trace)
  const reader = scratchLibrary(library.path)
  await fc.assert(
    fc.property(fc.nat(69_999), fc.nat(40_000), (from, count) => {
      const rows = reader.source(id, 0).load('raw', ['start'], from, from + count).start
      expect(Buffer.compare(bytesOf(rows), bytesOf(trace.raw.start.subarray(from, from + count)))).toBe(0)
    }),
    { numRuns: 20 },
  )
  expect(digestOf(wholeTrace(reader.source(id, 0)))).toBe(digestOf(trace))
})

test('a run shows its median repetition, or the one in which it ended', () => {
  const library = scratchLibrary()
  const traces = [50, 10, 40, 20, 30].map((end) => traceOf([{ start: 0, end }]))
  expect(addTraces(library, 'whole', ...traces)).toMatchObject({ shown: 4, spanNs: 30 })
  const cut = traces.map((trace, i) => ({ trace, complete: i < 1 })).slice(0, 2)
  expect(addRun(library, { name: 'cut', origin: library.find('whole').origin, status: 'crashed' }, cut).shown).toBe(1)
})

test('runs are found by id, name and "last", and names stay text', () => {
  const library = scratchLibrary()
  const names = ["'; DROP TABLE runs; --", '1', 'twin', 'twin']
  for (const name of names) addTraces(library, name, traceOf([]))
  expect([names[0], '1', 'twin', 'last'].map((reference) => library.find(reference).id)).toEqual([1, 1, 4, 4])
  library.trash(4)
  expect(library.find('twin').id).toBe(3)
  library.restore(4)
  library.delete(3)
  expect(library.list().map(({ id }) => id)).toEqual([4, 2, 1])
  expect(() => library.find('3')).toThrow('There is no run "3"')
})

test('a run that is being recorded is neither recovered nor deleted by others', () => {
  const library = scratchLibrary()
  const draft = library.beginRun({ name: 'live', origin: { type: 'file' } })
  const other = scratchLibrary(library.path)
  const recovered = []
  other.tidy(({ id }) => recovered.push(id))
  expect(() => other.delete(draft.id)).toThrow('still being recorded')
  expect(recovered).toEqual([])
  draft.suspend()
  other.tidy(({ id }) => recovered.push(id))
  expect(recovered).toEqual([draft.id])
})

test('the sqlite3 shell reads the commands with their raw timestamps', async () => {
  const cli = commandLine()
  const file = examplePath('h100-three-queues-pinned.csv')
  await cli.run(['import', file])
  const columns = 'kind, name, bytes, host_memory, waits_on, host_enter_ns, queued_ns, submit_ns, start_ns, end_ns'
  const rows = execFileSync('sqlite3', [
    '-separator',
    ',',
    cli.db,
    `SELECT ${columns} FROM commands WHERE run_id = 1 ORDER BY id`,
  ])
  const [header, ...lines] = readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(','))
  const expected = lines.map((line) =>
    columns
      .split(', ')
      .map((name) => line[header.indexOf(name)])
      .join(),
  )
  expect(rows.toString().trim().split('\n')).toEqual(expected)
})

test('deleting a run gives its disk space back', () => {
  const path = join(scratchFolder(), 'library.db')
  const sizeAfter = (work) => {
    const library = Library.open(path)
    work(library)
    library.writeCommandRows().toArray()
    library.close()
    return statSync(path).size
  }
  const before = sizeAfter((library) => addTraces(library, 'small', shapedTrace('dense', 100)))
  const grown = sizeAfter((library) =>
    ['large', 'later'].map((name, i) => addTraces(library, name, shapedTrace('dense', i ? 100 : 100_000))),
  )
  expect(grown).toBeGreaterThan(before + 5e6)
  expect(sizeAfter((library) => library.delete(2))).toBeLessThan(before + 500e3)
})

test('a large run gets its rows only when they are asked for', async () => {
  const cli = commandLine()
  const library = scratchLibrary(cli.db)
  const query = (sql) => execFileSync('sqlite3', [cli.db, sql], { encoding: 'utf8' }).trim()
  addTraces(library, 'small', shapedTrace('dense', 10))
  const tenth = shapedTrace('dense', rowsByDefaultUpTo / 10)
  addTraces(library, 'large', ...Array(10).fill(tenth), shapedTrace('dense', 1))
  Array.from(library.writeCommandRows())
  expect(query('SELECT name, has_rows FROM runs; SELECT count(*) FROM commands')).toBe('small|1\nlarge|0\n10')
  const notes = async () => (await cli.json(['show', 'large', '--repetition', 11])).notes.join()
  expect(await notes()).toContain('"queuescope rows 2"')
  expect(await cli.run(['rows', 'large'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('1,000,001 rows'),
  })
  expect(query('SELECT min(has_rows) FROM runs; SELECT count(*) FROM command_rows')).toBe('1\n1000011')
  expect(await notes()).toBe('')
})

test('what other code worked out is never shown, and a list judges only so many runs again', async () => {
  const cli = commandLine()
  const library = scratchLibrary(cli.db)
  const serial = traceOf([
    { kind: 'write', start: 0, end: 50 },
    { kind: 'kernel', start: 50, end: 90 },
  ])
  for (let run = 0; run < 150; run++) addTraces(library, 'run', serial)
  library.cacheOf(1, 0).put('finding', Uint8Array.of(7))
  expect([...library.cacheOf(1, 0).get('finding')]).toEqual([7])
  const other = `UPDATE repetitions SET verdict = 'overlapped', verdict_code = 'other'; UPDATE caches SET version = 'other'`
  execFileSync('sqlite3', [cli.db, other])

  expect(library.cacheOf(1, 0).get('finding')).toBeUndefined()
  const verdicts = (await cli.json(['list'])).map(({ verdict }) => verdict)
  expect([...new Set(verdicts)]).toEqual(['serial', null])
  await cli.run(['show', 1])
  expect([library.run(1).verdict, library.run(2).verdict]).toEqual(['serial', null])
})

test('the fingerprint follows the code, wherever it lies', () => {
  const copy = scratchFolder()
  for (const part of ['package.json', 'src/core', 'src/main/library']) {
    cpSync(join(repositoryRoot, part), join(copy, part), { recursive: true })
  }
  expect(fingerprintOf(copy)).toBe(fingerprintOf(repositoryRoot))
  appendFileSync(join(copy, 'src/core/analysis/overview.ts'), ' ')
  expect(fingerprintOf(copy)).not.toBe(fingerprintOf(repositoryRoot))
})
