import { failure } from '../../opencl/driver.ts'
import { Api } from '../../stream/format.ts'
import type * as api from '../api.ts'
import { bytesOf, copy, copyRect, fill } from './buffer-commands.ts'
import { CommandBuffer } from './command-buffer.ts'
import type { Event } from './events.ts'
import { launchHints, prepareLaunch, requireKernel } from './launch.ts'
import { hostMemoryOf, mapFlagsOf, Mapping, requireSameType, usable, type DeviceBuffer } from './memory.ts'
import { requireKnown } from './options.ts'
import { regionOf, sideOf } from './rectangles.ts'
import type { DriverCall } from './session.ts'
import { requireWithin, shown } from './values.ts'
import { Enqueuer, tail, type Enqueued, type MaybeBlocking } from './enqueuer.ts'
import { copyImage, fillImage, transferImage } from './images.ts'
import { copySvm, fillSvm, mapSvm, unmapSvm } from './svm.ts'

const noOptions = {}

/** The hot methods (`run`, `read`, `write`) spell their records out; the others go through `enqueue`. */
export class Queue extends Enqueuer implements api.Queue {
  private readonly mappings = new Set<Mapping>()

  run(kernel: api.Kernel, launch: api.Launch): Event {
    requireKernel(kernel)
    const { notes, driver } = this.session
    const dimensions = prepareLaunch(this.session, kernel, launch)
    const { global, local, offset, after } = launch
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

  copy(source: unknown, target: unknown, options?: api.Copy): Event {
    return copy(this, source, target, options)
  }

  copyRect(source: unknown, target: unknown, options: api.RectCopy): Event {
    return copyRect(this, source, target, options)
  }

  fill(target: unknown, pattern: api.Pattern, options?: api.Range): Event {
    return fill(this, target, pattern, options)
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

  writeImage(image: unknown, host: unknown, options?: api.ImageArea) {
    return transferImage(this, 'clEnqueueWriteImage', image, host, options)
  }

  readImage(image: unknown, host: unknown, options?: api.ImageArea) {
    return transferImage(this, 'clEnqueueReadImage', image, host, options)
  }

  copyImage(source: unknown, target: unknown, options?: api.ImageCopy): Event {
    return copyImage(this, source, target, options)
  }

  fillImage(image: unknown, color: readonly number[], options?: api.ImageArea): Event {
    return fillImage(this, image, color, options)
  }

  copySvm(source: unknown, target: unknown, options?: api.After) {
    return copySvm(this, source, target, options)
  }

  fillSvm(memory: unknown, pattern: api.Pattern, options?: api.After): Event {
    return fillSvm(this, memory, pattern, options)
  }

  mapSvm(memory: unknown, options?: api.MapAccess) {
    return mapSvm(this, memory, options)
  }

  unmapSvm(memory: unknown, options?: api.After): Event {
    return unmapSvm(this, memory, options)
  }

  commandBuffer(): CommandBuffer {
    return new CommandBuffer(this, this.found)
  }

  replay(buffer: unknown, options: api.After = noOptions): Event {
    if (!(buffer instanceof CommandBuffer)) throw new Error(`replay takes a command buffer, not ${shown(buffer)}.`)
    requireKnown('replay', options)
    const { session } = this
    session.requireOwn(buffer, 'command buffer')
    if (buffer.queue !== this) throw new Error(`Only "${buffer.queue.name}" can replay its command buffer.`)
    if (!buffer.isFinal) throw new Error("Call the command buffer's finalize() before it is replayed.")
    const waits = this.begin(Api.clEnqueueCommandBufferKHR, options.after, false)
    session.notes.word(buffer.handle)
    session.notes.enter()
    if (buffer.startsAtMarker) session.commands.markStart(this.handle, this.backlog, waits)
    return this.exit('clEnqueueCommandBufferKHR', buffer.driver.enqueue(buffer.handle, ...tail(waits)), waits)
  }

  marker(options: api.After = noOptions): Event {
    requireKnown('marker', options)
    return this.enqueue('clEnqueueMarkerWithWaitList', options, [])
  }

  barrier(options: api.After = noOptions): Event {
    requireKnown('barrier', options)
    return this.enqueue('clEnqueueBarrierWithWaitList', options, [])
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
    const values = [buffer.handle, options.blocking ? 1 : 0, ...place]
    return this.transferWith(host, name, options, words, values)
  }

  private beginMap<A extends api.Elements>(buffer: DeviceBuffer<A>, options: api.MapRange & MaybeBlocking) {
    const { session } = this
    const { thread, notes, commands } = session
    const [offset, size] = bytesOf(buffer, options)
    const flags = mapFlagsOf(options.access)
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

  /** Adds three sizes to the record. The driver reads them there; returns their address, or 0 for none. */
  private sizes(sizes: api.Sizes | undefined): number {
    const { notes } = this.session
    const address = notes.address + notes.at * 4
    for (let axis = 0; axis < 3; axis++) {
      notes.word(typeof sizes === 'object' ? (sizes[axis] ?? 0) : axis === 0 ? (sizes ?? 0) : 0)
    }
    return sizes === undefined ? 0 : address
  }
}
