import type { TraceBuilder } from '../../../core/trace/builder.ts'
import { ArgumentTag } from '../../../core/trace/launch.ts'
import { Access, CommandFlag, none, type Parameter, type Signature } from '../../../core/trace/model.ts'
import { MemoryFlag, Qualifier } from '../opencl/constants.ts'
import { maxArgumentBytes } from '../stream/format.ts'
import type { RecordCursor } from '../stream/record.ts'
import { HandleTable, unbound, type Strangers } from './handles.ts'
import type { Memories } from './memories.ts'
import { Transfers } from './transfers.ts'

const spaces: Record<string, Parameter['space']> = { 4507: 'global', 4508: 'local', 4509: 'constant' }
const imageAccesses: Record<string, Parameter['access']> = { 4512: 'read', 4513: 'write' }
const maxParameters = 4096
/** Without argument info, a value is taken for a buffer only if it is that buffer's handle and no everyday number. */
const leastAddress = 1 << 16

interface Argument {
  readonly tag: number
  /** The memory, or a size in bytes. */
  readonly number: number
  readonly value?: readonly number[]
  /** Of an SVM pointer, within its allocation. */
  readonly offset?: number
}

interface KernelState {
  readonly kernel: number
  readonly name: number
  readonly signature: Signature
  readonly arguments: (Argument | undefined)[]
  /** SVM allocations that it reaches through pointers in memory. */
  indirect: readonly number[]
  lastLaunch: number
  lastLength: number
}

function parameterOf([name, type, address, access, qualifiers]: string[]): Parameter {
  const space = spaces[address] ?? 'private'
  const readOnly = space === 'constant' || Number(qualifiers) & Qualifier.const
  const parameter: Parameter = {
    name,
    type,
    space,
    access: imageAccesses[access] ?? (readOnly ? 'read' : 'read-write'),
  }
  return Number(qualifiers) & Qualifier.volatile ? { ...parameter, volatile: true } : parameter
}

/** One process's kernel objects and the arguments that they hold. */
export class Kernels {
  readonly #builder: TraceBuilder
  readonly #strangers: Strangers
  readonly #memories: Memories
  readonly #transfers: Transfers
  readonly #handles = new HandleTable()
  readonly #states: KernelState[] = []
  readonly #signatures = new Map<string, number>()
  readonly #words: number[] = []

  constructor(builder: TraceBuilder, strangers: Strangers, memories: Memories) {
    this.#builder = builder
    this.#strangers = strangers
    this.#memories = memories
    this.#transfers = new Transfers(builder, memories)
  }

  /** `text` is that of a `kernel` record. */
  create(handle: number, text: string[]): KernelState {
    const [name = '', ...fields] = text
    const signature = this.#signatures.get(text.join('\0')) ?? this.#builder.signatures.length
    if (signature === this.#builder.signatures.length) {
      const parameters = Array.from({ length: fields.length / 5 }, (_, i) =>
        parameterOf(fields.slice(i * 5, i * 5 + 5)),
      )
      this.#builder.signatures.push({ name, parameters })
      this.#signatures.set(text.join('\0'), signature)
    }
    return this.#add(handle, signature, [])
  }

  clone(handle: number, original: number): void {
    const state = this.named(original)
    const signature = this.#builder.tables.kernels.columns.signature[state.kernel]
    this.#add(handle, signature, [...state.arguments]).indirect = state.indirect
  }

  named(handle: number): KernelState {
    const index = this.#handles.get(handle)
    if (index !== unbound) return this.#states[index]
    this.#strangers.count++
    return this.create(handle, ['unknown kernel'])
  }

  /** From `index size value...`. */
  setArgument(state: KernelState, record: RecordCursor): void {
    const index = record.next()
    const size = record.next()
    if (index < maxParameters) state.arguments[index] = this.#argument(state.signature.parameters[index], size, record)
  }

  setPointer(state: KernelState, index: number, address: number): void {
    const range = this.#memories.svmAt(address)
    if (!range && address !== 0) this.#strangers.count++
    if (index >= maxParameters) return
    state.arguments[index] = range
      ? { tag: ArgumentTag.memory, number: range.memory, offset: address - range.begin }
      : { tag: ArgumentTag.value, number: 8, value: [address % 2 ** 32, address / 2 ** 32] }
  }

