import { commandBlocks, type CommandBlock } from '../../../../core/analysis/figures/command-blocks.ts'
import { RowHeap } from '../../../../core/columns/heap.ts'
import { inOrderOfStart, type IntervalSink, type Intervals } from '../../../../core/columns/time-order.ts'
import type { RunReader } from '../../../../core/run-reader.ts'
import type { CommandSet } from '../../../../core/trace/command-set.ts'
import { blockRows } from '../../../../core/trace/source.ts'

/**
 * Viewers drop slices of one track that overlap without nesting, so a queue gets as many rows as it had commands running
 * together. Only blocks with a command outside its queue's first row take memory, and then usually a byte a command.
 */
export class QueueRows {
  readonly #byBlock: (Uint8Array | Uint32Array | undefined)[] = []
  /** By queue, when each row's last command ends. */
  readonly #rowEnds: RowHeap[] = []

  constructor({ source, remember }: RunReader, commands: CommandSet) {
    const read = ({ first, end }: CommandBlock, sink: IntervalSink) => {
      const { queue, startNs, endNs } = source.load('commands', ['queue', 'startNs', 'endNs'], first, end)
      for (const row of commands.rowsIn(first)) {
        if (startNs[row] >= 0) sink.add(startNs[row], endNs[row], first + row, queue[row], 0)
      }
    }
    const visit = ({ startNs, endNs, id, owner }: Intervals, order: Uint32Array) => {
      for (const at of order) {
        const ends = (this.#rowEnds[owner[at]] ??= new RowHeap())
        const row = ends.leastKey <= startNs[at] ? ends.pop() : ends.size
        ends.push(endNs[at], row)
        if (row > 0) this.#set(id[at], row)
      }
    }
    const blocks = commandBlocks(source, remember).filter(({ first }) => commands.countIn(first) > 0)
    inOrderOfStart(blocks, read, visit)
  }

  rowOf(command: number): number {
    return this.#byBlock[Math.floor(command / blockRows)]?.[command % blockRows] ?? 0
  }

  countOf(queue: number): number {
    return this.#rowEnds[queue]?.size ?? 1
  }

  #set(command: number, row: number): void {
    const block = Math.floor(command / blockRows)
    let rows = this.#byBlock[block] ?? new Uint8Array(blockRows)
    if (row > 255 && rows instanceof Uint8Array) rows = Uint32Array.from(rows)
    rows[command % blockRows] = row
    this.#byBlock[block] = rows
  }
}
