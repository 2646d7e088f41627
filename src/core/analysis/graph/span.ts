import type { Position } from '../../trace/ids.ts'
import { none } from '../../trace/model.ts'
import type { Edges } from './order.ts'

// A graph is built for a span of a run's calls and commands, on top of a summary of what came before.

/** Just before `call`, thread `to` probably learns what thread `from` knows. */
export interface HandOver {
  readonly call: number
  readonly from: number
  readonly to: number
}

export interface Span {
  readonly from: Position
  readonly to: Position
  /** Where the next span begins, if there is one. */
  readonly stateAt?: Position
  /** See `Precedence.inOrder`. */
  readonly inOrder: Uint8Array
  /** In order of `call`. */
  readonly handOvers: readonly HandOver[]
}

export interface OpenCallback {
  readonly exitNs: number
  /** The node that its thread knew before it. */
  readonly known: number
}

/** The host nodes that stand for what threads know to have finished. Each may be `none`. */
export interface Knowledge {
  /** By thread. */
  readonly known: ReadonlyMap<number, number>
  /** By thread, the innermost last. */
  readonly callbacks: ReadonlyMap<number, readonly OpenCallback[]>
  /** By the node of an event: what the thread that registered its callback knew. */
  readonly knownWhenRegistered: ReadonlyMap<number, number>
}

export interface ReplayState {
  readonly knowledge: Knowledge
  /** The host nodes before this one had been made. */
  readonly endHostNode: number
}

/** In `Past.event`. */
export const hostNode = 2 ** 31 - 1

/** Chosen nodes from before a span, each after its predecessors, with a path wherever the whole graph has one. */
export interface Past extends Edges {
  /** By node: an `EventRef`, or `hostNode`. */
  readonly event: Int32Array
  /** By node: the call that flushed a command, or the call of a callback or of a wait that never returned; else `none`. */
  readonly call: Int32Array
  /** See `CarriedNodes`. */
  readonly observedNs: Float64Array
  readonly awaited: Uint8Array
  /** See `Precedence.incomplete`. */
  readonly incomplete: readonly number[]
  /** By out-of-order queue: a node that follows all of its commands so far. */
  readonly queueEnds: ReadonlyMap<number, number>
  readonly knowledge: Knowledge
}

export const noPast: Past = {
  edgesEnd: new Uint32Array(),
  edgeFrom: new Uint32Array(),
  edgeType: new Uint16Array(),
  event: new Int32Array(),
  call: new Int32Array(),
  observedNs: new Float64Array(),
  awaited: new Uint8Array(),
  incomplete: [],
  queueEnds: new Map(),
  knowledge: { known: new Map(), callbacks: new Map(), knownWhenRegistered: new Map() },
}

/** A copy in which every node is renumbered. */
export function withNodes(knowledge: Knowledge, renumber: (node: number) => number): Knowledge {
  const at = (node: number) => (node === none ? none : renumber(node))
  const { known, callbacks, knownWhenRegistered } = knowledge
  return {
    known: new Map(known.entries().map(([thread, node]) => [thread, at(node)])),
    callbacks: new Map(
      callbacks.entries().map(([thread, open]) => [thread, open.map((one) => ({ ...one, known: at(one.known) }))]),
    ),
    knownWhenRegistered: new Map(knownWhenRegistered.entries().map(([event, node]) => [at(event), at(node)])),
  }
}
