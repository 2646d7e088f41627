import { firstAbove } from '../../../columns/order.ts'
import { formatBytes, formatCount, plural } from '../../../units.ts'
import type { Loop } from '../../phases/loops/model.ts'
import { knowsReleases } from '../../usage/allocations.ts'
import type { LossFinding } from '../lost-time/rule.ts'
import { heaviestByCall, LineTallies, partOfLoop, type ResourceContext, type ResourceRule } from './rule.ts'

const fewestKept = 6
/** Less than this is worth only a note. */
const warningBytes = 1 << 20
/** A program that releases everything later may mean to keep it, as a short pipeline keeps its chunks. */
const keptOnPurpose = { iterations: 32, bytes: 64 << 20 }

/** When the second, third and fourth quarter of the scope's iterations begin. */
function quartersOf({ startNs, endNs }: ResourceContext, { groups }: Loop): number[] {
  const starts = groups.startNs.filter((ns) => ns >= startNs && ns < endNs)
  return [1, 2, 3].map((quarter) => starts[Math.floor((quarter * starts.length) / 4)] ?? Infinity)
}

/**
 * Memory from one line that outlives the loop, and comes from every quarter of it. A pool fills only at the start, and
 * what is released a few iterations late is left only from the end.
 */
export const memoryLeak: ResourceRule = (context) => {
  const { header } = context.source
  if (!knowsReleases(header)) return { findings: () => [] }
  const tallies = new LineTallies(context, () => ({
    count: 0,
    bytes: 0,
    unreleased: 0,
    callsNs: 0,
    byQuarter: [0, 0, 0, 0],
  }))
  const quarters = new Map<Loop, number[]>()
  return {
    allocation({ api, site, bytes, createdNs, releasedNs, creatingNs, releasingNs }, loop) {
      if (releasedNs < loop.endNs) return
      if (!quarters.has(loop)) quarters.set(loop, quartersOf(context, loop))
      const tally = tallies.of(loop, api, site)
      tally.count++
      tally.bytes += bytes
      tally.callsNs += creatingNs + releasingNs
      tally.byQuarter[firstAbove(quarters.get(loop)!, createdNs)]++
      if (releasedNs === Infinity) tally.unreleased++
    },
    findings: () =>
      heaviestByCall(
        // A cache that fills ever more slowly has few from the last quarter.
        tallies
          .all()
          .filter(({ tally }) => tally.count >= fewestKept && Math.min(...tally.byQuarter) >= tally.count / 16),
        ({ tally }) => tally.bytes,
      ).map(({ loop, call, origin, tally: { count, bytes, unreleased, callsNs } }): LossFinding => {
        const { iterations } = partOfLoop(context, loop)
        const each = bytes / Math.max(iterations, 1)
        const device = header.devices[header.queues.find(({ process }) => process === loop.process)!.device]
        const lasts = Math.floor((device.memoryBytes ?? 0) / each)
        const isLost = unreleased > count / 2
        const isLarge = isLost
          ? bytes >= warningBytes
          : iterations >= keptOnPurpose.iterations && bytes >= keptOnPurpose.bytes
        return {
          rule: 'memory-leak',
          severity: isLarge ? 'warning' : 'note',
          cause: `Device memory grows by ${formatBytes(Math.round(each))} in each iteration.`,
          message:
            `Memory from ${call} piled up in the loop: ${plural(count, 'allocation')} of ${formatBytes(bytes)} in all, or ` +
            `${formatBytes(Math.round(each))} an iteration, ${isLost ? 'never released' : 'released only after the loop'}.` +
            (lasts > 0 && lasts < 1e9
              ? ` At that rate the device's ${formatBytes(device.memoryBytes!)} last for ${formatCount(lasts)} iterations.`
              : ''),
          fix:
            'Release each once its last command has been enqueued, which is safe for buffers and images, or create one before the loop and reuse it. ' +
            'In a language with garbage collection, look for the list or cache that keeps them.',
          count,
          commands: [],
          origin,
          costNs: Math.round(callsNs),
        }
      }),
  }
}
