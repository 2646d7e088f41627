import { MapFlag, QueueProperty } from '../../opencl/constants.ts'
import type { FoundDevice } from '../../opencl/devices.ts'
import { failure, sizeArray, type DriverArgument, type Handle } from '../../opencl/driver.ts'
import { Api, EnqueueFlag, RecordType } from '../../stream/format.ts'
import type * as api from '../api.ts'
import type { Backlog, Event, WaitList } from './events.ts'
import { Kernel } from './kernel.ts'
import { hostMemoryOf, Mapping, requireSameType, usable, type DeviceBuffer, type HostMemory } from './memory.ts'
import { requireKnown } from './options.ts'
import { regionOf, sideOf } from './rectangles.ts'
import type { DriverCall, Session } from './session.ts'
import { arrayOf, oneOf, requireWithin, shown, whole } from './values.ts'

const mapFlags = {
  read: MapFlag.read,
  write: MapFlag.write,
  'read-write': MapFlag.read | MapFlag.write,
  overwrite: MapFlag.invalidate,
}

type MaybeBlocking = { readonly blocking?: boolean }

/** One or the other, by `blocking`; the API's overloads say which. */
type Enqueued = Event & Promise<Event>

const noOptions = {}

function dimensionsOf(sizes: api.Sizes, what: string, least: number): number {
  if (!Array.isArray(sizes)) {
    whole(sizes, what, least)
    return 1
  }
  if (sizes.length < 1 || sizes.length > 3) throw new Error(`${what} must have 1 to 3 dimensions, not ${sizes.length}.`)
  for (const size of sizes) whole(size, what, least)
  return sizes.length
}

const launchHints: Readonly<Record<number, string>> = {
  [-54]: '"local" must divide "global", and stay within the work-group size of the device and the kernel.',
}

/** The hot methods (`run`, `read`, `write`) spell their records out; the others go through `enqueue`. */
export class Queue implements api.Queue {
  readonly name: string
  readonly device: api.Device
  readonly handle: Handle
  readonly backlog: Backlog
  private readonly session: Session
  private readonly mappings = new Set<Mapping>()
  /** From 1, in order of creation. */
  private readonly number: number

  constructor(session: Session, number: number, name: string, device: FoundDevice, outOfOrder: boolean) {
    const { driver, context, profiled } = session
    if (outOfOrder && !device.listing.outOfOrderQueues)
      throw new Error(`${device.listing.name} has no out-of-order queues.`)
    const properties = (outOfOrder ? QueueProperty.outOfOrder : 0) | (profiled ? QueueProperty.profiling : 0)
    const make = (error: Int32Array) => driver.clCreateCommandQueue(context, device.handle, properties, error)
    this.handle = session.create('clCreateCommandQueue', [device.handle, properties], make)
    this.session = session
    this.number = number
    this.name = name
    this.device = device.listing
    this.backlog = { inOrder: !outOfOrder, commands: [], head: 0 }
    session.notes.describe(RecordType.label, this.handle, ['name', name])
    session.atEnd(() => driver.clReleaseCommandQueue(this.handle))
  }

  run(kernel: api.Kernel, launch: api.Launch): Event {
    if (!(kernel instanceof Kernel)) throw new Error(`run takes a kernel first, not ${shown(kernel)}.`)
    const { notes, driver } = this.session
    requireKnown('run', launch)
    const { args, global, local, offset, after } = launch ?? (noOptions as api.Launch)
    this.session.requireOwn(kernel, 'kernel')
    const dimensions = dimensionsOf(global, '"global"', 1)
    if (
      (local !== undefined && dimensionsOf(local, '"local"', 1) !== dimensions) ||
      (offset !== undefined && dimensionsOf(offset, '"offset"', 0) !== dimensions)
    ) {
      throw new Error('"local" and "offset" must have as many dimensions as "global".')
    }
    if (args !== undefined) kernel.setAll(args)
    kernel.requireReady()
    const waits = this.begin(Api.clEnqueueNDRangeKernel, after, false)
    notes.word(kernel.handle)
    notes.pair(dimensions, 0)
    const offsetAt = this.sizes(offset)
    const globalAt = this.sizes(global)
    const localAt = this.sizes(local)
    notes.enter()
    const error = driver.clEnqueueNDRangeKernel(
      this.handle,
      kernel.handle,
      dimensions,
      offsetAt,
      globalAt,
      localAt,
      waits.count,
      waits.list,
      waits.made,
    )
    notes.exit(error, error === 0 ? this.session.commands.nextId : 0)
    if (error !== 0)
      throw failure(`clEnqueueNDRangeKernel of ${kernel.name} on "${this.name}"`, error, launchHints[error])
    return this.session.commands.add(waits.event, this.backlog)
  }

