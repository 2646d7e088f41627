import { firstOf } from '../../columns/table.ts'
import { awaitedEventFailed } from '../../trace/error-names.ts'
import { CommandFlag, isFence, isWork, Kind, none, Role, type EventRef, type Trace } from '../../trace/model.ts'
import { concatenate, EdgeList } from './edge-list.ts'
import { Edge, type Precedence } from './model.ts'
import { sortTopologically } from './order.ts'

export const nodeOfEvent = (commandCount: number, event: EventRef): number =>
  event >= 0 ? event : commandCount + ~event

export function buildPrecedence(trace: Trace): Precedence {
  return new Replay(trace).run()
}

function queuesInOrder({ queues, commands }: Trace): Uint8Array {
  const inOrder = Uint8Array.from(queues, ({ order }) => Number(order !== 'out-of-order'))
  if (queues.every(({ order }) => order !== 'unknown')) return inOrder
  const { queue, kind, startNs, endNs } = commands
  const busyUntil = new Float64Array(queues.length)
  for (let command = 0; command < commands.length; command++) {
    const q = queue[command]
    if (queues[q].order !== 'unknown' || !isWork(kind[command]) || Number.isNaN(startNs[command])) continue
    if (startNs[command] < busyUntil[q]) inOrder[q] = 0
    busyUntil[q] = endNs[command]
  }
  return inOrder
}

/** Goes through the calls in order, keeping what each queue holds and what each thread knows to have finished. */
class Replay {
  readonly #trace: Trace
  readonly #commands: Pick<Trace['commands'], 'queue' | 'kind' | 'flags' | 'waitsEnd' | 'call' | 'length'>
  readonly #calls: Pick<Trace['calls'], 'role' | 'thread' | 'target' | 'status' | 'enterNs' | 'exitNs'>
  readonly #waits: Int32Array
  readonly #inOrder: Uint8Array
  readonly #firstHostNode: number
  readonly #commandEdges: EdgeList
  readonly #hostEdges: EdgeList
  /** By host node: how many commands were enqueued before it. */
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
  /** By thread: the callbacks that it is inside, each with what it knew before. */
  readonly #callbacks: { exitNs: number; known: number }[][]
  /** By user event: what the thread that set it knew. */
  readonly #knownWhenSet: Int32Array
  /** By command or user event: what the thread that registered its callback knew. */
  #knownWhenRegistered: Int32Array | undefined

  constructor(trace: Trace) {
    const nones = (length: number) => new Int32Array(length).fill(none)
    this.#trace = trace
    // A stored table's columns are getters, too slow to call for each command.
    const { queue, kind, flags, waitsEnd, call, length } = trace.commands
    const { role, thread, target, status, enterNs, exitNs } = trace.calls
    this.#commands = { queue, kind, flags, waitsEnd, call, length }
    this.#calls = { role, thread, target, status, enterNs, exitNs }
    this.#waits = trace.waits.event
    this.#inOrder = queuesInOrder(trace)
    this.#commandEdges = new EdgeList(trace.commands.length, 3 * trace.commands.length + trace.waits.length)
    this.#hostEdges = new EdgeList(trace.commands.length, 2 * trace.commands.length)
    this.#firstHostNode = trace.commands.length + trace.userEvents.length
    this.#flushedBy = nones(trace.commands.length)
    this.#previous = nones(trace.commands.length)
    this.#last = nones(trace.queues.length)
    this.#barrier = nones(trace.queues.length)
    this.#drain = nones(trace.queues.length)
    this.#drainedUpTo = nones(trace.queues.length)
    this.#finish = nones(trace.queues.length)
    this.#finishedUpTo = nones(trace.queues.length)
    this.#known = nones(trace.threads.length)
    this.#callbacks = trace.threads.map(() => [])
    this.#knownWhenSet = nones(trace.userEvents.length)
  }

  run(): Precedence {
    const { role, thread, enterNs } = this.#calls
    const lives = threadLives(this.#trace)
    for (let call = 0, life = 0; call < role.length; call++) {
      for (; life < lives.length && lives[life].call === call; life++) this.#handOver(lives[life])
      const inside = this.#callbacks[thread[call]]
      while (inside.length > 0 && inside.at(-1)!.exitNs <= enterNs[call]) {
        this.#known[thread[call]] = inside.pop()!.known
      }
      this.#visit(call, role[call], thread[call])
    }
    this.#enqueueUpTo(this.#commands.length - 1)

    const userEventEdges = new EdgeList()
    this.#knownWhenSet.forEach((known, event) => {
      userEventEdges.link(known, Edge.program)
      userEventEdges.close(this.#trace.userEvents.setBy[event])
    })
    const { callOf, ...edges } = concatenate([this.#commandEdges, userEventEdges, this.#hostEdges])
    return {
      ...sortTopologically(edges, this.#orderOfCalls(callOf.length)),
      commandCount: this.#commands.length,
      firstHostNode: this.#firstHostNode,
      nodeCount: callOf.length,
      callOf,
      inOrder: this.#inOrder,
      flushedBy: this.#flushedBy,
    }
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
        this.#knownWhenRegistered ??= new Int32Array(this.#firstHostNode).fill(none)
        if (this.#nodeOf(target) !== none) this.#knownWhenRegistered[this.#nodeOf(target)] = this.#known[thread]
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
    const waits = this.#waits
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
    this.#callbacks[thread].push({ exitNs: this.#calls.exitNs[call], known: this.#known[thread] })
    this.#known[thread] = this.#knownWhenRegistered?.[event] ?? none
    this.#hostEdges.link(event, Edge.callback)
    this.#learn(call, thread)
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

  /** User events come last: the sort brings each forward to its first waiter. */
  #orderOfCalls(nodeCount: number): Uint32Array {
    const order = new Uint32Array(nodeCount)
    let placed = 0
    let command = 0
    this.#enqueuedBefore.forEach((enqueued, hostNode) => {
      while (command < enqueued) order[placed++] = command++
      order[placed++] = this.#firstHostNode + hostNode
    })
    while (placed < nodeCount) order[placed++] = command++
    return order
  }
}

/** Just before `call`, thread `to` probably learns what thread `from` knows. */
interface HandOver {
  readonly call: number
  readonly from: number
  readonly to: number
}

function threadLives({ threads, calls }: Trace): HandOver[] {
  if (threads.length < 2) return []
  const firstCall = new Map<number, number>()
  const lastCall = new Int32Array(threads.length).fill(none)
  const { thread } = calls
  for (let call = 0; call < calls.length; call++) {
    if (lastCall[thread[call]] === none) firstCall.set(thread[call], call)
    lastCall[thread[call]] = call
  }
  const firstThread = new Map<number, number>()
  const lives: HandOver[] = []
  for (const [worker, call] of firstCall) {
    const main = firstThread.get(threads[worker].process)
    if (main === undefined) firstThread.set(threads[worker].process, worker)
    else lives.push({ call, from: main, to: worker }, { call: lastCall[worker] + 1, from: worker, to: main })
  }
  return lives.sort((a, b) => a.call - b.call)
}
