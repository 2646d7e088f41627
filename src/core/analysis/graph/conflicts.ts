import { firstOf, GrowingTable } from '../../columns/table.ts'
import { Access, none, type Trace } from '../../trace/model.ts'
import { CellSet } from './cell-set.ts'
import type { Conflicts, Footprints, Precedence } from './model.ts'
import { sameBytes, shareBytes } from './rectangles.ts'

// N parts of a buffer against M commands that read all of it are N × M conflicts. So steps beyond the usual are paid
// for from a credit that each space earns by its accesses, and then from one that all share. While both are spent, only
// the latest few accesses are remembered.
const sharedCredit = 1 << 19
const creditPerAccess = 2
const creditOnceTangled = 1
const latestFew = 2
/** How many rectangles side by side are searched for an earlier write of the same one. */
const mostTiles = 16

/**
 * For each byte of each access, in the graph's order: its last writer and, for a write, the readers since.
 * `modes` gives each access's `Access.read` and `Access.write` bits; one with neither is left out.
 */
export function findConflicts(
  trace: Trace,
  graph: Precedence,
  footprints: Footprints,
  modes: Uint8Array,
  { ignoreGaps = false } = {},
): Conflicts {
  const stride = ignoreGaps ? new Int32Array(modes.length).fill(none) : trace.accesses.stride
  const history = new History(trace, footprints, graph.rank, stride)
  const { accessesEnd } = trace.commands
  const { order, commandCount } = graph
  const { firstCell, endCell } = footprints
  for (let i = 0; i < order.length; i++) {
    const command = order[i]
    if (command >= commandCount) continue
    for (let access = firstOf(accessesEnd, command); access < accessesEnd[command]; access++) {
      if (!(modes[access] & (Access.read | Access.write)) || firstCell[access] >= endCell[access]) continue
      history.touch(access, (modes[access] & Access.write) !== 0)
    }
  }
  return { ...history.pairs.view(), tangled: history.tangled }
}

/** The cells, in pieces with one past each. A write joins the pieces that it covers, which keeps their number down. */
class History {
  readonly pairs: GrowingTable<{ earlier: 'u32'; later: 'u32' }>
  readonly tangled = new Set<number>()
  readonly #trace: Trace
  readonly #footprints: Footprints
  readonly #rank: Uint32Array
  readonly #stride: Int32Array
  readonly #pieces: CellSet
  // By a piece's first cell.
  readonly #pieceEnd: Uint32Array
  /** Lists, latest first. There are several writers only where rectangles left gaps. */
  readonly #writers: Int32Array
  readonly #readers: Int32Array
  /** Links of those lists, whose tails are shared when a piece is split. */
  readonly #links: GrowingTable<{ access: 'u32'; next: 'i32' }>
  /** By access: the last one that it was compared with. */
  readonly #comparedWith: Int32Array
  readonly #credit: Int32Array
  #sharedCredit = sharedCredit

  constructor(trace: Trace, footprints: Footprints, rank: Uint32Array, stride: Int32Array) {
    const cells = footprints.cellCount + 1
    this.pairs = new GrowingTable({ earlier: 'u32', later: 'u32' }, 3 * stride.length)
    this.#links = new GrowingTable({ access: 'u32', next: 'i32' }, 2 * stride.length)
    this.#trace = trace
    this.#footprints = footprints
    this.#rank = rank
    this.#stride = stride
    this.#pieces = new CellSet(cells)
    this.#pieceEnd = new Uint32Array(cells).fill(cells)
    this.#writers = new Int32Array(cells).fill(none)
    this.#readers = new Int32Array(cells).fill(none)
    this.#credit = new Int32Array(footprints.spaceCount)
    this.#comparedWith = new Int32Array(trace.accesses.length).fill(none)
  }

