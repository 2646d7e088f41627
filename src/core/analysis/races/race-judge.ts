import type { Parameter } from '../../trace/header.ts'
import { Access, MemoryType, none, Role, type Trace } from '../../trace/model.ts'
import { hazardsIn, type HazardOf } from '../graph/hazards.ts'
import { isVolatile, KernelEvidence, Meeting, takesAs } from './kernel-evidence.ts'
import type { MemoryUses } from './memory-use.ts'
import { Hazard, type Graph } from '../graph/model.ts'
import { firstObserved } from '../graph/observed.ts'

/** Why two unordered accesses may yet be harmless, from the weakest excuse to the strongest. */
export const Excuse = {
  none: 0,
  /** The program's own locks are invisible. */
  threads: 1,
  /** A kernel writes only if it uses an argument that is not const to do so. */
  guessedWrite: 2,
  /** Two kernels, of which neither has a work-item for every element, though nothing suggests that they keep apart. */
  fewItems: 3,
  /** From here on a race is only a note. The kernel may work on other bytes of the buffer. */
  otherBytes: 4,
  /** Two kernels, and nothing suggests that either writes. */
  noWrite: 5,
  /** Fine-grained SVM, atomics on SVM, or a pipe, through which kernels may order themselves. */
  selfOrdered: 6,
  /** Calls went unrecorded. */
  unrecorded: 7,
  /** The two are ordered if a thread was started or joined where its calls suggest. */
  threadLife: 8,
  /** A poll saw the first finished before the second was enqueued. */
  polled: 9,
} as const

const fineGrain = 1 << 10 // CL_MEM_SVM_FINE_GRAIN_BUFFER

export function isFineGrained({ memories }: Trace, memory: number): boolean {
  const owner = memories.root[memory]
  return memories.type[owner] === MemoryType.svm && (memories.flags[owner] & fineGrain) !== 0
}

/** OpenCL C 2.0 has atomic types, and the older atomic functions take volatile pointers. */
const isAtomic = (parameter: Parameter) => isVolatile(parameter) || /\batomic_|_Atomic/.test(parameter.type)

/** Judges pairs of accesses that conflict and that nothing orders. */
export class RaceJudge {
  readonly #trace: Trace
  readonly #graph: Graph
  readonly #hazardOf: HazardOf
  readonly #evidence: KernelEvidence
  /** By memory: the call in which its destructor callback ran. */
  readonly #destroyedBy = new Map<number, number>()
  #observedNs: Float64Array | undefined

  constructor(trace: Trace, graph: Graph, uses: MemoryUses) {
    const { role, target } = trace.calls
    this.#trace = trace
    this.#graph = graph
    this.#hazardOf = hazardsIn(trace, graph.footprints)
    this.#evidence = new KernelEvidence(trace, graph.footprints, uses)
    for (let call = role.indexOf(Role.destroyed); call !== none; call = role.indexOf(Role.destroyed, call + 1)) {
      this.#destroyedBy.set(target[call], call)
    }
  }

  /** Whether a destructor callback had told the program that the earlier one's memory was free to reuse. */
  isReuse(earlier: number, later: number): boolean {
    const { accesses, commands } = this.#trace
    const call = commands.call[this.#graph.footprints.commandOf[later]]
    return (this.#destroyedBy.get(accesses.memory[earlier]) ?? Infinity) < call
  }

  excuseFor(earlier: number, later: number): number {
    const { mode } = this.#trace.accesses
    const hazard = this.#hazardOf(earlier, later)
    if (hazard & Hazard.partial) return Excuse.otherBytes
    let meeting: number = Meeting.surely
    if (mode[earlier] & mode[later] & Access.somewhere) {
      const evidence = this.#evidence
      if (this.#mayOrderThemselves(earlier, later)) return Excuse.selfOrdered
      if (hazard & Hazard.guessed && !evidence.likelyWrites(earlier) && !evidence.likelyWrites(later))
        return Excuse.noWrite
      meeting = evidence.meeting(earlier, later)
      if (meeting === Meeting.probablyNot) return Excuse.otherBytes
    }
    if (!this.#trace.has.everyCall) return Excuse.unrecorded
    if (hazard & Hazard.guessed) return Excuse.guessedWrite
    if (meeting === Meeting.probably) return Excuse.fewItems
    return this.#mayBeLocked(earlier, later) ? Excuse.threads : Excuse.none
  }

  /** Atomics are defined on any SVM among the kernels of one device, and on a buffer only within one launch. */
  #mayOrderThemselves(earlier: number, later: number): boolean {
    const trace = this.#trace
    const { accesses, commands, memories, queues } = trace
    const { commandOf } = this.#graph.footprints
    const type = memories.type[accesses.memory[earlier]]
    if (type === MemoryType.pipe || isFineGrained(trace, accesses.memory[earlier])) return true
    if (type !== MemoryType.svm) return false
    const deviceOf = (access: number) => queues[commands.queue[commandOf[access]]].device
    const usesAtomics = (access: number) => takesAs(trace, commandOf[access], accesses.memory[access], isAtomic)
    return deviceOf(earlier) === deviceOf(later) && usesAtomics(earlier) && usesAtomics(later)
  }

  /** Two threads enqueued them, or another thread or a callback saw the first end in time to tell this one. */
  #mayBeLocked(earlier: number, later: number): boolean {
    const { calls, commands, threads } = this.#trace
    const first = this.#graph.footprints.commandOf[earlier]
    const second = this.#graph.footprints.commandOf[later]
    if (threads.length === 1) return false
    if (calls.thread[commands.call[first]] !== calls.thread[commands.call[second]]) return true
    this.#observedNs ??= firstObserved(this.#trace, this.#graph)
    return this.#observedNs[first] <= calls.enterNs[commands.call[second]]
  }
}
