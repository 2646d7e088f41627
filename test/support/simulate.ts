import { SimulatedDevice } from './simulated-device.ts'
import { ingested, TestStream } from './stream.ts'

export const MiB = 1 << 20
const callNs = 1000
/** The device's clock counts from 1970, as NVIDIA's does. */
const deviceEpoch = 1_800_000_000_000_000_000n
const memoryFlags = { writeOnly: 2, readOnly: 4, useHost: 8, allocHost: 16, filled: 32 }
const mapFlags = { read: 1, write: 2, 'read-write': 3 }

class BlockedForever extends Error {
  constructor(stoppedAt) {
    super('The simulated program hangs.')
    this.stoppedAt = stoppedAt
  }
}

/**
 * Runs a small OpenCL program on a simulated driver, and returns its trace as the real ingest reads it.
 *
 *     const trace = simulate((cl) => {
 *       const [upload, compute] = [cl.queue('upload'), cl.queue('compute')]
 *       const [input, output] = [cl.buffer('input'), cl.buffer('output')]
 *       const sent = upload.write(input, { ms: 2 })
 *       upload.flush()
 *       compute.run('scale', { reads: [input], writes: [output], after: [sent], ms: 3 })
 *       compute.read(output, { blocking: true })
 *     })
 *
 * An enqueue returns its event, whose `id` is the command's. Kernels and transfers take `ms` (1) on one engine for
 * compute and one for each direction; a call takes 1 µs, or `hostMs`. A wait that cannot end stops the program, and the
 * recording stops `hangMs` (15,000) later.
 *
 * Options: `needsFlush` (nothing runs until flushed), `oneEngine`, `serialQueues` (an out-of-order queue runs one
 * command at a time), `concurrentKernels`, `latencyNs` (from ready to START), `device` (fields of its description),
 * and `stamps(stamps, id)`, which returns what the driver reports in place of `{ queued, submit, start, end }`.
 */
export function simulate(program, options = {}) {
  const cl = new Program(options)
  let stoppedAt
  try {
    program(cl)
  } catch (error) {
    if (!(error instanceof BlockedForever)) throw error
    stoppedAt = error.stoppedAt
  }
  cl.reportTimes(stoppedAt ?? Infinity)
  return ingested(cl.stream, stoppedAt)
}

class Program {
  /** For anything that has no method here. */
  stream = new TestStream()
  commands = []
  #options
  #handle = 0x10000
  #address = 2 ** 40
  #thread = this.stream.pid
  #threads = new Map()
  #kernels = new Map()
  #sites = new Set()
  #staging

  constructor(options) {
    this.#options = options
    this.device = new SimulatedDevice(options)
    this.hangNs = (options.hangMs ?? 15_000) * 1e6
  }

