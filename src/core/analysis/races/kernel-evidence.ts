import { firstOf } from '../../columns/table.ts'
import { kernelOfLaunch, readLaunch } from '../../trace/launch.ts'
import type { Parameter } from '../../trace/header.ts'
import { Access, Kind, MemoryType, none, type Trace } from '../../trace/model.ts'
import { runId } from '../../trace/ids.ts'
import type { MemoryUses } from './memory-use.ts'
import { writesForCertain } from '../graph/hazards.ts'
import type { Footprints } from '../graph/model.ts'

// A trace does not show what a kernel does with its arguments. This file weighs the hints that it does hold.

const startsFilled = (1 << 3) | (1 << 5) // CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR

/** Whether a kernel takes the memory through a parameter that passes `test`. */
export function takesAs(trace: Trace, command: number, memory: number, test: (parameter: Parameter) => unknown) {
  const detail = trace.commands.detail[command]
  if (trace.commands.kind[command] !== Kind.kernel || detail === none) return false
  const { parameters } = trace.signatures[trace.kernels.signature[kernelOfLaunch(trace.launches.word, detail)]]
  if (!parameters.some(test)) return false
  const values = readLaunch(trace, detail).arguments
  return parameters.some(
    (parameter, i) => values[i]?.type === 'memory' && values[i].memory === memory && test(parameter),
  )
}

/** As a flag or a counter is. */
export const isVolatile = (parameter: Parameter): boolean => parameter.volatile === true

const scalarBytes = new Map(Object.entries({ char: 1, short: 2, half: 2, int: 4, float: 4, long: 8, double: 8 }))

function elementBytes(pointerType = ''): number {
  const [, scalar, lanes] = /(char|short|half|int|float|long|double)(\d*)\s*\*/.exec(pointerType) ?? []
  return (scalarBytes.get(scalar) ?? 4) * Number(lanes || 1)
}

/** Whether two launches on one memory meet, judged by how much of it their work-items can cover, one element each. */
export const Meeting = { surely: 0, probably: 1, probablyNot: 2 } as const

interface LaunchFacts {
  readonly scalars: string
  /** The bytes that it covers if each work-item has one element. */
  readonly bytes: number
}

export class KernelEvidence {
  readonly #trace: Trace
  readonly #commandOf: Uint32Array
  readonly #uses: MemoryUses
  /** By launch and memory. A loop repeats a few launches. */
  readonly #facts = new Map<number, LaunchFacts>()

  constructor(trace: Trace, { commandOf }: Footprints, uses: MemoryUses) {
    this.#trace = trace
    this.#commandOf = commandOf
    this.#uses = uses
  }

  /** Whether anything suggests that a kernel writes through an argument, besides its not being const. */
  likelyWrites(access: number): boolean {
    const { accesses, commands, memories } = this.#trace
    if (!(accesses.mode[access] & Access.write)) return false
    const command = this.#commandOf[access]
    const owner = memories.root[accesses.memory[access]]
    // What the host reads back is explained by the last kernel before that, so it tells nothing of the others.
    const { readBack, readBackAfter, firstAccess } = this.#uses.of(runId(this.#trace, 'memories', owner))
    if (readBack && (readBackAfter === none || readBackAfter === commands.name[command])) return true
    const startsEmpty = memories.type[owner] !== MemoryType.svm && !(memories.flags[owner] & startsFilled)
    if (startsEmpty && firstAccess === runId(this.#trace, 'accesses', access)) return true
    // A kernel has to write somewhere.
    for (let other = firstOf(commands.accessesEnd, command); other < commands.accessesEnd[command]; other++) {
      if (accesses.mode[other] & Access.write && accesses.memory[other] !== accesses.memory[access]) {
        return takesAs(this.#trace, command, accesses.memory[access], isVolatile)
      }
    }
    return true
  }

  meeting(earlier: number, later: number): number {
    const { accesses, commands, memories } = this.#trace
    const { mode, memory } = accesses
    if (this.#uses.of(runId(this.#trace, 'memories', memories.root[memory[later]])).chunked) return Meeting.probablyNot
    const [first, second] = [this.#factsOf(earlier), this.#factsOf(later)]
    if (!first || !second) return Meeting.probably
    const size = Math.max(memories.size[memory[earlier]], memories.size[memory[later]])
    const together = first.bytes + second.bytes
    if (commands.name[this.#commandOf[earlier]] === commands.name[this.#commandOf[later]]) {
      // One kernel touches the same elements again, unless an argument tells it otherwise.
      if (first.scalars === second.scalars && memory[earlier] === memory[later]) return Meeting.surely
      if (first.scalars !== second.scalars && together <= size) return Meeting.probablyNot
    } else {
      // Two kernels that fill a buffer exactly, or that both only write it, have most likely shared it out.
      const bothOnlyWrite = writesForCertain(mode[earlier]) && writesForCertain(mode[later])
      if (together === size ? mode[earlier] & mode[later] & Access.write : together < size && bothOnlyWrite)
        return Meeting.probablyNot
    }
    // The size of a pixel is not on record.
    const covered = Math.max(first.bytes, second.bytes) >= size && memories.type[memory[later]] !== MemoryType.image
    return covered ? Meeting.surely : Meeting.probably
  }

  #factsOf(access: number): LaunchFacts | undefined {
    const { commands, accesses, memories } = this.#trace
    const command = this.#commandOf[access]
    const memory = accesses.memory[access]
    if (commands.kind[command] !== Kind.kernel || commands.detail[command] === none) return undefined
    const key = commands.detail[command] * memories.length + memory
    if (!this.#facts.has(key)) {
      const launch = readLaunch(this.#trace, commands.detail[command])
      const position = launch.arguments.findIndex((one) => one.type === 'memory' && one.memory === memory)
      this.#facts.set(key, {
        scalars: launch.arguments.flatMap((one) => (one.type === 'value' ? [one.bytes] : [])).join(),
        bytes: launch.global.reduce((a, b) => a * b, elementBytes(launch.signature.parameters[position]?.type)),
      })
    }
    return this.#facts.get(key)
  }
}