  /** Completes the newest command. `sizes` holds `offset[3] global[3] local[3]`; null for a task. */
  launch(command: number, state: KernelState, dimensions: number, sizes: RecordCursor | null): void {
    const columns = this.#builder.tables.commands.columns
    const count = Math.max(state.arguments.length, state.signature.parameters.length)
    const words = this.#words
    let length = 0
    // A launch with a global size of zero runs no work-item, and so touches nothing.
    let runs = true
    words[length++] = state.kernel
    words[length++] = dimensions
    words[length++] = count
    for (let triple = 0; triple < 3; triple++) {
      for (let half = 0; half < dimensions * 2; half++) {
        const value = sizes ? sizes.halves[sizes.at + triple * 6 + half] : Number(triple > 0 && half === 0)
        if (triple === 0 && value !== 0) columns.flags[command] |= CommandFlag.offsetLaunch
        if (triple === 1 && half % 2 === 1 && value === 0 && words[length - 1] === 0) runs = false
        words[length++] = value
      }
    }
    for (let index = 0; index < count; index++) {
      const argument = state.arguments[index]
      words[length++] = argument?.tag ?? ArgumentTag.unset
      words[length++] = argument?.number ?? 0
      if (argument?.value) for (const half of argument.value) words[length++] = half
      if (argument?.tag !== ArgumentTag.memory) continue
      if (argument.offset) columns.flags[command] |= CommandFlag.offsetLaunch
      if (runs) this.touch(argument.number, state.signature.parameters[index]?.access, argument.offset)
    }
    if (runs) for (const memory of state.indirect) this.touch(memory)
    columns.name[command] = state.name
    columns.detail[command] = this.#store(state, length)
  }

  /** Notes that the newest command, a kernel, may use any part of `memory` after `skipped` bytes. */
  touch(memory: number, declared: Parameter['access'] = 'unknown', skipped = 0): void {
    const { flags } = this.#builder.tables.memories.columns
    let mode = Access.read | Access.write | Access.guessed
    if (declared === 'read' || flags[memory] & MemoryFlag.readOnly) mode = Access.read
    else if (declared === 'write' || flags[memory] & MemoryFlag.writeOnly) mode = Access.write
    if (skipped === 0) this.#transfers.whole(mode | Access.somewhere, memory)
    else this.#transfers.range(mode | Access.somewhere, memory, skipped, this.#memories.sizeOf(memory) - skipped)
  }

  #add(handle: number, signature: number, values: KernelState['arguments']): KernelState {
    const { tables, signatures } = this.#builder
    const kernel = tables.kernels.add()
    tables.kernels.columns.signature[kernel] = signature
    const state = {
      kernel,
      name: this.#builder.intern(signatures[signature].name),
      signature: signatures[signature],
      arguments: values,
      indirect: [],
      lastLaunch: none,
      lastLength: 0,
    }
    this.#handles.set(handle, this.#states.push(state) - 1)
    return state
  }

  #argument(parameter: Parameter | undefined, size: number, record: RecordCursor): Argument {
    const pointer = parameter?.space === 'global' || parameter?.space === 'constant'
    if (record.wordsLeft === 0) {
      return pointer ? { tag: ArgumentTag.value, number: 8, value: [0, 0] } : { tag: ArgumentTag.local, number: size }
    }
    const first = record.at
    const handle = size === 8 ? record.next() : 0
    if (pointer && handle !== 0) return { tag: ArgumentTag.memory, number: this.#memories.named(handle) }
    const guess = !parameter && handle >= leastAddress ? this.#memories.known(handle) : unbound
    if (guess !== unbound) return { tag: ArgumentTag.memory, number: guess }
    const bytes = Math.min(size, maxArgumentBytes, (record.end - first) * 4)
    const value: number[] = []
    for (let half = 0; half * 4 < bytes; half++) value.push(record.halves[first + half])
    return { tag: ArgumentTag.value, number: bytes, value }
  }

  /** A loop launches one kernel the same way again and again, so a repeat shares its words. */
  #store(state: KernelState, length: number): number {
    const { launches } = this.#builder.tables
    let same = state.lastLength === length
    for (let i = 0; same && i < length; i++) same = launches.columns.word[state.lastLaunch + i] === this.#words[i]
    if (same) return state.lastLaunch
    state.lastLaunch = launches.add(length)
    state.lastLength = length
    for (let i = 0; i < length; i++) launches.columns.word[state.lastLaunch + i] = this.#words[i]
    return state.lastLaunch
  }
}
