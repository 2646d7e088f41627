import type { TraceBuilder } from '../../../core/trace/builder.ts'
import type { DeviceInfo, Queue } from '../../../core/trace/header.ts'
import { deviceOf, unknownDevice, type DeviceNotes } from '../opencl/device-notes.ts'
import { CommandBuffers } from './command-buffers.ts'
import { Events } from './events.ts'
import { HandleTable, unbound, type UnknownObjects } from './handles.ts'
import { Kernels } from './kernels.ts'
import { Lifetimes } from './lifetimes.ts'
import { Memories } from './memories.ts'
import { Semaphores } from './semaphores.ts'
import { Transfers } from './transfers.ts'
import { UsmUsers } from './usm.ts'

/** The OpenCL objects of one process, by handle. */
export class ProcessObjects {
  readonly builder: TraceBuilder
  readonly unknown: UnknownObjects = { count: 0 }
  readonly events: Events
  readonly lifetimes: Lifetimes
  readonly memories: Memories
  readonly kernels: Kernels
  readonly transfers: Transfers
  readonly usmUsers: UsmUsers
  readonly commandBuffers: CommandBuffers
  readonly semaphores: Semaphores
  /** By the `function` of an `extension` call: its string. */
  readonly extensionNames = new Map<number, number>()
  readonly #process: number
  readonly #devices = new Map<number, DeviceInfo>()
  readonly #queues = new HandleTable()
  #queueCount = 0
  /** Keeps its devices apart from those of other hosts, and its figures from those of other ranks. */
  deviceIdSuffix = ''
  /** Of the process that this one is a fork of, once its stream has been read. */
  #parent: () => ProcessObjects | undefined = () => undefined
  /** The handle of the newest queue that no recorded call made, and whether it brought a device with it. */
  #unknownQueue = 0
  #addedDevice = false
  /** The memory that each queue's handle had named before, to tell when it is recycled for a newer one. */
  readonly #lastMemoryAtQueue = new Map<number, number>()

  constructor(builder: TraceBuilder, process: number) {
    this.builder = builder
    this.#process = process
    this.events = new Events(builder, this.unknown)
    this.lifetimes = new Lifetimes(builder, this.events)
    this.memories = new Memories(builder, this.unknown)
    this.kernels = new Kernels(builder, this.unknown, this.memories, this.lifetimes)
    this.transfers = new Transfers(builder, this.memories)
    this.usmUsers = new UsmUsers(builder)
    this.commandBuffers = new CommandBuffers(builder, this.unknown)
    this.semaphores = new Semaphores(builder, this.unknown, this.events)
  }

  /** A forked process has its parent's handles. What they name gives its commands a device and a name. */
  inheritFrom(parent: () => ProcessObjects | undefined): void {
    this.#parent = parent
    this.kernels.parent = () => parent()?.kernels
    this.lifetimes.stop()
  }

  describeDevice(handle: number, notes: DeviceNotes): void {
    const device = deviceOf(notes)
    this.#devices.set(handle, { ...device, id: device.id + this.deviceIdSuffix })
  }

  deviceId(handle: number): string {
    return (this.#devices.get(handle) ?? unknownDevice).id
  }

  createQueue(handle: number, deviceHandle: number, order: Queue['order']): number {
    return this.#addQueue(handle, this.#devices.get(deviceHandle), order)
  }

  #deviceOfInherited(handle: number): DeviceInfo | undefined {
    const { devices, queues } = this.builder
    const queue = this.#parent()?.knownQueue(handle) ?? unbound
    return queue === unbound ? undefined : devices[queues[queue].device]
  }

  /** A device joins the trace with its first queue. */
  #addQueue(handle: number, described: DeviceInfo | undefined, order: Queue['order']): number {
    const { devices, queues } = this.builder
    const info = described ?? { ...unknownDevice, id: this.deviceIdSuffix }
    const { rank } = this.builder.processes[this.#process]
    const known = devices.findIndex(({ id }) => id === info.id)
    const device = known >= 0 ? known : devices.push(rank === undefined ? info : { ...info, rank }) - 1
    // Without ranks, the numbers run through all processes, so that no two queues have one name.
    const name = rank === undefined ? `queue ${queues.length}` : `rank ${rank} queue ${this.#queueCount}`
    this.#queueCount++
    const queue = queues.push({ name, device, process: this.#process, order }) - 1
    this.#queues.set(handle, queue)
    this.#lastMemoryAtQueue.set(handle, this.memories.known(handle))
    return queue
  }

  knownQueue(handle: number): number {
    return this.#queues.get(handle)
  }

  queueNamed(handle: number): number {
    const queue = this.#queues.get(handle)
    if (queue !== unbound) return queue
    this.unknown.count++
    const deviceCount = this.builder.devices.length
    const added = this.#addQueue(handle, this.#deviceOfInherited(handle), 'unknown')
    this.#unknownQueue = handle
    this.#addedDevice = this.builder.devices.length > deviceCount
    return added
  }

  /** Takes back the unknown queue that `queueNamed` has just added, when the driver says that it is no queue. */
  forgetQueue(queue: number): void {
    const { devices, queues } = this.builder
    if (queue !== queues.length - 1 || queues[queue].order !== 'unknown') return
    const { device } = queues.pop()!
    this.#queueCount--
    this.#queues.set(this.#unknownQueue, unbound)
    if (device === devices.length - 1 && this.#addedDevice) devices.pop()
  }

  label(handle: number, name: string): void {
    const { queues, tables } = this.builder
    const memory = this.memories.svmAt(handle)?.memory ?? this.memories.known(handle)
    const queue = this.#queues.get(handle)
    if (this.#lastMemoryAtQueue.get(handle) === memory && queue !== unbound) queues[queue] = { ...queues[queue], name }
    else if (memory !== unbound) tables.memories.columns.name[tables.memories.edit(memory)] = this.builder.intern(name)
  }
}
