import { firstOf } from '../../columns/table.ts'
import { kernelOfLaunch, readLaunch } from '../../trace/launch.ts'
import { Access, CommandFlag, Kind, MemoryType, none, type Trace } from '../../trace/model.ts'
import { coversObject } from './footprints.ts'
import { hazardsIn, type HazardOf } from './hazards.ts'
import { Hazard, type Footprints, type Graph } from './model.ts'
import { firstObserved } from './observed.ts'

/** Why two unordered accesses may yet be harmless, from the least doubt to the most. */
export const Doubt = {
  none: 0,
  /** The program's own locks are invisible. */
  threads: 1,
  /** A kernel writes only if it uses an argument that is not const to do so. */
  guessedWrite: 2,
  /** From here on a race is only a note. The kernel may work on other bytes of the buffer. */
  otherBytes: 3,
  /** Two kernels, and nothing suggests that either writes. */
  noWrite: 4,
  /** Fine-grained SVM or a pipe, through which kernels may order themselves. */
  selfOrdered: 5,
  /** Calls went unrecorded. */
  unrecorded: 6,
  /** The two are ordered if a thread was started or joined where its calls suggest. */
  threadLife: 7,
  /** A poll saw the first finished before the second was enqueued. */
  polled: 8,
} as const

const startsFilled = (1 << 3) | (1 << 5) // CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR
const fineGrain = 1 << 10 // CL_MEM_SVM_FINE_GRAIN_BUFFER

export function isFineGrained({ memories }: Trace, memory: number): boolean {
  return memories.type[memory] === MemoryType.svm && (memories.flags[memory] & fineGrain) !== 0
}

/** Whether a kernel takes the memory through a volatile pointer, as it does a flag or an atomic counter. */
export function takesAsVolatile(trace: Trace, command: number, memory: number): boolean {
  const detail = trace.commands.detail[command]
  if (trace.commands.kind[command] !== Kind.kernel || detail === none) return false
  const { parameters } = trace.signatures[trace.kernels.signature[kernelOfLaunch(trace.launches.word, detail)]]
  if (!parameters.some((parameter) => parameter.volatile)) return false
  const values = readLaunch(trace, detail).arguments
  return values.some((value, i) => value.type === 'memory' && value.memory === memory && parameters[i]?.volatile)
}

const scalarBytes = new Map(Object.entries({ char: 1, short: 2, half: 2, int: 4, float: 4, long: 8, double: 8 }))

function elementBytes(pointerType = ''): number {
  const [, scalar, lanes] = /(char|short|half|int|float|long|double)(\d*)\s*\*/.exec(pointerType) ?? []
  return (scalarBytes.get(scalar) ?? 4) * Number(lanes || 1)
}

/** Judges pairs of accesses that conflict and that nothing orders. */
export class RaceJudge {
  readonly #trace: Trace
  readonly #graph: Graph
  readonly #footprints: Footprints
  readonly #hazardOf: HazardOf
  // By space.
  /** Transfers move several different parts of it, or launches have an offset. */
  readonly #chunked: Uint8Array
  readonly #readBack: Uint8Array
  readonly #firstAccess: Int32Array
  /** By space and kernel name: whether an argument seems to choose a part of the buffer. */
  readonly #chunkedByArgument = new Map<number, boolean>()
  #observedNs: Float64Array | undefined

