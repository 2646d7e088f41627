import { firstOf, GrowingTable } from '../columns/table.ts'
import { Access, none, type Trace } from '../trace/model.ts'
import { CellSet } from './cell-set.ts'
import type { Footprints, Precedence } from './model.ts'
import { shareBytes } from './rectangles.ts'

/** Pairs of accesses by two commands that share a byte, of which one writes. */
export interface Conflicts {
  readonly length: number
  readonly earlier: Uint32Array
  readonly later: Uint32Array
  readonly complete: boolean
}

// N parts of a buffer against M commands that read all of it are N × M conflicts. Steps are paid for from a credit that
// grows with each access; while it is spent, only the latest few accesses are remembered.
const initialCredit = 1 << 20
const creditPerAccess = 4
const latestFew = 2

/**
 * For each byte of each access, in the graph's order: its last writer and, for a write, the readers since.
 * `modes` gives each access's `Access.read` and `Access.write` bits; one with neither is left out.
 */
export function findConflicts(trace: Trace, graph: Precedence, footprints: Footprints, modes: Uint8Array): Conflicts {
  const history = new History(trace, footprints)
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
  return { ...history.pairs.view(), complete: history.complete }
}

/** The cells, in pieces with one past each. A write joins the pieces that it covers, which keeps their number down. */
class History {
  readonly pairs = new GrowingTable({ earlier: 'u32', later: 'u32' })
  complete = true
  readonly #trace: Trace
  readonly #footprints: Footprints
  readonly #stride: Int32Array
  readonly #pieces: CellSet
  // By a piece's first cell.
  readonly #pieceEnd: Uint32Array
  /** Lists, latest first. There are several writers only where rectangles left gaps. */
  readonly #writers: Int32Array
  readonly #readers: Int32Array
  /** Links of those lists, whose tails are shared when a piece is split. */
  readonly #links = new GrowingTable({ access: 'u32', next: 'i32' })
  /** By access: the last one that it was compared with. */
  readonly #comparedWith: Int32Array
  #credit = initialCredit

  constructor(trace: Trace, footprints: Footprints) {
    const cells = footprints.cellCount + 1
    this.#trace = trace
    this.#footprints = footprints
    this.#stride = trace.accesses.stride
    this.#pieces = new CellSet(cells)
    this.#pieceEnd = new Uint32Array(cells).fill(cells)
    this.#writers = new Int32Array(cells).fill(none)
    this.#readers = new Int32Array(cells).fill(none)
    this.#comparedWith = new Int32Array(trace.accesses.length).fill(none)
  }

  touch(access: number, writes: boolean): void {
    const first = this.#footprints.firstCell[access]
    const end = this.#footprints.endCell[access]
    const covers = writes && this.#stride[access] === none
    this.#credit += creditPerAccess
    this.#splitAt(first)
    this.#splitAt(end)
    const isWide = this.#pieceEnd[first] < end
    const forgets = isWide && !covers && this.#credit < 0
    for (let piece = first; piece < end; piece = this.#pieceEnd[piece]) {
      this.#credit--
      this.#compare(access, this.#writers[piece])
      if (writes) this.#compare(access, this.#readers[piece])
      if (covers || forgets) continue
      if (writes) this.#writers[piece] = this.#prepend(access, this.#writers[piece])
      else this.#readers[piece] = this.#prepend(access, this.#readers[piece])
    }
    if (isWide && (covers || forgets)) this.#join(first, end)
    if (covers) {
      this.#writers[first] = this.#prepend(access, none)
      this.#readers[first] = none
    } else if (forgets) {
      const lists = writes ? this.#writers : this.#readers
      lists[first] = this.#prepend(access, lists[first])
      this.complete = false
    }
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

  #compare(later: number, list: number): void {
    const { access, next } = this.#links.columns
    const { commandOf, firstCell, endCell } = this.#footprints
    for (let link = list, steps = 0; link !== none; link = next[link]) {
      if (++steps > latestFew && --this.#credit < 0) {
        this.#credit++
        this.complete = false
        return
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