  newHandle() {
    return (this.#handle += 16)
  }

  /** Any call, by its name. `line` gives it a place in main.c. */
  call(api, { line, hostMs, ...fields } = {}) {
    if (line && !this.#sites.has(line)) this.stream.describe('site', line, { file: 'main.c', line })
    this.#sites.add(line)
    const exit = this.stream.now + (hostMs === undefined ? callNs : Math.round(hostMs * 1e6))
    this.stream.call(api, { thread: this.#thread, exit, site: line ?? 0, ...fields })
  }

  /** A call that returns once `events` have ended. */
  block(api, fields, events) {
    const enter = this.stream.now
    this.call(api, { ...fields, exit: 0, result: 0, pointer: 0 })
    const endedAt = this.device.runUntilEnded(events)
    if (endedAt === Infinity) throw new BlockedForever(enter + this.hangNs)
    const { result, pointer } = fields
    this.stream.return({ thread: this.#thread, exit: Math.max(enter, endedAt) + callNs, result, pointer })
  }

  /** `device` is a number: each has its own engines. */
  queue(name, { outOfOrder = false, device = 0 } = {}) {
    const handle = this.newHandle()
    const description = { id: device, name: `GPU ${device}`, type: 'gpu', ...this.#options.device }
    this.stream.describe('device', device + 1, description)
    this.call('clCreateCommandQueue', { device: device + 1, properties: 2 | Number(outOfOrder), result: handle })
    if (name) this.stream.describe('label', handle, { name })
    return new Queue(this, handle, outOfOrder, device)
  }

  /** Flags: `readOnly`, `writeOnly`, `allocHost`, `filled` (CL_MEM_COPY_HOST_PTR), and `useHost` with its host memory. */
  buffer(name, { size = MiB, handle = this.newHandle(), ...wanted } = {}) {
    const flags = Object.entries(memoryFlags).reduce((bits, [flag, bit]) => (wanted[flag] ? bits | bit : bits), 0)
    this.call('clCreateBuffer', { flags, size, host: wanted.useHost ?? 0, result: handle })
    if (name) this.stream.describe('label', handle, { name })
    return { handle, size }
  }

  subBuffer(name, parent, offset, size) {
    const handle = this.newHandle()
    this.call('clCreateSubBuffer', { parent: parent.handle, offset, size, result: handle })
    if (name) this.stream.describe('label', handle, { name })
    return { handle, size }
  }

  /** The address of 4 GiB of pageable memory. `queue.pinnedMemory()` gives pinned memory. */
  hostMemory() {
    return (this.#address += 2 ** 32)
  }

  /** For a transfer that names no `host`: memory of its own, known as neither pinned nor pageable, with no command. */
  staging(size) {
    if (!this.#staging) this.buffer('', { size: 2 ** 39, useHost: (this.#staging = 2 ** 39) })
    return (this.#staging += size) - size
  }

  /** The one kernel object of this name and these parameters, unless `fresh`. */
  kernel(name, parameters, { fresh = false } = {}) {
    const key = [name, ...parameters].join()
    if (fresh || !this.#kernels.has(key)) {
      this.#kernels.set(key, { handle: this.newHandle() })
      this.stream.kernel(this.#kernels.get(key).handle, name, parameters)
    }
    return this.#kernels.get(key)
  }

  /** `value` is a buffer, or a number for a `uint`. */
  setArgument(kernel, index, value, fields = {}) {
    const argument = value.handle ? { size: 8, value: [value.handle] } : { size: 4, value: [value] }
    this.call('clSetKernelArg', { kernel: kernel.handle, index, ...argument, ...fields })
  }

  wait(events, fields = {}) {
    for (const { queue } of events) if (queue) this.device.flush(queue, this.stream.now)
    this.block('clWaitForEvents', { events: events.map(({ handle }) => handle), ...fields }, events)
  }

  /** Polls in a loop until the event has ended. */
  poll(event) {
    const endedAt = this.device.runUntilEnded([event])
    const exit = endedAt < Infinity ? endedAt : this.stream.now + this.hangNs
    if (exit > this.stream.now) this.call('clGetEventInfo', { event: event.handle, result: 1, exit })
    if (endedAt === Infinity) throw new BlockedForever(exit)
    this.call('clGetEventInfo', { event: event.handle, result: 0 })
  }

  /** `event.set(status = 0)` completes it. */
  userEvent(fields = {}) {
    const event = { handle: this.newHandle() }
    this.call('clCreateUserEvent', { result: event.handle, ...fields })
    event.set = (status = 0) => {
      event.end = this.stream.now
      this.call('clSetUserEventStatus', { event: event.handle, status: status >>> 0 })
    }
    return event
  }

  release(event) {
    this.call('clReleaseEvent', { event: event.handle })
  }

  /** Registers a callback, lets time pass until the event has ended, and runs it on the driver's thread. */
  callback(event, body = () => {}) {
    this.call('clSetEventCallback', { event: event.handle })
    const endedAt = this.device.runUntilEnded([event])
    if (endedAt === Infinity) throw new BlockedForever(this.stream.now + this.hangNs)
    this.stream.now = Math.max(this.stream.now, endedAt)
    this.thread('driver', () => {
      this.call('callback', { event: event.handle, exit: 0 })
      body()
      this.stream.return({ thread: this.#thread })
    })
  }

  /** Makes the calls of `body` on the named thread. Threads share one clock, so the test spells out how they interleave. */
  thread(name, body) {
    if (!this.#threads.has(name)) {
      this.#threads.set(name, 100 + this.#threads.size)
      this.stream.describe('thread', this.#threads.get(name), { name })
    }
    const outer = this.#thread
    this.#thread = this.#threads.get(name)
    const result = body()
    this.#thread = outer
    return result
  }

  /** The host does something else. */
  sleep(ms) {
    this.stream.now += Math.round(ms * 1e6)
  }

  region(name, body, { measured = true } = {}) {
    this.stream.beginRegion(name, { thread: this.#thread, measured })
    const result = body()
    this.stream.endRegion({ thread: this.#thread })
    return result
  }

  reportTimes(stoppedAt) {
    this.device.runUntil(stoppedAt)
    const { stamps: distort = (stamps) => stamps } = this.#options
    for (const { id, handle, enqueuedAt, submit, start, end, skipped } of this.commands) {
      if (skipped) continue
      if (end < Infinity && end <= stoppedAt) {
        const times = Object.entries({ queued: enqueuedAt, submit, start, end })
        const stamps = Object.fromEntries(times.map(([name, time]) => [name, deviceEpoch + BigInt(time)]))
        this.stream.times(handle, distort(stamps, id))
      } else this.stream.times(handle, { status: start !== undefined ? 1 : submit !== undefined ? 2 : 3 })
    }
  }
}

/**
 * Every enqueue takes `after`, `ms`, `hostMs`, `line`, `eventTaken`, `skipped` (it gets no times), and `holdsHost` (it returns only when the command
 * has ended, though it is not blocking). Transfers take `offset`, `size`, `host` and `blocking`.
 */
class Queue {
  #cl
  #outOfOrder
  #commands = []

  constructor(cl, handle, outOfOrder, device) {
    this.#cl = cl
    this.#outOfOrder = outOfOrder
    this.handle = handle
    this.device = device
  }

  /** Any enqueue, by its name. */
  enqueue(api, engine, { after = [], ms = engine ? 1 : 0, holdsHost = false, ...fields } = {}) {
    const cl = this.#cl
    const waits = after.filter(Boolean)
    const drains = !engine && waits.length === 0
    const inQueue = this.#outOfOrder
      ? this.#commands.filter(({ barrier }) => barrier || drains)
      : this.#commands.slice(-1)
    const command = {
      id: cl.commands.length,
      handle: fields.result ?? cl.newHandle(),
      queue: this,
      engine,
      ns: Math.round(ms * 1e6),
      follows: [...inQueue, ...waits],
      barrier: api.includes('Barrier'),
      skipped: fields.skipped,
      enqueuedAt: cl.stream.now + callNs / 2,
    }
    cl.commands.push(command)
    this.#commands.push(command)
    cl.device.add(command)
    const call = { ...fields, queue: this.handle, waits: waits.map(({ handle }) => handle), result: command.handle }
    if (fields.blocking || holdsHost) {
      cl.device.flush(this, command.enqueuedAt)
      cl.block(api, call, [command])
    } else cl.call(api, call)
    return command
  }

  #transfer(api, engine, buffer, { offset = 0, size = buffer.size - offset, ...options } = {}) {
    const host = options.host ?? (/Read|Write/.test(api) ? this.#cl.staging(size) : 0)
    return this.enqueue(api, engine, { memory: buffer.handle, offset, size, ...options, host })
  }

  write(buffer, options = {}) {
    return this.#transfer('clEnqueueWriteBuffer', 'to device', buffer, options)
  }

  read(buffer, options = {}) {
    return this.#transfer('clEnqueueReadBuffer', 'from device', buffer, options)
  }

  fill(buffer, options = {}) {
    return this.#transfer('clEnqueueFillBuffer', 'within device', buffer, options)
  }

  copy(source, target, options = {}) {
    const fields = { source: source.handle, target: target.handle, size: Math.min(source.size, target.size) }
    return this.enqueue('clEnqueueCopyBuffer', 'within device', { ...fields, ...options })
  }

  /** `rights` is `read`, `write` or `read-write`. The event has the `pointer`, and is what `unmap` takes. */
  map(buffer, rights, options = {}) {
    const fields = { mapFlags: mapFlags[rights], pointer: this.#cl.hostMemory(), ...options }
    const event = this.#transfer('clEnqueueMapBuffer', 'from device', buffer, fields)
    return Object.assign(event, { buffer, pointer: fields.pointer })
  }

  unmap({ buffer, pointer }, options = {}) {
    return this.enqueue('clEnqueueUnmapMemObject', 'to device', { memory: buffer.handle, pointer, ...options })
  }

  /** The address of pinned memory, by way of a blocking map that takes no time. */
  pinnedMemory(size = 2 ** 32) {
    return this.map(this.#cl.buffer('', { size, allocHost: true }), 'read-write', { blocking: true, ms: 0 }).pointer
  }

  /** `reads` become const arguments and `writes` plain ones; `values` are scalars. Also takes `offset` and `global`. */
  run(name, { reads = [], writes = [], values = [], ...options } = {}) {
    const kernel = this.#cl.kernel(name, [
      ...reads.map((_, i) => `global const float* in${i}`),
      ...writes.map((_, i) => `global float* out${i}`),
      ...values.map((_, i) => `uint value${i}`),
    ])
    for (const [index, value] of [...reads, ...writes, ...values].entries()) this.#cl.setArgument(kernel, index, value)
    return this.launch(kernel, options)
  }

  /** Enqueues a `cl.kernel()` with the arguments that it has. */
  launch(kernel, { global = MiB / 4, ...options } = {}) {
    return this.enqueue('clEnqueueNDRangeKernel', 'compute', {
      kernel: kernel.handle,
      dimensions: 1,
      global,
      ...options,
    })
  }

  marker(options = {}) {
    return this.enqueue('clEnqueueMarkerWithWaitList', null, options)
  }

  barrier(options = {}) {
    return this.enqueue('clEnqueueBarrierWithWaitList', null, options)
  }

  flush(fields = {}) {
    this.#cl.device.flush(this, this.#cl.stream.now + callNs / 2)
    this.#cl.call('clFlush', { queue: this.handle, ...fields })
  }

  finish(fields = {}) {
    this.#cl.device.flush(this, this.#cl.stream.now + callNs / 2)
    this.#cl.block('clFinish', { queue: this.handle, ...fields }, this.#commands)
  }
}
