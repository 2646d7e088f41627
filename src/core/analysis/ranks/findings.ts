import type { Job } from '../../run/job.ts'
import type { TraceHeader } from '../../trace/header.ts'
import { mainLoopOfRank } from '../phases/loops/in-scope.ts'
import type { Loop } from '../phases/loops/model.ts'
import type { Losses } from '../rules/lost-time/lost-time.ts'
import type { LossFinding } from '../rules/lost-time/rule.ts'

/** Waiting for a rank takes somewhat longer than that rank's extra work, since the messages take time too. */
const explainedUpTo = 1.5

/**
 * To OpenCL, a rank that waits in MPI is busy in its own code. Where the slowest rank's extra work explains that time,
 * the balance has said it, and advice on the waiting rank's code would mislead.
 */
export function withoutWaitsForRanks(
  header: TraceHeader,
  { ranks, slowestRank, balance }: Job,
  losses: Losses,
): Losses {
  const workOf = new Map<unknown, number>(ranks.map(({ rank, workNs }) => [rank, workNs]))
  const devices = losses.devices.map((device, at) => {
    const aheadNs = balance && !balance.even ? workOf.get(slowestRank)! - workOf.get(header.devices[at].rank)! : 0
    const findings = device.findings.flatMap((finding): LossFinding[] => {
      if (finding.rule !== 'host-bound') return [finding]
      if (finding.costNs <= explainedUpTo * aheadNs) return []
      const cause = `${finding.cause.slice(0, -1)}, or waits for other ranks.`
      return [{ ...finding, cause, message: `${finding.message} Time in MPI calls counts as the host's own code.` }]
    })
    return { ...device, findings }
  })
  return { ...losses, devices }
}

/** What fills an iteration is told of the slowest rank, since the others spend theirs waiting for it. */
export function withSlowestRank(header: TraceHeader, job: Job | undefined, loops: readonly Loop[]): readonly Loop[] {
  const slowest = job && mainLoopOfRank(header, loops, job.slowestRank)
  return slowest ? loops.with(0, { ...loops[0], profile: slowest.profile }) : loops
}
