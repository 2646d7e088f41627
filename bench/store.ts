// The library on its own: size and speed of blocks, many repetitions, a stale list, and deleting beside a writer.
// Usage: node bench/store.ts [--commands N] [blocks|repetitions|stale|delete]...
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { statSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import Sqlite from 'better-sqlite3'
import { blockRows, columnNames, scan, sourceOf, tableNames } from '../src/core/trace/source.ts'
import { formatCount } from '../src/core/units.ts'
import { checkRun } from '../src/main/cli/check.ts'
import type { RepetitionWriter } from '../src/main/library/store/repetition-writer.ts'
import { withFreshVerdicts } from '../src/main/library/verdicts.ts'
import { entryPath } from '../src/main/paths.ts'
import { scratchLibrary } from './support/runs.ts'
import { shapedTrace, shapeNames, type ShapeName } from './support/shapes.ts'
import { addRun } from '../test/support/add-run.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { commands: { type: 'string', default: '1000000' } },
})
const commands = Number(values.commands)
const origin = { type: 'file', fileName: 'synthetic', format: 'qscope' } as const

function cpuMs(work: () => unknown): number {
  const before = process.cpuUsage()
  work()
  const { user, system } = process.cpuUsage(before)
  return (user + system) / 1000
}

/** Gives a function that writes a trace's blocks, from any row on. */
function blocksOf(shape: ShapeName, count: number) {
  const source = sourceOf(shapedTrace(shape, count))
  const write = (writer: RepetitionWriter, offset = 0) => {
    for (let first = 0; first < Math.max(...Object.values(source.lengths)); first += blockRows) {
      for (const table of tableNames) {
        writer.write(table, {
          ...source.load(table, columnNames(table), first, first + blockRows),
          first: first + offset,
        })
      }
    }
    writer.publish(source.header, source.lengths)
  }
  return write
}

const parts: Record<string, () => void | Promise<void>> = {
  blocks() {
    const rows = shapeNames.map((shape) => {
      const write = blocksOf(shape, commands)
      const library = scratchLibrary()
      const draft = library.beginRun({ name: shape, origin })
      const writer = draft.beginRepetition()
      const nsEach = (work: () => unknown) => Math.round((cpuMs(work) * 1e6) / commands)
      const writeNs = nsEach(() => write(writer))
      const timesNs = nsEach(() => scan(writer.source(), 'commands', ['startNs', 'endNs']).forEach(() => {}))
      const allNs = nsEach(() => {
        for (const table of tableNames) scan(writer.source(), table, columnNames(table)).forEach(() => {})
      })
      draft.suspend()
      library.close()
      const bytes = Number((statSync(library.path).size / commands).toFixed(1))
      return [shape, { bytes, 'write ns': writeNs, 'read times ns': timesNs, 'read all ns': allNs }]
    })
    console.log(`For each of ${formatCount(commands)} commands, in CPU time:`)
    console.table(Object.fromEntries(rows))
  },

  repetitions() {
    const trace = shapedTrace('dense', 12)
    // The first round only warms up.
    for (const [round, count] of [1000, 1000, 10_000].entries()) {
      const library = scratchLibrary()
      const addMs = cpuMs(() => addRun(library, { name: 'many', origin }, Array(count).fill({ trace })))
      const [firstMs, againMs] = [0, 1].map(() => cpuMs(() => checkRun(library, library.run(1), {})))
      const times = `storing ${addMs.toFixed(0)}, check ${firstMs.toFixed(0)}, check again ${againMs.toFixed(0)}`
      if (round > 0) console.log(`${formatCount(count)} repetitions, ms of CPU: ${times}`)
    }
  },

  stale() {
    const library = scratchLibrary()
    const trace = shapedTrace('dense', 36)
    for (let run = 0; run < 1000; run++) addRun(library, { name: `run ${run}`, origin }, [{ trace }])
    const freshMs = cpuMs(() => library.list())
    new Sqlite(library.path).exec(`UPDATE repetitions SET verdict_code = 'other'; DELETE FROM caches`).close()
    const staleMs = cpuMs(() => withFreshVerdicts(library, library.list()))
    console.log(`A list of 1,000 runs, ms of CPU: ${freshMs.toFixed(0)}, or ${staleMs.toFixed(0)} if all are stale`)
  },

  async delete() {
    const library = scratchLibrary()
    const other = addRun(library, { name: 'other', origin }, [])
    const write = blocksOf('bursty', 4 * blockRows)
    const draft = library.beginRun({ name: 'large', origin })
    const writer = draft.beginRepetition()
    for (let copy = 0; copy < commands / (4 * blockRows); copy++) write(writer, copy * 64 * blockRows)
    writer.finish({ complete: true, wallNs: null })
    draft.finish('complete')
    const megabytes = (statSync(library.path).size / 1e6).toFixed(0)
    const child = spawn(process.execPath, [entryPath('cli'), '--db', library.path, 'delete', 'large'])
    const startMs = performance.now()
    let [ended, longestMs] = [false, 0]
    void once(child, 'exit').then(() => (ended = true))
    while (!ended) {
      const beforeMs = performance.now()
      library.setNotes(other.id, String(beforeMs))
      longestMs = Math.max(longestMs, performance.now() - beforeMs)
      await setTimeout(20)
    }
    const totalMs = (performance.now() - startMs).toFixed(0)
    console.log(
      `Deleting ${megabytes} MB took ${totalMs} ms. Another writer waited ${longestMs.toFixed(0)} ms at most.`,
    )
  },
}

for (const name of positionals.length > 0 ? positionals : Object.keys(parts)) await parts[name]()
