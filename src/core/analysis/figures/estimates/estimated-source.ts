import { keepingRecent } from '../../../columns/recent.ts'
import { CommandFlag, Timing, type Trace } from '../../../trace/model.ts'
import { blockRows, scan, type TraceSource } from '../../../trace/source.ts'
import { resultOf, type Reading } from '../block-pass.ts'
import { commandBlocks } from '../command-blocks.ts'
import { estimatedColumns, scheduleBlock, type EstimatedBlock } from './schedule.ts'
import { surveyPass, type TimedSurvey } from './survey.ts'

/**
 * A run in which the skipped commands have estimated times, and keep `CommandFlag.skipped`. Totals, causes and
 * predictions are worked out from it. Bars, tables of commands, exports and faults never are.
 */
export interface EstimatedSource extends TraceSource {
  readonly measured: Reading
  readonly survey: TimedSurvey
}

const blocksKept = 4

export const isEstimated = (source: TraceSource): source is EstimatedSource => 'survey' in source

/** Reads one narrow column, so it is far quicker than anything that needs times. */
export function skippedCount({ source, remember }: Reading): number {
  return remember('skipped-count', null, () => {
    let count = 0
    for (const { flags, length } of scan(source, 'commands', ['flags'])) {
      for (let row = 0; row < length; row++) if (flags[row] & CommandFlag.skipped) count++
    }
    return count
  })
}

/** The same reading if it has no skipped command, or is estimated already. */
export function withEstimates(measured: Reading): Reading {
  const { source, remember } = measured
  const blocks = isEstimated(source) ? [] : commandBlocks(source, remember)
  if (!blocks.some(({ skipped }) => skipped > 0)) return measured
  const survey = resultOf(measured, surveyPass)
  const meansNs = new Map(survey.meansNs)
  const scheduled = keepingRecent(blocksKept, (first: number) => scheduleBlock(source, survey, meansNs, first))

  const timesIn = (first: number): EstimatedBlock =>
    blocks[first / blockRows].skipped > 0
      ? scheduled(first)
      : source.load('commands', estimatedColumns, first, first + blockRows)

  function estimate(names: readonly (keyof EstimatedBlock)[], from: number, length: number) {
    const firstOfBlock = from - (from % blockRows)
    const parts: EstimatedBlock[] = []
    for (let first = firstOfBlock; first < from + length; first += blockRows) parts.push(timesIn(first))
    return names.map((name) => {
      const columns = parts.map((part) => part[name])
      return [name, joined(columns).subarray(from - firstOfBlock, from - firstOfBlock + length)]
    })
  }

  const estimated: EstimatedSource = {
    header: source.header,
    lengths: source.lengths,
    measured,
    survey,
    load(table, names, from, to) {
      const wanted = estimatedColumns.filter((name) => (names as readonly string[]).includes(name))
      const isEmpty = from < 0 || from >= Math.min(to, source.lengths.commands)
      if (table !== 'commands' || wanted.length === 0 || isEmpty) return source.load(table, names, from, to)
      const others = names.filter((name) => !(wanted as readonly string[]).includes(name))
      const rows = source.load(table, others, from, to)
      return { ...rows, ...Object.fromEntries(estimate(wanted, from, rows.length)) }
    },
  }
  return { source: estimated, remember: (name, key, compute) => remember(`estimated-${name}`, key, compute) }
}

function joined(parts: readonly (Uint8Array | Float64Array)[]): Uint8Array | Float64Array {
  if (parts.length === 1) return parts[0]
  const length = parts.reduce((sum, part) => sum + part.length, 0)
  const all = parts[0] instanceof Uint8Array ? new Uint8Array(length) : new Float64Array(length)
  parts.forEach((part, block) => all.set(part, block * blockRows))
  return all
}

/** Takes the estimates out of a trace that came from an estimated source. */
export function measuredOnly<T extends Trace>(trace: T): T {
  const { flags, length } = trace.commands
  const [queuedNs, startNs, endNs] = [
    trace.commands.queuedNs.slice(),
    trace.commands.startNs.slice(),
    trace.commands.endNs.slice(),
  ]
  const timing = trace.commands.timing.slice()
  for (let command = 0; command < length; command++) {
    if (!(flags[command] & CommandFlag.skipped) || timing[command] !== Timing.timed) continue
    timing[command] = Timing.skipped
    queuedNs[command] = startNs[command] = endNs[command] = NaN
  }
  return { ...trace, commands: { ...trace.commands, timing, queuedNs, startNs, endNs } }
}