  touch(access: number, writes: boolean): void {
    const first = this.#footprints.firstCell[access]
    const end = this.#footprints.endCell[access]
    const covers = writes && this.#stride[access] === none
    const space = this.#footprints.space[access]
    const earned = this.#sharedCredit === 0 && this.tangled.has(space) ? creditOnceTangled : creditPerAccess
    this.#credit[space] += this.#stride[access] === none ? earned : earned * mostTiles
    this.#splitAt(first)
    this.#splitAt(end)
    const isWide = this.#pieceEnd[first] < end
    const forgets = isWide && !covers && this.#credit[space] + this.#sharedCredit <= 0
    for (let piece = first; piece < end; piece = this.#pieceEnd[piece]) {
      // A piece that is joined has been paid for by the split that made it.
      if (piece !== first && !covers && !forgets) this.#pay(space)
      // The last write of this same rectangle has already been compared with everything before it.
      const twin = writes && !covers ? this.#twinIn(this.#writers[piece], access) : none
      this.#compare(access, this.#writers[piece], twin)
      if (writes) this.#compare(access, this.#readers[piece], twin)
      if (covers || forgets) continue
      if (writes) this.#writers[piece] = this.#prepend(access, this.#without(this.#writers[piece], twin))
      else this.#readers[piece] = this.#prepend(access, this.#readers[piece])
    }
    if (isWide && (covers || forgets)) this.#join(first, end)
    if (covers) {
      this.#writers[first] = this.#prepend(access, none)
      this.#readers[first] = none
    } else if (forgets) {
      const lists = writes ? this.#writers : this.#readers
      lists[first] = this.#prepend(access, lists[first])
      this.tangled.add(space)
    }
  }

  #pay(space: number): void {
    if (this.#credit[space] <= 0 && this.#sharedCredit > 0) this.#sharedCredit--
    else this.#credit[space]--
  }

  #splitAt(cell: number): void {
    if (this.#pieces.has(cell)) return
    const piece = this.#pieces.atMost(cell)
    this.#pieces.add(cell)
    this.#pieceEnd[cell] = this.#pieceEnd[piece]
    this.#pieceEnd[piece] = cell
    this.#writers[cell] = this.#writers[piece]
    this.#readers[cell] = this.#readers[piece]
  }

  /** Keeps the latest past among the pieces. */
  #join(first: number, end: number): void {
    for (let piece = this.#pieceEnd[first]; piece < end; piece = this.#pieceEnd[piece]) {
      this.#pieces.delete(piece)
      this.#writers[first] = Math.max(this.#writers[first], this.#writers[piece])
      this.#readers[first] = Math.max(this.#readers[first], this.#readers[piece])
    }
    this.#pieceEnd[first] = end
  }

  #prepend(access: number, list: number): number {
    const link = this.#links.add()
    this.#links.columns.access[link] = access
    this.#links.columns.next[link] = list
    return link
  }

  #twinIn(list: number, write: number): number {
    const { access, next } = this.#links.columns
    const { firstCell } = this.#footprints
    for (let link = list, steps = 0; link !== none && steps < mostTiles; link = next[link], steps++) {
      if (firstCell[access[link]] === firstCell[write] && sameBytes(this.#trace, access[link], write)) return link
    }
    return none
  }

  /** Copies the links before the one that it leaves out, since other pieces may share them. */
  #without(list: number, link: number): number {
    if (link === none) return list
    const { access, next } = this.#links.columns
    return list === link ? next[link] : this.#prepend(access[list], this.#without(next[list], link))
  }

  /** Goes down a list as far as the access of the link `last`, or to its end. */
  #compare(later: number, list: number, last: number): void {
    const { access, next } = this.#links.columns
    const { commandOf, space, firstCell, endCell } = this.#footprints
    for (let link = list, steps = 0; link !== none; link = next[link]) {
      if (last !== none && this.#rank[commandOf[access[link]]] < this.#rank[commandOf[access[last]]]) return
      if (++steps > latestFew) {
        if (this.#credit[space[later]] + this.#sharedCredit <= 0) return void this.tangled.add(space[later])
        this.#pay(space[later])
      }
      const earlier = access[link]
      if (this.#comparedWith[earlier] === later || commandOf[earlier] === commandOf[later]) continue
      this.#comparedWith[earlier] = later
      if (firstCell[earlier] >= endCell[later] || firstCell[later] >= endCell[earlier]) continue
      const hasGaps = this.#stride[earlier] !== none || this.#stride[later] !== none
      if (hasGaps && !shareBytes(this.#trace, earlier, later)) continue
      const pair = this.pairs.add()
      this.pairs.columns.earlier[pair] = earlier
      this.pairs.columns.later[pair] = later
    }
  }
}