  write(buffer: unknown, host: unknown, options?: api.Transfer) {
    return this.transfer(false, buffer, host, options) as Enqueued
  }

  read(buffer: unknown, host: unknown, options?: api.Transfer) {
    return this.transfer(true, buffer, host, options) as Enqueued
  }

  writeRect(buffer: unknown, host: unknown, options?: api.RectTransfer) {
    return this.transferRect('clEnqueueWriteBufferRect', buffer, host, options!) as Enqueued
  }

  readRect(buffer: unknown, host: unknown, options?: api.RectTransfer) {
    return this.transferRect('clEnqueueReadBufferRect', buffer, host, options!) as Enqueued
  }

  copy(source: api.Buffer, target: api.Buffer, options: api.Copy = noOptions): Event {
    const [from, to] = this.pair(source, target)
    requireKnown('copy', options)
    const { sourceOffset = 0, targetOffset = 0, length = Math.max(0, from.length - sourceOffset) } = options
    requireWithin(from, sourceOffset, length)
    requireWithin(to, targetOffset, length)
    const words = [from.handle, to.handle, ...[sourceOffset, targetOffset, length].map((n) => n * from.elementBytes)]
    return this.enqueue('clEnqueueCopyBuffer', options, words)
  }

  copyRect(source: api.Buffer, target: api.Buffer, options: api.RectCopy): Event {
    const [from, to] = this.pair(source, target)
    requireKnown('copyRect', options)
    const region = regionOf(options?.region, from.elementBytes)
    const a = sideOf(from, from.elementBytes, options.region, options.source)
    const b = sideOf(to, from.elementBytes, options.region, options.target)
    const values = [from.handle, to.handle, a.origin, b.origin, region, ...a.pitches, ...b.pitches]
    return this.enqueue('clEnqueueCopyBufferRect', options, values.flat(), values.map(asArgument))
  }

  fill(
    target: api.Buffer,
    pattern: number | bigint | readonly (number | bigint)[],
    options: api.Range = noOptions,
  ): Event {
    const buffer = usable(this.session, target)
    requireKnown('fill', options)
    const range = bytesOf(buffer, options)
    const bytes = arrayOf(buffer.type, [pattern].flat())
    const values = [buffer.handle, bytes, bytes.byteLength, ...range]
    return this.enqueue('clEnqueueFillBuffer', options, [buffer.handle, ...range], values)
  }

  map = ((target: unknown, options: api.MapRange & MaybeBlocking = noOptions) => {
    requireKnown('map', options)
    if (!options.blocking) return this.mapHere(usable(this.session, target), options)
    const { values, mapped } = this.beginMap(usable(this.session, target), options)
    return this.session.block('clEnqueueMapBuffer', values, mapped)
  }) as api.Queue['map']

  /** Maps without letting other threads run, even if it blocks. */
  mapHere<A extends api.Elements>(buffer: DeviceBuffer<A>, options: api.MapRange & MaybeBlocking): Mapping<A> {
    const { values, mapped } = this.beginMap(buffer, options)
    // Only a `return` record has room for a pointer that arrives after the call is in the file.
    this.session.notes.enterBlocking()
    return mapped(this.session.driver.clEnqueueMapBuffer(...values))
  }

  unmap(mapping: api.Mapping, options: api.After = noOptions): Event {
    if (!(mapping instanceof Mapping)) throw new Error(`unmap takes what map returned, not ${shown(mapping)}.`)
    requireKnown('unmap', options)
    const event = this.enqueue('clEnqueueUnmapMemObject', options, [mapping.buffer.handle, mapping.address])
    mapping.owner.gone = true
    this.mappings.delete(mapping)
    return event
  }

