import { firstOf } from '../../columns/table.ts'
import { Hazard, type Dependencies, type Graph } from '../graph/model.ts'
import { Access, CommandFlag, isTransfer, isWork, Kind, MemoryType, none, type Trace } from '../../trace/model.ts'

/** Why one command must follow another with which it shares memory. */
export const Need = {
  /** It takes the other's result. */
  result: 0,
  /** It overwrites what the other used: a second buffer would free it. */
  reuse: 1,
  /** The same two, in a buffer that is worked through in chunks, where the bytes may well differ. */
  perhapsResult: 2,
  perhapsReuse: 3,
} as const

/** The true dependencies of a run, as far as its data tells them. */
export interface DataFlow {
  /** Whether buffers, wait lists or both tell them. With neither, they are unknown. */
  readonly fromBuffers: boolean
  readonly fromWaitLists: boolean
  /** Null without buffers. */
  readonly dependencies: Dependencies | null
  /** By dependency. */
  readonly needs: Uint8Array
}

export function findDataFlow(trace: Trace, graph: Graph): DataFlow {
  const { buffers, everyCall } = trace.has
  if (!buffers) {
    return {
      fromBuffers: false,
      fromWaitLists: waitListsTell(trace, graph),
      dependencies: null,
      needs: new Uint8Array(),
    }
  }
  const { dependencies } = graph
  const { hazard, laterAccess } = dependencies
  const { mode } = trace.accesses
  const { space } = graph.footprints
  const chunked = chunkedSpaces(trace, graph)
  const needs = new Uint8Array(hazard.length)
  for (let d = 0; d < needs.length; d++) {
    // A kernel may write only part of its buffer, and rely on the rest staying as it was.
    const keeps = hazard[d] & Hazard.writeAfterWrite && mode[laterAccess[d]] & Access.somewhere
    const need = hazard[d] & Hazard.readAfterWrite || keeps ? Need.result : Need.reuse
    needs[d] = hazard[d] & Hazard.partial && chunked[space[laterAccess[d]]] ? need + Need.perhapsResult : need
  }
  return { fromBuffers: true, fromWaitLists: !everyCall || !dependencies.complete, dependencies, needs }
}

/** A program with no wait list at all may rest on queue order or blocking calls, which say nothing of what it needs. */
function waitListsTell({ has, waits, commands, queues }: Trace, { inOrder }: Graph): boolean {
  if (!has.waitLists) return false
  if (waits.length > 0) return true
  const { kind, flags, queue, length } = commands
  const sorts = new Uint8Array(queues.length)
  for (let command = 0; command < length; command++) {
    if (flags[command] & CommandFlag.blocking) return false
    if (isWork(kind[command])) sorts[queue[command]] |= kind[command] === Kind.kernel ? 1 : 2
  }
  return !sorts.some((both, q) => both === 3 && inOrder[q])
}

/** By space: whether transfers began at more than one place in it. */
function chunkedSpaces({ commands, accesses, memories }: Trace, { footprints }: Graph): Uint8Array {
  const { kind } = commands
  const { begin, memory, length } = accesses
  const { type, offset } = memories
  const { space, commandOf, spaceCount } = footprints
  const firstBegin = new Float64Array(spaceCount).fill(none)
  const chunked = new Uint8Array(spaceCount)
  for (let access = 0; access < length; access++) {
    if (!isTransfer(kind[commandOf[access]]) || type[memory[access]] === MemoryType.host) continue
    const within = begin[access] - offset[memory[access]]
    if (firstBegin[space[access]] === none) firstBegin[space[access]] = within
    else if (firstBegin[space[access]] !== within) chunked[space[access]] = 1
  }
  return chunked
}

/** By read: the next read of that device memory if it begins at the same place, or `none`. */
function nextReads({ commands: { kind, accessesEnd, length }, accesses, memories }: Trace): Int32Array {
  const next = new Int32Array(length).fill(none)
  const latestRead = new Int32Array(memories.length).fill(none)
  const latestBegin = new Float64Array(memories.length).fill(NaN)
  for (let read = 0; read < length; read++) {
    if (kind[read] !== Kind.read) continue
    for (let access = firstOf(accessesEnd, read); access < accessesEnd[read]; access++) {
      const memory = accesses.memory[access]
      if (memories.type[memory] === MemoryType.host) continue
      if (latestBegin[memory] === accesses.begin[access] && latestRead[memory] !== read) next[latestRead[memory]] = read
      latestRead[memory] = read
      latestBegin[memory] = accesses.begin[access]
    }
  }
  return next
}

/**
 * By command: for a write that sends back what a read of the same device fetched, that read; else `none`. A kernel must
 * go on to use the data, and the same bytes count once: a bandwidth test, or a constant sent again, is no round trip.
 * Nor is a result that a newer one has followed, since an allocator has then most likely reused its host memory.
 */
export function findRoundTrips(trace: Trace, { dependencies }: DataFlow): Int32Array {
  const { kind, queue, length } = trace.commands
  const readOf = new Int32Array(length).fill(none)
  if (!dependencies) return readOf
  const { end, on, hazard, earlierAccess, laterAccess } = dependencies
  const { begin, end: accessEnd, memory } = trace.accesses
  const { type } = trace.memories
  const feedsKernel = new Uint8Array(length)
  for (let command = 0; command < length; command++) {
    if (kind[command] !== Kind.kernel) continue
    for (let d = firstOf(end, command); d < end[command]; d++)
      if (hazard[d] & Hazard.readAfterWrite) feedsKernel[on[d]] = 1
  }
  const readAgainBy = nextReads(trace)
  /** By read: the host access of the latest write that sent its data back. */
  const sentBy = new Int32Array(length).fill(none)
  for (let write = 0; write < length; write++) {
    if (kind[write] !== Kind.write || !feedsKernel[write]) continue
    for (let d = firstOf(end, write); d < end[write]; d++) {
      const fetched = earlierAccess[d]
      const sent = laterAccess[d]
      if (kind[on[d]] !== Kind.read || !(hazard[d] & Hazard.readAfterWrite)) continue
      if (readAgainBy[on[d]] !== none && readAgainBy[on[d]] < write) continue
      if (type[memory[fetched]] !== MemoryType.host || type[memory[sent]] !== MemoryType.host) continue
      if (begin[sent] < begin[fetched] || accessEnd[sent] > accessEnd[fetched]) continue
      if (trace.queues[queue[on[d]]].device !== trace.queues[queue[write]].device) continue
      if (sentBy[on[d]] !== none && begin[sent] < accessEnd[sentBy[on[d]]]) continue
      sentBy[on[d]] = sent
      readOf[write] = on[d]
    }
  }
  return readOf
}
