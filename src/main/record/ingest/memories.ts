import { gone } from '../../../core/columns/window-table.ts'
import type { TraceBuilder } from '../../../core/trace/builder.ts'
import { CommandFlag, MemoryType, UsmKind, none } from '../../../core/trace/model.ts'
import { MemoryFlag } from '../opencl/constants.ts'
import { AddressRanges, type AddressRange } from './address-ranges.ts'
import { HandleTable, Retains, unbound, type UnknownObjects } from './handles.ts'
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

/** A map that has not been ended: its host addresses, its command with that one's size, and its access. */
export interface Mapping extends AddressRange {
  readonly command: number
  readonly bytes: number
  readonly access: { readonly mode: number; readonly begin: number; readonly end: number; readonly stride: number }
  readonly writes: boolean
}

/** One process's memory objects, and which of its host addresses belong to them. Each is pinned while it lives. */
export class Memories {
  readonly #builder: TraceBuilder
  readonly #unknown: UnknownObjects
  readonly #handles = new HandleTable((memory) => this.isHeld(memory))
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
  #siftImagesAt = 1024

  constructor(builder: TraceBuilder, unknown: UnknownObjects) {
    this.#builder = builder
    this.#unknown = unknown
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
    const { columns, last: at } = table
    const parentAt = parent === none ? gone : table.at(parent)
    table.pin(memory)
    const inherited = parent === none ? 0 : columns.flags[parentAt] & (creation.flags & accessFlags ? hostFlags : ~0)
    columns.type[at] = type
    columns.root[at] = svm?.memory ?? (parent === none ? memory : columns.root[parentAt])
    columns.offset[at] = svm ? address - svm.begin : parent === none ? 0 : columns.offset[parentAt] + offset
    columns.size[at] = size
    columns.flags[at] = creation.flags | inherited
    columns.hostAddress[at] = hostAddress
    columns.createdBy[at] = creation.createdBy
    // An object of unknown size is one that no recorded call made.
    if (creation.createdBy === none && size >= 0) columns.createdInPause[at] = this.#builder.tables.calls.length + 1
    if (creation.image) this.#addImage(memory, creation.image)
    const range = { begin: hostAddress, end: hostAddress + size, memory }
    if (type === MemoryType.svm) this.#svm.add(range)
    else if (hostAddress !== 0) this.#back(range)
    this.#handles.set(handle, memory)
    return memory
  }

  /** Whether its row is still in memory, as it is for a while after its release. */
  isHeld(memory: number): boolean {
    return this.#builder.tables.memories.at(memory) !== gone
  }

  /** The memory that the handle last named, even if that was released long ago; else `unbound`. */
  lastNamed(handle: number): number {
    return this.#handles.get(handle)
  }

  /** `unbound` if no recorded call made it, or it is long gone. */
  known(handle: number): number {
    const memory = this.#handles.get(handle)
    return memory !== unbound && this.isHeld(memory) ? memory : unbound
  }

  /** Also for an object that an extension made, such as one shared with OpenGL. */
  named(handle: number): number {
    const memory = this.known(handle)
    if (memory !== unbound) return memory
    this.#unknown.count++
    return this.create(handle, { type: MemoryType.buffer, flags: 0, size: NaN, createdBy: none })
  }

  flagsOf(memory: number): number {
    const { memories } = this.#builder.tables
    return memories.columns.flags[memories.at(memory)]
  }

  /** NaN if it is unknown. */
  givenSizeOf(memory: number): number {
    const { memories } = this.#builder.tables
    return memories.columns.size[memories.at(memory)]
  }

  sizeOf(memory: number): number {
    const size = this.givenSizeOf(memory)
    return Number.isNaN(size) ? anySize : size
  }

  layoutOf(memory: number): ImageLayout | undefined {
    return this.#images.size === 0 ? undefined : this.#images.get(memory)
  }

  retain(handle: number): void {
    const { memories } = this.#builder.tables
    const memory = this.known(handle)
    if (memory === unbound) return
    if (memories.columns.releasedAfter[memories.at(memory)] === 0) return this.#retains.retain(memory)
    // Its sub-buffer or image kept it alive, and the program has asked that for its parent.
    memories.columns.releasedAfter[memories.edit(memory)] = 0
    memories.pin(memory)
  }

  release(handle: number): void {
    const memory = this.known(handle)
    if (!this.#retains.release(memory) || memory === unbound) return
    this.#end(memory)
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
    if (!range) return none
    this.#svm.remove(range.begin, range.memory)
    this.#end(range.memory)
    return range.memory
  }

  map(mapping: Mapping): void {
    const { memory } = mapping
    this.#mapped.add(mapping)
    if (!this.#mappingsOf.get(memory)?.add(mapping)) this.#mappingsOf.set(memory, new Set([mapping]))
    const hostAllocated = this.flagsOf(memory) & MemoryFlag.allocHostPointer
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
    if (mapping) return this.flagsOf(mapping.memory) & hostFlags ? CommandFlag.pinned : 0
    const svm = this.#svm.holding(address)
    if (svm) return this.flagsOf(svm.memory) & UsmKind.host ? CommandFlag.pinned : 0
    return this.#backing.holding(address) ? 0 : CommandFlag.pageable
  }

  #end(memory: number): void {
    const { memories, calls } = this.#builder.tables
    memories.columns.releasedAfter[memories.edit(memory)] ||= calls.length + 1
    memories.unpin(memory)
  }

  #addImage(memory: number, layout: ImageLayout): void {
    this.#images.set(memory, layout)
    if (this.#images.size < this.#siftImagesAt) return
    for (const image of this.#images.keys()) if (!this.isHeld(image)) this.#images.delete(image)
    this.#siftImagesAt = Math.max(this.#siftImagesAt, 2 * this.#images.size)
  }

  #back(range: AddressRange): void {
    this.#backing.add(range)
    this.#backingOf.set(range.memory, range)
  }
}
