import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { groupings } from '../../src/core/queries/statistics-model.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { wholeTrace } from '../../src/core/trace/source.ts'
import { exportRun } from '../../src/main/library/formats/export.ts'
import { openRun } from '../../src/main/library/open.ts'
import { importPath } from '../../src/main/record/capture/import-job.ts'
import { controlFile } from '../../src/main/record/stream/control.ts'
import { RecordingState, RecordType } from '../../src/main/record/stream/format.ts'
import { anywhere, edited, edits, exercise, fuzz, pieces, unlessRefused } from '../formats/damage.ts'
import { scratchLibrary } from '../store/support.ts'
import { scratchFolder } from '../support/cli.ts'
import { readRunFile } from '../support/files.ts'
import { jobFolder } from './support.ts'

/** Adds the kinds of record and of call that a rank's loop lacks. Its queue is 2, its buffer 3, and 4 is a kernel. */
function everyRecord(stream, stampAt) {
  const enqueue = (api, result, fields) => {
    const queued = stream.now + 50
    stream.call(api, { queue: 2, result, site: 12, ...fields })
    stream.call('clFinish', { queue: 2, exit: 0 }).return({ exit: queued + 900 })
    const stamp = (ns) => stampAt(queued + ns)
    stream.times(result, { queued: stamp(0), submit: stamp(10), start: stamp(100), end: stamp(600) })
  }
  stream.describe('process', 0, { name: 'solver', startedAt: 500_000, endedAt: stream.now + 1e6 })
  stream.describe('thread', stream.pid, { name: 'main', id: 77 }).text('threadName', [77], 'named')
  stream
    .describe('costs', 0, { callNs: 40, eventNs: 3000 })
    .describe('label', 3, { name: 'cells' })
    .notice(0, 'A note.')
  stream.describe('frame', 10, { file: 'a.c', folder: '/none', line: 3, function: 'f' })
  stream.describe('frame', 11, { module: '/none/solver', offset: '0x10' }).record('stack', [12, 2, 10, 11])
  stream.call('clBuildProgram').describe('build', stream.pid, { code: 'a1', options: '-w', kernels: 'relax;cool' })
  stream.describe('kernelLimits', 1, { kernel: 'relax', maxWorkGroupSize: 256, preferredMultiple: 32, localBytes: 8 })
  stream.range('push', 'outer').range('start', 'long', { key: 5 }).range('mark', 'here')
  stream.call('clDeviceMemAllocINTEL', { size: 64, result: 8192 })
  enqueue('clEnqueueMemcpyINTEL', 30, { target: 8192, source: 4096, size: 64 })
  stream.range('pop').record('state', [(stream.now += 100), RecordingState.paused])
  stream.call('clCreateImage', { paused: true, elementSize: 4, extent: [4, 4, 1], result: 31 })
  stream.call('clEnqueueMapBuffer', { paused: true, queue: 2, memory: 3, size: 64, pointer: 16_384 })
  stream.record('state', [(stream.now += 100), RecordingState.on])
  enqueue('clEnqueueUnmapMemObject', 32, { memory: 3, pointer: 16_384 })
  stream.call('clCreateCommandBufferKHR', { result: 33 })
  stream.call('clCommandFillImageKHR', { commandBuffer: 33, syncPoint: 1, memory: 31, region: [2, 2, 1] })
  const launch = { kernel: 4, dimensions: 1, global: 8, waitCount: 1, waits: [0] }
  stream.call('clCommandNDRangeKernelKHR', { commandBuffer: 33, syncPoint: 2, ...launch })
  enqueue('clEnqueueCommandBufferKHR', 34, { commandBuffer: 33 })
  stream.call('clCreateSemaphoreWithPropertiesKHR', { result: 35 })
  enqueue('clEnqueueSignalSemaphoresKHR', 36, { semaphores: [35] })
  enqueue('clEnqueueWaitSemaphoresKHR', 37, { semaphores: [35] })
  stream.call('clMemBlockingFreeINTEL', { pointer: 8192 }).call('recorder').range('end', undefined, { key: 5 })
  stream.call('clReleaseMemObject', { memory: 3 }).call('destructorCallback', { memory: 3 })
}

/** A job of two ranks. `importDamaged` changes one file of one rank, tries all that can be done with it, and restores it. */
function job(outcome = undefined) {
  const folder = jobFolder([0, 1].map(() => ({ steps: 3, atEnd: everyRecord, outcome })))
  const ranks = readdirSync(folder).map((name) => join(folder, name))
  // The first rank's recording has ended by its duration, at the time and on the clock of its stream.
  const control = (state) => BigUint64Array.of(BigInt(state), 4_000_000n, 1_700_000_000_000_000_000n)
  ranks.forEach((path, rank) =>
    writeFileSync(join(path, controlFile), control(rank === 0 ? RecordingState.ended : RecordingState.on)),
  )
  const library = scratchLibrary()
  const exported = join(scratchFolder(), 'job.qscope')

  async function importDamaged(rank, name, damage) {
    const path = join(ranks[rank], name)
    const bytes = readFileSync(path)
    const damaged = damage(Buffer.from(bytes))
    if (damaged) writeFileSync(path, damaged)
    else rmSync(path)
    const run = await unlessRefused(importPath(library, folder)).finally(() => writeFileSync(path, bytes))
    if (run) {
      exercise(wholeTrace(library.source(run.id, 0)), run)
      const open = openRun(library, run)
      for (const by of groupings) open.statistics(wholeRun, by)
      open.rankActivity(wholeRun)
      open.predictor(wholeRun).prediction()
      expect(open.summary().headline).not.toMatch(/NaN|undefined/)
      // What the library has taken must survive the stricter reader of .qscope files.
      await exportRun(library, run, exported)
      await readRunFile(exported)
      library.delete(run.id)
    }
    expect(library.list()).toEqual([])
    return run
  }
  return { ranks, importDamaged }
}