  marker(options: api.After = noOptions): Event {
    requireKnown('marker', options)
    return this.enqueue('clEnqueueMarkerWithWaitList', options, [])
  }

  barrier(options: api.After = noOptions): Event {
    requireKnown('barrier', options)
    return this.enqueue('clEnqueueBarrierWithWaitList', options, [])
  }

  flush(): void {
    const notes = this.session.call(Api.clFlush, this.number)
    notes.word(this.handle)
    notes.enter()
    const error = this.session.driver.clFlush(this.handle)
    notes.exit(error, 0)
    if (error !== 0) throw failure(`clFlush of "${this.name}"`, error)
  }

  finish(): Promise<void> {
    const { session } = this
    const { thread, commands } = session
    const enqueued = commands.count
    session.call(Api.clFinish, this.number).word(this.handle)
    return session.block('clFinish', [this.handle], (error) => {
      session.notes.returned(thread.id, error, 0)
      if (error !== 0) throw failure(`clFinish of "${this.name}"`, error)
      commands.collectBelow(this.backlog, enqueued)
    })
  }

  /** Unmaps, unrecorded, what the workload left mapped: some drivers never free a buffer that is released so. */
  unmapRest(): void {
    const { driver } = this.session
    for (const mapping of this.mappings) {
      if (mapping.owner.gone || mapping.buffer.released) continue
      driver.clEnqueueUnmapMemObject(this.handle, mapping.buffer.handle, mapping.address, 0, 0, 0)
      mapping.owner.gone = true
    }
    driver.clFinish(this.handle)
  }

  private transfer(
    reads: boolean,
    target: unknown,
    memory: unknown,
    options: api.Transfer & MaybeBlocking = noOptions,
  ) {
    const { session } = this
    const { notes, driver } = session
    const buffer = usable(session, target)
    const host = hostMemoryOf(memory)
    requireKnown('write or read', options)
    const { offset = 0, after, blocking = false } = options
    requireSameType(buffer, host)
    requireWithin(buffer, offset, host.length)
    const { address } = host
    const from = offset * buffer.elementBytes
    const size = host.length * buffer.elementBytes
    const name = reads ? 'clEnqueueReadBuffer' : 'clEnqueueWriteBuffer'
    const waits = this.begin(reads ? Api.clEnqueueReadBuffer : Api.clEnqueueWriteBuffer, after, blocking)
    notes.word(buffer.handle)
    notes.word(from)
    notes.word(size)
    notes.word(address)
    if (blocking) return this.block(name, [buffer.handle, 1, from, size, address], waits, host)
    notes.enter()
    const call = reads ? driver.clEnqueueReadBuffer : driver.clEnqueueWriteBuffer
    const error = call(this.handle, buffer.handle, 0, from, size, address, waits.count, waits.list, waits.made)
    if (host !== memory) session.commands.borrowed.set(session.commands.count, host)
    return this.exit(name, error, waits)
  }

  private transferRect(name: DriverCall, target: unknown, memory: unknown, options: api.RectTransfer & MaybeBlocking) {
    const { session } = this
    const [buffer, host] = [usable(session, target), hostMemoryOf(memory)]
    requireSameType(buffer, host)
    requireKnown('writeRect or readRect', options)
    const region = regionOf(options?.region, buffer.elementBytes)
    const a = sideOf(buffer, buffer.elementBytes, options.region, options.buffer)
    const b = sideOf(host, buffer.elementBytes, options.region, options.host)
    const place = [a.origin, b.origin, region, ...a.pitches, ...b.pitches, host.address]
    const words = [buffer.handle, ...place.flat()]
    const values = [buffer.handle, options.blocking ? 1 : 0, ...place.map(asArgument)]
    if (!options.blocking) {
      session.commands.borrowed.set(session.commands.count, host)
      return this.enqueue(name, options, words, values)
    }
    const waits = this.begin(Api[name], options.after, true)
    for (const word of words) session.notes.word(word)
    return this.block(name, values, waits, host)
  }

