import { mean } from 'simple-statistics'
import { CommandFlag, Kind, none, Role } from '../../trace/model.ts'
import { isOwn, type DeviceWork } from './device-work.ts'
import { turnaroundNs } from './host-time.ts'
import { CallState } from './host.ts'

/** The host's time for one kernel launch. */
export interface LaunchPrice {
  /** In the enqueue, and in the calls that prepare it. */
  readonly callsNs: number
  /** In the program's code between those calls. */
  readonly ownNs: number
  /** It was measured on launches that the recorder timed, at a price that is unknown. */
  readonly includesTiming: boolean
}

const mostSampled = 512
const fewestUndisturbed = 16
/** The slowest met a first launch, a full queue or the scheduler. */
const keptShare = 0.9
const mostCallsBefore = 256

/** From a sample of the segment's own launches, best of those that the recorder left alone. Null if the host's calls are unknown. */
export function launchPriceOf(work: DeviceWork, kernels: Uint32Array): LaunchPrice | null {
  const { flags, call } = work.trace.commands
  const undisturbed = kernels.filter((command) => flags[command] & CommandFlag.skipped)
  const isUndisturbed = undisturbed.length >= fewestUndisturbed
  const pool = isUndisturbed ? undisturbed : kernels
  // The golden ratio's multiples fall in step with no loop.
  const sample = Array.from(
    { length: Math.min(pool.length, mostSampled) },
    (_, i) => pool[pool.length > mostSampled ? Math.floor(((i * 0.6180339887) % 1) * pool.length) : i],
  )
  const prices = sample
    .filter((command) => call[command] !== none)
    .map((command) => priceOf(work, call[command]))
    .filter(({ callsNs }) => callsNs > 0)
    .sort((a, b) => a.callsNs + a.ownNs - b.callsNs - b.ownNs)
  if (prices.length === 0) return null
  const kept = prices.slice(0, Math.ceil(keptShare * prices.length))
  return {
    callsNs: mean(kept.map(({ callsNs }) => callsNs)),
    ownNs: mean(kept.map(({ ownNs }) => ownNs)),
    includesTiming: !isUndisturbed && work.trace.costs?.eventNs === undefined,
  }
}

/** Back to the enqueue or wait before. What the host does right after a wait, or in a long pause, is other work. */
function priceOf({ trace, readiness: { host } }: DeviceWork, enqueue: number) {
  const { role, enterNs, exitNs } = trace.calls
  let fromNs = enterNs[enqueue]
  for (
    let call = host.previous(enqueue), seen = 0;
    call !== none && seen < mostCallsBefore;
    call = host.previous(call), seen++
  ) {
    const state = host.stateIn(call)
    if (state !== CallState.calling || !(fromNs - exitNs[call] <= turnaroundNs)) break
    if (role[call] === Role.finish || role[call] === Role.wait || role[call] === Role.poll) break
    fromNs = role[call] === Role.enqueue ? exitNs[call] : enterNs[call]
    if (role[call] === Role.enqueue) break
  }
  const { callingNs, ownNs } = host.spend(enqueue, exitNs[enqueue], fromNs, exitNs[enqueue])
  return { callsNs: callingNs, ownNs }
}

/** The kernels among a device's own work in this segment, by START. */
export function ownKernels(work: DeviceWork): Uint32Array {
  const { byStart } = work
  const { kind } = work.trace.commands
  const kernels = new Uint32Array(byStart.length)
  let count = 0
  for (let i = 0; i < byStart.length; i++) {
    if (kind[byStart[i]] === Kind.kernel && isOwn(work, byStart[i])) kernels[count++] = byStart[i]
  }
  return kernels.subarray(0, count)
}
