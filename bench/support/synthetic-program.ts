import { randomLcg } from 'd3'
import { TraceBuilder } from '../../src/core/trace/builder.ts'
import { Given } from '../../src/core/trace/stamps.ts'
import { ArgumentTag } from '../../src/core/trace/launch.ts'
import { Access, CommandFlag, Kind, MemoryType, none, Role } from '../../src/core/trace/model.ts'

// High halves of the two clocks. The device's counts from 1970 like NVIDIA's, beyond what a number holds exactly.
const deviceEpoch = 418_000_000
const hostEpoch = 1000
const hostMemory = 0
const stamps = ['queued', 'submit', 'start', 'end', 'complete', 'hostEnter', 'hostExit'] as const
const everyStamp = stamps.reduce((bits, stamp) => bits | Given[stamp], 0)

export interface SyntheticQueue {
  readonly index: number
  readonly device: number
  readonly inOrder: boolean
  /** When its last command ends. */
  endNs: number
}

export interface Bytes {
  readonly memory: number
  readonly offset: number
  readonly size: number
}

export interface SyntheticKernel {
  readonly object: number
  readonly name: number
  readonly typicalNs: number
  /** The launch of each pair of buffers, by input and then output. */
  readonly launches: Map<number, Map<number, number>>
}

/** A host thread and the devices that it drives: each has an engine for each direction and some for kernels. */
export class SyntheticProgram {
  readonly builder = new TraceBuilder()
  readonly random: () => number
  readonly #limit: number
  readonly #queues: SyntheticQueue[] = []
  /** When each engine is next free: to the device, from it, then kernels. */
  readonly #engines: Float64Array[] = []
  readonly #names = {
    write: this.builder.intern('clEnqueueWriteBuffer'),
    read: this.builder.intern('clEnqueueReadBuffer'),
    launch: this.builder.intern('clEnqueueNDRangeKernel'),
    flush: this.builder.intern('clFlush'),
    finish: this.builder.intern('clFinish'),
  }
  readonly #endsNs: number[] = []
  #nowNs = 1000
  #nextAddress = 2 ** 40
  #rawColumns: object | undefined
  #halves: Uint32Array[] = []

  /** Commands past `limit` are dropped, so that a loop may stop anywhere. */
  constructor(limit: number, seed: number) {
    this.#limit = limit
    this.random = randomLcg(seed)
    const { builder } = this
    Object.assign(builder.has, { waitLists: true, buffers: true, synchronization: true, everyCall: true })
    builder.hostOrigin = BigInt(hostEpoch) << 32n
    builder.processes.push({ pid: 4242, name: 'synthetic' })
    builder.threads.push({ name: 'main', process: 0 })
    this.#addMemory(MemoryType.host, '', 2 ** 48)
  }

  get full(): boolean {
    return this.builder.tables.commands.length >= this.#limit
  }

  device(kernelEngines = 1): number {
    const index = this.#engines.push(new Float64Array(2 + kernelEngines)) - 1
    this.builder.devices.push({ id: `synthetic-${index}`, name: `Synthetic GPU ${index}`, type: 'gpu' })
    return index
  }

  queue(name: string, device: number, order: 'in-order' | 'out-of-order' = 'in-order'): SyntheticQueue {
    const index = this.builder.queues.push({ name, device, process: 0, order }) - 1
    return (this.#queues[index] = { index, device, inOrder: order === 'in-order', endNs: 0 })
  }

  buffer(name: string, size: number): Bytes {
    return { memory: this.#addMemory(MemoryType.buffer, name, size), offset: 0, size }
  }

  /** The address of fresh, pinned host memory. */
  allocate(size: number): number {
    return (this.#nextAddress += size) - size
  }

  /** Reads one buffer and writes another. */
  kernel(name: string, typicalNs: number): SyntheticKernel {
    const { signatures, tables } = this.builder
    const object = tables.kernels.add()
    tables.kernels.columns.signature[object] = signatures.length
    const parameters = [
      { name: 'input', type: 'float*', space: 'global', access: 'read' },
      { name: 'output', type: 'float*', space: 'global', access: 'write' },
    ] as const
    signatures.push({ name, parameters })
    return { object, name: this.builder.intern(name), typicalNs, launches: new Map() }
  }

  write(queue: SyntheticQueue, target: Bytes, address: number, after: readonly number[] = []): number {
    return this.#transfer(Kind.write, queue, target, address, after)
  }

  read(queue: SyntheticQueue, source: Bytes, address: number, after: readonly number[] = []): number {
    return this.#transfer(Kind.read, queue, source, address, after)
  }

  run(
    queue: SyntheticQueue,
    kernel: SyntheticKernel,
    input: Bytes,
    output: Bytes,
    after: readonly number[] = [],
    engine = 0,
  ): number {
    if (this.full) return none
    const { builder } = this
    const command = builder.addCommand(Kind.kernel, queue.index, kernel.name)
    builder.tables.commands.columns.detail[command] = this.#launch(kernel, input, output)
    builder.addAccess(Access.read | Access.somewhere, input.memory, 0, input.size)
    builder.addAccess(Access.write | Access.somewhere, output.memory, 0, output.size)
    return this.#schedule(command, queue, this.#names.launch, 2 + engine, kernel.typicalNs, after)
  }

  /** The host does something else. */
  pause(ns: number): void {
    this.#nowNs += Math.round(ns)
  }

  flushAll(): void {
    for (const { index } of this.#queues) this.#call(Role.flush, this.#names.flush, this.#nowNs + 300, index)
  }

  finishAll(): void {
    this.flushAll()
    for (const { index, endNs } of this.#queues) {
      this.#call(Role.finish, this.#names.finish, Math.max(this.#nowNs, endNs) + 900, index)
    }
  }

  #transfer(
    kind: number,
    queue: SyntheticQueue,
    { memory, offset, size }: Bytes,
    address: number,
    after: readonly number[],
  ): number {
    if (this.full) return none
    const { builder } = this
    const writes = kind === Kind.write
    const name = writes ? this.#names.write : this.#names.read
    const command = builder.addCommand(kind, queue.index, name)
    builder.tables.commands.columns.bytes[command] = size
    builder.tables.commands.columns.flags[command] = CommandFlag.pinned
    builder.addAccess(writes ? Access.write : Access.read, memory, offset, offset + size)
    builder.addAccess(writes ? Access.read : Access.write, hostMemory, address, address + size)
    return this.#schedule(command, queue, name, writes ? 0 : 1, 2000 + size / (writes ? 50 : 46), after)
  }

  #schedule(
    command: number,
    queue: SyntheticQueue,
    api: number,
    engine: number,
    typicalNs: number,
    after: readonly number[],
  ): number {
    const { builder, random } = this
    const columns = builder.tables.commands.columns
    const enterNs = this.#nowNs
    const exitNs = enterNs + 900 + Math.floor(random() * 600)
    columns.call[command] = this.#call(Role.enqueue, api, exitNs, command)

    const engines = this.#engines[queue.device]
    let readyNs = Math.max(exitNs + 2000, engines[engine], queue.inOrder ? queue.endNs : 0)
    for (const event of after) {
      if (event === none) continue
      builder.addWait(event)
      readyNs = Math.max(readyNs, this.#endsNs[event])
    }
    const startNs = readyNs + 200 + Math.floor(random() * 200)
    const outlier = random() < 1e-4 ? 40 : 1
    const endNs = startNs + Math.round(typicalNs * (0.9 + 0.1 * (random() + random())) * outlier)
    this.#endsNs.push((engines[engine] = endNs))
    queue.endNs = Math.max(queue.endNs, endNs)

    const { halves } = builder.tables.commands
    if (halves !== this.#rawColumns) this.#halves = stamps.map((stamp) => halves[stamp])
    this.#rawColumns = halves
    columns.given[command] = everyStamp
    this.#stamp(0, command, deviceEpoch, enterNs + 100 + Math.floor(random() * 700))
    this.#stamp(1, command, deviceEpoch, exitNs + 500)
    this.#stamp(2, command, deviceEpoch, startNs)
    this.#stamp(3, command, deviceEpoch, endNs)
    this.#stamp(4, command, deviceEpoch, endNs)
    this.#stamp(5, command, hostEpoch, enterNs)
    this.#stamp(6, command, hostEpoch, exitNs)
    return command
  }

  #stamp(stamp: number, command: number, epoch: number, ns: number): void {
    this.#halves[stamp][2 * command] = ns
    this.#halves[stamp][2 * command + 1] = epoch + Math.floor(ns / 2 ** 32)
  }

  #call(role: number, name: number, exitNs: number, target: number): number {
    const call = this.builder.addCall(role, name, 0, this.#nowNs, exitNs, target)
    this.#nowNs = exitNs + 150
    return call
  }

  #launch(kernel: SyntheticKernel, input: Bytes, output: Bytes): number {
    const byOutput = kernel.launches.get(input.memory) ?? new Map<number, number>()
    const known = byOutput.get(output.memory)
    if (known !== undefined) return known
    const sizes = [0, 0, output.size / 4, 0, 0, 0]
    const words = [kernel.object, 1, 2, ...sizes, ArgumentTag.memory, input.memory, ArgumentTag.memory, output.memory]
    const { launches } = this.builder.tables
    const launch = launches.add(words.length)
    launches.columns.word.set(words, launch)
    kernel.launches.set(input.memory, byOutput.set(output.memory, launch))
    return launch
  }

  #addMemory(type: number, name: string, size: number): number {
    const { memories } = this.builder.tables
    const memory = memories.add()
    const { columns } = memories
    columns.type[memory] = type
    columns.name[memory] = this.builder.intern(name)
    columns.root[memory] = memory
    columns.size[memory] = size
    columns.createdBy[memory] = none
    return memory
  }
}
