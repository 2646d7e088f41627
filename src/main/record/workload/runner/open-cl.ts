import { resolve } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { MemoryFlag } from '../../opencl/constants.ts'
import { failure } from '../../opencl/driver.ts'
import { Api, RecordType } from '../../stream/format.ts'
import type * as api from '../api.ts'
import { mergeChecks } from '../checks.ts'
import { maxThreads } from '../protocol.ts'
import { checkOf } from './checks.ts'
import { UserEvent, type Event } from './events.ts'
import { buildProgram } from './kernel.ts'
import { accessFlagsOf, DeviceBuffer, HostMemory } from './memory.ts'
import { requireKnown } from './options.ts'
import { Queue } from './queue.ts'
import type { Session } from './session.ts'
import { elementBytes, named, shown, whole } from './values.ts'
import { Image, Sampler } from './images.ts'
import { Svm } from './svm.ts'

/** The `cl` of one repetition. */
export class OpenCl implements api.OpenCl {
  readonly device: api.Device
  readonly devices: readonly api.Device[]
  /** Host time spent in the measured region, if there is one. */
  measured?: { readonly name: string; wallNs: number }
  private pinnedCount = 0
  private readonly queues: Queue[] = []
  private readonly session: Session
  private readonly folder: string

  constructor(session: Session, folder: string) {
    this.session = session
    this.folder = folder
    this.devices = session.platform.devices.map(({ listing }) => listing)
    this.device = this.devices[0]
  }

  queue(name: string, options: Parameters<api.OpenCl['queue']>[1] = {}): Queue {
    requireKnown('cl.queue', options)
    const { outOfOrder = false } = options
    const wanted = 'device' in options ? options.device : this.device
    const device = this.session.platform.devices.find(({ listing }) => listing === wanted)
    if (!device) throw new Error('"device" must be one of cl.devices. Export deviceCount to get more than one.')
    const queue = new Queue(this.session, this.queues.length + 1, named(name, 'cl.queue'), device, outOfOrder)
    this.queues.push(queue)
    return queue
  }

  buffer<A extends api.Elements>(
    name: string,
    type: api.ElementType<A>,
    length: number,
    options: Parameters<api.OpenCl['buffer']>[3] = {},
  ): DeviceBuffer<A> {
    requireKnown('cl.buffer', options)
    const access = accessFlagsOf(options.access)
    const flags = access | (options.allocHostPointer ? MemoryFlag.allocHostPointer : 0)
    return DeviceBuffer.create(this.session, named(name, 'cl.buffer'), type, length, flags)
  }

  hostMemory<A extends api.Elements>(
    type: api.ElementType<A>,
    length: number,
    options: { pinned?: boolean } = {},
  ): HostMemory<A> {
    requireKnown('cl.hostMemory', options)
    const zero = new type(elementBytes(type) && 1)[0]
    whole(length, 'The length of host memory', 1)
    if (!options.pinned) {
      // Filling it makes the system provide the pages now, not during the first transfer.
      const memory = HostMemory.over(new type(length)).fill(zero)
      this.session.atEnd(() => memory)
      return memory
    }
    const buffer = this.buffer(`pinned memory ${++this.pinnedCount}`, type, length, { allocHostPointer: true })
    // On a busy queue the map would add a wait.
    const queue = this.queues.find(({ backlog }) => backlog.commands.length === 0) ?? this.queue('pinning')
    return queue.mapHere(buffer, { blocking: true }).part(0).fill(zero)
  }

  image<A extends api.Elements>(name: string, type: api.ElementType<A>, options: api.ImageOptions): Image<A> {
    return new Image(this.session, named(name, 'cl.image'), type, options)
  }

  sampler(options?: api.SamplerOptions): Sampler {
    return new Sampler(this.session, options)
  }

  svm<A extends api.Elements>(
    name: string,
    type: api.ElementType<A>,
    length: number,
    options: api.SvmOptions = {},
  ): Svm<A> {
    return Svm.create(this.session, named(name, 'cl.svm'), type, length, options)
  }

  local(type: api.ElementType, length: number): api.LocalMemory {
    return { localBytes: elementBytes(type) * whole(length, 'The length of local memory', 1) }
  }

  build(file: string, given: api.BuildOptions = {}): api.Program {
    requireKnown('cl.build', given)
    if (typeof file !== 'string') throw new Error(`cl.build takes the name of a .cl file, not ${shown(file)}.`)
    return buildProgram(this.session, resolve(this.folder, file), given.options ?? '')
  }

  userEvent(): UserEvent {
    return new UserEvent(this.session)
  }

  wait(...events: readonly (api.Event | undefined | null)[]): Promise<void> {
    const { session } = this
    const { thread, commands } = session
    const { waits } = thread
    waits.fill(session, events)
    if (waits.ids.length === 0) return Promise.resolve()
    commands.keepListed(waits)
    const notes = session.call(Api.clWaitForEvents, 0)
    for (const id of waits.ids) notes.word(id)
    return session.block('clWaitForEvents', [waits.count, waits.list], (error) => {
      notes.returned(thread.id, error, 0)
      if (error !== 0) throw failure('clWaitForEvents', error)
      for (const event of events) if (event) commands.collectThrough(event as Event)
    })
  }

  async region<Result>(
    name: string,
    body: () => Result | Promise<Result>,
    options: { measured?: boolean } = {},
  ): Promise<Result> {
    requireKnown('cl.region', options)
    const { measured = false } = options
    const { notes, thread } = this.session
    if (named(name, 'cl.region') === 'run')
      throw new Error('"run" names the whole run: call the region something else.')
    if (measured && (this.measured ??= { name, wallNs: 0 }).name !== name) {
      throw new Error(`Only one region can be the measured one, and "${this.measured.name}" already is.`)
    }
    const start = process.hrtime.bigint()
    notes.begin(RecordType.regionBegin)
    notes.word(thread.id)
    notes.time(start)
    notes.word(Number(measured))
    notes.text([name])
    notes.publish()
    try {
      const result = body()
      return result instanceof Promise ? await result : result
    } finally {
      const end = process.hrtime.bigint()
      if (measured) this.measured!.wallNs += Number(end - start)
      notes.begin(RecordType.regionEnd)
      notes.word(thread.id)
      notes.time(end)
      notes.publish()
    }
  }

  thread<Result>(name: string, body: () => Result | Promise<Result>): Promise<Result> {
    if (this.session.running.size === maxThreads) throw new Error(`At most ${maxThreads} threads can run at once.`)
    return this.session.startThread(named(name, 'cl.thread'), body)
  }

  sleep(milliseconds: number): Promise<void> {
    return setTimeout(milliseconds)
  }

  check(...given: Parameters<typeof checkOf>): boolean {
    const check = checkOf(...given)
    mergeChecks(this.session.checks, [check])
    return check.passed
  }

  /** Waits for what the workload left running, as recorded calls, so that a hang there is explained like any other. */
  async drain(): Promise<void> {
    const { running, commands } = this.session
    while (running.size > 0) await Promise.all(running)
    const busy = this.queues.filter(({ backlog }) => !commands.isFinished(backlog))
    for (const queue of busy) queue.flush()
    for (const queue of busy) await queue.finish()
    for (const { backlog } of this.queues) commands.collectBelow(backlog, Infinity)
  }

  release(): void {
    for (const queue of this.queues) queue.unmapRest()
    this.session.end()
  }
}
