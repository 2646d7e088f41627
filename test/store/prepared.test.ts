import { join } from 'node:path'
import { sum } from 'd3'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { shapedTrace } from '../../bench/support/shapes.ts'
import { figuresOf } from '../../src/core/analysis/figures/figures.ts'
import { blockRows, sourceOf } from '../../src/core/trace/source.ts'
import { matchCommands } from '../../src/core/queries/search.ts'
import { groupings } from '../../src/core/queries/statistics-model.ts'
import { statisticsOf } from '../../src/core/queries/statistics.ts'
import { isWork, Timing } from '../../src/core/trace/model.ts'
import { commandsInScope, defaultScope } from '../../src/core/trace/scope.ts'
import { analyseInPairs } from '../../src/main/service/analyse-in-pairs.ts'
import { Library } from '../../src/main/library/store/library.ts'
import { scratchFolder } from '../support/cli.ts'
import { openRun } from '../../src/main/library/open.ts'
import { readerOf } from '../../src/core/run-reader.ts'
import { addRun } from '../support/add-run.ts'

/** Opened anew, so that columns come from the file. */
function libraryOf(...traces) {
  const writer = Library.open(join(scratchFolder(), 'library.db'))
  const origin = { type: 'file', fileName: 'x.csv', format: 'CSV' } as const
  for (const trace of traces) addRun(writer, { name: 'run', origin }, [{ trace }])
  writer.close()
  const library = Library.open(writer.path)
  onTestFinished(() => library.close())
  return library
}

test.each(['dense', 'out-of-order'])(
  'a stored %s run with untimed commands gives any range its figures',
  async (shape) => {
    const trace = shapedTrace(shape, 90_000)
    const { timing, startNs, endNs } = trace.commands
    for (const command of [0, 7, 30_001, 30_002, 30_003, 61_000, timing.length - 1]) {
      timing[command] = Timing.failed
      startNs[command] = endNs[command] = NaN
    }
    const library = libraryOf(trace)
    const open = openRun(library, library.run(1))
    const nearUntimed = fc
      .tuple(fc.constantFrom(7, 30_002, 61_000), fc.integer({ min: -3e5, max: 3e5 }))
      .map(([command, off]) => trace.calls.enterNs[trace.commands.call[command]] + off)
    const time = fc.oneof(fc.nat(trace.endNs), nearUntimed)
    await fc.assert(
      fc.property(time, time, (a, b) => {
        const range = { type: 'range', startNs: Math.min(a, b), endNs: Math.max(a, b) } as const
        expect(open.figures(range)).toEqual(figuresOf(sourceOf(trace), range))
      }),
      { numRuns: 10 },
    )
  },
)

test('statistics and searches of several blocks are the same from the file as from memory', () => {
  const trace = shapedTrace('bursty', 2 * blockRows + 10_000)
  const { kind, startNs, endNs } = trace.commands
  const library = libraryOf(trace)
  const stored = openRun(library, library.run(1))
  const long = Uint8Array.from(kind, (_, i) => Number(endNs[i] - startNs[i] > 100_000))
  const matches = matchCommands(stored, '>100us')
  expect(
    Buffer.compare(
      long.map((_, command) => matches.has(command)),
      long,
    ),
  ).toBe(0)
  for (const from of [0, blockRows - 100, blockRows + 100]) {
    const scope = { type: 'range', startNs: startNs[from], endNs: trace.endNs } as const
    for (const by of groupings)
      expect(statisticsOf(stored, scope, by)).toEqual(statisticsOf(readerOf(trace), scope, by))
    const { groups } = statisticsOf(stored, scope, 'queue')
    const totalNs = sum(commandsInScope(trace, scope), (isIn, i) =>
      isIn && isWork(kind[i]) ? endNs[i] - Math.max(startNs[i], scope.startNs) : 0,
    )
    expect(sum(groups, (group) => group.totalNs)).toBe(totalNs)
    for (const { longest, maxNs } of groups) expect(endNs[longest] - startNs[longest]).toBe(maxNs)
  }
})

test('large runs are analysed side by side, to the same summaries', async () => {
  const trace = shapedTrace('dense', 110_000)
  const library = libraryOf(trace, trace)
  const analysed = () => [1, 2].map((run) => openRun(library, library.run(run)).hasSummary(defaultScope(trace)))
  expect(analysed()).toEqual([false, false])
  await analyseInPairs(library, [library.run(1), library.run(2)], 'run')
  expect(analysed()).toEqual([true, true])
  expect(openRun(library, library.run(1), 0).summary()).toEqual(openRun(library, library.run(2), 0).summary())
})
