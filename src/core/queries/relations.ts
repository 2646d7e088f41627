import { firstAbove } from '../columns/order.ts'
import { firstOf } from '../columns/table.ts'
import { deviceEdges, Edge, Hazard } from '../analysis/graph/model.ts'
import { nameCommand } from '../trace/describe.ts'
import type { Trace } from '../trace/model.ts'
import { memoryName } from '../trace/names.ts'
import { maxListed, userEventLink, type Link, type LinkList } from './details.ts'
import { rowOf, runId } from '../trace/ids.ts'
import type { Segment } from '../analysis/segments/segments.ts'

/** A command's neighbours in the graph. */
export interface Relations {
  /** What the driver must finish first, and what it holds back for this command. */
  readonly after: LinkList
  readonly before: LinkList
  /** The commands whose data it needs or overwrites, whether or not anything orders them. */
  readonly data: LinkList
}

const edgeNames = [
  [Edge.waitList, 'wait list'],
  [Edge.queueOrder, 'queue order'],
  [Edge.barrier, 'barrier'],
  [Edge.drain, 'earlier in the queue'],
] as const

const hazardNames = [
  [Hazard.readAfterWrite, 'wrote'],
  [Hazard.writeAfterWrite, 'wrote'],
  [Hazard.writeAfterRead, 'read'],
] as const

/** One link for each neighbour, with all of its notes. */
class Neighbours {
  readonly #notes = new Map<number, Set<string>>()
  #unlisted = 0

  add(event: number, note: () => string | undefined): void {
    if (!this.#notes.has(event) && this.#notes.size === maxListed) this.#unlisted++
    else this.#notes.set(event, (this.#notes.get(event) ?? new Set<string>()).add(note() ?? ''))
  }

  finish(trace: Trace): LinkList {
    const links = [...this.#notes].map(([event, notes]): Link => ({
      ...(event < 0
        ? userEventLink(~runId(trace, 'userEvents', ~event))
        : { command: runId(trace, 'commands', event), name: nameCommand(trace, event) }),
      note: [...notes].join(', '),
    }))
    return { count: links.length + this.#unlisted, links }
  }
}

/** Those within the segment. The question and the answer use the run's ids. */
export function relationsOf({ trace, graph }: Segment, id: number): Relations {
  const command = rowOf(trace, 'commands', id)
  const { edgesEnd, edgeFrom, edgeType, commandCount } = graph
  const [after, before, data] = [new Neighbours(), new Neighbours(), new Neighbours()]
  const edgeName = (edge: number) => () => edgeNames.find(([bit]) => edgeType[edge] & bit)?.[1]
  for (let edge = firstOf(edgesEnd, command); edge < edgesEnd[command]; edge++) {
    const from = edgeFrom[edge]
    if (edgeType[edge] & deviceEdges) after.add(from < commandCount ? from : ~(from - commandCount), edgeName(edge))
  }
  const commandEdges = edgeFrom.subarray(0, edgesEnd[commandCount - 1])
  for (let edge = commandEdges.indexOf(command); edge >= 0; edge = commandEdges.indexOf(command, edge + 1)) {
    if (edgeType[edge] & deviceEdges) before.add(firstAbove(edgesEnd, edge), edgeName(edge))
  }
  const { end, on, hazard, earlierAccess } = graph.dependencies
  for (let row = firstOf(end, command); row < end[command]; row++) {
    data.add(on[row], () => {
      const verb = hazardNames.find(([bit]) => hazard[row] & bit)?.[1]
      const doubtful = hazard[row] & (Hazard.guessed | Hazard.partial)
      return `${verb} ${memoryName(trace, trace.accesses.memory[earlierAccess[row]])}${doubtful ? ' (may not conflict)' : ''}`
    })
  }
  return { after: after.finish(trace), before: before.finish(trace), data: data.finish(trace) }
}
