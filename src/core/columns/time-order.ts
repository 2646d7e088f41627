import { sortRows } from './order.ts'
import { GrowingTable, type Table } from './table.ts'

// Tables are stored in enqueue order, and figures and the timeline need them in order of start. The two usually differ
// by little, so blocks are merged as they are read. Where they differ by more than memory allows, as when a queue is
// held back for millions of commands, the later part is dropped and read again in a further pass.

const intervalSchema = { startNs: 'f64', endNs: 'f64', id: 'u32', owner: 'u32', tag: 'u32' } as const

/** Commands or calls. What `owner` and `tag` mean is up to the caller. Times are whole numbers. */
export type Intervals = Table<typeof intervalSchema>

export interface IntervalSink {
  add(startNs: number, endNs: number, id: number, owner: number, tag: number): void
}

/** No interval of the block starts outside these bounds. */
export interface StartBounds {
  readonly firstStartNs: number
  readonly lastStartNs: number
}

/** The intervals that have been read and not yet given out: those that start in `[floorNs, ceilingNs)`. */
class Pending implements IntervalSink {
  readonly table = new GrowingTable(intervalSchema)
  floorNs = -Infinity
  ceilingNs = Infinity

  add(startNs: number, endNs: number, id: number, owner: number, tag: number): void {
    if (startNs < this.floorNs || startNs >= this.ceilingNs) return
    const row = this.table.add()
    const { columns } = this.table
    columns.startNs[row] = startNs
    columns.endNs[row] = endNs
    columns.id[row] = id
    columns.owner[row] = owner
    columns.tag[row] = tag
  }

  /** Removes those that start by `untilNs`, and returns them with their order. Of the rest, `maxRows` at most stay. */
  take(untilNs: number, maxRows: number, visit: (intervals: Intervals, order: Uint32Array) => void): void {
    const intervals = this.table.view()
    const { startNs, endNs, id, owner, tag, length } = intervals
    const ready = new Uint32Array(length)
    let count = 0
    for (let row = 0; row < length; row++) if (startNs[row] <= untilNs) ready[count++] = row
    if (count > 0) visit(intervals, sortRows(ready.subarray(0, count), startNs))
    if (length - count > maxRows) this.ceilingNs = startNs.toSorted()[count + (maxRows >> 1)]
    this.table.length = 0
    for (let row = 0; row < length && count < length; row++) {
      if (startNs[row] > untilNs) this.add(startNs[row], endNs[row], id[row], owner[row], tag[row])
    }
  }
}

/**
 * Calls `visit` with batch after batch of what `read` finds in the blocks, so that the rows `order` of all batches are
 * in order of start. A batch is valid only during its call. At most about twice `maxPending` intervals are held.
 */
export function inOrderOfStart<Block extends StartBounds>(
  blocks: readonly Block[],
  read: (block: Block, sink: IntervalSink) => void,
  visit: (intervals: Intervals, order: Uint32Array) => void,
  maxPending = 1 << 20,
): void {
  const pending = new Pending()
  const byStart = blocks.toSorted((a, b) => a.firstStartNs - b.firstStartNs)
  while (pending.floorNs < Infinity) {
    const left = byStart.filter(({ lastStartNs }) => lastStartNs >= pending.floorNs)
    let held = 0
    for (let at = 0; at < left.length && left[at].firstStartNs < pending.ceilingNs; at++) {
      read(left[at], pending)
      // Waiting until the rows have doubled keeps the time linear when many are held back.
      if (pending.table.length < 2 * held) continue
      pending.take(Math.max(left[at + 1]?.firstStartNs ?? Infinity, pending.floorNs), maxPending, visit)
      held = pending.table.length
    }
    pending.take(Infinity, maxPending, visit)
    pending.floorNs = pending.ceilingNs
    pending.ceilingNs = Infinity
  }
}
