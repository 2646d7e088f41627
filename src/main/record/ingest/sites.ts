import { resolve } from 'node:path'
import type { TraceBuilder } from '../../../core/trace/builder.ts'
import type { Place } from '../../../core/trace/header.ts'
import type { RecordCursor } from '../stream/record.ts'
import { HandleTable } from './handles.ts'

function placeOf(record: RecordCursor): Place {
  const { file, folder, line, module, offset, function: name } = record.pairs()
  const lineNumber = Number.parseInt(line ?? '')
  return {
    file: file && folder ? resolve(folder, file) : file,
    line: lineNumber > 0 ? lineNumber : undefined,
    function: name,
    module,
    offset,
  }
}

/** One process's call sites. Until its stack is resolved, a site is its innermost frame. */
export class Sites {
  /** From the stream's number of a site to the trace's. */
  readonly indices = new HandleTable()
  readonly #builder: TraceBuilder
  readonly #frames = new Map<number, Place>()

  constructor(builder: TraceBuilder) {
    this.#builder = builder
  }

  addFrame(id: number, record: RecordCursor): void {
    this.#frames.set(id, placeOf(record))
  }

  addStack(id: number, record: RecordCursor): void {
    const count = record.next()
    record.require(count)
    const frames = Array.from({ length: count }, () => this.#frames.get(record.next())).filter((frame) => !!frame)
    if (frames.length > 0) this.#add(id, frames)
  }

  addSite(id: number, record: RecordCursor): void {
    const place = placeOf(record)
    if (place.offset) this.#add(id, [place])
    else this.indices.set(id, this.#builder.sites.push(place) - 1)
  }

  #add(id: number, frames: Place[]): void {
    const site = this.#builder.sites.push(frames[0]) - 1
    this.indices.set(id, site)
    this.#builder.unresolvedStacks.push({ site, frames })
  }
}
