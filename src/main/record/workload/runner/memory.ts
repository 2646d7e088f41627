import { formatBytes } from '../../../../core/units.ts'
import { bufferRegion, MapFlag, MemoryFlag } from '../../opencl/constants.ts'
import { addressOf, copyMemory, sizeArray, type Handle } from '../../opencl/driver.ts'
import { RecordType } from '../../stream/format.ts'
import type * as api from '../api.ts'
import type { Event } from './events.ts'
import type { Session } from './session.ts'
import { arrayOf, elementBytes, isElements, named, oneOf, requireWithin, shown, whole } from './values.ts'

/** Electron's allocator kills the process that asks it for this much. */
const maxElectronBytes = 2 ** 30

const accessFlags = { 'read-write': MemoryFlag.readWrite, write: MemoryFlag.writeOnly, read: MemoryFlag.readOnly }
const mapFlags = {
  read: MapFlag.read,
  write: MapFlag.write,
  'read-write': MapFlag.read | MapFlag.write,
  overwrite: MapFlag.invalidate,
}

export const accessFlagsOf = (access: keyof typeof accessFlags = 'read-write'): number =>
  oneOf(accessFlags, access, '"access"')
export const mapFlagsOf = (access: keyof typeof mapFlags = 'read-write'): number => oneOf(mapFlags, access, '"access"')

export function requireAllocatable(session: Session, name: string, size: number): void {
  const devices = session.platform.devices.map(({ listing }) => listing)
  const most = Math.max(...devices.map((device) => device.maxBufferBytes))
  const tooLarge = `"${name}" is ${formatBytes(size)}, and`
  if (size > most) throw new Error(`${tooLarge} the device's largest buffer is ${formatBytes(most)}.`)
  if (process.versions.electron && size >= maxElectronBytes && devices.some((device) => device.type === 'cpu')) {
    throw new Error(
      `${tooLarge} under Electron a buffer on a CPU must be below 1 GiB. Install Node to lift this limit.`,
    )
  }
}

/** A `cl_mem`: a buffer or an image. */
export class MemoryObject<A extends api.Elements = api.Elements> {
  released = false
  readonly session: Session
  readonly noun: string
  readonly name: string
  readonly type: api.ElementType<A>
  readonly handle: Handle

  constructor(session: Session, noun: string, name: string, type: api.ElementType<A>, handle: Handle) {
    this.session = session
    this.noun = noun
    this.name = name
    this.type = type
    this.handle = handle
    session.notes.describe(RecordType.label, handle, ['name', name])
    session.atEnd(() => this.released || session.driver.clReleaseMemObject(handle))
  }

  get label(): string {
    return `the ${this.noun} "${this.name}"`
  }

  release(): void {
    this.requireUsable(this.session)
    this.session.invoke('clReleaseMemObject', [this.handle], this.handle)
    this.released = true
  }

  requireUsable(session: Session): void {
    session.requireOwn(this, this.noun)
    if (this.released) throw new Error(`The ${this.noun} "${this.name}" has been released.`)
  }
}

export class DeviceBuffer<A extends api.Elements = api.Elements> extends MemoryObject<A> implements api.Buffer<A> {
  readonly length: number
  readonly elementBytes: number

  constructor(session: Session, name: string, type: api.ElementType<A>, length: number, handle: Handle) {
    super(session, 'buffer', name, type, handle)
    this.length = length
    this.elementBytes = type.BYTES_PER_ELEMENT
  }

  static create<A extends api.Elements>(
    session: Session,
    name: string,
    type: api.ElementType<A>,
    length: number,
    flags: number,
  ) {
    const size = elementBytes(type) * whole(length, `The length of "${name}"`, 1)
    requireAllocatable(session, name, size)
    const make = (error: Int32Array) => session.driver.clCreateBuffer(session.context, flags, size, null, error)
    return new DeviceBuffer(session, name, type, length, session.create('clCreateBuffer', [flags, size, 0], make))
  }

  subBuffer(name: string, offset: number, length: number): DeviceBuffer<A> {
    const { session, handle } = usable(this.session, this)
    named(name, 'subBuffer')
    requireWithin(this, offset, length)
    const region = [offset * this.elementBytes, length * this.elementBytes]
    const alignments = session.platform.devices.map(({ listing }) => listing.alignmentBytes || 1)
    if (alignments.every((alignment) => region[0] % alignment !== 0)) {
      const step = Math.min(...alignments) / this.elementBytes
      throw new Error(`The sub-buffer "${name}" must start at a multiple of ${step} elements, not at ${offset}.`)
    }
    const make = (error: Int32Array) =>
      session.driver.clCreateSubBuffer(handle, 0, bufferRegion, sizeArray(region), error)
    const made = session.create('clCreateSubBuffer', [0, handle, ...region], make)
    return new DeviceBuffer(session, name, this.type, length, made)
  }
}

