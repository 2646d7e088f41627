import { firstOf } from '../../columns/table.ts'
import { runId } from '../../trace/ids.ts'
import { Kind, movesBytes, none, Role } from '../../trace/model.ts'
import { Fate } from '../graph/condense.ts'
import { Edge } from '../graph/model.ts'
import { awaitedByHost, firstObserved, isNeeded } from '../graph/observed.ts'
import { nodeOfEvent } from '../graph/precedence.ts'
import { withNodes, type Knowledge } from '../graph/span.ts'
import type { Boundary } from './carry.ts'
import { keepAccesses } from './kept-accesses.ts'

/** Chooses the nodes and calls from before a boundary that later segments need. Each reason has a quota of its own. */
export function selectCarried(boundary: Boundary, chainOf: Uint32Array) {
  const { segment, state, end } = boundary
  const selection = new Selection(boundary)
  const observedNs = firstObserved(segment.trace, segment.graph)
  const awaited = awaitedByHost(segment.trace, segment.graph, state.endHostNode)
  const unordered = selection.queues()
  const knowledge = selection.knowledge(selection.namedLater())
  selection.pendingUserEvents()
  selection.unflushed(awaited)
  selection.setByCallbacks(awaited)
  const calls = selection.lastCalls()
  const leftOut = {
    unfinished: !selection.unfinished(observedNs) || segment.leftOut.unfinished,
    maps: !selection.openMaps() || segment.leftOut.maps,
  }
  const forgotten = keepAccesses(boundary, selection.fate, knowledge, chainOf)
  selection.pairMaps()
  calls.push(...selection.destructions(end.call))
  return { fate: selection.fate, calls, knowledge, unordered, forgotten, observedNs, awaited, leftOut }
}

class Selection {
  /** By node. */
  readonly fate: Uint8Array
  readonly #at: Boundary

  constructor(boundary: Boundary) {
    const { segment, state, end } = boundary
    const { commandCount, nodeCount } = segment.graph
    this.#at = boundary
    this.fate = new Uint8Array(nodeCount)
      .fill(Fate.later, end.command, commandCount)
      .fill(Fate.later, state.endHostNode)
    segment.trace.userEvents.setBy.forEach((call, event) => {
      if (call >= end.call) this.fate[commandCount + event] = Fate.droppedAlone
    })
  }

