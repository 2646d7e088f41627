import type { TraceBuilder } from '../../../core/trace/builder.ts'
import { ArgumentTag } from '../../../core/trace/launch.ts'
import type { Parameter, Signature } from '../../../core/trace/header.ts'
import { Access, CommandFlag, none } from '../../../core/trace/model.ts'
import { MemoryFlag, Qualifier } from '../opencl/constants.ts'
import { maxArgumentBytes } from '../stream/format.ts'
import type { RecordCursor } from '../stream/record.ts'
import { HandleTable, unbound, type UnknownObjects } from './handles.ts'
import type { Lifetimes } from './lifetimes.ts'
import type { Memories } from './memories.ts'
import { Transfers } from './transfers.ts'
import { allocationsIn } from './usm.ts'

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
  /** The USM allocations that a value points into. */
  readonly pointsInto?: readonly number[]
  /** The value as a handle, if the parameter is a sampler. */
  readonly sampler?: number
}

interface KernelState {
  readonly kernel: number
  readonly name: number
  readonly signature: Signature
  readonly signatureIndex: number
  readonly arguments: (Argument | undefined)[]
  /** SVM allocations that it reaches through pointers in memory. */
  indirect: readonly number[]
  lastLaunch: number
  /** The words of that launch. */
  lastWords: number[]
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

/** One process's kernel objects and the arguments that they hold. A memory that is an argument is pinned. */
export class Kernels {
  /** Those of the process that this one is a fork of. */
  parent: () => Kernels | undefined = () => undefined
  readonly #builder: TraceBuilder
  readonly #unknown: UnknownObjects
  readonly #memories: Memories
  readonly #lifetimes: Lifetimes
  readonly #transfers: Transfers
  readonly #handles = new HandleTable()
  /** One for each handle: a kernel takes the place of the one whose handle it recycles. */
  readonly #states: KernelState[] = []
  readonly #signatures = new Map<string, number>()
  readonly #words: number[] = []

  constructor(builder: TraceBuilder, unknown: UnknownObjects, memories: Memories, lifetimes: Lifetimes) {
    this.#lifetimes = lifetimes
    this.#builder = builder
    this.#unknown = unknown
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
    return this.#add(handle, signature)
  }

  clone(handle: number, original: number): void {
    const state = this.named(original)
    const { arguments: values, indirect } = state
    const copy = this.#add(handle, state.signatureIndex)
    values.forEach((argument, index) => this.#hold(copy, index, argument))
    this.setIndirect(copy, indirect)
  }

  named(handle: number): KernelState {
    const index = this.#handles.get(handle)
    if (index !== unbound) return this.#states[index]
    this.#unknown.count++
    const parent = this.parent()
    const inherited = parent && parent.#states[parent.#handles.get(handle)]
    return inherited ? this.#add(handle, inherited.signatureIndex) : this.create(handle, ['unknown kernel'])
  }

  /** From `index size value...`. */
  setArgument(state: KernelState, record: RecordCursor): void {
    const index = record.next()
    const size = record.next()
    if (index < maxParameters) this.#hold(state, index, this.#argument(state.signature.parameters[index], size, record))
  }

  setPointer(state: KernelState, index: number, address: number): void {
    const range = this.#memories.svmAt(address)
    // C++ passes the end of a range as a pointer just past it.
    if (!range && address !== 0 && !this.#memories.svmAt(address - 1)) this.#unknown.count++
    if (index >= maxParameters) return
    const argument = range
      ? { tag: ArgumentTag.memory, number: range.memory, offset: address - range.begin }
      : { tag: ArgumentTag.value, number: 8, value: [address % 2 ** 32, address / 2 ** 32] }
    this.#hold(state, index, argument)
  }

  setIndirect(state: KernelState, indirect: readonly number[]): void {
    const { memories } = this.#builder.tables
    for (const memory of indirect) memories.pin(memory)
    for (const memory of state.indirect) memories.unpin(memory)
    state.indirect = indirect
  }

  /** Completes the newest command. `sizes` holds `offset[3] global[3] local[3]`; null for a task. */
  launch(state: KernelState, dimensions: number, sizes: RecordCursor | null): void {
    const { columns, last: at } = this.#builder.tables.commands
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
        if (triple === 0 && value !== 0) columns.flags[at] |= CommandFlag.offsetLaunch
        if (triple === 1 && half % 2 === 1 && value === 0 && words[length - 1] === 0) runs = false
        words[length++] = value
      }
    }
    for (let index = 0; index < count; index++) {
      const argument = state.arguments[index]
      words[length++] = argument?.tag ?? ArgumentTag.unset
      words[length++] = argument?.number ?? 0
      if (argument?.value) for (const half of argument.value) words[length++] = half
      if (runs && argument?.pointsInto) for (const memory of argument.pointsInto) this.touch(memory)
      if (argument?.sampler) this.#lifetimes.use('sampler', argument.sampler)
      if (argument?.tag !== ArgumentTag.memory) continue
      if (argument.offset) columns.flags[at] |= CommandFlag.offsetLaunch
      if (runs) this.touch(argument.number, state.signature.parameters[index]?.access, argument.offset)
    }
    if (runs) for (const memory of state.indirect) this.touch(memory)
    columns.name[at] = state.name
    columns.detail[at] = this.#store(state, length)
  }

