import { GrowingTable } from '../../columns/table.ts'
import { ArgumentTag } from '../../trace/launch.ts'
import { none } from '../../trace/model.ts'
import { blockRows, type TraceSource } from '../../trace/source.ts'
import type { Numbering } from './numbering.ts'

/** Chosen launches, one after another, with the run's own indices in them. */
export interface GatheredLaunches {
  /** Of their places in the run's `launches`. */
  readonly numbering: Numbering
  /** By row of the numbering: its place in `words`. */
  readonly place: Uint32Array
  readonly words: Uint32Array
  /** The places in `words` that hold a memory. */
  readonly memoryWords: readonly number[]
}

/** Where the launch at `at` ends, or a place past the words' end if they do not hold all of it. */
function endOfLaunch(words: Uint32Array, at: number): number {
  if (at + 3 > words.length) return Infinity
  let end = at + 3 + 6 * words[at + 1]
  for (let left = words[at + 2]; left > 0; left--) {
    if (end + 2 > words.length) return Infinity
    end += 2 + (words[end] === ArgumentTag.value ? Math.ceil(words[end + 1] / 4) : 0)
  }
  return end
}

/** See trace/launch.ts for the layout. Launches that `known` holds are copied from it. */
export function gatherLaunches(source: TraceSource, numbering: Numbering, known?: GatheredLaunches): GatheredLaunches {
  const { ids } = numbering
  const table = new GrowingTable({ word: 'u32' }, 24 * ids.length)
  const place = new Uint32Array(ids.length)
  const memoryWords: number[] = []
  const append = (words: Uint32Array, at: number, end: number) => {
    const shift = table.add(end - at) - at
    const { word } = table.columns
    for (let from = at; from < end; from++) word[from + shift] = words[from]
    for (let next = at + 3 + 6 * words[at + 1]; next < end; next += 2) {
      if (words[next] === ArgumentTag.memory) memoryWords.push(next + 1 + shift)
      else if (words[next] === ArgumentTag.value) next += Math.ceil(words[next + 1] / 4)
    }
  }
  let loaded = source.load('launches', ['word'], 0, 0)
  for (let row = 0; row < ids.length; row++) {
    place[row] = table.length
    const id = ids[row]
    const knownRow = known ? known.numbering.rowOf(id) : none
    if (knownRow !== none) {
      append(known!.words, known!.place[knownRow], known!.place[knownRow + 1] ?? known!.words.length)
      continue
    }
    let end = endOfLaunch(loaded.word, id - loaded.first)
    // Up to the end of its block, and further only for a launch that runs over that.
    for (let to = id - (id % blockRows); end > loaded.length && to < source.lengths.launches;) {
      loaded = source.load('launches', ['word'], id, (to += blockRows))
      end = endOfLaunch(loaded.word, 0)
    }
    append(loaded.word, id - loaded.first, Math.min(end, loaded.length))
  }
  return { numbering, place, words: table.view().word, memoryWords }
}
