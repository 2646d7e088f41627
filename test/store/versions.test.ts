import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { commandLine } from '../support/cli.ts'
import { scratchLibrary } from './support.ts'

// One frozen library for each schema version, holding the same two runs. Never write one again.
test.each([1])('a library of version %i opens whole', async (version) => {
  const cli = commandLine()
  writeFileSync(
    cli.db,
    gunzipSync(readFileSync(join(import.meta.dirname, `../fixtures/library-version-${version}.db.gz`))),
  )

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
