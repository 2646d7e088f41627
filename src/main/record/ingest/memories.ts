import type { TraceBuilder } from '../../../core/trace/builder.ts'
import { CommandFlag, MemoryType, none } from '../../../core/trace/model.ts'
import { MemoryFlag } from '../opencl/constants.ts'
import type { Triple } from '../stream/record.ts'
import { AddressRanges, type AddressRange } from './address-ranges.ts'
import { HandleTable, Retains, unbound, type Strangers } from './handles.ts'

const accessFlags = MemoryFlag.readWrite | MemoryFlag.writeOnly | MemoryFlag.readOnly
const hostFlags = MemoryFlag.useHostPointer | MemoryFlag.allocHostPointer

/** Stands for the size of an object that an unrecorded call made. */
const anySize = 2 ** 48

export interface ImageLayout {
  readonly elementSize: number
  readonly extent: Triple
}

export interface Creation {
  readonly type: number
  readonly flags: number
  readonly size: number
  readonly createdBy: number
  readonly hostAddress?: number
  readonly parent?: number
  readonly offset?: number
  readonly image?: ImageLayout
}

/** A map that has not been ended: its host addresses, its command, and its row of `accesses`. */
export interface Mapping extends AddressRange {
  readonly command: number
  readonly access: number
}

/** One process's memory objects, and which of its host addresses belong to them. */
export class Memories {
  readonly #builder: TraceBuilder
  readonly #strangers: Strangers
  readonly #handles = new HandleTable()
  readonly #retains = new Retains()
  readonly #images = new Map<number, ImageLayout>()
  readonly #svm = new AddressRanges()
  readonly #mapped = new AddressRanges()
  readonly #mappingsAt = new Map<number, Mapping[]>()
  /** Host memory that a live buffer uses or was once mapped to, which some drivers keep pinned. */
  readonly #backing = new AddressRanges()
  readonly #backingOf = new Map<number, AddressRange>()
  #host = none

  constructor(builder: TraceBuilder, strangers: Strangers) {
    this.#builder = builder
    this.#strangers = strangers
  }

  /** The process's address space. */
  get host(): number {
    if (this.#host === none)
      this.#host = this.create(0, { type: MemoryType.host, flags: 0, size: NaN, createdBy: none })
    return this.#host
  }

  create(handle: number, creation: Creation): number {
    const { type, size, parent = none, offset = 0, hostAddress = 0 } = creation
    const table = this.#builder.tables.memories
    const memory = table.add()
    const columns = table.columns
    const inherited = parent === none ? 0 : columns.flags[parent] & (creation.flags & accessFlags ? hostFlags : ~0)
    columns.type[memory] = type
    columns.root[memory] = parent === none ? memory : columns.root[parent]
    columns.offset[memory] = parent === none ? 0 : columns.offset[parent] + offset
    columns.size[memory] = size
    columns.flags[memory] = creation.flags | inherited
    columns.hostAddress[memory] = hostAddress
    columns.createdBy[memory] = creation.createdBy
    if (creation.image) this.#images.set(memory, creation.image)
    const range = { begin: hostAddress, end: hostAddress + size, memory }
    if (type === MemoryType.svm) this.#svm.add(range)
    else if (hostAddress !== 0) this.#back(range)
    this.#handles.set(handle, memory)
    return memory
  }

  /** `unbound` if no recorded call made it. */
  known(handle: number): number {
    return this.#handles.get(handle)
  }

  /** Also for an object that an extension made, such as one shared with OpenGL. */
  named(handle: number): number {
    const memory = this.#handles.get(handle)
    if (memory !== unbound) return memory
    this.#strangers.count++
    return this.create(handle, { type: MemoryType.buffer, flags: 0, size: NaN, createdBy: none })
  }

  sizeOf(memory: number): number {
    const size = this.#builder.tables.memories.columns.size[memory]
    return Number.isNaN(size) ? anySize : size
  }

  layoutOf(memory: number): ImageLayout | undefined {
    return this.#images.get(memory)
  }

  retain(handle: number): void {
    this.#retains.retain(this.known(handle))
  }

  release(handle: number): void {
    const memory = this.known(handle)
    const range = this.#retains.release(memory) && this.#backingOf.get(memory)
    if (!range) return
    this.#backing.remove(range)
    this.#backingOf.delete(memory)
  }

  svmAt(address: number): AddressRange | undefined {
    return this.#svm.holding(address)
  }

  freeSvm(address: number): number {
    const range = this.#svm.holding(address)
    if (range) this.#svm.remove(range)
    return range?.memory ?? none
  }

  map(mapping: Mapping): void {
    const { begin, memory } = mapping
    this.#mapped.add(mapping)
    const open = this.#mappingsAt.get(begin)
    if (open) open.push(mapping)
    else this.#mappingsAt.set(begin, [mapping])
    const hostAllocated = this.#builder.tables.memories.columns.flags[memory] & MemoryFlag.allocHostPointer
    if (hostAllocated && !this.#backingOf.has(memory)) this.#back(mapping)
  }

  unmap(address: number, memory: number): Mapping | undefined {
    const open = this.#mappingsAt.get(address) ?? []
    const at = open.findLastIndex((mapping) => mapping.memory === memory)
    if (at < 0) return undefined
    const [mapping] = open.splice(at, 1)
    if (open.length === 0) this.#mappingsAt.delete(address)
    this.#mapped.remove(mapping)
    return mapping
  }

  /** `CommandFlag.pinned` or `pageable`, or 0 where drivers differ. */
  pinning(address: number): number {
    const mapping = this.#mapped.holding(address)
    if (mapping) return this.#builder.tables.memories.columns.flags[mapping.memory] & hostFlags ? CommandFlag.pinned : 0
    return this.#backing.holding(address) || this.#svm.holding(address) ? 0 : CommandFlag.pageable
  }

  #back(range: AddressRange): void {
    this.#backing.add(range)
    this.#backingOf.set(range.memory, range)
  }
}
