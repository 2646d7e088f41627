import { hasNothingToGain, workingNs } from '../../headline.ts'
import { Stance } from '../../attribution/host.ts'
import { CostTally } from '../../attribution/cost-tally.ts'
import { bestBandwidth } from '../../attribution/transfers.ts'
import { CommandFlag, Kind, none } from '../../../trace/model.ts'
import { formatBandwidth, formatNs, plural } from '../../../units.ts'
import { describeCommand } from '../../../trace/describe.ts'
import { evidenceOf, isOverlapped, isWorthNoting, isWorthWarning, lossFinding, lossOf, steadyNs } from './loss.ts'
import type { LossContext, LossFinding, LossRule } from './loss.ts'

/** Below this, latency hides the difference between pinned and pageable memory. */
const largeBytes = 256 * 1024
/** A smaller difference from the pinned rate is within what transfers vary by. */
const clearlySlower = 1.3

const fix =
  'Create a buffer with CL_MEM_ALLOC_HOST_PTR, map it once with clEnqueueMapBuffer, keep the data in the mapped ' +
  'memory, and pass that pointer to clEnqueueWriteBuffer and clEnqueueReadBuffer.'

interface Survey {
  /** Large pageable transfers, by duration. */
  readonly large: CostTally
  readonly bytes: number
  /** Those of them that were not asked to block. */
  readonly nonBlocking: CostTally
  /** The time that they took beyond the pinned rate, where that is known. */
  readonly slow: CostTally
  readonly pinnedRate: number
  /** Non-blocking calls that held their thread: for how long, and how much of that their own transfer explains. */
  readonly heldNs: number
  readonly held: CostTally
}

export const pageableMemory: LossRule = (context) => {
  const { trace, summary, isCpu } = context
  const found = survey(context)
  const { large, slow, held } = found
  if (isCpu) return portabilityNote(context, found)

  const loss = lossOf(context, 'staging')
  // Time hidden behind kernels costs nothing.
  const exposed = (ns: number) => Math.min(ns, summary.breakdown.transferOnlyNs - summary.mappingNs)
  const costNs = Math.round(
    Math.min(Math.max((loss?.costNs ?? 0) + exposed(slow.totalNs), held.totalNs), summary.spanNs),
  )
  const dominates = found.pinnedRate === 0 && large.totalNs >= 0.3 * workingNs(summary)
  if (!isWorthNoting(context, costNs) && !(dominates && !trace.devices[summary.device].unifiedMemory)) return null

  const wantsOverlap = summary.verdict !== 'unknown' && !isOverlapped(context) && !hasNothingToGain(summary)
  const warns =
    loss?.severity === 'warning' ||
    // Pinning memory takes longer than one copy of it, so it pays only for memory that is used again.
    (slow.count > 3 && isWorthWarning(context, exposed(steadyNs(context, slow)))) ||
    ((wantsOverlap || held.count > 3) && isWorthWarning(context, exposed(held.totalNs)))
  const main = [held, slow, large].find(({ count }) => count > 0)
  const example = main ? main.worst[0].command : loss!.example.other
  const count = Math.max(large.count, held.count) || loss!.count
  const commands = main ? evidenceOf(main) : loss!.commands
  return lossFinding(
    'pageable-memory',
    { severity: warns ? 'warning' : 'note', costNs, count, commands },
    {
      cause: held.count > 0 ? 'Transfers use pageable memory, which holds the host.' : 'Transfers use pageable memory.',
      message: `${plural(count, 'transfer')}, such as ${describeCommand(trace, example)}, used pageable host memory${effects(found, loss !== null)}.`,
      fix: found.pinnedRate > 0 ? fix : `${fix} Calibrate the device to see what pinned memory reaches.`,
    },
  )
}