export function usable(session: Session, buffer: unknown): DeviceBuffer {
  if (!(buffer instanceof DeviceBuffer))
    throw new Error(`A buffer from cl.buffer is needed here, not ${shown(buffer)}.`)
  buffer.requireUsable(session)
  return buffer
}

/** Keeps host memory alive, and knows when it is gone. */
interface Owner {
  readonly array?: api.Elements
  readonly buffer?: DeviceBuffer
  gone: boolean
}

/** Elements copied at a time: small enough to stay in the cache. */
const pieceLength = 1 << 15

export class HostMemory<A extends api.Elements = api.Elements> implements api.HostMemory<A> {
  readonly type: api.ElementType<A>
  readonly length: number
  readonly owner: Owner
  private readonly start: number

  constructor(type: api.ElementType<A>, length: number, start: number, owner: Owner) {
    this.type = type
    this.length = length
    this.start = start
    this.owner = owner
  }

  static over<A extends api.Elements>(array: A): HostMemory<A> {
    return new HostMemory(array.constructor as api.ElementType<A>, array.length, addressOf(array), {
      array,
      gone: false,
    })
  }

  get label(): string {
    return 'the host memory'
  }

  get address(): number {
    if (!this.owner.gone && !this.owner.buffer?.released) return this.start
    throw new Error(
      this.owner.buffer
        ? 'This mapped memory is gone: it was unmapped, its buffer was released, or its repetition has ended.'
        : 'This SVM is from an earlier repetition. Make it anew in each.',
    )
  }

  part(offset: number, length = Math.max(0, this.length - offset)): HostMemory<A> {
    requireWithin(this, offset, length)
    return new HostMemory(this.type, length, this.addressAt(offset), this.owner)
  }

  fill(value: A[number] | ((index: number) => A[number])): this {
    const piece = new this.type(Math.min(pieceLength, this.length))
    for (let from = 0; from < this.length; from += pieceLength) {
      const length = Math.min(pieceLength, this.length - from)
      if (typeof value === 'function') for (let index = 0; index < length; index++) piece[index] = value(from + index)
      else if (from === 0) piece.fill(value as never)
      copyMemory(this.addressAt(from), addressOf(piece), length * this.type.BYTES_PER_ELEMENT)
    }
    return this
  }

  set(values: ArrayLike<A[number]>, offset = 0): this {
    requireWithin(this, offset, values.length)
    const array = arrayOf(this.type, values)
    copyMemory(this.addressAt(offset), addressOf(array), array.byteLength)
    return this
  }

  at(index: number): A[number] {
    return this.part(index < 0 ? this.length + index : index, 1).toArray()[0]
  }

  toArray(): A {
    const array = new this.type(this.length)
    copyMemory(addressOf(array), this.address, array.byteLength)
    return array
  }

  /** The contents in order, through one array that is reused. */
  *pieces(): Generator<[from: number, piece: A]> {
    const piece = new this.type(Math.min(pieceLength, this.length))
    for (let from = 0; from < this.length; from += pieceLength) {
      const part = piece.subarray(0, this.length - from) as A
      copyMemory(addressOf(part), this.addressAt(from), part.byteLength)
      yield [from, part]
    }
  }

  private addressAt(offset: number): number {
    return this.address + offset * this.type.BYTES_PER_ELEMENT
  }
}

export class Mapping<A extends api.Elements = api.Elements> extends HostMemory<A> implements api.Mapping<A> {
  readonly event: Event
  readonly buffer: DeviceBuffer

  constructor(buffer: DeviceBuffer<A>, length: number, address: number, event: Event) {
    super(buffer.type, length, address, { buffer, gone: false })
    this.buffer = buffer
    this.event = event
  }
}

export function hostMemoryOf(host: unknown): HostMemory {
  if (host instanceof HostMemory) return host
  if (isElements(host)) return HostMemory.over(host)
  throw new Error(`Host memory or a typed array is needed here, not ${shown(host)}.`)
}

type Typed = { readonly type: api.ElementType; readonly label: string }

export function requireSameType(one: Typed, other: Typed): void {
  if (other.type === one.type || other.type.prototype instanceof one.type) return
  throw new Error(`T${one.label.slice(1)} is a ${one.type.name}, but ${other.label} is a ${other.type.name}.`)
}
