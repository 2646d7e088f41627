import { workByDevice } from '../figures/activity.ts'
import { sortRows } from '../../columns/order.ts'
import { none, type Trace } from '../../trace/model.ts'
import { engineCount, engineOf } from '../device/device-model.ts'

/** What the device was doing as each timed kernel or transfer started. */
export interface Occupancy {
  /** Each device's timed kernels and transfers, by START. */
  readonly byStart: readonly Uint32Array[]
  /** The same, in the order in which they were enqueued. */
  readonly byId: readonly Uint32Array[]
  /** By command: the last to end of those that started before it on its engine. It may still have been running. */
  readonly onEngine: Int32Array
  /** By command: the last to leave an engine free before its START. */
  readonly behind: Int32Array
}

export function findOccupancy(trace: Trace): Occupancy {
  const { startNs, length } = trace.commands
  const onEngine = new Int32Array(length).fill(none)
  const behind = new Int32Array(length).fill(none)
  const byId = workByDevice(trace)
  const byStart = byId.map((work) => sortRows(work.slice(), startNs))
  for (const work of byStart) fillIn(trace, work, onEngine, behind)
  return { byStart, byId, onEngine, behind }
}

function fillIn({ commands }: Trace, work: Uint32Array, onEngine: Int32Array, behind: Int32Array): void {
  const { kind, direction, startNs, endNs } = commands
  const latest = new Int32Array(engineCount).fill(none)
  for (let i = 0; i < work.length; i++) {
    const command = work[i]
    let freedNs = -1
    for (let engine = 0; engine < engineCount; engine++) {
      const other = latest[engine]
      if (other === none || endNs[other] > startNs[command] || endNs[other] <= freedNs) continue
      freedNs = endNs[other]
      behind[command] = other
    }
    const engine = engineOf(kind[command], direction[command])
    const previous = (onEngine[command] = latest[engine])
    if (previous === none || endNs[command] >= endNs[previous]) latest[engine] = command
  }
}