function effects({ large, bytes, slow, pinnedRate, held, heldNs }: Survey, tookTurns: boolean): string {
  const rate = large.count > 0 ? ` at ${formatBandwidth(bytes / large.totalNs)}` : ''
  const pinned = slow.count > 0 ? `, where pinned reaches ${formatBandwidth(pinnedRate)}` : ''
  if (held.count > 0) return `${rate}${pinned}, and the "non-blocking" calls held the host for ${formatNs(heldNs)}`
  return `${rate}${pinned}${tookTurns ? ', and the driver ran no kernel beside them' : ''}`
}

/** Only for a program that is written to overlap: pageable memory would undo that on a discrete GPU. */
function portabilityNote({ trace, stage }: LossContext, { nonBlocking }: Survey): LossFinding | null {
  const { queue } = trace.commands
  if (nonBlocking.count < 4) return null
  // Queues that are used one after another are no attempt at overlap.
  let switches = 0
  for (let command = stage.work[0] + 1; command <= stage.last; command++)
    switches += Number(queue[command] !== queue[command - 1])
  if (switches < nonBlocking.count) return null
  const loss = { severity: 'note', costNs: 0, count: nonBlocking.count, commands: evidenceOf(nonBlocking) } as const
  return lossFinding('pageable-memory', loss, {
    cause: 'Transfers use pageable memory.',
    message:
      `${plural(nonBlocking.count, 'non-blocking transfer')}, such as ${describeCommand(trace, nonBlocking.worst[0].command)}, used ` +
      'pageable host memory, which costs nothing on a CPU device but is slow, and may block, on a discrete GPU.',
    fix,
  })
}

/** Bytes per nanosecond of large pinned writes and reads: the calibration's, else this run's own, else 0. */
function pinnedRates({ trace, stage, calibration }: LossContext): number[] {
  if (calibration) return [calibration.toDevice, calibration.fromDevice].map(({ pinned }) => bestBandwidth(pinned))
  const { kind, flags, bytes, startNs, endNs } = trace.commands
  const moved = [0, 0]
  const tookNs = [0, 0]
  for (let i = 0; i < stage.work.length; i++) {
    const command = stage.work[i]
    const way = kind[command] - Kind.write
    if ((way !== 0 && way !== 1) || !(flags[command] & CommandFlag.pinned && bytes[command] >= largeBytes)) continue
    moved[way] += bytes[command]
    tookNs[way] += endNs[command] - startNs[command]
  }
  return moved.map((total, way) => (tookNs[way] > 0 ? total / tookNs[way] : 0))
}

function survey(context: LossContext): Survey {
  const { trace, holds, stage, calibration, roundTrips } = context
  const { kind, flags, bytes, call, startNs, endNs } = trace.commands
  const { enterNs, exitNs } = trace.calls
  const rates = pinnedRates(context)
  const found = {
    large: new CostTally(),
    slow: new CostTally(),
    held: new CostTally(),
    bytes: 0,
    nonBlocking: new CostTally(),
    heldNs: 0,
    pinnedRate: 0,
  }
  for (let i = 0; i < stage.work.length; i++) {
    const command = stage.work[i]
    const way = kind[command] - Kind.write
    if ((way !== 0 && way !== 1) || !(flags[command] & CommandFlag.pageable)) continue
    const durationNs = endNs[command] - startNs[command]
    // The cure for a round trip is to drop it, not to speed it up.
    const counts = roundTrips[command] === none
    if (counts && call[command] !== none && holds.host.stance(call[command]) === Stance.staging) {
      const callNs = exitNs[call[command]] - enterNs[call[command]]
      found.heldNs += callNs
      found.held.add(Math.min(callNs, durationNs), command)
    }
    if (!(bytes[command] >= largeBytes) || durationNs === 0) continue
    found.large.add(durationNs, command)
    found.bytes += bytes[command]
    if (!(flags[command] & CommandFlag.blocking)) found.nonBlocking.add(durationNs, command)
    if (rates[way] === 0) continue
    found.pinnedRate = Math.max(found.pinnedRate, rates[way])
    const pinnedNs = bytes[command] / rates[way] + (calibration?.launchLatencyNs ?? 0)
    if (counts && durationNs > clearlySlower * pinnedNs) found.slow.add(durationNs - pinnedNs, command)
  }
  return found
}