function recordsOf(bytes) {
  const records = []
  for (let at = 16; at < bytes.length; at += bytes.readUInt32LE(at))
    records.push(bytes.subarray(at, at + bytes.readUInt32LE(at)))
  return records
}

const words = [
  0n,
  1n,
  2n,
  3n,
  4n,
  9n,
  33n,
  999n,
  2n ** 31n,
  2n ** 32n - 1n,
  2n ** 32n,
  2n ** 52n,
  2n ** 63n,
  2n ** 64n - 1n,
]

/** These keep the records' sizes sound, so that the damage reaches what reads their contents. */
const recordEdits = fc.array(
  fc.record({
    how: fc.noBias(fc.constantFrom('word', 'word', 'word', 'text', 'text', 'type', 'shorten', 'drop', 'repeat')),
    record: anywhere,
    at: anywhere,
    word: fc.noBias(fc.constantFrom(...words)),
    piece: fc.noBias(fc.constantFrom(...pieces)),
  }),
  { minLength: 1, maxLength: 4 },
)

function resized(record) {
  const padded = Buffer.concat([record], Math.ceil(record.length / 8) * 8)
  padded.writeUInt32LE(padded.length)
  return padded
}

function withEdit(records, { how, record, at, word, piece }) {
  const index = record % records.length
  let bytes = Buffer.from(records[index])
  const offset = 8 * (at % (bytes.length / 8))
  if (how === 'drop') return records.toSpliced(index, 1)
  if (how === 'repeat') return records.toSpliced(at % records.length, 0, bytes)
  if (how === 'word' && offset > 0) bytes.writeBigUInt64LE(word, offset)
  if (how === 'type') bytes.writeUInt16LE(1 + (at % Object.keys(RecordType).length), 4)
  if (how === 'shorten') bytes = bytes.subarray(0, offset + 8)
  if (how === 'text') {
    const text = bytes.toString('latin1')
    const found = [...text.matchAll(/(?<=[a-z]\0)[ -~]+/gi)]
    const { index: start = text.length, 0: value = '' } = found[at % found.length] ?? {}
    bytes = Buffer.from(text.slice(0, start) + piece + text.slice(start + value.length), 'latin1')
  }
  return records.with(index, resized(bytes))
}

test('the job that is damaged below has every kind of record, and is sound', async () => {
  const { ranks, importDamaged } = job()
  const types = recordsOf(readFileSync(join(ranks[0], '1.qsr'))).map((record) => record.readUInt16LE(4))
  expect(new Set(types)).toEqual(new Set(Object.values(RecordType)))
  expect(await importDamaged(0, '1.qsr', (bytes) => bytes)).toMatchObject({ status: 'complete' })
})

test("damage to a rank's records", async () => {
  const { importDamaged } = job()
  await fuzz(
    fc.tuple(fc.nat(1), recordEdits),
    async ([rank, changes]) => {
      const damage = (bytes) => Buffer.concat([bytes.subarray(0, 16), ...changes.reduce(withEdit, recordsOf(bytes))])
      return (await importDamaged(rank, '1.qsr', damage))?.status === 'complete'
    },
    150,
  )
})

test("damage to a rank's other files, or their loss", async () => {
  const { importDamaged } = job({ status: 'crashed', error: 'The program was ended by SIGSEGV.', wallNs: 5e6 })
  const name = fc.noBias(fc.constantFrom('capture.json', 'outcome.json'))
  await fuzz(
    fc.tuple(fc.nat(1), name, fc.option(edits)),
    async ([rank, file, changes]) => {
      const damage = (bytes) => changes && Buffer.from(changes.reduce(edited, bytes.toString('latin1')), 'latin1')
      return (await importDamaged(rank, file, damage)) !== undefined
    },
    100,
  )
})

test('any word of the control file may be wrong', async () => {
  const { importDamaged } = job()
  for (const at of [0, 8, 16]) {
    for (const word of words) {
      const damage = (bytes) => (bytes.writeBigUInt64LE(word, at), bytes)
      expect(await importDamaged(0, controlFile, damage), `${word} at ${at}`).toMatchObject({ status: 'complete' })
    }
  }
})

test('an empty reason for an ending is none', async () => {
  const { importDamaged } = job({ status: 'cancelled', error: '' })
  expect((await importDamaged(0, controlFile, () => null)).error).toMatch(/the program was told to stop/)
})
