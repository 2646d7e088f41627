import { describeCommand } from '../../../trace/describe.ts'
import { CommandFlag } from '../../../trace/model.ts'
import { formatBandwidth, formatNs, plural } from '../../../units.ts'
import type { DeviceWork } from '../../attribution/device-work.ts'
import { hasNothingToGain, workingNs } from '../../attribution/working-time.ts'
import type { Incident } from './cost-tally.ts'
import { isOverlapped, isWorthNoting, isWorthWarning, lossFinding, lossOf, steadyNs, type Loss } from './loss.ts'
import { PageableSurvey } from './pageable-survey.ts'
import type { DeviceTotals, LossRule, RuleFinding } from './rule.ts'

const fix =
  'Create a buffer with CL_MEM_ALLOC_HOST_PTR, map it once with clEnqueueMapBuffer, keep the data in the mapped ' +
  'memory, and pass that pointer to clEnqueueWriteBuffer and clEnqueueReadBuffer.'

/** An incident's `other` is the pageable transfer. */
const describe = ({ trace }: DeviceWork, { other }: Incident): string => describeCommand(trace, other)

export const pageableMemory: LossRule = {
  name: 'pageable-memory',
  watch(setting) {
    const lost = setting.tallies(describe)
    const survey = new PageableSurvey(setting)
    return {
      claimsRestart: ({ reason }) => reason === 'staging',
      chargeRestart: ({ restartNs, command, awaited, blocker }) => lost.idle.add(restartNs, command, awaited, blocker),
      turns: {
        staging: (ns, command, other, call) => lost.turns.add(ns, command, other, call),
        // Drivers that overlap pinned transfers often will not overlap pageable ones.
        'not-started'(ns, command, other, _, { trace }) {
          const { flags } = trace.commands
          if (flags[command] & CommandFlag.pageable) lost.turns.add(ns, other, command)
          else if (flags[other] & CommandFlag.pageable) lost.turns.add(ns, command, other)
        },
      },
      work: (work) => survey.add(work),
      finding: (totals) =>
        totals.model.sharesCoresWithHost ? portabilityNote(survey) : slowdown(totals, survey, lossOf(totals, lost)),
    }
  },
}

function slowdown(totals: DeviceTotals, survey: PageableSurvey, loss: Loss<string> | null): RuleFinding | null {
  const { summary, model } = totals
  const { large, slow, held, pinnedRate } = survey
  // Time hidden behind kernels costs nothing.
  const exposed = (ns: number) => Math.min(ns, summary.breakdown.transferOnlyNs - summary.mappingNs)
  const costNs = Math.round(
    Math.min(Math.max((loss?.costNs ?? 0) + exposed(slow.totalNs), held.totalNs), summary.spanNs),
  )
  const dominates = pinnedRate === 0 && large.totalNs >= 0.3 * workingNs(summary)
  if (!isWorthNoting(totals, costNs) && !(dominates && !model.sharesMemoryWithHost)) return null

  const wantsOverlap = summary.verdict !== 'unknown' && !isOverlapped(totals) && !hasNothingToGain(summary)
  const warns =
    loss?.severity === 'warning' ||
    // Pinning memory takes longer than one copy of it, so it pays only for memory that is used again.
    (slow.count > 3 && isWorthWarning(totals, exposed(steadyNs(totals, slow)))) ||
    ((wantsOverlap || held.count > 3) && isWorthWarning(totals, exposed(held.totalNs)))
  const main = [held, slow, large].find(({ count }) => count > 0)
  const count = Math.max(large.count, held.count) || loss!.count
  return lossFinding(
    { severity: warns ? 'warning' : 'note', costNs, count, commands: main?.evidence ?? loss!.commands },
    {
      cause: held.count > 0 ? 'Transfers use pageable memory, which holds the host.' : 'Transfers use pageable memory.',
      message: `${plural(count, 'transfer')}, such as ${(main ?? loss!).example}, used pageable host memory${effects(survey, loss !== null)}.`,
      fix: pinnedRate > 0 ? fix : `${fix} Calibrate the device to see what pinned memory reaches.`,
    },
  )
}

function effects({ large, bytes, slow, pinnedRate, held, heldNs }: PageableSurvey, tookTurns: boolean): string {
  const rate = large.count > 0 ? ` at ${formatBandwidth(bytes / large.totalNs)}` : ''
  const pinned = slow.count > 0 ? `, where pinned reaches ${formatBandwidth(pinnedRate)}` : ''
  if (held.count > 0) return `${rate}${pinned}, and the "non-blocking" calls held the host for ${formatNs(heldNs)}`
  return `${rate}${pinned}${tookTurns ? ', and the driver ran no kernel beside them' : ''}`
}

/** Only for a program that is written to overlap: pageable memory would undo that on a discrete GPU. */
function portabilityNote({ nonBlocking, queueSwitches }: PageableSurvey): RuleFinding | null {
  const { count, evidence: commands } = nonBlocking
  // Queues that are used one after another are no attempt at overlap.
  if (count < 4 || queueSwitches < count) return null
  return lossFinding(
    { severity: 'note', costNs: 0, count, commands },
    {
      cause: 'Transfers use pageable memory.',
      message:
        `${plural(count, 'non-blocking transfer')}, such as ${nonBlocking.example}, used ` +
        'pageable host memory, which costs nothing on a CPU device but is slow, and may block, on a discrete GPU.',
      fix,
    },
  )
}
