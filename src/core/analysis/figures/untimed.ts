import { rowsWhere, sortRows } from '../../columns/order.ts'
import { Kind, isWork, none, type Trace } from '../../trace/model.ts'
import { State, anyTransfer, timeByState, timeWith, type Activity } from './activity.ts'

/** One device's untimed commands in a scope, and the most that they could add to its figures. */
export interface Doubt {
  readonly untimedCommands: number
  readonly computeNs: number
  readonly transferNs: number
  readonly overlapNs: number
}

const noDoubt: Doubt = { untimedCommands: 0, computeNs: 0, transferNs: 0, overlapNs: 0 }

/** A row for each untimed command: when it can have run, and its kind and queue. */
export type Windows = Readonly<Record<'from' | 'to' | 'kind' | 'queue', Float64Array>>

/** A command ran after its enqueue, and between its timed neighbours on an in-order queue. */
export function windowsOf(trace: Trace, untimed: Uint32Array): Windows {
  const { kind, queue, call, startNs, endNs, length } = trace.commands
  const inOrder = trace.queues.map(({ order }) => order === 'in-order')
  const bounds = (command: number) => inOrder[queue[command]] && isWork(kind[command]) && startNs[command] >= 0
  const from = new Float64Array(untimed.length)
  const to = new Float64Array(untimed.length)
  const edge = new Float64Array(trace.queues.length)
  for (let command = 0, i = 0; i < untimed.length; command++) {
    if (bounds(command)) edge[queue[command]] = endNs[command]
    if (command !== untimed[i]) continue
    const joined = trace.devices[trace.queues[queue[command]].device].clock.joined && call[command] !== none
    from[i++] = Math.max(edge[queue[command]], (joined && trace.calls.enterNs[call[command]]) || 0)
  }
  // Where the host's waits are not recorded, the trace can end before an untimed command does.
  edge.fill(trace.has.synchronization ? trace.endNs : trace.endNs * 2)
  for (let command = length - 1, i = untimed.length - 1; i >= 0; command--) {
    if (bounds(command)) edge[queue[command]] = startNs[command]
    if (command === untimed[i]) to[i--] = edge[queue[command]]
  }
  return { from, to, kind: from.map((_, i) => kind[untimed[i]]), queue: from.map((_, i) => queue[untimed[i]]) }
}

/** `untimed` holds one device's untimed commands, ascending. */
export function doubtOf(trace: Trace, activity: Activity, untimed: Uint32Array): Doubt {
  return untimed.length === 0 ? noDoubt : doubtIn(trace, activity, windowsOf(trace, untimed))
}

export function doubtIn(trace: Trace, activity: Activity, { from, to, kind, queue }: Windows): Doubt {
  const work = rowsWhere(kind.length, (i) => isWork(kind[i]))
  const reach = (kernels: boolean) => {
    const rows = work.filter((i) => (kind[i] === Kind.kernel) === kernels)
    const totals = new Float64Array(256)
    let lengthNs = 0
    let covered = 0
    for (const i of sortRows(rows, from)) {
      const begin = Math.max(covered, from[i])
      if (to[i] <= begin) continue
      timeByState(activity, begin, to[i], totals)
      lengthNs += to[i] - begin
      covered = to[i]
    }
    // At least a nanosecond, so that "none" becomes "some".
    return { lengthNs: rows.length > 0 ? Math.max(lengthNs, 1) : 0, totals }
  }
  const kernels = reach(true)
  const transfers = reach(false)
  const takeTurns = work.every((i) => queue[i] === queue[work[0]] && trace.queues[queue[i]].order === 'in-order')
  return {
    untimedCommands: kind.length,
    computeNs: kernels.lengthNs,
    transferNs: transfers.lengthNs,
    overlapNs:
      timeWith(kernels.totals, anyTransfer, State.overlap) +
      timeWith(transfers.totals, State.compute, State.overlap) +
      (takeTurns ? 0 : Math.min(kernels.lengthNs, transfers.lengthNs)),
  }
}