  constructor(trace: Trace, graph: Graph) {
    const { space, spaceCount, commandOf, firstCell } = graph.footprints
    const { mode, length } = trace.accesses
    const { flags, kind } = trace.commands
    this.#trace = trace
    this.#graph = graph
    this.#footprints = graph.footprints
    this.#hazardOf = hazardsIn(trace, graph.footprints)
    this.#chunked = new Uint8Array(spaceCount)
    this.#readBack = new Uint8Array(spaceCount)
    this.#firstAccess = new Int32Array(spaceCount).fill(none)
    const firstPart = new Int32Array(spaceCount).fill(none)
    for (let access = 0; access < length; access++) {
      const s = space[access]
      if (this.#firstAccess[s] === none) this.#firstAccess[s] = access
      if (mode[access] & Access.somewhere) {
        if (flags[commandOf[access]] & CommandFlag.offsetLaunch) this.#chunked[s] = 1
      } else if (trace.memories.type[trace.accesses.memory[access]] !== MemoryType.host) {
        if (mode[access] & Access.read && kind[commandOf[access]] !== Kind.migrate) this.#readBack[s] = 1
        if (coversObject(trace, access)) continue
        if (firstPart[s] === none) firstPart[s] = firstCell[access]
        else if (firstPart[s] !== firstCell[access]) this.#chunked[s] = 1
      }
    }
  }

  doubtOf(earlier: number, later: number): number {
    const trace = this.#trace
    const footprints = this.#footprints
    const { mode, memory } = trace.accesses
    const hazard = this.#hazardOf(earlier, later)
    if (hazard & Hazard.partial) return Doubt.otherBytes
    if (mode[earlier] & mode[later] & Access.somewhere) {
      const isPipe = trace.memories.type[memory[earlier]] === MemoryType.pipe
      if (isPipe || isFineGrained(trace, memory[earlier])) return Doubt.selfOrdered
      if (hazard & Hazard.guessed && !this.#likelyWrites(earlier) && !this.#likelyWrites(later)) return Doubt.noWrite
      if (this.#chunked[footprints.space[later]] || this.#differInPart(earlier, later)) return Doubt.otherBytes
    }
    if (!trace.has.everyCall) return Doubt.unrecorded
    if (hazard & Hazard.guessed) return Doubt.guessedWrite
    return this.#mayBeLocked(footprints.commandOf[earlier], footprints.commandOf[later]) ? Doubt.threads : Doubt.none
  }

  /** Whether anything suggests that a kernel writes through an argument, besides its not being const. */
  #likelyWrites(access: number): boolean {
    const { accesses, commands, memories } = this.#trace
    const { commandOf, space } = this.#footprints
    if (!(accesses.mode[access] & Access.write)) return false
    if (this.#readBack[space[access]]) return true
    const root = memories.root[accesses.memory[access]]
    const startsEmpty = memories.type[root] !== MemoryType.svm && !(memories.flags[root] & startsFilled)
    if (startsEmpty && this.#firstAccess[space[access]] === access) return true
    // A kernel has to write somewhere.
    const command = commandOf[access]
    for (let other = firstOf(commands.accessesEnd, command); other < commands.accessesEnd[command]; other++) {
      if (accesses.mode[other] & Access.write && accesses.memory[other] !== accesses.memory[access]) {
        return takesAsVolatile(this.#trace, command, accesses.memory[access])
      }
    }
    return true
  }

  /** Two launches of one kernel with different scalars, each with too few work-items for the whole buffer. */
  #differInPart(earlier: number, later: number): boolean {
    const trace = this.#trace
    const { commandOf, space } = this.#footprints
    const { name, detail } = trace.commands
    const first = commandOf[earlier]
    const second = commandOf[later]
    if (name[first] !== name[second] || detail[first] === detail[second]) return false
    if (detail[first] === none || detail[second] === none) return false
    const key = space[later] * trace.strings.length + name[first]
    let chunked = this.#chunkedByArgument.get(key)
    if (chunked === undefined) {
      const launches = [readLaunch(trace, detail[first]), readLaunch(trace, detail[second])]
      const scalars = launches.map((launch) => launch.arguments.map((a) => (a.type === 'value' ? a.bytes : '')).join())
      const memory = trace.accesses.memory[later]
      const position = launches[1].arguments.findIndex((a) => a.type === 'memory' && a.memory === memory)
      const items = launches.reduce((sum, launch) => sum + launch.global.reduce((a, b) => a * b, 1), 0)
      const bytes = items * elementBytes(launches[1].signature.parameters[position]?.type)
      chunked = scalars[0] !== scalars[1] && bytes <= trace.memories.size[memory]
      this.#chunkedByArgument.set(key, chunked)
    }
    return chunked
  }

  /** Two threads enqueued them, or another thread or a callback saw the first end in time to tell this one. */
  #mayBeLocked(first: number, second: number): boolean {
    const { calls, commands, threads } = this.#trace
    if (threads.length === 1) return false
    if (calls.thread[commands.call[first]] !== calls.thread[commands.call[second]]) return true
    this.#observedNs ??= firstObserved(this.#trace, this.#graph)
    return this.#observedNs[first] <= calls.enterNs[commands.call[second]]
  }
}
