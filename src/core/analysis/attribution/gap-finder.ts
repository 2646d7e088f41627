import type { Breakdown } from '../../run/summary.ts'
import type { TraceHeader } from '../../trace/header.ts'
import { Kind, none } from '../../trace/model.ts'
import { timingPriceNs } from '../figures/recorder-time.ts'
import { isOwn, type DeviceWork } from './device-work.ts'
import { Gap } from './gap.ts'
import { hostTimeBefore, turnaroundNs } from './host-time.ts'
import type { HostTime } from './host.ts'
import { Inputs } from './inputs.ts'
import type { Constraints } from './readiness.ts'

/** The most that restarting a drained device is taken to cost. Longer delays are the driver's, or compilation. */
const longestRestartNs = 100_000

export type IdleParts = {
  -readonly [Part in Exclude<keyof Breakdown, `${'computeOnly' | 'both' | 'transferOnly'}Ns`>]: number
}

/**
 * Finds each gap in one device's work, and its reason from what held back the command that ended it. It blames nobody:
 * the rules on lost time read the gaps. A gap belongs to the segment that owns that command.
 */
export class GapFinder {
  /** The time of all gaps so far. */
  readonly parts: IdleParts = {
    setUpNs: 0,
    tearDownNs: 0,
    hostBlockedNs: 0,
    hostBusyNs: 0,
    unsubmittedNs: 0,
    dependencyNs: 0,
    launchNs: 0,
    recorderNs: 0,
    unexplainedNs: 0,
  }
  readonly #gap = new Gap()
  readonly #createsRepeatedlyAfter: ReadonlySet<number>
  /** By kernel name: its first START. */
  readonly #firstLaunchNs: Float64Array

  constructor({ strings }: TraceHeader, createsRepeatedlyAfter: readonly number[]) {
    this.#createsRepeatedlyAfter = new Set(createsRepeatedlyAfter)
    this.#firstLaunchNs = new Float64Array(strings.length).fill(Infinity)
  }

  add(work: DeviceWork, observe: (gap: Gap, work: DeviceWork) => void): void {
    const { kind, name, startNs, endNs } = work.trace.commands
    const { byStart } = work
    const inputs = new Inputs(work.readiness, work.flow)
    const firstLaunchNs = this.#firstLaunchNs
    const before = { ...this.parts }
    let busyUntil = work.startNs
    let previous = none
    let latestKernelName = 0
    if (startNs[byStart[0]] === work.startNs && isOwn(work, byStart[0])) observe(this.#beforeSpan(work), work)
    for (let i = 0; i < byStart.length; i++) {
      const command = byStart[i]
      const start = Math.min(startNs[command], work.endNs)
      const isKernel = kind[command] === Kind.kernel
      if (isKernel && start < firstLaunchNs[name[command]]) firstLaunchNs[name[command]] = start
      if (start > busyUntil && isOwn(work, command)) {
        const isFirstLaunch = isKernel && (start === firstLaunchNs[name[command]] || work.lateStarts.has(command))
        const gap = this.#gap.reset(command, previous, start - busyUntil)
        // Nothing is known of what the device did while the recording was paused.
        if (crossesPause(work.trace, busyUntil, start)) gap.lengthNs = 0
        else if (start <= work.setUpUntilNs || busyUntil >= work.tearDownFromNs) this.#explainAtEdge(work, gap, start)
        else this.#explain(work, inputs, gap, start, isFirstLaunch, latestKernelName)
        if (gap.reason === 'unknown') this.parts.unexplainedNs += gap.lengthNs
        observe(gap, work)
      }
      if (endNs[command] >= busyUntil) {
        busyUntil = endNs[command]
        previous = command
      }
      if (isKernel) latestKernelName = name[command]
    }
    for (const part of Object.keys(before) as (keyof IdleParts)[])
      this.parts[part] += (work.weight - 1) * (this.parts[part] - before[part])
  }

  /** A first command that sits unsubmitted delays the whole span, though that time is no part of the span. */
  #beforeSpan(work: DeviceWork): Gap {
    const gap = this.#gap.reset(work.byStart[0], none, 0)
    const held = work.readiness.of(gap.command)
    gap.reason = 'set-up'
    noteUnsubmitted(work, gap, held.submittableNs, held.submittedNs)
    return gap
  }

