import { VarintWriter } from './varint.ts'
import { tileWords } from './tiles.ts'

const pageBytes = 128 * 1024

/** Collects tiles into pages of one level each, so that a view of the whole run reads only a few. */
export class PageWriter {
  /** See `tileWords`. */
  readonly directory: number[] = []
  readonly #open = new Map<number, { page: number; writer: VarintWriter }>()
  readonly #put: (page: number, bytes: Uint8Array) => void
  #pageCount = 0

  constructor(put: (page: number, bytes: Uint8Array) => void) {
    this.#put = put
  }

  /** Returns the tile's number. */
  addTile(level: number, left: number, right: number, write: (writer: VarintWriter) => void): number {
    let open = this.#open.get(level)
    if (!open) this.#open.set(level, (open = { page: 0, writer: new VarintWriter() }))
    if (open.writer.length === 0) open.page = this.#pageCount++
    const tile = this.directory.push(open.page, open.writer.length, left, right) / tileWords - 1
    write(open.writer)
    if (open.writer.length >= pageBytes) this.#flush(open.page, open.writer)
    return tile
  }

  finish(): void {
    for (const { page, writer } of this.#open.values()) if (writer.length > 0) this.#flush(page, writer)
  }

  #flush(page: number, writer: VarintWriter): void {
    this.#put(page, writer.bytes.slice(0, writer.length))
    writer.length = 0
  }
}
