import type { Lane, Track } from '../model.ts'
import { PageWriter } from './pages.ts'
import { tileBucketBits } from './tiles.ts'
import type { IndexHead } from './track-index.ts'
import { TrackWriter, type TrackRoot } from './track-writer.ts'

/** More slices than this at once share a lane's last row. */
export const maxRows = 24

export type AddSlice = (startNs: number, endNs: number, id: number, tag: number) => void

export class IndexWriter {
  readonly #pages: PageWriter
  readonly #roots: TrackRoot[] = []
  readonly #rootLevel: number
  readonly #leafSlices: number

  /** Every slice must lie in `[0, endNs]`. */
  constructor(endNs: number, putPage: (page: number, bytes: Uint8Array) => void, leafSlices = 2048) {
    this.#pages = new PageWriter(putPage)
    this.#rootLevel = Math.max(tileBucketBits, Math.ceil(Math.log2(endNs + 2)))
    this.#leafSlices = leafSlices
  }

  open(): TrackWriter {
    return new TrackWriter(this.#pages, this.#rootLevel, this.#leafSlices)
  }

  close(writer: TrackWriter): Track {
    return this.#roots.push(writer.finish()) - 1
  }

  /** Puts each slice in the first row that is free. `eachSlice` gives them in order of start, and may be called twice. */
  pack(eachSlice: (add: AddSlice) => void): Pick<Lane, 'rows' | 'union'> {
    const writers = [this.open()]
    eachSlice((startNs, endNs, id, tag) => {
      let row = 0
      while (row < maxRows - 1 && writers[row].endNs > startNs) writers[++row] ??= this.open()
      writers[row].add(startNs, endNs, id, tag)
    })
    const rows = writers.map((writer) => this.close(writer))
    if (rows.length === 1) return { rows, union: rows[0] }
    const union = this.open()
    eachSlice((startNs, endNs, id, tag) => union.add(startNs, endNs, id, tag))
    return { rows, union: this.close(union) }
  }

  finish(): { head: IndexHead; directory: Int32Array } {
    this.#pages.finish()
    const head = { rootLevel: this.#rootLevel, roots: this.#roots, pages: this.#pages.pages, leastLevel: 0 }
    return { head, directory: Int32Array.from(this.#pages.directory) }
  }
}