  private beginMap<A extends api.Elements>(buffer: DeviceBuffer<A>, options: api.MapRange & MaybeBlocking) {
    const { session } = this
    const { thread, notes, commands } = session
    const [offset, size] = bytesOf(buffer, options)
    const flags = oneOf(mapFlags, options.access ?? 'read-write', '"access"')
    const [error, blocking] = [new Int32Array(1), Boolean(options.blocking)]
    const waits = this.begin(Api.clEnqueueMapBuffer, options.after, blocking)
    for (const word of [buffer.handle, flags, offset, size, 0]) notes.word(word)
    const values = [this.handle, buffer.handle, Number(blocking), flags, offset, size, ...tail(waits), error]
    const earlier = commands.count
    const mapped = (pointer: number) => {
      notes.returned(thread.id, error[0], error[0] === 0 ? commands.nextId : 0, pointer)
      const event = this.made('clEnqueueMapBuffer', error[0], waits)
      if (blocking) commands.collectThrough(event, earlier)
      const mapping = new Mapping(buffer, size / buffer.elementBytes, pointer, event)
      this.mappings.add(mapping)
      return mapping
    }
    return { values, mapped }
  }

  private enqueue(name: DriverCall, { after }: api.After, words: number[], values: DriverArgument[] = words): Event {
    const { notes, driver, commands } = this.session
    const waits = this.begin(Api[name], after, false)
    for (const word of words) notes.word(word)
    if (words.length === 0) commands.keepListed(waits)
    notes.enter()
    return this.exit(name, driver[name](this.handle, ...values, ...tail(waits)), waits)
  }

  private block(name: DriverCall, values: DriverArgument[], waits: WaitList, host: HostMemory): Promise<Event> {
    const { session } = this
    const { thread, notes, commands } = session
    const earlier = commands.count
    return session.block(name, [this.handle, ...values, ...tail(waits)], (error) => {
      notes.returned(thread.id, error, error === 0 ? commands.nextId : 0)
      commands.borrowed.set(commands.count, host)
      const event = this.made(name, error, waits)
      commands.collectThrough(event, earlier)
      return event
    })
  }

  /** Checks the wait list, then begins the record with what every enqueue has. */
  private begin(api: number, after: api.After['after'], blocking: boolean): WaitList {
    const { thread } = this.session
    const { waits } = thread
    waits.fill(this.session, after)
    const notes = this.session.call(api, this.number, thread)
    notes.word(this.handle)
    notes.pair(blocking ? EnqueueFlag.blocking : 0, 0)
    notes.pair(waits.ids.length, 0)
    for (const id of waits.ids) notes.pair(id, 0)
    return waits
  }

  private exit(name: DriverCall, error: number, waits: WaitList): Event {
    this.session.notes.exit(error, error === 0 ? this.session.commands.nextId : 0)
    return this.made(name, error, waits)
  }

  private made(name: DriverCall, error: number, waits: WaitList): Event {
    if (error !== 0) throw failure(`${name} on "${this.name}"`, error)
    return this.session.commands.add(waits.event, this.backlog)
  }

  /** Adds three sizes to the record. The driver reads them there; returns their address, or 0 for none. */
  private sizes(sizes: api.Sizes | undefined): number {
    const { notes } = this.session
    const address = notes.address + notes.at * 4
    for (let axis = 0; axis < 3; axis++) {
      notes.word(typeof sizes === 'object' ? (sizes[axis] ?? 0) : axis === 0 ? (sizes ?? 0) : 0)
    }
    return sizes === undefined ? 0 : address
  }

  private pair(source: unknown, target: unknown): [DeviceBuffer, DeviceBuffer] {
    const [from, to] = [usable(this.session, source), usable(this.session, target)]
    requireSameType(from, to)
    return [from, to]
  }
}

const tail = (waits: WaitList): DriverArgument[] => [waits.count, waits.list, waits.made]

const asArgument = (value: number | readonly number[]) => (typeof value === 'number' ? value : sizeArray(value))

function bytesOf(
  buffer: DeviceBuffer,
  { offset = 0, length = Math.max(0, buffer.length - offset) }: api.Range,
): number[] {
  requireWithin(buffer, offset, length)
  return [offset * buffer.elementBytes, length * buffer.elementBytes]
}