  #keep(node: number): void {
    if (this.fate[node] === Fate.dropped) this.fate[node] = Fate.kept
    else if (this.fate[node] === Fate.droppedAlone) this.fate[node] = Fate.keptAlone
  }

  /** Keeps the first and the last few, and returns whether that was all. */
  #keepEnds(nodes: readonly number[], most: number): boolean {
    nodes.forEach((node, i) => (i < most / 2 || i >= nodes.length - most / 2) && this.#keep(node))
    return nodes.length <= most
  }

  /** Keeps the last command and barrier of each queue that is used again. Gives the nodes of the out-of-order ones. */
  queues(): Map<number, number[]> {
    const { segment, past, plan, nextSpan, end } = this.#at
    const { queue, kind } = segment.trace.commands
    const isUsed = (q: number) => plan.lastSpanOfQueue[q] >= nextSpan
    const unordered = new Map<number, number[]>()
    for (const [q, node] of past.queueEnds) if (isUsed(q)) unordered.set(q, [segment.graph.carried.nodes[node]])
    const [hasLast, hasBarrier] = [0, 1].map(() => new Uint8Array(plan.inOrder.length))
    for (let command = end.command - 1; command >= 0; command--) {
      const q = queue[command]
      if (!isUsed(q)) continue
      if (!hasLast[q]) this.#keep(command)
      hasLast[q] = 1
      if (plan.inOrder[q]) continue
      if (!unordered.get(q)?.push(command)) unordered.set(q, [command])
      if (kind[command] !== Kind.barrier || hasBarrier[q]) continue
      hasBarrier[q] = 1
      this.#keep(command)
    }
    return unordered
  }

  /** Keeps the events that later wait lists and calls name, and gives their nodes. */
  namedLater(): Set<number> {
    const { segment, plan, nextSpan, end, quota } = this.#at
    const { ids } = segment.trace
    const named: number[] = []
    for (let command = 0; command < end.command; command++) {
      if (plan.lastSpanOfEvent(ids.commands[command]) >= nextSpan) named.push(command)
    }
    ids.userEvents.forEach(
      (id, event) => plan.lastSpanOfEvent(~id) >= nextSpan && named.push(ids.commands.length + event),
    )
    this.#keepEnds(named, 8 * quota)
    return new Set(named.filter((node) => this.fate[node] === Fate.kept || this.fate[node] === Fate.keptAlone))
  }

  /** Keeps what the threads that go on know. */
  knowledge(named: ReadonlySet<number>): Knowledge {
    const { segment, state, plan, end } = this.#at
    const endCall = runId(segment.trace, 'calls', end.call - 1) + 1
    // A thread hands over what it knows just after its last call.
    const goesOn = ([thread]: readonly [number, unknown]) =>
      plan.lastCallOfThread[thread] + 1 >= endCall || plan.firstThreads.has(thread)
    const { known, callbacks, knownWhenRegistered } = state.knowledge
    const needed = {
      known: new Map(known.entries().filter(goesOn)),
      callbacks: new Map(callbacks.entries().filter(goesOn)),
      knownWhenRegistered: new Map(knownWhenRegistered.entries().filter(([event]) => named.has(event))),
    }
    return withNodes(needed, (node) => (this.#keep(node), node))
  }

  /** Keeps the user events that are waited for and not yet set, and what waits for them. */
  pendingUserEvents(): void {
    const { segment, quota } = this.#at
    const { edgesEnd, edgeFrom, commandCount, nodeCount } = segment.graph
    const { setBy, length } = segment.trace.userEvents
    if (length === 0) return
    const pending: number[] = []
    for (let node = 0, edge = 0; node < nodeCount; edge = edgesEnd[node++]) {
      if (this.fate[node] === Fate.later) continue
      for (; edge < edgesEnd[node]; edge++) {
        const call = setBy[edgeFrom[edge] - commandCount]
        if (call === none || call >= this.#at.end.call) pending.push(edgeFrom[edge], node)
      }
    }
    this.#keepEnds(pending, 2 * quota)
  }

  /** Keeps the commands that no wait has needed yet, and that wait for another queue which has not been flushed. */
  unflushed(awaited: Uint8Array): void {
    const { segment, end, quota } = this.#at
    const { edgesEnd, edgeFrom, edgeType, flushedBy, commandCount } = segment.graph
    const { queue } = segment.trace.commands
    const pairs: number[] = []
    const queues = new Set<number>()
    for (let command = 0; command < end.command; command++) {
      if (awaited[command]) continue
      for (let edge = firstOf(edgesEnd, command); edge < edgesEnd[command]; edge++) {
        const from = edgeFrom[edge]
        if (edgeType[edge] !== Edge.waitList || from >= commandCount || queue[from] === queue[command]) continue
        if (awaited[from] || (flushedBy[from] !== none && flushedBy[from] < end.call)) continue
        if (queues.has(queue[from]) || queues.size >= quota) pairs.push(from, command)
        else for (const node of [from, command]) this.#keep(node)
        if (queues.size < quota) queues.add(queue[from])
      }
    }
    this.#keepEnds(pairs, 2 * quota)
  }

  /** Keeps the user events that a callback has set and no wait has needed yet, with the callback and its event. */
  setByCallbacks(awaited: Uint8Array): void {
    const { trace, graph } = this.#at.segment
    const neededBy = (node: number) =>
      Array.from(graph.edgeFrom.subarray(firstOf(graph.edgesEnd, node), graph.edgesEnd[node])).filter((_, i) =>
        isNeeded(trace, graph, node, firstOf(graph.edgesEnd, node) + i),
      )
    const nodes: number[] = []
    for (let node = graph.commandCount; node < graph.firstHostNode; node++) {
      if (awaited[node] || this.fate[node] > Fate.kept) continue
      for (const callback of neededBy(node)) nodes.push(node, callback, ...neededBy(callback))
    }
    this.#keepEnds(nodes, this.#at.quota)
  }

  /** Keeps what has not been seen to finish, and the command that ended last. Returns false if there is no room for all. */
  unfinished(observedNs: Float64Array): boolean {
    const { segment, end, quota } = this.#at
    const { status, endNs } = segment.trace.commands
    const unfinished: number[] = []
    let last = none
    for (let command = 0; command < end.command; command++) {
      if (status[command] > 0 && observedNs[command] === Infinity) unfinished.push(command)
      if (endNs[command] > (last === none ? 0 : endNs[last])) last = command
    }
    this.#keep(last)
    return this.#keepEnds(unfinished, quota)
  }

  /** Each thread's last call, the start of the polls that it is in, and the calls that never returned. */
  lastCalls(): number[] {
    const { segment, state, plan, end, quota } = this.#at
    const { trace, graph } = segment
    const { role, thread, target, enterNs, exitNs } = trace.calls
    const endCall = runId(trace, 'calls', end.call - 1) + 1
    const calls: number[] = []
    const open = new Set<number>()
    const [hasLast, isDone] = [0, 1].map(() => new Uint8Array(trace.threads.length))
    const firstPolls = new Map<number, number>()
    for (let call = end.call - 1; call >= 0; call--) {
      if (Number.isNaN(exitNs[call]) && !Number.isNaN(enterNs[call]) && open.size < quota) open.add(call)
      const t = thread[call]
      if (isDone[t]) continue
      if (role[call] === Role.poll) {
        if (!hasLast[t]) calls.push(call)
        if (!hasLast[t]) this.#keep(nodeOfEvent(graph.commandCount, target[call]))
        firstPolls.set(t, call)
      } else if (hasLast[t] || plan.lastCallOfThread[t] >= endCall) calls.push(call)
      hasLast[t] = 1
      isDone[t] = Number(role[call] !== Role.poll)
    }
    for (const call of firstPolls.values()) this.#keep(nodeOfEvent(graph.commandCount, target[call]))
    for (let node = graph.firstHostNode; open.size > 0 && node < state.endHostNode; node++) {
      if (!open.has(graph.callOf[node])) continue
      this.#keep(node)
      this.#keepEnds([...graph.edgeFrom.subarray(firstOf(graph.edgesEnd, node), graph.edgesEnd[node])], quota)
    }
    return [...calls, ...firstPolls.values(), ...open]
  }

  /** Returns false if there is no room for all. */
  openMaps(): boolean {
    const { segment, end, quota } = this.#at
    const { kind, detail, accessesEnd, status, queue } = segment.trace.commands
    const open = new Set<number>()
    for (let command = 0; command < end.command; command++) {
      if (kind[command] === Kind.unmap && status[command] >= 0) open.delete(detail[command])
      else if (kind[command] === Kind.map && accessesEnd[command] > firstOf(accessesEnd, command)) open.add(command)
    }
    /** The transfers through their pointers. In an in-order queue the latest stands for all. */
    const users = new Map<string | number, number>()
    for (let command = 0; open.size > 0 && command < end.command; command++) {
      if (!movesBytes(kind[command]) || !open.has(detail[command]) || status[command] < 0) continue
      users.set(segment.graph.inOrder[queue[command]] ? `${detail[command]} ${queue[command]}` : command, command)
    }
    this.#keepEnds([...users.values()], quota)
    return this.#keepEnds([...open], 16 * quota)
  }

  /** A map without its unmap would seem to be open. */
  pairMaps(): void {
    const { kind, detail } = this.#at.segment.trace.commands
    for (let unmap = 0; unmap < this.#at.end.command; unmap++) {
      if (kind[unmap] !== Kind.unmap || detail[unmap] === none) continue
      if (this.fate[unmap] === Fate.kept) this.#keep(detail[unmap])
      else if (this.fate[detail[unmap]] === Fate.kept) this.#keep(unmap)
    }
  }

  /** The destructor callbacks of the memories that kept commands use. */
  destructions(endCall: number): number[] {
    const { trace, graph } = this.#at.segment
    const { role, target } = trace.calls
    if (!role.includes(Role.destroyed)) return []
    const used = new Uint8Array(trace.memories.length)
    trace.accesses.memory.forEach((memory, access) => {
      if (this.fate[graph.footprints.commandOf[access]] === Fate.kept)
        used[memory] = used[trace.memories.root[memory]] = 1
    })
    const calls: number[] = []
    for (let call = 0; call < endCall; call++) if (role[call] === Role.destroyed && used[target[call]]) calls.push(call)
    return calls
  }
}
