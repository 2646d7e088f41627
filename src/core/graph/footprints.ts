import { rowsWhere, sortRows } from '../columns/order.ts'
import { MemoryType, none, type Trace } from '../trace/model.ts'
import type { Footprints } from './model.ts'

/** What to add to an access's `begin` and `end` to count them in its space. */
export function baseOf({ memories, accesses }: Trace, access: number): number {
  const root = memories.root[accesses.memory[access]]
  return memories.type[root] === MemoryType.buffer ? memories.hostAddress[root] : 0
}

/** Whether an access takes in all of the memory object that the program named. */
export function coversObject({ accesses, memories }: Trace, access: number): boolean {
  const bytes = accesses.end[access] - accesses.begin[access]
  return accesses.stride[access] === none && !(bytes < memories.size[accesses.memory[access]])
}

export function buildFootprints(trace: Trace): Footprints {
  const { commands, accesses, memories } = trace
  const { accessesEnd, queue } = commands
  const { memory, begin, end } = accesses
  const spaceCount = memories.length + Math.max(1, trace.processes.length)
  const commandOf = new Uint32Array(accesses.length)
  const space = new Uint32Array(accesses.length)
  const rootOf = memories.root
  const inHost = memories.type.map((type, root) =>
    Number(type === MemoryType.host || (type === MemoryType.buffer && memories.hostAddress[root] !== 0)),
  )

  // Most buffers are only ever touched whole. They are one cell, and need no sorting.
  const bounds = new Float64Array(2 * accesses.length)
  const firstAccess = new Int32Array(spaceCount).fill(-1)
  const divided = new Uint8Array(spaceCount)
  for (let command = 0, access = 0; command < commands.length; command++) {
    for (; access < accessesEnd[command]; access++) {
      const root = rootOf[memory[access]]
      const s = inHost[root] ? memories.length + trace.queues[queue[command]].process : root
      const base = inHost[root] ? baseOf(trace, access) : 0
      commandOf[access] = command
      space[access] = s
      const from = (bounds[2 * access] = base + begin[access])
      const to = (bounds[2 * access + 1] = base + end[access])
      if (firstAccess[s] < 0) firstAccess[s] = access
      if (from !== bounds[2 * firstAccess[s]] || to !== bounds[2 * firstAccess[s] + 1] || from === to) divided[s] = 1
    }
  }

  const cellOfBound = new Uint32Array(bounds.length)
  const boundCount = new Uint32Array(spaceCount)
  const lastBound = new Float64Array(spaceCount).fill(NaN)
  const ascending = sortRows(
    rowsWhere(bounds.length, (bound) => divided[space[bound >> 1]] === 1),
    bounds,
  )
  for (let i = 0; i < ascending.length; i++) {
    const bound = ascending[i]
    const s = space[bound >> 1]
    if (bounds[bound] !== lastBound[s]) boundCount[s]++
    lastBound[s] = bounds[bound]
    cellOfBound[bound] = boundCount[s] - 1
  }

  const firstCellOf = new Uint32Array(spaceCount + 1)
  for (let s = 0; s < spaceCount; s++) firstCellOf[s + 1] = firstCellOf[s] + (divided[s] ? boundCount[s] : 1)
  const firstCell = new Uint32Array(accesses.length)
  const endCell = new Uint32Array(accesses.length)
  for (let access = 0; access < accesses.length; access++) {
    const s = space[access]
    firstCell[access] = firstCellOf[s] + cellOfBound[2 * access]
    endCell[access] = firstCellOf[s] + (divided[s] ? cellOfBound[2 * access + 1] : 1)
  }
  return { commandOf, space, spaceCount, firstCell, endCell, cellCount: firstCellOf[spaceCount] }
}
