import { rowsWhere, sortRows } from '../../columns/order.ts'
import { MemoryType, none, type Trace } from '../../trace/model.ts'
import type { Footprints } from './model.ts'

/** What to add to an access's `begin` and `end` to count them in its space. */
export function baseOf({ memories, accesses }: Trace, access: number): number {
  const root = memories.root[accesses.memory[access]]
  return memories.type[root] === MemoryType.svm ? 0 : memories.hostAddress[root]
}

/** Whether an access takes in all of the memory object that the program named. */
export function coversObject({ accesses, memories }: Trace, access: number): boolean {
  const memory = accesses.memory[access]
  const bytes = accesses.end[access] - accesses.begin[access]
  return covers(bytes, accesses.stride[access], memories.type[memory], memories.size[memory])
}

/** From an image's first pixel to its last, the only gaps are its padding. */
export const covers = (bytes: number, stride: number, memoryType: number, memorySize: number): boolean =>
  (stride === none || memoryType === MemoryType.image) && !(bytes < memorySize)

export function buildFootprints(trace: Trace): Footprints {
  const { accesses, memories } = trace
  const { begin, end } = accesses
  const spaceCount = memories.length + Math.max(1, trace.processes.length)
  const { commandOf, space } = locate(trace)

  // Most buffers are only ever touched whole. They are one cell, and need no sorting.
  const firstAccess = new Int32Array(memories.length).fill(none)
  const divided = new Uint8Array(spaceCount).fill(1, memories.length)
  for (let access = 0; access < accesses.length; access++) {
    const s = space[access]
    if (divided[s]) continue
    const first = firstAccess[s] === none ? (firstAccess[s] = access) : firstAccess[s]
    if (begin[access] !== begin[first] || end[access] !== end[first] || begin[access] === end[access]) divided[s] = 1
  }

  // The cell columns first hold rows of `bounds`.
  const firstCell = new Uint32Array(accesses.length)
  const endCell = new Uint32Array(accesses.length)
  const bounds = new Bounds(2 * accesses.length)
  const anyInHost = memories.hostAddress.some((address) => address !== 0)
  for (let access = 0; access < accesses.length; access++) {
    if (!divided[space[access]]) continue
    const base = anyInHost ? baseOf(trace, access) : 0
    firstCell[access] = bounds.rowOf(space[access], base + begin[access])
    endCell[access] = bounds.rowOf(space[access], base + end[access])
  }

  const { placeOf, countOf } = bounds.places(spaceCount)
  const firstCellOf = new Uint32Array(spaceCount + 1)
  for (let s = 0; s < spaceCount; s++) firstCellOf[s + 1] = firstCellOf[s] + (divided[s] ? countOf[s] : 1)
  for (let access = 0; access < accesses.length; access++) {
    const s = space[access]
    firstCell[access] = firstCellOf[s] + (divided[s] ? placeOf[firstCell[access]] : 0)
    endCell[access] = firstCellOf[s] + (divided[s] ? placeOf[endCell[access]] : 1)
  }
  return { commandOf, space, spaceCount, firstCell, endCell, cellCount: firstCellOf[spaceCount] }
}

function locate({ commands, accesses, memories, queues }: Trace): Pick<Footprints, 'commandOf' | 'space'> {
  const { accessesEnd, queue } = commands
  const { memory } = accesses
  const { root, type, hostAddress } = memories
  const hostSpaceOf = Uint32Array.from(queues, ({ process }) => memories.length + process)
  const commandOf = new Uint32Array(accesses.length)
  const space = new Uint32Array(accesses.length)
  for (let command = 0, access = 0; command < accessesEnd.length; command++) {
    for (; access < accessesEnd[command]; access++) {
      const owner = root[memory[access]]
      const inHost = type[owner] === MemoryType.host || (type[owner] !== MemoryType.svm && hostAddress[owner] !== 0)
      commandOf[access] = command
      space[access] = inHost ? hostSpaceOf[queue[command]] : owner
    }
  }
  return { commandOf, space }
}

const recentBits = 14

/** The bytes at which accesses begin or end. Loops repeat theirs, so recent ones are kept once, to shorten the sort. */
class Bounds {
  readonly #space: Uint32Array
  readonly #byte: Float64Array
  readonly #recent = new Int32Array(1 << recentBits).fill(none)
  #length = 0

  constructor(most: number) {
    this.#space = new Uint32Array(most)
    this.#byte = new Float64Array(most)
  }

  rowOf(space: number, byte: number): number {
    const slot = Math.imul((byte | 0) ^ ((byte / 2 ** 20) | 0) ^ space, 0x9e3779b1) >>> (32 - recentBits)
    const row = this.#recent[slot]
    if (row !== none && this.#byte[row] === byte && this.#space[row] === space) return row
    this.#space[this.#length] = space
    this.#byte[this.#length] = byte
    return (this.#recent[slot] = this.#length++)
  }

  /** By row, its place among the different bounds of its space; by space, how many those are. */
  places(spaceCount: number): { placeOf: Uint32Array; countOf: Uint32Array } {
    const placeOf = new Uint32Array(this.#length)
    const countOf = new Uint32Array(spaceCount)
    const last = new Float64Array(spaceCount)
    const ascending = sortRows(
      rowsWhere(this.#length, () => true),
      this.#byte,
    )
    for (let i = 0; i < ascending.length; i++) {
      const row = ascending[i]
      const space = this.#space[row]
      if (countOf[space] === 0 || this.#byte[row] !== last[space]) countOf[space]++
      last[space] = this.#byte[row]
      placeOf[row] = countOf[space] - 1
    }
    return { placeOf, countOf }
  }
}
