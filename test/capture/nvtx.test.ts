import { existsSync, globSync, readFileSync, writeFileSync } from 'node:fs'
import { execFileSync } from 'node:child_process'
import { dirname, join } from 'node:path'
import { DuckDBInstance } from '@duckdb/node-api'
import { expect, test } from 'vitest'
import { commandsOfScope } from '../../src/core/analysis/figures/scope-commands.ts'
import { regionStretches } from '../../src/core/trace/regions.ts'
import { commandsInScope, regionScopes } from '../../src/core/trace/scope.ts'
import { sourceOf as traceSource } from '../../src/core/trace/source.ts'
import { commandLine, scratchFolder } from '../support/cli.ts'
import { capture, programs, python, sourceOf } from './support.ts'

const compile = programs()
const program = () =>
  compile(
    'nvtx',
    globSync(join(dirname(python), '../targets/*/include')).map((path) => `-idirafter${path}`),
  )

/** The sizes of each region's fills, in words. The two ways to find a scope's commands must agree. */
function fillsByRegion(trace) {
  const entries = regionScopes(trace).map((scope) => {
    const [mask, set] = [
      commandsInScope(trace, scope),
      commandsOfScope(traceSource(trace), scope, (_, __, get) => get()),
    ]
    const members = [...mask.keys()].filter((command) => mask[command])
    expect([...mask.keys()].filter((command) => set.has(command))).toEqual(members)
    return [scope.name, members.map((command) => trace.commands.bytes[command] / 4)]
  })
  return Object.fromEntries(entries)
}

test("a range holds its own thread's commands, in every form that NVTX has", async () => {
  const { run, trace } = await capture([program()])
  expect([run.status, run.output.trim()]).toEqual(['complete', '0 0 0 -1'])
  expect(fillsByRegion(trace)).toEqual({
    opening: [],
    step: [2, 5, 8],
    'handed over': [2],
    'größe 🙂': [4],
    'solver:step': [5, 6],
    'never closed': [9],
  })
  const stretches = [...regionStretches(traceSource(trace))].sort((a, b) => a.startNs - b.startNs)
  expect(stretches.map(({ name, thread, mark }) => `${trace.threads[thread].name}: ${name}${mark ? '!' : ''}`)).toEqual(
    [
      'main: opening',
      'main: step',
      'main: handed over',
      'helper: größe 🙂',
      'main: solver:step',
      'main: halfway!',
      'main: step',
      'main: never closed',
    ],
  )
  expect([stretches[0].startNs, stretches.at(-1).endNs]).toEqual([0, trace.endNs])
  expect(trace.queues[0].name).toBe('fills')
})

test('a range is a scope on the command line, and survives every export', async () => {
  const cli = commandLine()
  const { status, stderr } = await cli.run(['capture', '--scope', 'step', '--', program()])
  expect(status, stderr).toBe(0)
  await cli.run(['export', 'last', '-o', 'run.qscope'])
  expect(await cli.json(['import', 'run.qscope', '--scope', 'step'])).toMatchObject({ scope: 'step', commandCount: 3 })

  const rowsOf = async (...options) => (await cli.json(['stats', 'last', ...options])).rows
  expect((await rowsOf('--by', 'region')).find(({ name }) => name === 'step')).toMatchObject({ count: 2, commands: 3 })
  expect(await rowsOf('--by', 'call', '--scope', 'step')).toMatchObject([{ name: 'clEnqueueFillBuffer', count: 3 }])

  await cli.run(['export', 'last', '-o', 'run.csv'])
  const [head, ...rows] = readFileSync(join(cli.folder, 'run.csv'), 'utf8')
    .trim()
    .split(/\r?\n/)
    .map((row) => row.split(','))
  expect(rows.map((row) => row[head.indexOf('region')]).join()).toBe(
    ',handed over,,größe 🙂,solver:step,solver:step,,step,never closed',
  )

  await cli.run(['export', 'last', '-o', 'run.parquet'])
  const duck = await (await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' })).connect()
  const read = await duck.runAndReadAll('SELECT region FROM read_parquet(?)', [join(cli.folder, 'run.parquet')])
  expect(read.getRows().map(([region]) => region ?? '')).toEqual(rows.map((row) => row[head.indexOf('region')]))

  await cli.run(['export', 'last', '-o', 'run.json'])
  const { traceEvents } = JSON.parse(readFileSync(join(cli.folder, 'run.json'), 'utf8'))
  expect(traceEvents.filter(({ cat }) => cat === 'region')).toHaveLength(8)
  expect(await cli.json(['import', 'run.json'])).toMatchObject({ commandCount: 9 })
})

test('many ranges, each with a name of its own, leave the header small', async () => {
  const { trace } = await capture([program(), '100000'])
  expect(trace.ranges.length).toBe(200_001)
  expect(trace.regions.length).toBe(1001)
  const fills = (name) => commandsInScope(trace, { type: 'region', name }).reduce((sum, holds) => sum + holds, 0)
  expect(['inner', 'step 100', 'step 101', 'step N'].map(fills)).toEqual([1000, 2, 0, 1980])
  expect(trace.notes).toEqual([expect.stringContaining('numbers in new names read N')])
})

test("Python's nvtx package needs no set-up", async () => {
  const script = `
import nvtx
from lines import fill, cl, queue
with nvtx.annotate('outer'):
    fill()
    with nvtx.annotate('inner', domain='mine', payload=1):
        fill()
started = nvtx.start_range('started')
fill()
nvtx.end_range(started)
nvtx.mark('done')
cl.clFinish(queue)`
  const { run, trace } = await capture([python, '-Bc', script], { cwd: dirname(sourceOf('lines.py')) })
  expect(run.status, run.output).toBe('complete')
  expect(fillsByRegion(trace)).toEqual({ outer: [5, 7], inner: [7], started: [9] })
  expect([...trace.ranges.mark]).toEqual([0, 0, 0, 1])
})

test("the user's own NVTX tool keeps its place", async () => {
  const folder = scratchFolder()
  const source = 'int creat(const char *, int); int InitializeInjectionNvtx2(void) { return creat("loaded", 0600), 1; }'
  writeFileSync(join(folder, 'tool.c'), source)
  execFileSync('cc', ['-shared', '-fPIC', 'tool.c', '-o', 'tool.so'], { cwd: folder })
  const environment = { NVTX_INJECTION64_PATH: join(folder, 'tool.so') }
  const { trace } = await capture([program()], { cwd: folder, environment })
  expect([existsSync(join(folder, 'loaded')), trace.regions, trace.commands.length]).toEqual([true, [], 9])
})