  #explainAtEdge(work: DeviceWork, gap: Gap, toNs: number): void {
    const { submittableNs, submittedNs } = work.readiness.of(gap.command)
    noteUnsubmitted(work, gap, Math.max(toNs - gap.lengthNs, submittableNs), Math.min(submittedNs, toNs))
    gap.reason = toNs <= work.setUpUntilNs ? 'set-up' : 'tear-down'
    gap.restartNs = Math.min(gap.lengthNs, longestRestartNs)
    this.parts.unsubmittedNs += gap.unsubmittedNs
    this.parts[gap.reason === 'set-up' ? 'setUpNs' : 'tearDownNs'] += gap.lengthNs - gap.unsubmittedNs
  }

  /** Leaves the reason unknown if the run cannot tell it. */
  #explain(
    work: DeviceWork,
    inputs: Inputs,
    gap: Gap,
    toNs: number,
    isFirstLaunch: boolean,
    afterKernel: number,
  ): void {
    const { readiness } = work
    const { parts } = this
    const fromNs = toNs - gap.lengthNs
    const held = readiness.of(gap.command)
    if (held.blind) return

    // The gap divides at three moments: its dependencies were met, it was enqueued, and it was submitted.
    const dependedNs = Math.min(Math.max(fromNs, dependenciesMetNs(held, inputs, gap.command)), toNs)
    const enqueuedNs = Math.min(Math.max(dependedNs, held.enqueuedNs, held.userEventNs), toNs)
    const submittedNs = Math.min(Math.max(enqueuedNs, held.submittedNs), toNs)
    const host = hostTimeBefore(readiness, gap.command, held, dependedNs, enqueuedNs)
    gap.blocker = host.blocker
    gap.awaited = host.blocker === none ? none : readiness.host.awaited(host.blocker)
    gap.created = host.created
    // The device may well have been running the untimed command that the thread waited for.
    if (gap.awaited !== none && Number.isNaN(work.trace.commands.endNs[gap.awaited])) return
    // Some libraries make a kernel object for every launch. Before its first, that is set-up all the same.
    if (host.built || (host.created && (isFirstLaunch || !this.#createsRepeatedlyAfter.has(afterKernel)))) {
      gap.reason = host.built ? 'building' : 'creating'
      parts.setUpNs += gap.lengthNs
      return
    }

    let launchNs = toNs - submittedNs
    // Drivers compile a kernel at its first launch, in the enqueue or after it.
    if (isFirstLaunch && host.callingNs + launchNs > longestRestartNs) {
      parts.setUpNs += host.callingNs + launchNs
      host.callingNs = launchNs = 0
    }
    // A driver may stamp QUEUED before it does the work of timing.
    const priceNs = timingPriceNs(work.trace.costs, work.trace.commands.flags[gap.command])
    const pricedNs = enqueuedNs > fromNs ? Math.min(Math.max(priceNs - host.recorderNs, 0), launchNs) : 0
    host.recorderNs += pricedNs
    launchNs -= pricedNs
    parts.dependencyNs += dependedNs - fromNs
    parts.hostBlockedNs += host.blockedNs + host.stagingNs
    parts.hostBusyNs += host.ownNs + host.callingNs
    parts.recorderNs += host.recorderNs
    parts.unsubmittedNs += submittedNs - enqueuedNs
    parts.launchNs += launchNs
    noteRestart(gap, host, launchNs)
    noteUnsubmitted(work, gap, enqueuedNs, submittedNs)
  }
}

const dependenciesMetNs = (held: Constraints, inputs: Inputs, command: number): number =>
  Math.max(held.queueNs, held.waitNs, inputs.read(command).resultNs)

function crossesPause({ pauses }: TraceHeader, fromNs: number, toNs: number): boolean {
  return pauses !== undefined && pauses.some(({ startNs, endNs }) => startNs < toNs && endNs > fromNs)
}

function noteRestart(gap: Gap, host: HostTime, launchNs: number): void {
  gap.ownCodeNs = host.ownNs > turnaroundNs ? host.ownNs : 0
  gap.resumed = host.resumed
  gap.slowCallsNs = host.callingNs > longestRestartNs ? host.callingNs : 0
  gap.issuingNs = host.ownNs - gap.ownCodeNs + host.callingNs - gap.slowCallsNs
  const waitedNs = host.blockedNs + host.stagingNs
  gap.restartNs = waitedNs + gap.issuingNs + Math.min(launchNs, longestRestartNs)
  if (waitedNs > 0) gap.reason = host.stagingNs > host.blockedNs ? 'staging' : 'blocked'
  else gap.reason = gap.issuingNs > 0 ? 'issuing' : 'launching'
}

/** No flush was lacking if the host was building a program meanwhile. */
function noteUnsubmitted({ trace, readiness }: DeviceWork, gap: Gap, fromNs: number, toNs: number): void {
  if (toNs <= fromNs || !trace.has.synchronization) return
  const flush = readiness.flushBy(gap.command, toNs)
  if (flush !== none && readiness.host.spend(flush, toNs, fromNs, toNs).built) return
  gap.unsubmittedNs = toNs - fromNs
  gap.flush = flush
}
