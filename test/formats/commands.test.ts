import { execFileSync } from 'node:child_process'
import { lstatSync, mkdirSync, readFileSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { exportFormats } from '../../src/core/report/formats.ts'
import { exportRun } from '../../src/main/library/formats/export.ts'
import { importFile } from '../../src/main/library/formats/import.ts'
import { writeWhole } from '../../src/main/library/formats/write-whole.ts'
import { scratchLibrary } from '../store/support.ts'
import { buildOnce } from '../support/build.ts'
import { commandLine, repositoryRoot, scratchFolder } from '../support/cli.ts'
import { examplePath } from '../support/examples.ts'
import { patience } from '../support/waiting.ts'
import { addRichRun, richTrace } from './rich-run.ts'
import { figures, fileWith } from './support.ts'
import { wholeTrace } from '../../src/core/trace/source.ts'

const pinned = examplePath('h100-three-queues-pinned.csv')

test('import prints the run, and export writes it back, whole or in part', async () => {
  const { folder, run, json } = commandLine()
  expect(await json(['import', pinned, '--name', 'pipeline'])).toMatchObject({
    name: 'pipeline',
    status: 'complete',
    commandCount: 36,
    devices: [{ spanNs: 25927712, overlapNs: 14229536, verdict: 'overlapped' }],
  })
  expect(await run(['export', 'pipeline', '-o', 'out.CSV'])).toMatchObject({ status: 0, stdout: 'Wrote out.CSV.\n' })
  expect(readFileSync(join(folder, 'out.CSV'), 'utf8')).toBe(readFileSync(pinned, 'utf8'))
  await run(['export', 'last', '-o', 'part.md', '--range', '2ms..3500us'])
  expect(readFileSync(join(folder, 'part.md'), 'utf8')).toContain('1.5 ms from 2.00 ms to 3.50 ms')
})

test('bad input exits with 2, names the cause and changes nothing', async () => {
  const { folder, run, json } = commandLine()
  await run(['import', pinned])
  writeFileSync(join(folder, 'bad.csv'), `${readFileSync(pinned, 'utf8')}36,x\n`)
  for (const [args, message] of [
    [['import', 'bad.csv'], /bad.csv: Line 38: The row has 2 fields/],
    [['import', 'absent.csv'], /Cannot read absent.csv: there is no such file/],
    [['import', '.'], /holds no recording/],
    [['export', 1, '-o', 'out.docx'], /must be one of: .html/],
    [['export', 1, '-o', 'absent/out.md'], /Cannot write absent\/out.md: there is no such file or folder/],
    [['export', 1, '-o', 'out.md', '--range', '5..9'], /two times with their units/],
    [['export', 1, '-o', 'out.qscope', '--range', '0..1ms'], /holds a whole run/],
  ]) {
    expect(await run(args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(message) })
  }
  expect(await json(['list'])).toHaveLength(1)
  expect(readdirSync(folder).filter((name) => !name.startsWith('library.db'))).toEqual(['bad.csv'])
})

test('the built package writes every format, with no display and no fonts', async () => {
  await buildOnce()
  const { folder, db, run } = commandLine()
  await run(['import', pinned])
  for (const { extension } of exportFormats) {
    const path = join(folder, `run.${extension}`)
    const env = { QUEUESCOPE_DB: db, DISABLE_SYSTEM_FONTS_LOAD: '1' }
    execFileSync(process.execPath, [join(repositoryRoot, 'out/main/cli.js'), 'export', '1', '-o', path], {
      ...patience,
      env,
    })
    expect(statSync(path).size, extension).toBeGreaterThan(1000)
  }
  expect(readFileSync(join(folder, 'run.html'), 'utf8')).toContain('DecompressionStream')
})

test('an import reports its progress, and adds nothing when cancelled', async () => {
  const library = scratchLibrary()
  const path = fileWith(`queue,kind,start_ns,end_ns\n${'0,kernel,1000000,2000000\n'.repeat(60_000)}`)
  const stop = new AbortController()
  const cancelled = importFile(library, path, { signal: stop.signal, onProgress: () => stop.abort('enough') })
  await expect(cancelled).rejects.toBe('enough')
  expect(library.list()).toEqual([])
  const fractions = []
  await importFile(library, path, { onProgress: (fraction) => fractions.push(fraction) })
  expect([fractions.length > 4, fractions.at(-1), fractions]).toEqual([true, 1, fractions.toSorted()])
})

test('CSV of all repetitions reads back with the same measured figures', async () => {
  const library = scratchLibrary()
  const traces = [richTrace(), richTrace({ ms: 3 })]
  const path = join(scratchFolder(), 'all.csv')
  await exportRun(library, addRichRun(library, traces), path, { repetition: 'all' })
  const { id } = await importFile(library, path)
  expect([0, 1].map((index) => figures(wholeTrace(library.source(id, index))))).toEqual(traces.map(figures))
})

test('a failed or cancelled export leaves the existing file whole, and nothing else', async () => {
  const folder = scratchFolder()
  const path = join(folder, 'report.csv')
  writeFileSync(path, 'before')
  function* halfWritten(interrupt) {
    yield Buffer.from('after')
    interrupt()
    yield Buffer.from('more')
  }
  const fillDisk = () => {
    throw Object.assign(new Error('no space'), { code: 'ENOSPC' })
  }
  await expect(writeWhole(path, halfWritten(fillDisk))).rejects.toThrow(/Cannot write .*: the disk is full/)
  const stop = new AbortController()
  await expect(
    writeWhole(
      path,
      halfWritten(() => stop.abort('enough')),
      stop.signal,
    ),
  ).rejects.toBe('enough')
  mkdirSync(join(folder, 'taken.csv'))
  await expect(writeWhole(join(folder, 'taken.csv'), 'after')).rejects.toThrow(/it is a folder/)
  expect([readFileSync(path, 'utf8'), readdirSync(folder)]).toEqual(['before', ['report.csv', 'taken.csv']])
})

test('an export over a link replaces its target and keeps it private', async () => {
  const [target, link] = ['target', 'link'].map((name) => join(scratchFolder(), name))
  writeFileSync(target, 'before', { mode: 0o600 })
  symlinkSync(target, link)
  await writeWhole(link, 'after')
  expect([readFileSync(target, 'utf8'), statSync(target).mode & 0o777]).toEqual(['after', 0o600])
  expect(lstatSync(link).isSymbolicLink()).toBe(true)
})
