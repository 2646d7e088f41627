import type { Lane, Track } from '../model.ts'
import { PageWriter } from './pages.ts'
import { tileBucketBits, type SliceTable } from './tiles.ts'
import type { IndexHead } from './track-index.ts'
import { TrackWriter, type TrackRoot, type TrackSettings } from './track-writer.ts'

/** More slices than this at once share a lane's last row. */
export const maxRows = 24

export class IndexWriter {
  readonly #settings: TrackSettings
  readonly #roots: TrackRoot[] = []

  /** Every slice must lie in `[0, endNs]`. */
  constructor(endNs: number, putPage: (page: number, bytes: Uint8Array) => void, leafSlices = 2048) {
    const rootLevel = Math.max(tileBucketBits, Math.ceil(Math.log2(endNs + 2)))
    this.#settings = { pages: new PageWriter(putPage), rootLevel, leafSlices, spareBins: [] }
  }

  /** With a table, the track's slices must be rows of it, with the times that `ReadTimes` gives for them. */
  open(table?: SliceTable): TrackWriter {
    return new TrackWriter(this.#settings, table)
  }

  close(writer: TrackWriter): Track {
    return this.#roots.push(writer.finish()) - 1
  }

  finish(): { head: IndexHead; directory: Int32Array } {
    const { pages, rootLevel } = this.#settings
    pages.finish()
    return { head: { rootLevel, roots: this.#roots, leastLevel: 0 }, directory: Int32Array.from(pages.directory) }
  }
}

/** Puts each slice of a lane in the first row that is free. Slices come in order of start. */
export class LaneWriter {
  readonly #index: IndexWriter
  readonly #table: SliceTable | undefined
  readonly #rows: TrackWriter[]
  /** Until there is a second row, the first is the union. */
  #union: TrackWriter | null = null

  constructor(index: IndexWriter, table?: SliceTable) {
    this.#index = index
    this.#table = table
    this.#rows = [index.open(table)]
  }

  add(startNs: number, endNs: number, id: number, tag: number): void {
    const rows = this.#rows
    let row = 0
    while (row < maxRows - 1 && rows[row].endNs > startNs) {
      this.#union ??= rows[0].fork()
      rows[++row] ??= this.#index.open(this.#table)
    }
    rows[row].add(startNs, endNs, id, tag)
    this.#union?.add(startNs, endNs, id, tag)
  }

  finish(): Pick<Lane, 'rows' | 'union'> {
    const rows = this.#rows.map((writer) => this.#index.close(writer))
    return { rows, union: this.#union ? this.#index.close(this.#union) : rows[0] }
  }
}
