// The window's queries and a comparison, on runs stored in a library.
// Usage: node bench/queries.ts [--commands N] [--db FILE] [SHAPE]...   (default: ten million, every shape)
//        node bench/queries.ts --compare [--commands N] [SHAPE]...     (default: a million)
// "cold" is on a run that was just opened, so it includes decoding blocks; "again" asks the same open run once more.
// The window runs these under Electron: ELECTRON_RUN_AS_NODE=1 npx electron bench/queries.ts ...
// Recording or importing a run stores its analysis; "unanalysed" is a comparison that must first make both.
// With --db the runs are kept there, and the next call does not make them again.
import { execFileSync } from 'node:child_process'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { median } from 'simple-statistics'
import { commandPage, positionInListing, stepToMatch } from '../src/core/queries/command-table.ts'
import { commandDetails } from '../src/core/queries/details.ts'
import { matchCommands } from '../src/core/queries/search.ts'
import type { SortColumn } from '../src/core/queries/sort-keys.ts'
import { groupings } from '../src/core/queries/statistics-model.ts'
import { statisticsOf } from '../src/core/queries/statistics.ts'
import type { OpenRun } from '../src/core/open-run.ts'
import { wholeRun } from '../src/core/trace/scope.ts'
import { Library } from '../src/main/library/store/library.ts'
import { openRun } from '../src/main/library/open.ts'
import { scratchFolder } from './support/scratch.ts'
import { shapedTrace, shapeNames, type ShapeName } from './support/shapes.ts'
import { addRun } from '../test/support/add-run.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { commands: { type: 'string' }, db: { type: 'string' }, compare: { type: 'boolean', default: false } },
})
const commandCount = Number(values.commands ?? (values.compare ? 1e6 : 1e7))
const middle = commandCount >> 1
const rounds = 3

const listing = (column: SortColumn) => ({ scope: wholeRun, search: '', column, descending: column !== 'id' })
const middleThird = ({ header: { endNs } }: OpenRun) =>
  ({ type: 'range', startNs: endNs / 3, endNs: (2 * endNs) / 3 }) as const

const queries: Record<string, (run: OpenRun) => unknown> = {
  'figures of a range': (run) => run.figures(middleThird(run)),
  details: (run) => commandDetails(run.source, middle + 1),
  'search a word': (run) => matchCommands(run, 'read'),
  'search kind and duration': (run) => matchCommands(run, 'kind:kernel >100us'),
  'search and go to next': (run) => stepToMatch(run, 'kind:kernel', middle, 1),
  ...Object.fromEntries(
    (['id', 'name', 'duration', 'bandwidth'] as const).map((column) => [
      `sort by ${column}`,
      (run: OpenRun) => commandPage(run, listing(column), 0, 100),
    ]),
  ),
  'sort and jump to the middle': (run) => commandPage(run, listing('duration'), middle, 100),
  'sort and find a command': (run) => positionInListing(run, listing('duration'), middle),
  ...Object.fromEntries(
    groupings.map((by) => [`statistics by ${by}`, (run: OpenRun) => statisticsOf(run, wholeRun, by, false)]),
  ),
  'statistics of a range': (run) => statisticsOf(run, middleThird(run), 'kernel', false),
  'exact statistics': (run) => statisticsOf(run, wholeRun, 'kernel'),
}

function millisecondsOf(work: () => unknown): number {
  const start = performance.now()
  work()
  return Math.round(performance.now() - start)
}

function stored(library: Library, shape: ShapeName, seed: number, repetitions: number): number {
  const name = `${shape} ${commandCount} ${seed}`
  function* traces() {
    for (let i = 0; i < repetitions; i++) yield { trace: shapedTrace(shape, commandCount, 100 * seed + i) }
  }
  const origin = { type: 'file', fileName: name, format: 'synthetic' } as const
  return (library.list().find((run) => run.name === name) ?? addRun(library, { name, origin }, traces())).id
}

function timeQueries(library: Library, run: number) {
  openRun(library, library.run(run)).figures(wholeRun)
  const times = Object.entries(queries).map(([name, query]) => {
    const pairs = Array.from({ length: rounds }, () => {
      const open = openRun(library, library.run(run))
      return [open, open].map((each) => millisecondsOf(() => query(each)))
    })
    return [
      name,
      { 'cold ms': median(pairs.map(([cold]) => cold)), 'again ms': median(pairs.map(([, again]) => again)) },
    ]
  })
  return Object.fromEntries(times)
}

function timeComparison(path: string, runs: number[]) {
  const entry = join(import.meta.dirname, '../src/main/entries/cli.ts')
  const compare = () => execFileSync(process.execPath, [entry, '--db', path, 'compare', ...runs.map(String), '--json'])
  return {
    'queuescope compare': {
      'unanalysed ms': millisecondsOf(compare),
      'analysed ms': millisecondsOf(compare),
    },
  }
}

for (const shape of positionals.length > 0 ? (positionals as ShapeName[]) : shapeNames) {
  const folder = scratchFolder()
  const path = values.db ?? join(folder, 'library.db')
  const writer = Library.open(path)
  const runs = values.compare ? [1, 2].map((seed) => stored(writer, shape, seed, 5)) : [stored(writer, shape, 0, 1)]
  // The library that wrote a run would hand back the trace that it still holds.
  writer.close()
  const library = Library.open(path)
  console.log(`${shape}, ${commandCount} commands${values.compare ? ', five repetitions a side' : ''}`)
  console.table(values.compare ? timeComparison(path, runs) : timeQueries(library, runs[0]))
  library.close()
  rmSync(folder, { recursive: true })
}
