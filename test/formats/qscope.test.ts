import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { zstdCompressSync, zstdDecompressSync } from 'node:zlib'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { shapedTrace } from '../../bench/support/shapes.ts'
import { tableSchemas } from '../../src/core/trace/model.ts'
import { blockRows, sourceOf, wholeTrace } from '../../src/core/trace/source.ts'
import { exportRun } from '../../src/main/library/formats/export.ts'
import { importFile } from '../../src/main/library/formats/import.ts'
import { checkTrace } from '../../src/main/library/formats/qscope/check.ts'
import { preambleBytes } from '../../src/main/library/formats/qscope/layout.ts'
import { unpackBlock } from '../../src/main/library/formats/qscope/version-1.ts'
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
    expect(contents(wholeTrace(laptop.source(1, index)))).toEqual(contents(trace))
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
  const trace = wholeTrace(library.source(run.id, 0))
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
  expect(bytes.length / trace.commands.length).toBeLessThan(30)
})

test('a block of version 1 holds the differences of its values, a byte plane at a time', async () => {
  await fc.assert(
    fc.property(
      fc.bigUint64Array(),
      fc.constantFrom(Uint8Array, Uint16Array, Uint32Array, BigUint64Array),
      ({ buffer }, Type) => {
        const values = Array.from(new Type(buffer), BigInt)
        const steps = values.map((value, row) => value - (values[row - 1] ?? 0n))
        const planes = Array.from({ length: Type.BYTES_PER_ELEMENT }, (_, plane) =>
          steps.map((step) => Number((step >> BigInt(8 * plane)) & 255n)),
        )
        const back = new Uint8Array(buffer.byteLength)
        unpackBlock(Uint8Array.from(planes.flat()), Type.BYTES_PER_ELEMENT, back)
        expect(back).toEqual(new Uint8Array(buffer))
      },
    ),
  )
})

test('a run with 200,002 queues comes back', async () => {
  const trace = richTrace()
  const queues = [...trace.queues, ...Array(200_002 - trace.queues.length).fill(trace.queues[0])]
  expect((await traceOf(await qscopeBytes([{ ...trace, queues }]))).queues).toHaveLength(200_002)
})

/** A file of one repetition whose first JSON block and list of blocks have gone through `change`. */
async function rewritten(trace, change) {
  const bytes = await qscopeBytes([trace])
  const body = zstdDecompressSync(bytes.subarray(preambleBytes))
  const pieces = []
  for (let at = 0; at < body.length; at += 4 + pieces.at(-1).length)
    pieces.push(body.subarray(at + 4, at + 4 + body.readUInt32LE(at)))
  const [manifest, repetition] = pieces.splice(0, 2).map((json) => JSON.parse(json))
  change({ manifest, repetition, blocks: pieces })
  const parts = [...[manifest, repetition].map((value) => Buffer.from(JSON.stringify(value))), ...pieces]
  const sized = parts.flatMap((part) => [Buffer.from(Uint32Array.of(part.length).buffer), part])
  return Buffer.concat([bytes.subarray(0, preambleBytes), zstdCompressSync(Buffer.concat(sized))])
}

test('a column that a file lacks reads as zeros, and one that is unknown is named', async () => {
  const trace = richTrace()
  const older = await rewritten(trace, ({ manifest, blocks }) => {
    blocks.splice(Object.keys(manifest.tables.commands).indexOf('flags'), 1)
    delete manifest.tables.commands.flags
  })
  const library = scratchLibrary()
  await importFile(library, fileWith(older))
  const { commands } = wholeTrace(library.source(1, 0))
  expect(trace.commands.flags.some(Boolean)).toBe(true)
  expect([commands.flags.some(Boolean), commands.endNs]).toEqual([false, trace.commands.endNs])

  const later = await rewritten(trace, ({ manifest }) => (manifest.tables.commands.colour = 'u8'))
  await expect(traceOf(later)).rejects.toThrow('the column "commands.colour"')
})

test('a damaged block under a sound checksum is refused or gives a sound run', async () => {
  const library = scratchLibrary()
  await fc.assert(
    fc.asyncProperty(fc.noBias(fc.nat()), fc.noBias(fc.nat()), fc.nat(255), async (block, at, byte) => {
      const bytes = await rewritten(richTrace(), ({ blocks }) => {
        const damaged = blocks[block % blocks.length]
        damaged[at % damaged.length] = byte
      })
      const outcome = await importFile(library, fileWith(bytes)).catch((error) => error)
      expect(outcome.name).toMatch(/^(InputError|run)$/)
    }),
    { numRuns: 50 },
  )
})

test('whatever a recording can hold passes the checks', async () => {
  await fc.assert(
    fc.property(
      randomProgram,
      (program) => void expect(() => checkTrace(sourceOf(runRandom(program).trace))).not.toThrow(),
    ),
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
  await expect(traceOf(Buffer.from(bytes).fill(3, 8, 9))).rejects.toThrow(
    /A newer Queuescope wrote this file, in format 3/,
  )
  await expect(traceOf(bytes.subarray(0, -100))).rejects.toThrow(/cut short/)
  const boastful = await rewritten(richTrace(), ({ repetition: { rows } }) => {
    rows.strides = rows.memories = rows.accesses = 2 ** 32 - 1
  })
  await expect(traceOf(boastful)).rejects.toThrow(/unpacks to more than/)
})
