import type { TraceBuilder } from '../../../core/trace/builder.ts'
import { Access, Direction, Kind, none } from '../../../core/trace/model.ts'
import { MapFlag, MigrationFlag } from '../opencl/constants.ts'
import type { Triple } from '../stream/record.ts'
import type { Memories } from './memories.ts'
import { inBytes, reachOf, volumeOf, withDefaults, type Pitch } from './rectangles.ts'

/** Says what the newest command moves: its size, direction, and the bytes that it reads and writes. */
export class Transfers {
  readonly #builder: TraceBuilder
  readonly #memories: Memories

  constructor(builder: TraceBuilder, memories: Memories) {
    this.#builder = builder
    this.#memories = memories
  }

  set bytes(bytes: number) {
    this.#builder.tables.commands.columns.bytes[this.#command] = bytes
  }

  range(mode: number, memory: number, offset: number, size: number, stride = none): void {
    const begin = this.#builder.tables.memories.columns.offset[memory] + offset
    this.#builder.addAccess(mode, memory, begin, begin + size, stride)
  }

  whole(mode: number, memory: number): void {
    // The padding after an image's rows is not the image's, and may hold another one.
    const layout = this.#memories.layoutOf(memory)
    if (layout) this.pixels(mode, memory, [0, 0, 0], layout.extent)
    else this.range(mode, memory, 0, this.#memories.sizeOf(memory))
  }

  rectangle(mode: number, memory: number, base: number, origin: Triple, region: Triple, pitch: Pitch): void {
    const [rowBytes, rows, slices] = region
    const [rowPitch, slicePitch] = withDefaults(region, pitch)
    const size = reachOf(region, pitch)
    let stride = none
    if (size > volumeOf(region)) {
      const { strides } = this.#builder.tables
      stride = strides.add()
      strides.columns.rowBytes[stride] = rowBytes
      strides.columns.rows[stride] = rows
      strides.columns.slices[stride] = slices
      strides.columns.rowPitch[stride] = rowPitch
      strides.columns.slicePitch[stride] = slicePitch
    }
    this.range(mode, memory, base + origin[0] + origin[1] * rowPitch + origin[2] * slicePitch, size, stride)
  }

  /** Returns the region with its width in bytes, NaN for an image of unknown shape. */
  pixels(mode: number, memory: number, origin: Triple, region: Triple): Triple {
    const layout = this.#memories.layoutOf(memory)
    if (!layout) {
      this.whole(mode | Access.somewhere, memory)
      return [NaN, 1, 1]
    }
    this.rectangle(mode, memory, 0, inBytes(layout, origin), inBytes(layout, region), layout.pitch)
    return inBytes(layout, region)
  }

  /** Memory named by its address: the host's own, or an SVM allocation. Says whether it is SVM. */
  address(mode: number, address: number, size: number): boolean {
    const svm = this.#memories.svmAt(address)
    if (svm) this.range(mode, svm.memory, address - svm.begin, size)
    else this.range(mode, this.#memories.host, address, size)
    return svm !== undefined
  }

  hostRange(mode: number, address: number, size: number): void {
    this.address(mode, address, size)
    this.#noteHostSide(address)
  }

  hostRectangle(mode: number, address: number, origin: Triple, region: Triple, pitch: Pitch): void {
    const svm = this.#memories.svmAt(address)
    const [memory, base] = svm ? [svm.memory, address - svm.begin] : [this.#memories.host, address]
    if (!Number.isNaN(region[0])) this.rectangle(mode, memory, base, origin, region, pitch)
    this.#noteHostSide(address)
  }

  svmCopy(target: number, source: number, size: number): void {
    const fromSvm = this.address(Access.read, source, size)
    const toSvm = this.address(Access.write, target, size)
    this.bytes = size
    if (fromSvm === toSvm) return
    const { kind, direction } = this.#builder.tables.commands.columns
    kind[this.#command] = toSvm ? Kind.write : Kind.read
    direction[this.#command] = toSvm ? Direction.toDevice : Direction.fromDevice
    this.#noteHostSide(toSvm ? source : target)
  }

  /** `touch` adds the access, given its mode, and returns its size. */
  map(flags: number, touch: (mode: number) => number): void {
    const writes = flags & (MapFlag.write | MapFlag.invalidate)
    const size = touch(Access.map | (writes ? Access.write : 0) | (flags & MapFlag.read || !writes ? Access.read : 0))
    this.bytes = flags & MapFlag.invalidate ? 0 : size
  }

  /** The address is 0 until a blocking map returns. */
  mapped(command: number, address: number): void {
    if (address === 0) return
    const access = this.#builder.tables.commands.columns.accessesEnd[command] - 1
    const { mode, memory, begin, end } = this.#builder.tables.accesses.columns
    const size = end[access] - begin[access]
    const writes = (mode[access] & Access.write) !== 0
    this.#memories.map({ begin: address, end: address + size, memory: memory[access], command, access, writes })
  }

  unmap(memory: number, address: number): void {
    const mapping = this.#memories.unmap(address, memory)
    if (!mapping) return
    const { access, command } = mapping
    const { mode, begin, end, stride } = this.#builder.tables.accesses.columns
    const { detail, bytes } = this.#builder.tables.commands.columns
    detail[this.#command] = command
    this.bytes = mode[access] & Access.write ? bytes[command] || end[access] - begin[access] : 0
    const ending = (mode[access] & ~Access.map) | Access.unmap
    this.#builder.addAccess(ending, memory, begin[access], end[access], stride[access])
  }

  /** `touch` adds the accesses, given their mode, and returns their size. */
  migrate(flags: number, touch: (mode: number) => number): void {
    const discards = flags & MigrationFlag.contentUndefined
    const size = touch(discards ? Access.write : Access.read)
    this.bytes = discards ? 0 : size
    if (flags & MigrationFlag.toHost)
      this.#builder.tables.commands.columns.direction[this.#command] = Direction.fromDevice
  }

  get #command(): number {
    return this.#builder.tables.commands.length - 1
  }

  #noteHostSide(address: number): void {
    const { flags, detail } = this.#builder.tables.commands.columns
    const mapping = this.#memories.mappingAt(address)
    flags[this.#command] |= this.#memories.pinning(address, mapping)
    if (mapping && this.#memories.isSoleMapping(mapping)) detail[this.#command] = mapping.command
  }
}
