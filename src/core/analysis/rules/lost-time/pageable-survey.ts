import { describeCommand } from '../../../trace/describe.ts'
import { CommandFlag, Kind, none } from '../../../trace/model.ts'
import { isOwn, type DeviceWork } from '../../attribution/device-work.ts'
import { CallState } from '../../attribution/host.ts'
import { bestBandwidth } from '../../device/device-model.ts'
import type { CostTally } from './cost-tally.ts'
import type { RuleSetting } from './rule.ts'

/** Below this, latency hides the difference between pinned and pageable memory. */
const largeBytes = 256 * 1024
/** A smaller difference from the pinned rate is within what transfers vary by. */
const clearlySlower = 1.3

/** 0 for a write, 1 for a read, else `none`. */
const wayOf = (kind: number): number => (kind === Kind.write ? 0 : kind === Kind.read ? 1 : none)

/** Adds up one device's pageable writes and reads. Each tally's example is a description of the transfer. */
export class PageableSurvey {
  /** The large ones, by duration, and their bytes. */
  readonly large: CostTally<string>
  bytes = 0
  /** Those of them that were not asked to block. */
  readonly nonBlocking: CostTally<string>
  /** The time that they took beyond `pinnedRate`, which is 0 while it is unknown. */
  readonly slow: CostTally<string>
  pinnedRate = 0
  /** Non-blocking calls that held their thread: for how long, and how much of that their own transfer explains. */
  heldNs = 0
  readonly held: CostTally<string>
  /** How often the device's work went to another queue than the work before it. */
  queueSwitches = 0
  /** By way: the run's own large pinned transfers so far. */
  readonly #pinned = [0, 1].map(() => ({ bytes: 0, ns: 0 }))

  constructor({ tally }: RuleSetting) {
    const ofTransfers = () => tally(({ trace }, { command }) => describeCommand(trace, command))
    this.large = ofTransfers()
    this.nonBlocking = ofTransfers()
    this.slow = ofTransfers()
    this.held = ofTransfers()
  }

  add(work: DeviceWork): void {
    const { trace, readiness, byStart, roundTrips, model } = work
    const { kind, flags, bytes, call, startNs, endNs } = trace.commands
    const { enterNs, exitNs } = trace.calls
    const rates = this.#pinnedRates(work)
    for (let i = 0; i < byStart.length; i++) {
      const command = byStart[i]
      const way = wayOf(kind[command])
      if (way === none || !(flags[command] & CommandFlag.pageable) || !isOwn(work, command)) continue
      const durationNs = endNs[command] - startNs[command]
      // The cure for a round trip is to drop it, not to speed it up.
      const counts = roundTrips[command] === none
      if (counts && call[command] !== none && readiness.host.stateIn(call[command]) === CallState.staging) {
        const callNs = exitNs[call[command]] - enterNs[call[command]]
        this.heldNs += work.weight * callNs
        this.held.add(Math.min(callNs, durationNs), command)
      }
      if (!(bytes[command] >= largeBytes) || durationNs === 0) continue
      this.large.add(durationNs, command)
      this.bytes += work.weight * bytes[command]
      if (!(flags[command] & CommandFlag.blocking)) this.nonBlocking.add(durationNs, command)
      if (rates[way] === 0) continue
      this.pinnedRate = Math.max(this.pinnedRate, rates[way])
      const pinnedNs = bytes[command] / rates[way] + (model.calibration?.launchLatencyNs ?? 0)
      if (counts && durationNs > clearlySlower * pinnedNs) this.slow.add(durationNs - pinnedNs, command)
    }
    if (model.sharesCoresWithHost) this.#countSwitches(work)
  }

  #countSwitches(work: DeviceWork): void {
    const { queue } = work.trace.commands
    const ofDevice = work.readiness.occupancy.byId[work.device]
    for (let i = 1; i < ofDevice.length; i++) {
      const command = ofDevice[i]
      if (queue[command] === queue[ofDevice[i - 1]]) continue
      if (work.inScope[command] && isOwn(work, command)) this.queueSwitches += work.weight
    }
  }

  /** By way, in bytes per nanosecond: the calibration's, else the run's own up to the segment's end, else 0. */
  #pinnedRates(work: DeviceWork): number[] {
    const { calibration } = work.model
    if (calibration) return [calibration.toDevice, calibration.fromDevice].map(({ pinned }) => bestBandwidth(pinned))
    const { byStart } = work
    const { kind, flags, bytes, startNs, endNs } = work.trace.commands
    for (let i = 0; i < byStart.length; i++) {
      const command = byStart[i]
      if (!(flags[command] & CommandFlag.pinned && bytes[command] >= largeBytes)) continue
      if (wayOf(kind[command]) === none || !isOwn(work, command)) continue
      const pinned = this.#pinned[wayOf(kind[command])]
      pinned.bytes += bytes[command]
      pinned.ns += endNs[command] - startNs[command]
    }
    return this.#pinned.map((pinned) => (pinned.ns > 0 ? pinned.bytes / pinned.ns : 0))
  }
}
