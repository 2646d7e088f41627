import { sortRows } from './order.ts'

// Tables are stored in enqueue order, and figures and the timeline need them in order of start. The two usually differ
// by little, so blocks are merged as they are read. Where they differ by more than memory allows, as when a queue is
// held back for millions of commands, the later part is dropped and read again in a further pass.

const columnsOf = (rows: number) => ({
  startNs: new Float64Array(rows),
  endNs: new Float64Array(rows),
  id: new Uint32Array(rows),
  owner: new Uint32Array(rows),
  tag: new Uint32Array(rows),
})

/** Commands or calls. What `owner` and `tag` mean is up to the caller. Times are whole numbers. */
export type Intervals = Readonly<ReturnType<typeof columnsOf>>

export interface IntervalSink {
  add(startNs: number, endNs: number, id: number, owner: number, tag: number): void
}

/** No interval of the block starts outside these bounds. */
export interface StartBounds {
  readonly firstStartNs: number
  readonly lastStartNs: number
}

/** Beyond this, sorting the rows of one bucket by insertion is slower than a radix sort of all. */
const fullestBucket = 48

/** As `sortRows`, but in about a third of its time where the times are spread evenly, as they usually are. */
function sortByTime(rows: Uint32Array, times: Float64Array): Uint32Array {
  let [least, greatest, sorted] = [Infinity, -Infinity, true]
  for (let i = 0; i < rows.length; i++) {
    const time = times[rows[i]]
    if (time < greatest) sorted = false
    else greatest = time
    if (time < least) least = time
  }
  if (sorted) return rows
  const bucketsPerNs = rows.length / (greatest - least + 1)
  const next = new Uint32Array(rows.length + 2)
  for (let i = 0; i < rows.length; i++) {
    if (++next[(((times[rows[i]] - least) * bucketsPerNs) | 0) + 1] > fullestBucket) return sortRows(rows, times)
  }
  for (let bucket = 1; bucket < next.length; bucket++) next[bucket] += next[bucket - 1]
  const order = new Uint32Array(rows.length)
  for (let i = 0; i < rows.length; i++) order[next[((times[rows[i]] - least) * bucketsPerNs) | 0]++] = rows[i]
  for (let i = 1; i < order.length; i++) {
    const row = order[i]
    let at = i
    for (; at > 0 && times[order[at - 1]] > times[row]; at--) order[at] = order[at - 1]
    order[at] = row
  }
  return order
}

/** The intervals that have been read and not yet given out: those that start in `[floorNs, ceilingNs)`. */
class Pending implements IntervalSink {
  length = 0
  floorNs = -Infinity
  ceilingNs = Infinity
  #columns = columnsOf(256)

  add(startNs: number, endNs: number, id: number, owner: number, tag: number): void {
    if (startNs < this.floorNs || startNs >= this.ceilingNs) return
    if (this.length === this.#columns.id.length) this.#grow()
    const row = this.length++
    const columns = this.#columns
    columns.startNs[row] = startNs
    columns.endNs[row] = endNs
    columns.id[row] = id
    columns.owner[row] = owner
    columns.tag[row] = tag
  }

  #grow(): void {
    const grown = columnsOf(this.length * 2)
    for (const name of Object.keys(grown) as (keyof Intervals)[]) grown[name].set(this.#columns[name])
    this.#columns = grown
  }

  /** Visits and removes those that start by `untilNs`. Of the rest, `maxRows` at most stay. */
  take(untilNs: number, maxRows: number, visit: (intervals: Intervals, order: Uint32Array) => void): void {
    const { length } = this
    const { startNs, endNs, id, owner, tag } = this.#columns
    const ready = new Uint32Array(length)
    let count = 0
    for (let row = 0; row < length; row++) if (startNs[row] <= untilNs) ready[count++] = row
    if (count > 0) visit(this.#columns, sortByTime(ready.subarray(0, count), startNs))
    if (length - count > maxRows) this.ceilingNs = startNs.slice(0, length).sort()[count + (maxRows >> 1)]
    this.length = 0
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
      if (pending.length < 2 * held) continue
      pending.take(Math.max(left[at + 1]?.firstStartNs ?? Infinity, pending.floorNs), maxPending, visit)
      held = pending.length
    }
    pending.take(Infinity, maxPending, visit)
    pending.floorNs = pending.ceilingNs
    pending.ceilingNs = Infinity
  }
}
