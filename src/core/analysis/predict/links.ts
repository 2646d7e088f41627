import type { DataFlow } from '../attribution/data-flow.ts'
import type { Holds } from '../attribution/holds.ts'
import { GrowingTable, firstOf } from '../../columns/table.ts'
import { Edge } from '../graph/model.ts'
import { isFence, Kind, Role, none } from '../../trace/model.ts'
import { enginesPerDevice, type Machine } from './machine.ts'
import type { SingleChange } from './model.ts'
import type { Plan } from './plan.ts'

/** What must finish before each node of the graph can, in one version of the program. The host's order is not in it. */
export interface Links {
  readonly from: Uint32Array
  readonly to: Uint32Array
}

const awaiting = Edge.hostWait | Edge.blockingWrite | Edge.callback | Edge.poll

/** By queue: 1 if it is out of order, yet ran its commands one at a time in the order given, as some drivers do. */
function serializedQueues({ trace, graph }: Holds, { engine }: Machine): Uint8Array {
  const { queue, startNs, endNs, length } = trace.commands
  const serialized = graph.inOrder.map((inOrder) => 1 - inOrder)
  const busyUntil = new Float64Array(serialized.length)
  for (let command = 0; command < length; command++) {
    if (engine[command] === none) continue
    if (startNs[command] < busyUntil[queue[command]]) serialized[queue[command]] = 0
    busyUntil[queue[command]] = endNs[command]
  }
  return serialized
}

export function linksOf(
  holds: Holds,
  flow: DataFlow,
  machine: Machine,
  plan: Plan,
  changes: ReadonlySet<SingleChange>,
): Links {
  const { trace, graph } = holds
  const { kind, queue, status, detail, waitsEnd } = trace.commands
  const { role } = trace.calls
  const { order, commandCount, firstHostNode, edgesEnd, edgeFrom, edgeType, callOf, inOrder } = graph
  const { engine } = machine
  const { inScope, mixedQueues, reuses } = plan
  const { dependencies } = flow
  const [splitting, doubling, dropping] = (['split-queues', 'double-buffers', 'drop-needless-waits'] as const).map(
    (change) => changes.has(change),
  )

  const table = new GrowingTable({ from: 'u32', to: 'u32' })
  const link = (from: number, to: number) => {
    if (from === none) return
    const row = table.add()
    table.columns.from[row] = from
    table.columns.to[row] = to
  }

  const serialized = serializedQueues(holds, machine)
  const lastWork = new Int32Array(trace.queues.length).fill(none)
  // Once a queue is split: by queue, its newest command on each engine, and the last that held everything back.
  const newest = new Int32Array(trace.queues.length * enginesPerDevice).fill(none)
  const fence = new Int32Array(trace.queues.length).fill(none)
  const linkWholeQueue = (q: number, node: number) => {
    for (let e = 0; e < enginesPerDevice; e++) link(newest[q * enginesPerDevice + e], node)
  }

  // With two buffers, a command waits for what the one that last overwrote the same bytes waited for.
  const lastOverwrite = new Map<string, { command: number; access: number }>()
  const linkOneGenerationBack = (command: number, access: number) => {
    const key = `${trace.accesses.memory[access]} ${trace.accesses.begin[access]}`
    const previous = lastOverwrite.get(key)
    if (previous?.command === command) return
    lastOverwrite.set(key, { command, access })
    if (!previous) return
    for (let d = firstOf(dependencies!.end, previous.command); d < dependencies!.end[previous.command]; d++) {
      if (dependencies!.laterAccess[d] === previous.access && status[dependencies!.on[d]] <= 0)
        link(dependencies!.on[d], command)
    }
  }
  /** By command: the command that may stop waiting for it, since it gets another buffer. */
  const freedFor = new Int32Array(commandCount).fill(none)

  for (let i = 0; i < order.length; i++) {
    const node = order[i]
    if (node >= commandCount) {
      if (node < firstHostNode) continue
      for (let edge = firstOf(edgesEnd, node); edge < edgesEnd[node]; edge++) {
        if (!(edgeType[edge] & awaiting)) continue
        const from = edgeFrom[edge]
        link(from, node)
        if (splitting && from < commandCount && role[callOf[node]] === Role.finish) linkWholeQueue(queue[from], node)
      }
      continue
    }

    const q = queue[node]
    const changed = changes.size > 0 && inScope[node] === 1
    if (changed && dependencies) {
      if (kind[node] === Kind.unmap) link(detail[node], node)
      for (let d = firstOf(dependencies.end, node); d < dependencies.end[node]; d++) {
        // In a run that hung, a command may have raced past one that never finished.
        if (status[dependencies.on[d]] > 0) continue
        if (!doubling || !reuses[d]) link(dependencies.on[d], node)
        else {
          freedFor[dependencies.on[d]] = node
          linkOneGenerationBack(node, dependencies.laterAccess[d])
        }
      }
    }

    const split = changed && splitting && mixedQueues[q] === 1
    const waitsDropped = changed && dropping && !isFence(kind[node])
    for (let edge = firstOf(edgesEnd, node); edge < edgesEnd[node]; edge++) {
      const from = edgeFrom[edge]
      const type = edgeType[edge]
      if (from >= commandCount) {
        if (type & Edge.waitList) link(from, node)
      } else if (type & Edge.queueOrder) {
        if (!split || !inScope[from] || engine[node] === none) link(from, node)
      } else if (!waitsDropped && freedFor[from] !== node) link(from, node)
    }

    if (split && engine[node] !== none) {
      link(newest[q * enginesPerDevice + engine[node]], node)
      link(fence[q], node)
    } else if (splitting && mixedQueues[q] && inOrder[q]) {
      linkWholeQueue(q, node)
      const onlyMarks = kind[node] === Kind.marker && waitsEnd[node] === firstOf(waitsEnd, node)
      if (!split || !(onlyMarks || (dropping && isFence(kind[node])))) fence[q] = node
    }
    if (engine[node] === none) continue
    if (serialized[q] && !split) link(lastWork[q], node)
    lastWork[q] = node
    if (split) newest[q * enginesPerDevice + engine[node]] = node
  }
  return table.view()
}
