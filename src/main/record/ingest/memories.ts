import type { TraceBuilder } from '../../../core/trace/builder.ts'
import { CommandFlag, MemoryType, none } from '../../../core/trace/model.ts'
import { MemoryFlag } from '../opencl/constants.ts'
import { AddressRanges, type AddressRange } from './address-ranges.ts'
import { HandleTable, Retains, unbound, type Strangers } from './handles.ts'
import type { ImageLayout } from './rectangles.ts'

const accessFlags = MemoryFlag.readWrite | MemoryFlag.writeOnly | MemoryFlag.readOnly
const hostFlags = MemoryFlag.useHostPointer | MemoryFlag.allocHostPointer

/** Stands for the size of an object that an unrecorded call made. */
const anySize = 2 ** 48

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
  readonly writes: boolean
}

/** One process's memory objects, and which of its host addresses belong to them. */
export class Memories {
  readonly #builder: TraceBuilder
  readonly #strangers: Strangers
  readonly #handles = new HandleTable()
  readonly #retains = new Retains()
  readonly #images = new Map<number, ImageLayout>()
  readonly #svm = new AddressRanges()
  readonly #mapped = new AddressRanges<Mapping>()
  /** By memory: its open mappings. */
  readonly #mappingsOf = new Map<number, Set<Mapping>>()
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
    const { type, size, parent = none, offset = 0, hostAddress: address = 0 } = creation
    // An object that uses an SVM pointer as its host pointer is another name for those bytes of the allocation.
    const svm = type === MemoryType.svm || address === 0 ? undefined : this.#svm.holding(address)
    const hostAddress = svm ? 0 : address
    const table = this.#builder.tables.memories
    const memory = table.add()
    const columns = table.columns
    const inherited = parent === none ? 0 : columns.flags[parent] & (creation.flags & accessFlags ? hostFlags : ~0)
    columns.type[memory] = type
    columns.root[memory] = svm?.memory ?? (parent === none ? memory : columns.root[parent])
    columns.offset[memory] = svm ? address - svm.begin : parent === none ? 0 : columns.offset[parent] + offset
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
    return this.#images.size === 0 ? undefined : this.#images.get(memory)
  }

  retain(handle: number): void {
    this.#retains.retain(this.known(handle))
  }

  release(handle: number): void {
    const memory = this.known(handle)
    if (!this.#retains.release(memory)) return
    // Its addresses may now be given to anything else.
    const backing = this.#backingOf.get(memory)
    if (backing) this.#backing.remove(backing.begin, memory)
    this.#backingOf.delete(memory)
    for (const { begin } of this.#mappingsOf.get(memory) ?? []) this.#mapped.remove(begin, memory)
    this.#mappingsOf.delete(memory)
  }

  svmAt(address: number): AddressRange | undefined {
    return this.#svm.holding(address)
  }

  freeSvm(address: number): number {
    const range = this.#svm.holding(address)
    if (range) this.#svm.remove(range.begin, range.memory)
    return range?.memory ?? none
  }

  map(mapping: Mapping): void {
    const { memory } = mapping
    this.#mapped.add(mapping)
    if (!this.#mappingsOf.get(memory)?.add(mapping)) this.#mappingsOf.set(memory, new Set([mapping]))
    const hostAllocated = this.#builder.tables.memories.columns.flags[memory] & MemoryFlag.allocHostPointer
    if (hostAllocated && !this.#backingOf.has(memory)) this.#back(mapping)
  }

  unmap(address: number, memory: number): Mapping | undefined {
    const mapping = this.#mapped.remove(address, memory)
    if (!mapping) return undefined
    const open = this.#mappingsOf.get(memory)!
    open.delete(mapping)
    if (open.size === 0) this.#mappingsOf.delete(memory)
    return mapping
  }

  mappingAt(address: number): Mapping | undefined {
    return this.#mapped.holding(address)
  }

  /** Whether its pointer certainly ends with it. Mappings for reading may overlap, and then share their pointers. */
  isSoleMapping({ writes, memory }: Mapping): boolean {
    return writes || this.#mappingsOf.get(memory)!.size === 1
  }

  /** `CommandFlag.pinned` or `pageable`, or 0 where drivers differ. `mapping` is the one at that address. */
  pinning(address: number, mapping: Mapping | undefined): number {
    if (mapping) return this.#builder.tables.memories.columns.flags[mapping.memory] & hostFlags ? CommandFlag.pinned : 0
    return this.#backing.holding(address) || this.#svm.holding(address) ? 0 : CommandFlag.pageable
  }

  #back(range: AddressRange): void {
    this.#backing.add(range)
    this.#backingOf.set(range.memory, range)
  }
}
