import type { Remember } from '../../../byte-cache.ts'
import { keepingRecent } from '../../../columns/recent.ts'
import { CommandFlag, Timing, type Trace } from '../../../trace/model.ts'
import { blockRows, type Rows, type TraceSource } from '../../../trace/source.ts'
import { commandBlocks } from '../command-blocks.ts'
import { estimatedColumns, scheduleBlock, type EstimatedBlock } from './schedule.ts'
import { surveyTimed, type TimedSurvey } from './survey.ts'

/** A trace, and where to keep what is derived from it. */
export interface Reading {
  readonly source: TraceSource
  readonly remember: Remember
}

/**
 * A run in which the skipped commands have estimated times, and keep `CommandFlag.skipped`. Totals, causes and
 * predictions are worked out from it. Bars, tables of commands, exports and faults never are.
 */
export interface EstimatedSource extends TraceSource {
  readonly measured: Reading
  readonly survey: TimedSurvey
}

const blocksKept = 8

export const isEstimated = (source: TraceSource): source is EstimatedSource => 'survey' in source

/** The same reading if it has no skipped command, or is estimated already. */
export function withEstimates(measured: Reading): Reading {
  const { source, remember } = measured
  const blocks = isEstimated(source) ? [] : commandBlocks(source, remember)
  if (!blocks.some(({ skipped }) => skipped > 0)) return measured
  const survey = remember('timed-survey', null, () => surveyTimed(source))
  const meansNs = new Map(survey.meansNs)
  const scheduled = keepingRecent(blocksKept, (first: number) => scheduleBlock(source, survey, meansNs, first))

  function overwrite(column: Uint8Array | Float64Array, name: keyof EstimatedBlock, from: number) {
    const copy = column.slice()
    for (let first = from - (from % blockRows); first < from + copy.length; first += blockRows) {
      if (blocks[first / blockRows].skipped === 0) continue
      const part = scheduled(first)[name].subarray(Math.max(from - first, 0), from + copy.length - first)
      copy.set(part, Math.max(first - from, 0))
    }
    return copy
  }

  const estimated: EstimatedSource = {
    header: source.header,
    lengths: source.lengths,
    measured,
    survey,
    load(table, names, from, to) {
      const rows = source.load(table, names, from, to)
      if (table !== 'commands' || rows.length === 0) return rows
      const changed = estimatedColumns
        .filter((name) => (names as readonly string[]).includes(name))
        .map((name) => [name, overwrite((rows as unknown as Rows<'commands'>)[name], name, from)])
      return { ...rows, ...Object.fromEntries(changed) }
    },
  }
  return { source: estimated, remember: (name, key, compute) => remember(`estimated-${name}`, key, compute) }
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
