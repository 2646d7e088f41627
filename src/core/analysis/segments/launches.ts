import { GrowingTable } from '../../columns/table.ts'
import { ArgumentTag } from '../../trace/launch.ts'
import { none } from '../../trace/model.ts'
import type { TraceSource } from '../../trace/source.ts'
import { ColumnReader } from './gather.ts'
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

/** See trace/launch.ts for the layout. Launches that `known` holds are copied from it. */
export function gatherLaunches(source: TraceSource, numbering: Numbering, known?: GatheredLaunches): GatheredLaunches {
  const { ids } = numbering
  const reader = new ColumnReader(source, 'launches', 'word')
  const table = new GrowingTable({ word: 'u32' }, 24 * ids.length)
  const place = new Uint32Array(ids.length)
  const memoryWords: number[] = []
  let knownWords: Uint32Array | undefined
  let next = 0
  /** Copies the next words of the launch, and returns the last. */
  const copy = (count: number) => {
    const first = table.add(count)
    const { word } = table.columns
    for (let at = first; at < first + count; at++) word[at] = knownWords ? knownWords[next++] : reader.at(next++)
    return word[table.length - 1]
  }
  for (let row = 0; row < ids.length; row++) {
    const knownRow = known ? known.numbering.rowOf(ids[row]) : none
    knownWords = knownRow === none ? undefined : known!.words
    next = knownRow === none ? ids[row] : known!.place[knownRow]
    place[row] = table.length
    const dimensions = copy(2)
    const argumentCount = copy(1)
    copy(6 * dimensions)
    for (let argument = 0; argument < argumentCount; argument++) {
      const tag = copy(1)
      const number = copy(1)
      if (tag === ArgumentTag.memory) memoryWords.push(table.length - 1)
      else if (tag === ArgumentTag.value) copy(Math.ceil(number / 4))
    }
  }
  return { numbering, place, words: table.view().word, memoryWords }
}
