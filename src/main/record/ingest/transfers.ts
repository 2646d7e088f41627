import type { TraceBuilder } from '../../../core/trace/builder.ts'
import { Access, Direction, Kind, UsmKind, none } from '../../../core/trace/model.ts'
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
    this.#builder.tables.commands.columns.bytes[this.#at] = bytes
  }

  range(mode: number, memory: number, offset: number, size: number, stride = none): void {
    const { memories } = this.#builder.tables
    const begin = memories.columns.offset[memories.at(memory)] + offset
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
      const { columns, last: at } = strides
      columns.rowBytes[at] = rowBytes
      columns.rows[at] = rows
      columns.slices[at] = slices
      columns.rowPitch[at] = rowPitch
      columns.slicePitch[at] = slicePitch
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

  /** Memory named by its address: the host's own, or an SVM or USM allocation. Says whether it is the device's side. */
  address(mode: number, address: number, size: number): boolean {
    const svm = this.#memories.svmAt(address)
    if (svm) this.range(mode, svm.memory, address - svm.begin, size)
    else this.range(mode, this.#memories.host, address, size)
    return svm !== undefined && !(this.#memories.flagsOf(svm.memory) & UsmKind.host)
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
    kind[this.#at] = toSvm ? Kind.write : Kind.read
    direction[this.#at] = toSvm ? Direction.toDevice : Direction.fromDevice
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
    const { commands, accesses } = this.#builder.tables
    const { mode, memory, begin, end, stride } = accesses.columns
    const at = accesses.at(commands.columns.accessesEnd[commands.at(command)] - 1)
    this.#memories.map({
      begin: address,
      end: address + end[at] - begin[at],
      memory: memory[at],
      command,
      bytes: commands.columns.bytes[commands.at(command)],
      access: { mode: mode[at], begin: begin[at], end: end[at], stride: stride[at] },
      writes: (mode[at] & Access.write) !== 0,
    })
  }

  unmap(memory: number, address: number): void {
    const mapping = this.#memories.unmap(address, memory)
    if (!mapping || mapping.command === none) return
    const { mode, begin, end, stride } = mapping.access
    this.#builder.tables.commands.columns.detail[this.#at] = mapping.command
    this.bytes = mapping.writes ? mapping.bytes || end - begin : 0
    this.#builder.addAccess((mode & ~Access.map) | Access.unmap, memory, begin, end, stride)
  }

  /** `touch` adds the accesses, given their mode, and returns their size. */
  migrate(flags: number, touch: (mode: number) => number): void {
    const discards = flags & MigrationFlag.contentUndefined
    const size = touch(discards ? Access.write : Access.read)
    this.bytes = discards ? 0 : size
    if (flags & MigrationFlag.toHost) this.#builder.tables.commands.columns.direction[this.#at] = Direction.fromDevice
  }

  /** The newest command's place in its columns. */
  get #at(): number {
    return this.#builder.tables.commands.last
  }

  #noteHostSide(address: number): void {
    const { flags, detail } = this.#builder.tables.commands.columns
    const mapping = this.#memories.mappingAt(address)
    flags[this.#at] |= this.#memories.pinning(address, mapping)
    if (mapping && this.#memories.isSoleMapping(mapping)) detail[this.#at] = mapping.command
  }
}
