// Turns the call stacks that ingest has read into the trace's sites and frames.
import { readFileSync, statSync } from 'node:fs'
import { basename, isAbsolute, normalize } from 'node:path'
import type { TraceBuilder } from '../../../core/trace/builder.ts'
import type { Frame, Place } from '../../../core/trace/header.ts'
import { linesAround } from '../../../core/queries/source-excerpt.ts'
import { namingFrame, OwnCode } from './own-code.ts'
import { hasBinutils, missingBinutilsNote, resolveAddresses } from './symbols.ts'

const largestSourceBytes = 8 << 20
/** With the inlined ones. */
const mostFrames = 512
/** The C library's frames start every thread, and tell nothing. */
const isCLibrary = ({ module = '' }: Place) => /\/(libc|libpthread|ld)[-.][^/]*$/.test(module)
/** From 3.13, CPython puts a frame of its own around a constructor. Its made-up file would seem to be the user's. */
const isConstructorShim = ({ file = '', line }: Place) => !line && basename(file) === '__init__'

const tidied = (place: Place): Place =>
  place.file && isAbsolute(place.file) ? { ...place, file: normalize(place.file) } : place

/** Null if the file is gone, or has changed since the program was made from it. */
function sourceLines(file: string, module: string | undefined, startedMs: number): string[] | null {
  try {
    const found = statSync(file)
    const madeMs = module ? statSync(module).mtimeMs : startedMs
    if (!found.isFile() || found.size > largestSourceBytes || found.mtimeMs > madeMs) return null
    return readFileSync(file, 'utf8').split(/\r?\n/)
  } catch {
    return null
  }
}

export class SiteResolver {
  readonly #builder: TraceBuilder
  readonly #startedMs = Date.now()
  readonly #ownCode = new OwnCode()
  /** By a frame as it was recorded. */
  readonly #places = new Map<Place, Place[]>()
  readonly #ownFrames = new Map<Place, number>()
  readonly #libraryFrames = new Map<Place, number>()

  constructor(builder: TraceBuilder) {
    this.#builder = builder
  }

  /** Files that have changed since `builtByMs` add nothing. */
  async resolve(builtByMs: number): Promise<void> {
    const stacks = this.#builder.unresolvedStacks.splice(0)
    const recorded = [...new Set(stacks.flatMap(({ frames }) => frames))]
    const fresh = recorded.filter(
      (frame) => !this.#places.has(frame) && !isCLibrary(frame) && !isConstructorShim(frame),
    )
    const { notes } = this.#builder
    if (fresh.some(({ offset }) => offset) && !notes.includes(missingBinutilsNote) && !hasBinutils()) {
      notes.push(missingBinutilsNote)
    }
    const resolved = await resolveAddresses(fresh, builtByMs)
    fresh.forEach((frame, at) => this.#places.set(frame, resolved[at].map(tidied)))

    const texts = new Map<string, string[] | null>()
    const sourceOf = ({ file, line, module }: Place): Frame['source'] => {
      if (!file || !line || !isAbsolute(file)) return undefined
      if (!texts.has(file)) texts.set(file, sourceLines(file, module, Math.min(this.#startedMs, builtByMs)))
      return linesAround(texts.get(file) ?? [], line)
    }
    for (const { site, frames } of stacks) {
      // The program's entry point is the one frame beyond the C library's.
      const hasEntryPoint = frames.at(-2)?.function === '__libc_start_main'
      const places = frames
        .slice(0, hasEntryPoint ? -1 : undefined)
        .flatMap((frame) => this.#places.get(frame) ?? [])
        .slice(0, mostFrames)
      if (places.length === 0) continue
      const own = this.#ownCode.inStack(places)
      const stack = places.map((place, at) => this.#frameOf(place, own[at], sourceOf))
      const named = namingFrame(places, own)
      this.#builder.sites[site] = { ...places[named], stack, frame: stack[named] }
    }
  }

  #frameOf(place: Place, own: boolean, sourceOf: (place: Place) => Frame['source']): number {
    const indices = own ? this.#ownFrames : this.#libraryFrames
    if (!indices.has(place)) {
      const frame = own ? { ...place, own, source: sourceOf(place) } : place
      indices.set(place, this.#builder.frames.push(frame) - 1)
    }
    return indices.get(place)!
  }
}
