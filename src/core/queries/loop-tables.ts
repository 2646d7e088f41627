import type { Loop } from '../analysis/phases/loops/model.ts'
import type { SlowIteration } from '../analysis/phases/loops/slow.ts'
import { workTitle } from '../analysis/phases/loops/words.ts'
import { formatCount, formatNs, plural } from '../units.ts'
import { noValue, textTable, type TextTable } from './text-table.ts'
import type { TypicalIteration } from './typical-iteration.ts'

/** Such as `Main loop` or `Inside loop 1`. Loops are numbered from 1 in the order of `loops`. */
export function loopTitle(loops: readonly Pick<Loop, 'within' | 'sameAs'>[], at: number): string {
  const { within, sameAs } = loops[at]
  const name = (index: number) => (index === 0 ? 'the main loop' : `loop ${index + 1}`)
  if (at === 0) return 'Main loop'
  const inner = loops.findIndex((loop) => loop.within === at)
  const relation =
    sameAs !== at
      ? `like ${name(sameAs)}`
      : within !== null
        ? `inside ${name(within)}`
        : inner >= 0 && `around ${name(inner)}`
  return `Loop ${at + 1}${relation ? `, ${relation}` : ''}`
}

type Figures = Pick<
  Loop,
  | 'iterations'
  | 'commandsPerIteration'
  | 'medianNs'
  | 'p99Ns'
  | 'totalNs'
  | 'warmUpIterations'
  | 'warmUpNs'
  | 'averaged'
>

/** A loop's figures in sentences. */
export function loopFigures(loop: Figures): string {
  const { iterations, commandsPerIteration, medianNs, p99Ns, totalNs, warmUpIterations, warmUpNs, averaged } = loop
  const count = `${plural(iterations, 'iteration')} of ${plural(commandsPerIteration, 'command')}`
  const first = warmUpIterations === 1 ? 'The first one warms up' : `The first ${warmUpIterations} warm up`
  return [
    totalNs > 0
      ? `${count} in ${formatNs(totalNs)}: median ${formatNs(medianNs)}, 99th percentile ${formatNs(p99Ns)}.`
      : `${count}.`,
    warmUpIterations > 0 && `${first}, in ${formatNs(warmUpNs)}.`,
    averaged && 'The host seldom waits, so the times are averages over stretches of iterations.',
  ]
    .filter(Boolean)
    .join(' ')
}

/** A loop that several threads or ranks run has one row. */
export function loopsTable(loops: readonly Loop[]): TextTable {
  const alike = Map.groupBy(loops, ({ sameAs }) => sameAs)
  const titleOf = ({ sameAs }: Loop) => {
    const others = alike.get(sameAs)!.length - 1
    return loopTitle(loops, sameAs) + (others > 0 ? `, and ${formatCount(others)} like it` : '')
  }
  const time = (title: string, key: 'medianNs' | 'p99Ns' | 'totalNs' | 'warmUpNs') => ({
    title,
    numeric: true,
    text: (loop: Loop) => (loop[key] > 0 ? formatNs(loop[key]) : noValue),
  })
  const columns = [
    { title: 'Loop', text: titleOf },
    { title: 'Iterations', numeric: true, text: ({ iterations }: Loop) => formatCount(iterations) },
    { title: 'Commands each', numeric: true, text: (loop: Loop) => formatCount(loop.commandsPerIteration) },
    time('Median', 'medianNs'),
    time('99th percentile', 'p99Ns'),
    time('Total', 'totalNs'),
    time('Warm-up', 'warmUpNs'),
    { title: 'Costliest', text: ({ profile: { work } }: Loop) => (work[0] ? workTitle(work[0]) : noValue) },
  ]
  return textTable(
    'Loops',
    columns,
    loops.filter(({ sameAs }, at) => sameAs === at),
  )
}

export const slowTable = (slow: readonly SlowIteration[]): TextTable =>
  textTable<SlowIteration>(
    'Slowest iterations',
    [
      { title: 'Iteration', numeric: true, text: ({ index }) => `#${index}` },
      { title: 'Time', numeric: true, text: ({ startNs, endNs }) => formatNs(endNs - startNs) },
      { title: 'What was different', text: ({ difference }) => difference },
    ],
    slow,
  )

export function typicalTable({ index, timed }: TypicalIteration): TextTable {
  const firstNs = Math.min(...timed.map(({ startNs }) => startNs))
  return textTable<(typeof timed)[number]>(
    `The typical iteration, #${index}`,
    [
      { title: 'Command', text: ({ name }) => name },
      { title: 'Queue', text: ({ queue }) => queue },
      { title: 'Start', numeric: true, text: ({ startNs }) => formatNs(startNs - firstNs) },
      { title: 'Duration', numeric: true, text: ({ startNs, endNs }) => formatNs(endNs - startNs) },
      { title: 'Critical path', text: ({ critical }) => (critical ? 'yes' : noValue) },
    ],
    timed,
  )
}
