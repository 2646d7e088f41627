import { firstOf } from '../../columns/table.ts'
import { awaitedEventFailed } from '../../trace/error-names.ts'
import { runId, type Position } from '../../trace/ids.ts'
import { CommandFlag, isFence, Kind, none, Role, type EventRef, type Trace } from '../../trace/model.ts'
import { concatenate, EdgeList } from './edge-list.ts'
import { Edge, type Precedence } from './model.ts'
import {
  hostNode,
  withNodes,
  type HandOver,
  type OpenCallback,
  type Past,
  type ReplayState,
  type Span,
} from './span.ts'
import { sortTopologically } from './order.ts'

export const nodeOfEvent = (commandCount: number, event: EventRef): number =>
  event >= 0 ? event : commandCount + ~event

/** Also gives the state at `span.stateAt`, from which a later span can go on. */
export function buildPrecedence(trace: Trace, span: Span, past: Past): { precedence: Precedence; state?: ReplayState } {
  return new Replay(trace, span, past).run()
}

/** Goes through the calls in order, keeping what each queue holds and what each thread knows to have finished. */
class Replay {
  readonly #trace: Trace
  readonly #span: Span
  readonly #past: Past
  readonly #commands: Trace['commands']
  readonly #calls: Trace['calls']
  readonly #inOrder: Uint8Array
  readonly #firstHostNode: number
  readonly #commandEdges: EdgeList
  readonly #hostEdges: EdgeList
  /** By node of the past: its node here. */
  readonly #carried: Uint32Array
  /** By command or user event: its node in the past. */
  readonly #pastNodeOf: Int32Array
  /** By host node that is not of the past: how many commands were enqueued before it. */
  readonly #enqueuedBefore: number[] = []
  readonly #flushedBy: Int32Array
  /** By command: the one before it in its queue. */
  readonly #previous: Int32Array
  #enqueued = 0

  // By queue.
  readonly #last: Int32Array
  readonly #barrier: Int32Array
  /** On an out-of-order queue, the latest node that follows all commands up to `drainedUpTo`. */
  readonly #drain: Int32Array
  readonly #drainedUpTo: Int32Array
  /** The same for `clFinish`. It is kept apart, so that no marker seems to wait for the host. */
  readonly #finish: Int32Array
  readonly #finishedUpTo: Int32Array

  /** By thread: its latest host node. */
  readonly #known: Int32Array
  /** By thread that is inside callbacks. */
  readonly #callbacks = new Map<number, OpenCallback[]>()
  /** By user event: what the thread that set it knew. */
  readonly #knownWhenSet: Int32Array
  /** By command or user event: what the thread that registered its callback knew. */
  readonly #knownWhenRegistered = new Map<number, number>()

  constructor(trace: Trace, span: Span, past: Past) {
    const nones = (length: number) => new Int32Array(length).fill(none)
    const { commands, calls, waits, eventLists, userEvents, queues } = trace
    this.#trace = trace
    this.#span = span
    this.#past = past
    this.#commands = commands
    this.#calls = calls
    this.#inOrder = span.inOrder
    this.#commandEdges = new EdgeList(commands.length, 3 * commands.length + waits.length + past.edgeFrom.length)
    this.#hostEdges = new EdgeList(calls.length, 2 * calls.length + eventLists.length)
    this.#firstHostNode = commands.length + userEvents.length
    this.#carried = new Uint32Array(past.event.length)
    this.#pastNodeOf = nones(this.#firstHostNode)
    this.#flushedBy = nones(commands.length)
    this.#previous = nones(commands.length)
    this.#last = nones(queues.length)
    this.#barrier = nones(queues.length)
    this.#drain = nones(queues.length)
    this.#drainedUpTo = nones(queues.length)
    this.#finish = nones(queues.length)
    this.#finishedUpTo = nones(queues.length)
    this.#known = nones(trace.threads.length)
    this.#knownWhenSet = nones(userEvents.length)
  }

