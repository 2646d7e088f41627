// What happens before what. Nodes `[0, commandCount)` are the commands, and stand for their completion. The user
// events follow, and then the moments at which a host thread learns that something has finished.

/** Bits, so that a set of types is a mask. */
export const Edge = {
  /** The previous command of an in-order queue. */
  queueOrder: 1,
  /** A command or user event in the wait list. */
  waitList: 2,
  /** The latest barrier of an out-of-order queue. */
  barrier: 4,
  /** Earlier work of an out-of-order queue, into a marker or barrier with no wait list. */
  drain: 8,
  /** A command or user event, into `clFinish`, `clWaitForEvents` or a blocking call other than a write. */
  hostWait: 16,
  /** A blocking write, into its return: a promise that the specification made only in 2018. */
  blockingWrite: 32,
  /** A thread's latest wait, into what the thread did next. */
  program: 64,
  /** An event, into its callback. */
  callback: 128,
  /** An event, into a poll that found it finished. The specification promises no order. */
  poll: 256,
  /** The first thread into another's first call, and that one's last call back: a likely start and join. */
  threadLife: 512,
  // Each of these stands for a path through nodes that a segment has left behind, and is named for its weakest edge.
  /** Only `deviceEdges` and `hostWait`. */
  impliedByDevice: 1024,
  impliedByHost: 2048,
  impliedByBlockingWrite: 4096,
  impliedByPoll: 8192,
  impliedByThreadLife: 16384,
} as const

/** What the driver enforces. Every edge between two commands is one of these, or an implied one. */
export const deviceEdges = Edge.queueOrder | Edge.waitList | Edge.barrier | Edge.drain

// Each of these masks holds the one before it.
/** What a command or a wait of the host cannot end without. */
export const awaitedEdges = deviceEdges | Edge.hostWait | Edge.impliedByDevice
/** What the specification has always promised. */
export const alwaysPromisedEdges = awaitedEdges | Edge.program | Edge.callback | Edge.impliedByHost
/** What it promises today. */
export const promisedEdges = alwaysPromisedEdges | Edge.blockingWrite | Edge.impliedByBlockingWrite
/** What holds on every known driver. */
export const observedEdges = promisedEdges | Edge.poll | Edge.impliedByPoll
/** What holds if threads are started and joined where their calls suggest. */
export const likelyEdges = observedEdges | Edge.threadLife | Edge.impliedByThreadLife

/** What earlier segments found out about the nodes that were carried into this one. */
export interface CarriedNodes {
  readonly nodes: Uint32Array
  /** By index in `nodes`. See `firstObserved`. */
  readonly observedNs: Float64Array
  /** By index in `nodes`: 1 if an earlier wait or poll of the host needed it. */
  readonly awaited: Uint8Array
}

/** Acyclic. Read a node's edges with `for (let e = firstOf(edgesEnd, node); e < edgesEnd[node]; e++)`. */
export interface Precedence {
  readonly commandCount: number
  /** User event `u` is node `commandCount + u`; host nodes start here. */
  readonly firstHostNode: number
  readonly nodeCount: number
  readonly edgesEnd: Uint32Array
  /** By edge: the node that comes first. */
  readonly edgeFrom: Uint32Array
  readonly edgeType: Uint16Array
  /** By node: the call that enqueued it, set it or waited (and may never have returned), or `none`. */
  readonly callOf: Int32Array
  /** Every node after its predecessors: the order of the calls, except where a user event is set later. */
  readonly order: Uint32Array
  /** By node: its place in `order`. */
  readonly rank: Uint32Array
  /** By queue. One of unknown order counts as in-order unless its commands ran together. */
  readonly inOrder: Uint8Array
  /** By command: the first call that flushed it, explicitly or not, or `none`. Needs `has.synchronization`. */
  readonly flushedBy: Int32Array
  readonly carried: CarriedNodes
  /** Nodes that may follow more than their edges say, such as a user event that is set after the segment ends. */
  readonly incomplete: readonly number[]
}

/** Bits. A kernel that reads and writes has several hazards with one command. */
export const Hazard = {
  readAfterWrite: 1,
  writeAfterRead: 2,
  writeAfterWrite: 4,
  /** There is none unless a kernel writes through an argument that merely is not const. */
  guessed: 8,
  /** The bytes may differ: a kernel meets a transfer of part of its buffer, or has a global offset. */
  partial: 16,
} as const

/**
 * The true data dependencies: for each byte that a command touches, its last writer and, for a write, the readers since.
 * The rest follow by transitivity. A kernel that steps through a buffer's chunks touches only its own (see chunks.ts).
 * Read with `for (let d = firstOf(end, command); d < end[command]; d++)`.
 */
export interface Dependencies {
  /** By command. */
  readonly end: Uint32Array
  /** The earlier command. It appears once for each pair of accesses. */
  readonly on: Uint32Array
  readonly hazard: Uint8Array
  /** Rows of `trace.accesses`: the earlier command's and this one's. */
  readonly earlierAccess: Uint32Array
  readonly laterAccess: Uint32Array
  /** False if some were dropped to stay linear: thousands of parts of a buffer, each against thousands of commands. */
  readonly complete: boolean
}

/** The accesses on one axis, on which two of them meet only if their bytes may. */
export interface Footprints {
  /** By access. */
  readonly commandOf: Uint32Array
  /** A root memory, or `memories.length + process` for host memory and the buffers that live in it. */
  readonly space: Uint32Array
  readonly spaceCount: number
  /** Cells `[firstCell, endCell)`. A cell is a stretch of one space inside which no access begins or ends. */
  readonly firstCell: Uint32Array
  readonly endCell: Uint32Array
  readonly cellCount: number
}

/** Pairs of accesses by two commands that share a byte, of which one writes. A kernel may touch any byte. */
export interface Conflicts {
  readonly length: number
  readonly earlier: Uint32Array
  readonly later: Uint32Array
  /** The spaces in which some were dropped; see `Dependencies.complete`. */
  readonly tangled: ReadonlySet<number>
}

export interface Graph extends Precedence {
  /** These three are worked out on first use, and are empty without `has.buffers`. */
  readonly footprints: Footprints
  readonly conflicts: Conflicts
  readonly dependencies: Dependencies
}
