import { formatBytes, formatCount, formatNs } from '../../../units.ts'
import { bestBandwidth } from '../../device/device-model.ts'
import { fewestIterations } from '../../phases/loops/model.ts'
import { knowsReleases } from '../../usage/allocations.ts'
import type { LossFinding } from '../lost-time/rule.ts'
import {
  beforeLoopNs,
  heaviestByCall,
  LineTallies,
  noteShare,
  partOfLoop,
  warningShare,
  type ResourceRule,
} from './rule.ts'

/** Bytes per nanosecond of a write from ordinary memory, without a calibration. It is low, so that the cost is not overstated. */
const modestBandwidth = 5

/** Memory that a loop creates and releases again. A reused buffer still needs its data, so copying that is no cost. */
export const repeatedAllocation: ResourceRule = (context) => {
  const { source, losses } = context
  const calibrated = losses.devices.map(({ model }) => bestBandwidth(model.calibration?.toDevice.pageable ?? []))
  const bandwidth = Math.max(0, ...calibrated) || modestBandwidth
  const tallies = new LineTallies(context, () => ({
    count: 0,
    bytes: 0,
    copied: 0,
    callsNs: 0,
    beforeLoopNs: 0,
    costNs: 0,
    worstNs: 0,
    costly: 0,
  }))
  const releasesAreKnown = knowsReleases(source.header)
  return {
    allocation({ api, site, bytes, uploadedBytes, createdNs, releasedNs, creatingNs, releasingNs }, loop) {
      // What piles up until the loop has ended is for `memory-leak`.
      if (releasesAreKnown && releasedNs > loop.endNs && releasedNs - createdNs > loop.totalNs / 4) return
      const tally = tallies.of(loop, api, site)
      const costNs = Math.max(creatingNs + releasingNs - uploadedBytes / bandwidth, 0)
      tally.count++
      tally.bytes += bytes
      tally.copied += uploadedBytes
      tally.callsNs += creatingNs + releasingNs
      tally.beforeLoopNs += beforeLoopNs(loop, createdNs, creatingNs)
      tally.costNs += costNs
      tally.worstNs = Math.max(tally.worstNs, costNs)
      if (costNs > 0) tally.costly++
    },
    findings: () =>
      heaviestByCall(
        tallies.all().flatMap(({ loop, call, origin, tally }) => {
          const { ns, iterations } = partOfLoop(context, loop)
          const part = { ns: ns + tally.beforeLoopNs, iterations }
          // A pool that fills up, or a stall in one call, is no pattern.
          const isRegular = tally.costly >= Math.max(part.iterations / 2, tally.count / 2, fewestIterations)
          const steadyShare = (tally.costNs - tally.worstNs) / part.ns
          return isRegular && steadyShare >= noteShare ? [{ call, origin, tally, part, steadyShare }] : []
        }),
        ({ tally }) => tally.costNs,
      ).map(({ call, origin, tally: { count, bytes, copied, callsNs, costNs }, part, steadyShare }): LossFinding => {
        const copying =
          copied > 0
            ? ` Writing the same ${formatBytes(copied)} to a buffer that exists would take about ${formatNs(copied / bandwidth)}.`
            : ''
        return {
          rule: 'repeated-allocation',
          severity: steadyShare >= warningShare ? 'warning' : 'note',
          cause: `${call} allocates anew in each iteration.`,
          message:
            `${call} ran ${formatCount(count)} times in ${formatCount(part.iterations)} iterations, for ${formatBytes(Math.round(bytes / count))} on average. ` +
            `Creating and releasing that memory took ${formatNs(callsNs)} of the loop's ${formatNs(part.ns)}.${copying}`,
          fix:
            `Create the memory once, before the loop, and reuse it${copied > 0 ? ': fill it with clEnqueueWriteBuffer in place of CL_MEM_COPY_HOST_PTR' : ''}. ` +
            'Where sizes vary, keep one of the largest size, or a pool.',
          count,
          commands: [],
          origin,
          costNs: Math.round(costNs),
        }
      }),
  }
}