  run(): { precedence: Precedence; state?: ReplayState } {
    const { from, to, stateAt } = this.#span
    this.#resume()
    const pastHostNodes = this.#hostEdges.length
    this.#replay(from.call, stateAt ?? to)
    const state = stateAt && this.#state()
    if (stateAt) this.#replay(stateAt.call, to)
    for (let command = to.command; command < this.#commands.length; command++) {
      this.#commandEdges.close(this.#commands.call[command])
    }

    const userEventEdges = new EdgeList()
    this.#knownWhenSet.forEach((known, event) => {
      this.#linkAsInPast(userEventEdges, this.#pastNodeOf[this.#commands.length + event])
      userEventEdges.link(known, Edge.program)
      userEventEdges.close(this.#trace.userEvents.setBy[event])
    })
    const { callOf, ...edges } = concatenate([this.#commandEdges, userEventEdges, this.#hostEdges])
    const precedence = {
      ...sortTopologically(edges, this.#orderOfCalls(callOf.length, pastHostNodes)),
      commandCount: this.#commands.length,
      firstHostNode: this.#firstHostNode,
      nodeCount: callOf.length,
      callOf,
      inOrder: this.#inOrder,
      flushedBy: this.#flushedBy,
      carried: { nodes: this.#carried, observedNs: this.#past.observedNs, awaited: this.#past.awaited },
      incomplete: this.#incompleteNodes(),
    }
    return { precedence, state }
  }

  /** Adds the nodes of the past, and takes up the state of its queues and threads. */
  #resume(): void {
    const past = this.#past
    const carried = this.#carried
    const { queue, kind, call } = this.#commands
    const hostNodes: number[] = []
    past.event.forEach((event, node) => {
      if (event === hostNode) hostNodes.push(node)
      else this.#pastNodeOf[(carried[node] = this.#nodeOf(event))] = node
    })
    hostNodes.sort((a, b) => past.call[a] - past.call[b])
    hostNodes.forEach((node, i) => (carried[node] = this.#firstHostNode + i))
    for (const node of hostNodes) {
      this.#linkAsInPast(this.#hostEdges, node)
      this.#hostEdges.close(past.call[node])
    }
    for (; this.#enqueued < this.#span.from.command; this.#enqueued++) {
      const command = this.#enqueued
      const node = this.#pastNodeOf[command]
      this.#linkAsInPast(this.#commandEdges, node)
      this.#commandEdges.close(call[command])
      if (node === none) continue
      const q = queue[command]
      this.#flushedBy[command] = past.call[node]
      this.#previous[command] = this.#last[q]
      this.#last[q] = this.#drainedUpTo[q] = this.#finishedUpTo[q] = command
      if (kind[command] === Kind.barrier) this.#barrier[q] = command
    }
    const { known, callbacks, knownWhenRegistered } = withNodes(past.knowledge, (node) => carried[node])
    for (const [q, node] of past.queueEnds) this.#drain[q] = this.#finish[q] = carried[node]
    for (const [thread, node] of known) this.#known[thread] = node
    for (const [thread, open] of callbacks) this.#callbacks.set(thread, [...open])
    for (const [event, node] of knownWhenRegistered) this.#knownWhenRegistered.set(event, node)
  }

  #linkAsInPast(edges: EdgeList, node: number): void {
    if (node === none) return
    const { edgesEnd, edgeFrom, edgeType } = this.#past
    for (let edge = firstOf(edgesEnd, node); edge < edgesEnd[node]; edge++) {
      edges.link(this.#carried[edgeFrom[edge]], edgeType[edge])
    }
  }

  #state(): ReplayState {
    const known = new Map<number, number>()
    this.#known.forEach((node, thread) => node !== none && known.set(thread, node))
    const knowledge = { known, callbacks: this.#callbacks, knownWhenRegistered: this.#knownWhenRegistered }
    return {
      knowledge: withNodes(knowledge, (node) => node),
      endHostNode: this.#firstHostNode + this.#hostEdges.length,
    }
  }

  #incompleteNodes(): number[] {
    const { from, to } = this.#span
    const { length } = this.#commands
    const nodes = this.#past.incomplete.map((node) => this.#carried[node])
    for (let command = 0; command < from.command; command++) if (this.#pastNodeOf[command] === none) nodes.push(command)
    this.#trace.userEvents.setBy.forEach((call, event) => {
      const lost = call !== none && call < from.call && this.#pastNodeOf[length + event] === none
      if (lost || call >= to.call) nodes.push(length + event)
    })
    return nodes
  }

  #replay(firstCall: number, to: Position): void {
    const { role, thread } = this.#calls
    const lives = this.#span.handOvers.filter(({ call }) => call >= firstCall)
    const firstId = runId(this.#trace, 'calls', firstCall)
    const pauses = (this.#trace.pauses ?? []).filter(({ nextCall, resumed }) => resumed && nextCall >= firstId)
    for (let call = firstCall, life = 0, pause = 0; call < to.call; call++) {
      for (; pause < pauses.length && pauses[pause].nextCall - firstId === call - firstCall; pause++) {
        this.#passPause(call, pauses[pause].process)
      }
      for (; life < lives.length && lives[life].call === call; life++) this.#handOver(lives[life])
      if (this.#callbacks.size > 0) this.#leaveCallbacks(call, thread[call])
      this.#visit(call, role[call], thread[call])
    }
    this.#enqueueUpTo(to.command - 1)
  }

  #leaveCallbacks(call: number, thread: number): void {
    const open = this.#callbacks.get(thread)
    if (!open) return
    while (open.length > 0 && open.at(-1)!.exitNs <= this.#calls.enterNs[call]) this.#known[thread] = open.pop()!.known
    if (open.length === 0) this.#callbacks.delete(thread)
  }

  #visit(call: number, role: number, thread: number): void {
    const target = this.#calls.target[call]
    const status = this.#calls.status[call]
    if (role === Role.enqueue) {
      if (target !== none) this.#enqueue(call, thread, target)
      return
    }
    if (status !== 0 && status !== awaitedEventFailed) return
    switch (role) {
      case Role.flush:
        return target === none ? undefined : this.#flush(target, call)
      case Role.finish:
        return target === none ? undefined : this.#finishQueue(call, thread, target)
      case Role.wait:
        return target === none ? undefined : this.#waitForEvents(call, thread, target)
      case Role.pollFinished:
        this.#hostEdges.link(this.#nodeOf(target), Edge.poll)
        this.#learn(call, thread)
        return
      case Role.setUserEvent:
        if (target < 0) this.#knownWhenSet[~target] = this.#known[thread]
        return
      case Role.setCallback:
        if (this.#nodeOf(target) !== none) this.#knownWhenRegistered.set(this.#nodeOf(target), this.#known[thread])
        return
      case Role.callback:
        return this.#enterCallback(call, thread, this.#nodeOf(target))
    }
  }

  #nodeOf(event: EventRef): number {
    const node = nodeOfEvent(this.#commands.length, event)
    return node < this.#firstHostNode ? node : none
  }

  #enqueue(call: number, thread: number, command: number): void {
    this.#enqueueUpTo(command)
    const { flags, kind, queue } = this.#commands
    if (!(flags[command] & CommandFlag.blocking)) return
    this.#flush(queue[command], call)
    this.#hostEdges.link(command, kind[command] === Kind.write ? Edge.blockingWrite : Edge.hostWait)
    this.#learn(call, thread)
  }

  /** An imported command may have no call, so it is taken along with the next that has one. */
  #enqueueUpTo(lastCommand: number): void {
    const { queue, kind, waitsEnd, call } = this.#commands
    const waits = this.#trace.waits.event
    const edges = this.#commandEdges
    for (; this.#enqueued <= lastCommand; this.#enqueued++) {
      const command = this.#enqueued
      const q = queue[command]
      const firstWait = firstOf(waitsEnd, command)
      if (this.#inOrder[q]) edges.link(this.#last[q], Edge.queueOrder)
      else {
        edges.link(this.#barrier[q], Edge.barrier)
        if (isFence(kind[command]) && firstWait === waitsEnd[command]) {
          this.#linkQueue(edges, q, this.#drainedUpTo[q], Edge.drain)
          if (this.#drain[q] !== this.#barrier[q]) edges.link(this.#drain[q], Edge.drain)
          this.#drain[q] = this.#drainedUpTo[q] = command
        }
        if (kind[command] === Kind.barrier) this.#barrier[q] = command
      }
      for (let w = firstWait; w < waitsEnd[command]; w++) edges.link(this.#nodeOf(waits[w]), Edge.waitList)
      if (call[command] !== none) edges.link(this.#known[this.#calls.thread[call[command]]], Edge.program)
      edges.close(call[command])
      this.#previous[command] = this.#last[q]
      this.#last[q] = command
    }
  }

  #linkQueue(edges: EdgeList, queue: number, after: number, type: number): void {
    for (let command = this.#last[queue]; command > after; command = this.#previous[command]) edges.link(command, type)
  }

  #flush(queue: number, call: number): void {
    const flushedBy = this.#flushedBy
    for (let command = this.#last[queue]; command !== none; command = this.#previous[command]) {
      if (flushedBy[command] !== none) return
      flushedBy[command] = call
    }
  }

  #finishQueue(call: number, thread: number, queue: number): void {
    this.#flush(queue, call)
    if (this.#inOrder[queue]) {
      this.#hostEdges.link(this.#last[queue], Edge.hostWait)
      this.#learn(call, thread)
      return
    }
    // A node that stands for the queue alone, so that a later clFinish on another thread inherits nothing else.
    this.#linkQueue(this.#hostEdges, queue, this.#finishedUpTo[queue], Edge.hostWait)
    this.#hostEdges.link(this.#finish[queue], Edge.hostWait)
    this.#finish[queue] = this.#closeHostNode(none)
    this.#finishedUpTo[queue] = this.#last[queue]
    this.#hostEdges.link(this.#finish[queue], Edge.hostWait)
    this.#learn(call, thread)
  }

  #waitForEvents(call: number, thread: number, list: number): void {
    const { value } = this.#trace.eventLists
    for (let at = list + 1; at <= list + value[list]; at++) {
      if (value[at] >= 0) this.#flush(this.#commands.queue[value[at]], call)
      this.#hostEdges.link(this.#nodeOf(value[at]), Edge.hostWait)
    }
    this.#learn(call, thread)
  }

  /** Callbacks run in no promised order, so one knows nothing of what its thread did before, nor leaves it anything. */
  #enterCallback(call: number, thread: number, event: number): void {
    if (!this.#callbacks.has(thread)) this.#callbacks.set(thread, [])
    this.#callbacks.get(thread)!.push({ exitNs: this.#calls.exitNs[call], known: this.#known[thread] })
    this.#known[thread] = this.#knownWhenRegistered.get(event) ?? none
    this.#hostEdges.link(event, Edge.callback)
    this.#learn(call, thread)
  }

  /** The process may have waited for anything in a pause, so all that came before it precedes all that follows. */
  #passPause(call: number, process: number): void {
    const { queues, threads } = this.#trace
    queues.forEach((owner, queue) => {
      if (owner.process !== process) return
      this.#flush(queue, Math.max(call - 1, 0))
      if (this.#inOrder[queue]) return this.#hostEdges.link(this.#last[queue], Edge.hostWait)
      this.#linkQueue(this.#hostEdges, queue, this.#finishedUpTo[queue], Edge.hostWait)
      this.#hostEdges.link(this.#finish[queue], Edge.hostWait)
    })
    const own = [...threads.keys()].filter((thread) => threads[thread].process === process)
    for (const thread of own) this.#hostEdges.link(this.#known[thread], Edge.program)
    const node = this.#closeHostNode(none)
    for (const thread of own) this.#known[thread] = node
  }

  #handOver({ from, to }: HandOver): void {
    if (this.#known[from] === none) return
    this.#hostEdges.link(this.#known[from], Edge.threadLife)
    this.#learn(none, to)
  }

  #learn(call: number, thread: number): void {
    this.#hostEdges.link(this.#known[thread], Edge.program)
    this.#known[thread] = this.#closeHostNode(call)
  }

  #closeHostNode(call: number): number {
    this.#enqueuedBefore.push(this.#enqueued)
    return this.#firstHostNode + this.#hostEdges.close(call)
  }

  /** The past comes first. User events come last: the sort brings each forward to its first waiter. */
  #orderOfCalls(nodeCount: number, pastHostNodes: number): Uint32Array {
    const order = new Uint32Array(nodeCount + this.#carried.length)
    const carried = this.#carried.filter((node) => node < this.#commands.length || node >= this.#firstHostNode)
    order.set(carried)
    let placed = carried.length
    let command = 0
    this.#enqueuedBefore.forEach((enqueued, node) => {
      while (command < enqueued) order[placed++] = command++
      order[placed++] = this.#firstHostNode + pastHostNodes + node
    })
    while (command < this.#firstHostNode) order[placed++] = command++
    return order.subarray(0, placed)
  }
}
