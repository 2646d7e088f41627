import { rowsWhere, sortRows } from '../../columns/order.ts'
import { numberWordsOf } from '../../trace/launch.ts'
import { Access, Kind, MemoryType, none, type Trace } from '../../trace/model.ts'
import { coversObject } from './footprints.ts'
import type { Footprints } from './model.ts'

/**
 * Where one buffer is transferred chunk by chunk, and a kernel's global offset or one of its arguments steps through
 * those same chunks, each launch is taken to touch its chunk alone. Without this, such a pipeline would seem to have no
 * independent work. It is an estimate, so races never rest on it. Returns `footprints` itself if nothing is chunked.
 */
export function narrowToChunks(trace: Trace, footprints: Footprints): Footprints {
  const { mode, memory, length } = trace.accesses
  const { type } = trace.memories
  const { space, commandOf } = footprints
  const isPart = (access: number) =>
    !(mode[access] & Access.somewhere) && type[memory[access]] !== MemoryType.host && !coversObject(trace, access)
  const hasParts = new Uint8Array(footprints.spaceCount)
  for (let access = 0; access < length; access++) if (isPart(access)) hasParts[space[access]] = 1
  if (!hasParts.includes(1)) return footprints

  const { kind, name, detail } = trace.commands
  const isLaunch = (access: number) => kind[commandOf[access]] === Kind.kernel && detail[commandOf[access]] !== none
  const bySpace = sortRows(
    rowsWhere(length, (access) => hasParts[space[access]] === 1 && (isLaunch(access) || isPart(access))),
    space,
  )
  let narrowed = footprints
  for (let from = 0, to = 0; from < bySpace.length; from = to) {
    /** A transfer of each chunk, by where it begins. */
    const chunks = new Map<number, number>()
    const launchesByKernel = new Map<number, number[]>()
    for (; to < bySpace.length && space[bySpace[to]] === space[bySpace[from]]; to++) {
      const access = bySpace[to]
      if (!isLaunch(access)) chunks.set(trace.accesses.begin[access], access)
      else if (!launchesByKernel.get(name[commandOf[access]])?.push(access)) {
        launchesByKernel.set(name[commandOf[access]], [access])
      }
    }
    if (chunks.size < 2 || !tile(trace, chunks)) continue
    for (const launches of launchesByKernel.values()) {
      const chunkOf = chunkChooser(trace, footprints, launches, chunks)
      if (!chunkOf) continue
      if (narrowed === footprints) {
        narrowed = { ...footprints, firstCell: footprints.firstCell.slice(), endCell: footprints.endCell.slice() }
      }
      for (const access of launches) {
        narrowed.firstCell[access] = footprints.firstCell[chunkOf(access)!]
        narrowed.endCell[access] = footprints.endCell[chunkOf(access)!]
      }
    }
  }
  return narrowed
}

/** Whether each chunk but one ends where another begins. */
function tile({ accesses }: Trace, chunks: ReadonlyMap<number, number>): boolean {
  let loose = 0
  for (const access of chunks.values()) if (!chunks.has(accesses.end[access])) loose++
  return loose === 1
}

/** Finds a number in the launches that is in proportion to where a chunk begins, and that visits every chunk. */
function chunkChooser(
  trace: Trace,
  { commandOf }: Footprints,
  launches: readonly number[],
  chunks: ReadonlyMap<number, number>,
) {
  if (launches.length < chunks.size) return null
  const words = trace.launches.word
  const { detail } = trace.commands
  const lastBegin = chunks.keys().reduce((a, b) => Math.max(a, b))
  const candidates: ((access: number) => number)[] = [
    ...numberWordsOf(words, detail[commandOf[launches[0]]]).map(
      (word) => (access: number) => words[detail[commandOf[access]] + word],
    ),
    // A pointer into an SVM allocation.
    (access) => trace.accesses.begin[access],
  ]
  for (const numberOf of candidates) {
    const bytesPerUnit = lastBegin / launches.reduce((most, access) => Math.max(most, numberOf(access)), 0)
    if (!Number.isInteger(bytesPerUnit)) continue
    const chunkOf = (access: number) => chunks.get(numberOf(access) * bytesPerUnit)
    const visited = new Set(launches.map(chunkOf))
    if (visited.size === chunks.size && !visited.has(undefined)) return chunkOf
  }
  return null
}
