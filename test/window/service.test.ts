import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Unpackr } from 'msgpackr/unpack'
import { expect, onTestFinished, test, vi } from 'vitest'
import { shapedTrace } from '../../bench/support/shapes.ts'
import { figuresOf } from '../../src/core/analysis/figures/figures.ts'
import { cachedTimeline } from '../../src/core/timeline/build.ts'
import { ServiceProcess } from '../../src/main/service/process.ts'
import { Library } from '../../src/main/library/store/library.ts'
import { importFile } from '../../src/main/library/formats/import.ts'
import { scratchFolder } from '../support/cli.ts'
import { examplePath } from '../support/examples.ts'
import { openRun } from '../../src/main/library/open.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { addRun } from '../support/add-run.ts'

const origin = { type: 'file', fileName: 'x.csv', format: 'CSV' } as const

/** The real service process on a library that holds these traces as runs 1, 2... */
function serviceWith(...traces) {
  const library = Library.open(join(scratchFolder(), 'library.db'))
  for (const trace of traces) addRun(library, { name: 'run', origin }, [{ trace }])
  vi.stubEnv('QUEUESCOPE_DB', library.path)
  const service = new ServiceProcess()
  onTestFinished(async () => {
    await service.stop()
    library.close()
    vi.unstubAllEnvs()
  })
  const waiting = new Map()
  const answered: string[] = []
  service.onReply = (reply) => reply.type !== 'progress' && waiting.get(reply.id)?.(reply)
  function call(name: string, input: unknown) {
    const id = waiting.size + 1
    const answer = new Promise((resolve) => {
      waiting.set(id, ({ packed, message }) => {
        answered.push(name)
        resolve(packed ? new Unpackr({ moreTypes: true }).unpack(Buffer.from(packed, 'base64')) : { message })
      })
    })
    service.send({ type: 'call', id, name, input })
    return Object.assign(answer, { cancel: () => service.send({ type: 'cancel', id }) })
  }
  return { library, service, call, answered }
}

test('a long analysis delays neither the timeline nor the list, and a query cancelled behind it never runs', async () => {
  const { call, answered } = serviceWith(shapedTrace('many-buffers', 600_000), shapedTrace('dense', 30))
  const [large, small] = [1, 2].map((run) => ({ trace: { run, repetition: 0 }, scope: { type: 'run' } }))
  const quick = () => Promise.all([call('timeline.info', small), call('library.list', { known: null })])
  await Promise.all([quick(), call('verdict.summary', small)])
  answered.length = 0

  // A range is never cached.
  const slow = call('verdict.summary', { ...large, scope: { type: 'range', startNs: 0, endNs: 1e15 } })
  await quick()
  const unwanted = call('verdict.summary', small)
  unwanted.cancel()
  await quick()
  expect(answered).not.toContain('verdict.summary')
  expect(await slow).toMatchObject({ commandCount: expect.any(Number) })
  expect(await unwanted).toEqual({ message: expect.stringContaining('aborted') })
})

test('a range has the same figures before and after its run is derived', async () => {
  const trace = shapedTrace('out-of-order', 120_000)
  const { call, library } = serviceWith(trace)
  const scope = { type: 'range', startNs: trace.endNs * 0.03, endNs: trace.endNs * 0.97 } as const
  const input = { trace: { run: 1, repetition: 0 }, scope }
  expect((await call('verdict.glance', input)).devices).toEqual(figuresOf(sourceOf(trace), scope))
  await call('library.derive', { run: 1, through: 'summary' })
  expect(openRun(library, library.run(1)).hasSummary({ type: 'run' })).toBe(true)
  expect((await call('verdict.glance', input)).devices).toEqual(figuresOf(sourceOf(trace), scope))
})

test('an import leaves its timeline index in the library', async () => {
  const { library, call } = serviceWith()
  const path = join(scratchFolder(), 'trace.json')
  writeFileSync(path, JSON.stringify([{ ph: 'X', pid: 1, tid: 1, name: 'slice', ts: 0, dur: 5 }]))
  const run = await call('files.import', { path })
  const cache = { get: library.cacheOf(run, 0).get, put() {} }
  const { info } = cachedTimeline(cache, { source: { load: () => expect.unreachable('The index is missing.') } })
  expect(info.endNs).toBe(5000)
})

test('opening a .qscope file again shows the run that it gave before', async () => {
  const { call, library } = serviceWith()
  const file = examplePath('h200-heat-simulation-loop.qscope')
  const open = (target: string) => call('library.resolve', { target })
  expect(await open(file)).toEqual({ file })
  const { id } = await importFile(library, file)
  expect(await open(file)).toEqual({ run: id })

  const [other, damaged] = [examplePath('h200-viennacl-solver-loop.qscope'), join(scratchFolder(), 'cut.qscope')]
  writeFileSync(damaged, readFileSync(file).subarray(0, 40))
  for (const path of [other, damaged, examplePath('h100-one-queue-pinned.csv')]) {
    expect(await open(path)).toEqual({ file: path })
  }
  library.setNotes(id, 'mine')
  expect(await open(file)).toEqual({ file })
})
