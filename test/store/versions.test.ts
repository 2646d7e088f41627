import { execFileSync, spawnSync } from 'node:child_process'
import { chmodSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'
import { kindNames } from '../../src/core/trace/model.ts'
import { wholeTrace } from '../../src/core/trace/source.ts'
import { runUnder, unprivileged } from '../release/support.ts'
import { commandLine, repositoryRoot, scratchFolder } from '../support/cli.ts'
import { traceOf } from '../trace/support.ts'
import { addTraces, digestOf, fixture, scratchLibrary, unpack, unpackVersion1Captures } from './support.ts'

const query = (db, sql) => execFileSync('sqlite3', [db, sql], { encoding: 'utf8' }).trim()

// One frozen library for each schema version, which begins with the same two runs. Never write one again.
test.each([1, 2])('a library of version %i opens whole', async (version) => {
  const cli = commandLine()
  unpack(`library-version-${version}.db.gz`, cli.db)

  expect((await cli.json(['show', 1])).devices).toMatchObject([
    { spanNs: 25927712, overlapNs: 14229536, verdict: 'overlapped' },
  ])
  await cli.run(['export', 1, '-o', 'out.csv'])
  expect(readFileSync(join(cli.folder, 'out.csv'), 'utf8')).toBe(
    readFileSync(join(import.meta.dirname, '../../examples/h100-three-queues-pinned.csv'), 'utf8'),
  )
  expect(
    execFileSync('sqlite3', [cli.db, 'SELECT max(end_ns) - min(start_ns) FROM commands WHERE run_id = 1']).toString(),
  ).toBe('25927712\n')

  const racy = await cli.json(['show', 'racy'])
  expect(racy.repetitions).toHaveLength(5)
  expect(racy.findings.find(({ rule }) => rule === 'buffer-race').message).toMatch(/shared-input\.ts:\d+/)
  const library = scratchLibrary(cli.db)
  expect(library.find('racy')).toMatchObject({
    notes: 'Wrong on purpose.',
    origin: { params: { variant: 'unsynchronized' } },
  })
  expect(library.find('racy').sources['shared-input.cl']).toContain('kernel void')
  expect(library.calibrations().map(({ device }) => device.name)).toEqual(['NVIDIA H200'])
})

// In this job, rank 0 names its work with NVTX, and rank 1 replays a command buffer that has a race inside it.
test('a job of version 2 opens whole from the library, its file and its recordings, beside a tuning', async () => {
  const cli = commandLine()
  unpack('library-version-2.db.gz', cli.db)
  execFileSync('tar', ['-xzf', fixture('version-2-job.tar.gz'), '-C', cli.folder])
  const library = scratchLibrary(cli.db)
  expect((await cli.json(['list'])).flatMap(({ id, tuning }) => (tuning ? id : []))).toEqual([5, 4])

  const stored = wholeTrace(library.source(3, 0))
  for (const command of [
    ['show', 3],
    ['import', fixture('version-2.qscope')],
    ['import', 'job'],
  ]) {
    const { id, ranks, regions, findings, wall } = await cli.json(command)
    expect(ranks.map(({ rank, host }) => `${rank} ${host}`)).toEqual(['0 node1', '1 node1'])
    expect(regions).toContain('größe 🙂')
    expect(wall.rank).toBe(0)
    expect(findings.find(({ rule }) => rule === 'buffer-race').message).toMatch(/^Within command buffer #9/)
    const trace = wholeTrace(library.source(id, 0))
    expect([trace.commands.length, trace.replays.length]).toEqual([13, 3])
    expect([trace.raw, trace.commands.bytes]).toEqual([stored.raw, stored.commands.bytes])
  }
})

function version1Captures() {
  const cli = commandLine()
  unpackVersion1Captures(cli.db)
  return cli
}

test('captures of version 1 lose their made-up regions, and an interrupted one is recovered', async () => {
  const cli = version1Captures()
  expect(await cli.json(['list'])).toMatchObject([
    { name: 'killed', status: 'interrupted', commandCount: 8 },
    { name: 'phases', status: 'complete', verdict: 'not-applicable', hasRows: true },
  ])
  const phased = { regions: [], phases: ['set-up', 'main-phase', 'tear-down'] }
  expect(await cli.json(['show', 1])).toMatchObject(phased)
  expect(await cli.json(['import', fixture('version-1-captures/phases.qscope')])).toMatchObject(phased)
  const library = scratchLibrary(cli.db)
  expect(digestOf(wholeTrace(library.source(3, 0)), { header: false })).toBe(
    digestOf(wholeTrace(library.source(1, 0)), { header: false }),
  )
  const starts = query(cli.db, 'SELECT start_ns FROM commands WHERE run_id = 1 ORDER BY id').split('\n')
  expect(Array.from(wholeTrace(library.source(1, 0)).raw.start, String)).toEqual(starts)
})

test('a version 1 process that has the library open can finish its run after the upgrade', () => {
  const cli = version1Captures()
  const old = new Sqlite(cli.db)
  onTestFinished(() => void old.close())
  const lock = new Sqlite(`${cli.db}-work/2/lock`).exec('BEGIN EXCLUSIVE')
  const library = scratchLibrary(cli.db)
  library.tidy(() => expect.unreachable('Its writer lives.'))

  // The statements of version 1, with the values of run 1.
  const columns =
    'repetition, whole, warmup, complete, command_count, scope_command_count, span_ns, wall_ns, verdict, device_names'
  old.exec(`
    INSERT INTO repetitions (run_id, ${columns}) SELECT 2, ${columns} FROM repetitions;
    INSERT INTO headers SELECT 2, lengths, header FROM headers;
    INSERT INTO chunks SELECT 2, name, chunk, bytes FROM chunks;
    UPDATE runs SET state = 'listed', status = 'complete', shown = 0 WHERE id = 2;
    UPDATE repetitions SET rows_written = command_count WHERE id = 2`)
  lock.close()
  expect(library.run(2)).toMatchObject({ status: 'complete', verdict: null, hasRows: true })
  expect(digestOf(wholeTrace(library.source(2, 0)))).toBe(digestOf(wholeTrace(library.source(1, 0))))
})

test('a kill during the upgrade leaves version 1 as it was', async () => {
  const cli = commandLine()
  const before = query(unpack('library-version-1.db.gz', cli.db), '.sha3sum --schema')
  const script = `
    import Sqlite from 'better-sqlite3'
    import { Library } from './src/main/library/store/library.ts'
    const { pragma } = Sqlite.prototype
    Sqlite.prototype.pragma = function (source, options) {
      const result = pragma.call(this, source, options)
      if (source.startsWith('user_version =')) process.kill(process.pid, 'SIGKILL')
      return result
    }
    Library.open(process.argv[1])`
  const killed = spawnSync(process.execPath, ['--input-type=module', '-e', script, cli.db], { cwd: repositoryRoot })
  expect(killed.signal).toBe('SIGKILL')
  expect([query(cli.db, 'PRAGMA user_version'), query(cli.db, '.sha3sum --schema')]).toEqual(['1', before])
  expect(await cli.json(['list'])).toHaveLength(2)
})

test.each(['file', 'folder', 'both'])('a library of version 1 is read as it lies, if read-only: %s', (part) => {
  const folder = join(scratchFolder(), 'old é?')
  const old = { db: unpack('library-version-1.db.gz', join(folder, 'library.db')) }
  if (part !== 'folder') chmodSync(old.db, 0o444)
  if (part !== 'file') chmodSync(folder, 0o555)
  onTestFinished(() => chmodSync(folder, 0o755))
  const bytes = readFileSync(old.db)

  const json = (...args) => JSON.parse(runUnder(unprivileged, old, ...args, '--json').stdout)
  expect(json('list')).toMatchObject([{ name: 'racy', notes: 'Wrong on purpose.' }, { verdict: 'overlapped' }])
  expect(json('show', 'racy').findings.map(({ rule }) => rule)).toContain('buffer-race')
  expect(runUnder(unprivileged, old, 'delete', 'racy')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('is read-only'),
  })
  expect([readdirSync(folder), readFileSync(old.db).equals(bytes)]).toEqual([['library.db'], true])
})

// If this fails, a new kind needs an upgrade step that makes the view again.
test('the view names every kind of command', () => {
  const library = scratchLibrary()
  addTraces(library, 'kinds', traceOf(kindNames.map((kind) => ({ kind, start: 0, end: 5 }))))
  Array.from(library.writeCommandRows())
  expect(query(library.path, 'SELECT kind FROM commands ORDER BY id').split('\n')).toEqual(kindNames)
})