  /** Notes that the newest command, a kernel, may use any part of `memory` after `skipped` bytes. */
  touch(memory: number, declared: Parameter['access'] = 'unknown', skipped = 0): void {
    // A program that releases an object too often takes away an argument's pin.
    if (!this.#memories.isHeld(memory)) return
    const flags = this.#memories.flagsOf(memory)
    let mode = Access.read | Access.write | Access.guessed
    if (declared === 'read' || flags & MemoryFlag.readOnly) mode = Access.read
    else if (declared === 'write' || flags & MemoryFlag.writeOnly) mode = Access.write
    if (skipped === 0) this.#transfers.whole(mode | Access.somewhere, memory)
    else this.#transfers.range(mode | Access.somewhere, memory, skipped, this.#memories.sizeOf(memory) - skipped)
  }

  #hold(state: KernelState, index: number, argument: Argument | undefined): void {
    const { memories } = this.#builder.tables
    const before = state.arguments[index]
    if (argument?.tag === ArgumentTag.memory) memories.pin(argument.number)
    if (before?.tag === ArgumentTag.memory) memories.unpin(before.number)
    state.arguments[index] = argument
  }

  #add(handle: number, signature: number): KernelState {
    const { tables, signatures } = this.#builder
    const kernel = tables.kernels.add()
    tables.kernels.columns.signature[tables.kernels.last] = signature
    const state = {
      kernel,
      name: this.#builder.intern(signatures[signature].name),
      signature: signatures[signature],
      signatureIndex: signature,
      arguments: [],
      indirect: [],
      lastLaunch: none,
      lastWords: [],
    }
    const place = this.#handles.get(handle)
    if (place === unbound) {
      this.#handles.set(handle, this.#states.push(state) - 1)
      return state
    }
    const replaced = this.#states[place]
    replaced.arguments.forEach((_, index) => this.#hold(replaced, index, undefined))
    this.setIndirect(replaced, [])
    return (this.#states[place] = state)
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
    if (parameter?.type === 'sampler_t') return { tag: ArgumentTag.value, number: bytes, value, sampler: handle }
    return { tag: ArgumentTag.value, number: bytes, value, pointsInto: allocationsIn(value, this.#memories) }
  }

  /** A loop launches one kernel the same way again and again, so a repeat shares its words. */
  #store(state: KernelState, length: number): number {
    const { launches } = this.#builder.tables
    const { lastWords } = state
    let same = lastWords.length === length
    for (let i = 0; same && i < length; i++) same = lastWords[i] === this.#words[i]
    if (same) return state.lastLaunch
    state.lastLaunch = launches.add(length)
    const at = launches.at(state.lastLaunch)
    for (let i = 0; i < length; i++) launches.columns.word[at + i] = lastWords[i] = this.#words[i]
    lastWords.length = length
    return state.lastLaunch
  }
}
