import { commandsAreMissing } from '../../trace/gaps.ts'
import type { TraceHeader } from '../../trace/header.ts'
import { Kind } from '../../trace/model.ts'
import { formatNs, formatPercent, plural } from '../../units.ts'
import type { Loop, LoopProfile } from '../phases/loops/model.ts'
import { pacedRate } from '../phases/loops/pacing.ts'
import { workTitle } from '../phases/loops/words.ts'

/** One thing limits a loop if it takes this part of an iteration. */
const limitingShare = 0.4
/** A kernel that takes this part is the limit even beside longer transfers, which then run together and behind it. */
const hidingShare = 0.85
/** Fewer fill not even one work-group on most devices. */
const fewWorkItems = 64

/** Never 0% or 100%, which would be claims that a sample cannot make. */
function percentOf(ns: number, { iterationNs }: LoopProfile): string {
  const share = ns / iterationNs
  return share < 0.005 ? 'under 1%' : share >= 0.995 ? 'nearly all' : formatPercent(share)
}

function deviceLimit(profile: LoopProfile, busyNs: number): string | null {
  const { work, computeNs, transferNs, iterationNs } = profile
  const top = work.find(({ kind }) => kind === Kind.kernel)
  const takes = (ns: number) => `${percentOf(ns, profile)} of each`
  if (top && top.totalNs! >= Math.max(limitingShare * iterationNs, Math.min(transferNs, hidingShare * iterationNs))) {
    const size = top.workItems! < fewWorkItems ? `, in only ${plural(top.workItems!, 'work-item')}` : ''
    return `${workTitle(top)} takes ${takes(top.totalNs!)}${size}`
  }
  if (busyNs < iterationNs / 2) return null
  if (!top || transferNs > computeNs) return `transfers take ${takes(Math.min(transferNs, busyNs))}`
  return `kernels take ${takes(Math.min(computeNs, busyNs))}, led by ${workTitle(top)} with ${percentOf(top.totalNs!, profile)}`
}

function hostLimit(profile: LoopProfile, busyNs: number | null): string | null {
  const { host, iterationNs, waits } = profile
  const busy = busyNs !== null && `the device is busy for ${percentOf(busyNs, profile)}`
  const parts = [
    [host?.buildNs ?? 0, 'building programs takes'],
    [host?.allocationNs ?? 0, 'creating and releasing objects takes'],
    [host?.ownCodeNs ?? 0, "the host's own code takes"],
    [host?.otherCallsNs ?? 0, 'enqueuing takes'],
  ] as const
  const [ns, subject] = parts.reduce((most, part) => (part[0] > most[0] ? part : most))
  if (ns >= limitingShare * iterationNs)
    return `${subject} ${percentOf(ns, profile)} of each${busy ? `, and ${busy}` : ''}`
  if (busyNs === null) return null
  const fillsIdleTime = ns > (host?.otherCallsNs ?? 0) && ns >= (iterationNs - busyNs) / 2
  if (fillsIdleTime) return `${busy} of each, and ${subject} ${percentOf(ns, profile)}`
  return `${busy} of each${host ? `, and the rest goes to launching${waits ? ' and waiting' : ''}` : ''}`
}

/** Nothing limits a paced loop, so what matters is how much time it has to spare. */
function pacedLoad({ busyNs }: LoopProfile, rate: number): string {
  return busyNs === null ? '' : `; the device works for ${formatNs(busyNs)} of each ${formatNs(1e9 / rate)}`
}

/** Such as `300 iterations of 610 µs; kernel "forces" takes 77% of each, in only 12 work-items.` */
export function loopSentence(header: TraceHeader, loops: readonly Loop[], launchesLimit: boolean): string {
  const [{ iterations, medianNs, profile, sameAs }] = loops
  const alike = loops.filter((loop) => loop.sameAs === sameAs)
  const processes = new Set(alike.map(({ process }) => process)).size
  const ranks = new Set(alike.flatMap(({ process }) => header.processes[process].rank ?? []))
  const runners =
    ranks.size === alike.length
      ? plural(ranks.size, 'rank')
      : processes === alike.length
        ? plural(processes, 'process', 'processes')
        : plural(alike.length, 'thread')
  const where =
    alike.length === 1
      ? ''
      : ` on ${alike.every((loop) => loop.iterations === iterations) ? 'each' : 'one'} of ${runners}`
  const rate = pacedRate(loops[0])
  if (rate !== null)
    return `${plural(iterations, 'iteration')}${where}, paced at ${rate} a second${pacedLoad(profile, rate)}.`
  // Where commands are missing or of unknown kinds, their shares would mislead.
  const busyNs = header.has.kinds ? profile.busyNs : null
  // Tiny kernels read as long as their launches, so none of them is the limit then, whatever its share.
  const limit =
    !launchesLimit &&
    medianNs > 0 &&
    !commandsAreMissing(header) &&
    ((busyNs !== null && deviceLimit(profile, busyNs)) || hostLimit(profile, busyNs))
  return `${plural(iterations, 'iteration')}${medianNs > 0 ? ` of ${formatNs(medianNs)}` : ''}${where}${limit ? `; ${limit}` : ''}.`
}
