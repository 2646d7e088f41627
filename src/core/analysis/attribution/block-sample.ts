import { chunk, mean } from 'simple-statistics'
import type { Remember } from '../../byte-cache.ts'
import { CommandFlag } from '../../trace/model.ts'
import type { Scope } from '../../trace/scope.ts'
import { blockRows, scan, type Rows, type TraceSource } from '../../trace/source.ts'
import { commandBlocks, type CommandBlock } from '../figures/command-blocks.ts'
import { resultOf, type BlockPass, type Reading } from '../figures/block-pass.ts'
import { isEstimated, skippedCount } from '../figures/estimates/estimated-source.ts'
import { likenessColumns, likenessOf } from '../figures/estimates/likeness.ts'

/** The commands `[first, end)`, which count `weight` times: for themselves, and for other blocks like them. */
export interface SampledBlock {
  readonly first: number
  readonly end: number
  readonly weight: number
}

const fewestBlocks = 16
const mostWeight = 16
/** Blocks that are alike differ in duration by less than this factor. */
const paceFactor = 1.5
/** A sampled block is read with as much context again, so a larger sample would save too little. */
const mostSampled = 1 / 3

/**
 * The blocks from which to work out the lost time of a long run that was mostly not timed, in order. Null if every
 * command is to be read. A block that is like no other, as one with a long pause is, counts once and is never left out.
 */
export function blockSample(source: TraceSource, scope: Scope, remember: Remember): SampledBlock[] | null {
  if (!isEstimated(source) || scope.type !== 'run' || !mayBeSampled(source.measured)) return null
  const blocks = commandBlocks(source, remember)
  const sample = remember('block-sample', null, () => chooseBlocks(blocks, resultOf(source.measured, contentsPass)))
  return sample.length <= mostSampled * blocks.length ? sample : null
}

/** What can be told without working out any estimate. */
export function mayBeSampled(reading: Reading): boolean {
  const { header, lengths } = reading.source
  if (header.processes.length > 1 || lengths.commands < fewestBlocks * blockRows) return false
  return skippedCount(reading) > lengths.commands / 2
}

function chooseBlocks(blocks: readonly CommandBlock[], contentsByBlock: readonly number[]): SampledBlock[] {
  const seen = new Set<number>()
  const described = blocks.map((block, index) => {
    const { first, end, firstStartNs, lastEndNs, untimed } = block
    const contents = contentsByBlock[index]
    const durationNs = lastEndNs - Math.min(firstStartNs, blocks[index - 1]?.lastEndNs ?? Infinity)
    const pace = Math.floor(Math.log(durationNs) / Math.log(paceFactor))
    // First launches and tear-down happen once.
    const isUnique = !seen.has(contents) || index === blocks.length - 1 || untimed > 0
    seen.add(contents)
    return { first, end, durationNs, group: isUnique ? index : `${pace} ${contents}` }
  })
  return [...Map.groupBy(described, ({ group }) => group).values()]
    .flatMap((alike) => chunk(alike, mostWeight))
    .map((alike) => {
      const meanNs = mean(alike.map(({ durationNs }) => durationNs))
      const [{ first, end }] = alike.sort((a, b) => Math.abs(a.durationNs - meanNs) - Math.abs(b.durationNs - meanNs))
      return { first, end, weight: alike.length }
    })
    .sort((a, b) => a.first - b.first)
}

const contentsColumns = [...likenessColumns, 'flags', 'call'] as const

/**
 * A number for each block. It is equal for those with the same sorts of command (by name, size, queue and way of
 * transfer), about as many calls, and about as much timing.
 */
export const contentsPass: BlockPass<number[]> = {
  name: 'block-contents',
  *read(source) {
    const numbers = new Map<string, number>()
    const byBlock: number[] = []
    for (const rows of scan(source, 'commands', contentsColumns)) {
      const contents = contentsOf(source, rows)
      if (!numbers.has(contents)) numbers.set(contents, numbers.size)
      byBlock.push(numbers.get(contents)!)
      yield
    }
    return byBlock
  },
}

function contentsOf(source: TraceSource, rows: Rows<'commands', (typeof contentsColumns)[number]>): string {
  const { queue, flags, call, length } = rows
  const likeness = likenessOf(source, rows)
  const queueCount = source.header.queues.length
  const sorts = new Set<number>()
  let skipped = 0
  for (let row = 0; row < length; row++) {
    if (flags[row] & CommandFlag.skipped) skipped++
    const way = (flags[row] & CommandFlag.blocking ? 1 : 0) + (flags[row] & CommandFlag.pageable ? 2 : 0)
    sorts.add((likeness[row] * queueCount + queue[row]) * 4 + way)
  }
  const callsPerCommand = (call[length - 1] - call[0]) / length
  return `${callsPerCommand.toFixed(1)} ${Math.round((2 * skipped) / length)} ${Float64Array.from(sorts).sort().join()}`
}
