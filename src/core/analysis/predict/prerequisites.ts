import { GrowingTable, firstOf } from '../../columns/table.ts'
import { isFence, none, Role } from '../../trace/model.ts'
import type { SegmentFacts } from '../attribution/device-work.ts'
import { learningEdges } from '../attribution/predecessors.ts'
import { Edge } from '../graph/model.ts'
import { DataOrder } from './data-order.ts'
import type { Machine } from './machine.ts'
import type { SingleChange } from './model.ts'
import type { Plan } from './plan.ts'
import { QueueOrder } from './queue-order.ts'

/** Pairs of nodes of the graph: `from` must finish before `to` can. The host's own order is not in them. */
export interface Prerequisites {
  readonly from: Uint32Array
  readonly to: Uint32Array
}

/** Notes one such pair. `from` may be `none`. */
export type Require = (from: number, to: number) => void

/** The prerequisites in the version of the program that has these changes: its queues, its data and its events. */
export function prerequisitesOf(
  segment: SegmentFacts,
  machine: Machine,
  plan: Plan,
  changes: ReadonlySet<SingleChange>,
): Prerequisites {
  const { trace, readiness } = segment
  const { kind, queue } = trace.commands
  const { order, commandCount, firstHostNode, edgesEnd, edgeFrom, edgeType, callOf } = readiness.graph
  const table = new GrowingTable({ from: 'u32', to: 'u32' })
  const require: Require = (from, to) => {
    if (from === none) return
    const row = table.add()
    table.columns.from[row] = from
    table.columns.to[row] = to
  }
  const queues = new QueueOrder(segment, machine, plan, changes, require)
  const data = new DataOrder(segment, plan, changes.has('double-buffers'), require)
  const dropsWaits = changes.has('drop-needless-waits')

  function addCommand(command: number): void {
    const isChanged = changes.size > 0 && plan.inScope[command] === 1
    // A change may take away the order on which the data relied, so that order is stated outright.
    if (isChanged) data.add(command)
    const keepsWaits = !isChanged || !dropsWaits || isFence(kind[command])
    for (let edge = firstOf(edgesEnd, command); edge < edgesEnd[command]; edge++) {
      const from = edgeFrom[edge]
      if (from >= commandCount) {
        if (edgeType[edge] & Edge.waitList) require(from, command)
      } else if (edgeType[edge] & Edge.queueOrder) {
        if (queues.stillFollows(from, command)) require(from, command)
      } else if (keepsWaits && !data.isFreedFrom(from, command)) require(from, command)
    }
    queues.add(command)
  }

  function addHostWait(node: number): void {
    for (let edge = firstOf(edgesEnd, node); edge < edgesEnd[node]; edge++) {
      if (!(edgeType[edge] & learningEdges)) continue
      const from = edgeFrom[edge]
      require(from, node)
      if (from < commandCount && trace.calls.role[callOf[node]] === Role.finish) queues.requireAllOf(queue[from], node)
    }
  }

  for (let i = 0; i < order.length; i++) {
    if (order[i] < commandCount) addCommand(order[i])
    else if (order[i] >= firstHostNode) addHostWait(order[i])
  }
  return table.view()
}
