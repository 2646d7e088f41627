import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { zstdDecompressSync } from 'node:zlib'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { shapedTrace } from '../../bench/support/shapes.ts'
import { tableSchemas } from '../../src/core/trace/model.ts'
import { exportRun } from '../../src/main/library/formats/export.ts'
import { importFile } from '../../src/main/library/formats/import.ts'
import { checkTrace } from '../../src/main/library/formats/qscope/check.ts'
import { blockRows, packBlock, preambleBytes, unpackBlock } from '../../src/main/library/formats/qscope/layout.ts'
import { randomProgram, runRandom } from '../graph/random-program.ts'
import { scratchLibrary } from '../store/support.ts'
import { addRichRun, calibrationOf, richTrace } from './rich-run.ts'
import { fileWith, qscopeBytes, scratch, traceOf } from './support.ts'
import { openRun } from '../../src/main/library/open.ts'

/** Plain data, whether the columns load lazily or not. */
function contents(trace) {
  const columnsOf = (table) => Object.keys(tableSchemas[table]).map((name) => trace[table][name])
  return { ...trace, ...Object.fromEntries(Object.keys(tableSchemas).map((table) => [table, columnsOf(table)])) }
}

test('a round trip loses nothing but the environment', async () => {
  const [server, laptop] = [scratchLibrary(), scratchLibrary()]
  const traces = [richTrace(), richTrace({ ms: 2 }), richTrace({ hangs: true })]
  for (const table of Object.keys(tableSchemas)) expect(traces[0][table].length, table).toBeGreaterThan(0)
  const calibration = calibrationOf(traces[0].devices[0])
  server.saveCalibration(calibration)
  const run = addRichRun(server, traces, { status: 'timed-out' })
  const path = join(scratch, 'run.qscope')
  await exportRun(server, run, path)

  const origin = { ...run.origin, command: ['env', 'TOKEN=***', './app', '--fast'], environment: {} }
  expect(await importFile(laptop, path)).toEqual({ ...run, origin, calibrations: [calibration] })
  expect(zstdDecompressSync(readFileSync(path).subarray(preambleBytes)).includes('hunter2')).toBe(false)
  traces.forEach((trace, index) => {
    expect(contents(laptop.loadTrace(1, index))).toEqual(contents(trace))
    expect(openRun(laptop, laptop.run(1), index).summary()).toEqual(openRun(server, server.run(1), index).summary())
  })
})

// Never write this fixture again: it stands for the files that users have kept.
test('a file of version 1 opens', async () => {
  const library = scratchLibrary()
  const run = await importFile(library, join(import.meta.dirname, '../fixtures/version-1.qscope'))
  expect(run).toMatchObject({
    name: 'version 1',
    status: 'timed-out',
    origin: { type: 'capture', command: ['env', './app', '--fast'] },
    calibrations: [{ launchLatencyNs: 5000 }],
    repetitions: [{ complete: true, commandCount: 15 }, { complete: false }],
  })
  const trace = library.loadTrace(run.id, 0)
  expect([trace.raw.start[1], trace.strings[trace.commands.name[2]]]).toEqual([1800000000001009000n, 'scale'])
  expect(openRun(library, run, 0).summary().devices).toMatchObject([
    { computeNs: 3e6, transferNs: 6e6, verdict: 'serial' },
  ])
  expect(
    openRun(library, run, 1)
      .summary()
      .findings.map(({ rule }) => rule),
  ).toContain('hang')
})

test('columns longer than a block survive, in a few bytes a command', async () => {
  const trace = shapedTrace('dense', blockRows + 7)
  const bytes = await qscopeBytes([trace])
  const back = await traceOf(bytes)
  for (const table of ['commands', 'raw', 'calls']) {
    for (const name of Object.keys(tableSchemas[table])) {
      const [before, after] = [trace, back].map(({ [table]: { [name]: column } }) =>
        Buffer.from(column.buffer, column.byteOffset, column.byteLength),
      )
      expect(before.equals(after), name).toBe(true)
    }
  }
  expect(bytes.length / trace.commands.length).toBeLessThan(40)
})

test('a block holds the differences of its values, a byte plane at a time', async () => {
  await fc.assert(
    fc.property(fc.bigUint64Array(), (values) => {
      const steps = values.map((value, row) => value - (values[row - 1] ?? 0n))
      const planes = [0n, 1n, 2n, 3n, 4n, 5n, 6n, 7n].flatMap((plane) =>
        [...steps].map((step) => Number((step >> (8n * plane)) & 255n)),
      )
      const packed = packBlock(new Uint8Array(values.buffer), 8)
      expect([...packed]).toEqual(planes)
      const back = new BigUint64Array(values.length)
      unpackBlock(packed, 8, new Uint8Array(back.buffer))
      expect(back).toEqual(values)
    }),
  )
})

test('blocks of every width come back', async () => {
  await fc.assert(
    fc.property(fc.bigUint64Array(), fc.constantFrom(1, 2, 4, 8), ({ buffer }, width) => {
      const [values, back] = [new Uint8Array(buffer), new Uint8Array(buffer.byteLength)]
      unpackBlock(packBlock(values, width), width, back)
      expect(back).toEqual(values)
    }),
  )
})

test('whatever a recording can hold passes the checks', async () => {
  await fc.assert(
    fc.property(randomProgram, (program) => void expect(() => checkTrace(runRandom(program).trace)).not.toThrow()),
  )
})

test.each([
  ['a queue past the end', ({ commands }) => (commands.queue[1] = 9), /a command's queue/],
  ['a wait on a later command', ({ waits }) => (waits.event[0] = 12), /a wait is not valid/],
  ['a time past the end', ({ commands }) => (commands.endNs[1] = 1e300), /a time is not valid/],
  ['a launch that overruns', ({ launches }) => (launches.word[2] = 2 ** 31), /a kernel launch/],
  ['an endless access', ({ accesses }) => (accesses.end[3] = Infinity), /an access's range/],
  ['a cycle of sub-buffers', ({ memories }) => memories.root.set([1, 0]), /a sub-buffer/],
  ['a region past the end', ({ regions }) => (regions[0].endCommand = 1e6), /a region/],
])('%s is refused, and nothing is added', async (_, damage, message) => {
  const [library, trace] = [scratchLibrary(), richTrace()]
  damage(trace)
  const path = fileWith(await qscopeBytes([richTrace(), trace]))
  await expect(importFile(library, path)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(message),
  })
  expect(library.list()).toEqual([])
})

test('a newer version, a cut file and a claim of absurd size are refused', async () => {
  const bytes = await qscopeBytes([richTrace()])
  await expect(traceOf(Buffer.from(bytes).fill(2, 8, 9))).rejects.toThrow(
    /A newer Queuescope wrote this file, in format 2/,
  )
  await expect(traceOf(bytes.subarray(0, -100))).rejects.toThrow(/cut short/)
  const boastful = { ...richTrace(), strides: { ...richTrace().strides, length: 2 ** 28 } }
  await expect(traceOf(await qscopeBytes([boastful]))).rejects.toThrow(/unpacks to more than 8 GiB/)
})
