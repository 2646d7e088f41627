import { MemoryType, Role, Status, isUsm, none } from '../../../core/trace/model.ts'
import { MemoryFlag, QueueProperty } from '../opencl/constants.ts'
import type { ApiName, ExtensionApi } from '../stream/format.ts'
import type { RecordCursor } from '../stream/record.ts'
import type { EnqueueName } from './enqueues.ts'
import { codeOf } from './events.ts'
import { unbound } from './handles.ts'
import type { ProcessObjects } from './objects.ts'
import { imageLayout, inBytes, reachOf } from './rectangles.ts'

/** A call that enqueues nothing. */
export interface HostCall {
  readonly role: number
  /**
   * Reads the words that `apis` lists, in that order, and returns the call's target. Runs unless the call is known to
   * have failed: at its entry, or if it creates something, with its `result`.
   */
  readonly apply?: (record: RecordCursor, objects: ProcessObjects, call: number, result: number) => number | void
}

function setRole({ builder }: ProcessObjects, call: number, role: number): void {
  const { calls } = builder.tables
  calls.columns.role[calls.edit(call)] = role
}

const demote = (objects: ProcessObjects, call: number) => setRole(objects, call, Role.other)

function onQueue(role: number): HostCall {
  return {
    role,
    apply(record, objects, call) {
      const queue = objects.knownQueue(record.next())
      return queue === unbound ? demote(objects, call) : queue
    },
  }
}

const createQueue: HostCall = {
  role: Role.create,
  apply(record, objects, _, handle) {
    objects.createQueue(handle, record.next(), record.next() & QueueProperty.outOfOrder ? 'out-of-order' : 'in-order')
  },
}

const usedAddress = (flags: number, host: number) => (flags & MemoryFlag.useHostPointer ? host : 0)

const createBuffer: HostCall = {
  role: Role.create,
  apply(record, { memories }, createdBy, handle) {
    const [flags, size, host] = record.triple()
    memories.create(handle, { type: MemoryType.buffer, flags, size, createdBy, hostAddress: usedAddress(flags, host) })
  },
}

const createImage: HostCall = {
  role: Role.create,
  apply(record, { memories }, createdBy, handle) {
    const [flags, elementSize, extent, host, parent] = [
      record.next(),
      record.next(),
      record.triple(),
      record.next(),
      record.next(),
    ]
    const [rowPitch, slicePitch, type, mipLevels] = Array.from({ length: 4 }, () =>
      record.wordsLeft > 0 ? record.next() : 0,
    )
    const source = parent === 0 ? none : memories.named(parent)
    // An image made from an image has the same bytes in the same places.
    const image = memories.layoutOf(source) ?? imageLayout(elementSize, extent, [rowPitch, slicePitch], type)
    memories.create(handle, {
      type: MemoryType.image,
      flags,
      size: reachOf(inBytes(image, extent), image.pitch),
      createdBy,
      hostAddress: usedAddress(flags, host),
      parent: source,
      // Where each mip level lies is the driver's secret.
      image: mipLevels > 1 ? undefined : image,
    })
  },
}

const create: HostCall = { role: Role.create }
const release: HostCall = { role: Role.release }
const build: HostCall = { role: Role.build }

export const hostCalls: Readonly<Record<Exclude<ApiName, EnqueueName | ExtensionApi>, HostCall>> = {
  clFlush: onQueue(Role.flush),
  clFinish: onQueue(Role.finish),
  clReleaseCommandQueue: onQueue(Role.flush),
  clWaitForEvents: {
    role: Role.wait,
    apply(record, { builder, events }) {
      const count = record.wordsLeft
      const list = builder.tables.eventLists.add(count + 1)
      const { value } = builder.tables.eventLists.columns
      const at = builder.tables.eventLists.at(list)
      value[at] = count
      for (let i = 1; i <= count; i++) value[at + i] = events.named(record.next())
      return list
    },
  },
  clGetEventInfo: {
    role: Role.poll,
    apply(record, objects, call, status) {
      if ((status | 0) <= Status.complete) setRole(objects, call, Role.pollFinished)
      const event = objects.events.named(record.next())
      if ((status | 0) === Status.complete) objects.events.seenComplete(event)
      return event
    },
  },
  clCreateUserEvent: {
    role: Role.create,
    apply: (_, { events }, call, handle) => void events.createUserEvent(handle, call),
  },
  clSetUserEventStatus: {
    role: Role.setUserEvent,
    apply(record, objects, call) {
      const event = objects.events.named(record.next())
      return objects.events.setUserEvent(event, call, codeOf(record.half())) ? event : demote(objects, call)
    },
  },
  clSetEventCallback: { role: Role.setCallback, apply: (record, { events }) => events.named(record.next()) },
  callback: {
    role: Role.callback,
    apply(record, objects, call) {
      const event = objects.events.named(record.next())
      if (record.half() !== Status.complete) return demote(objects, call)
      objects.events.seenComplete(event)
      return event
    },
  },
  clRetainEvent: { role: Role.release, apply: (record, { events }) => events.retain(record.next()) },
  clReleaseEvent: { role: Role.release, apply: (record, { events }) => events.release(record.next()) },

  recorder: { role: Role.recorder },
  extension: {
    role: Role.other,
    apply(record, { builder, extensionNames, lifetimes }, call) {
      const { calls } = builder.tables
      const id = record.next()
      if (!extensionNames.has(id)) {
        const [name = ''] = record.text()
        extensionNames.set(id, builder.intern(name))
        lifetimes.calledUnknown(name)
      }
      calls.columns.name[calls.edit(call)] = extensionNames.get(id)!
    },
  },

  clCreateContext: create,
  clCreateContextFromType: create,
  clRetainContext: release,
  clReleaseContext: release,
  clRetainCommandQueue: release,
  clCreateCommandQueue: createQueue,
  clCreateCommandQueueWithProperties: createQueue,
  clCreateBuffer: createBuffer,
  clCreateBufferWithProperties: createBuffer,
  clCreateSubBuffer: {
    role: Role.create,
    apply(record, { memories }, createdBy, handle) {
      const [flags, parent, offset, size] = [record.next(), memories.named(record.next()), record.next(), record.next()]
      memories.create(handle, { type: MemoryType.buffer, flags, size, createdBy, parent, offset })
    },
  },
  clCreateImage: createImage,
  clCreateImageWithProperties: createImage,
  clCreateImage2D: createImage,
  clCreateImage3D: createImage,
  clCreatePipe: {
    role: Role.create,
    apply(record, { memories }, createdBy, handle) {
      const [flags, packetSize, packets] = record.triple()
      memories.create(handle, { type: MemoryType.pipe, flags, size: packetSize * packets, createdBy })
    },
  },
  clRetainMemObject: { role: Role.release, apply: (record, { memories }) => memories.retain(record.next()) },
  clReleaseMemObject: { role: Role.release, apply: (record, { memories }) => memories.release(record.next()) },
  destructorCallback: {
    role: Role.destroyed,
    apply(record, objects, call) {
      const memory = objects.memories.lastNamed(record.next())
      return memory === unbound ? demote(objects, call) : memory
    },
  },
  clCreateSampler: create,
  clCreateSamplerWithProperties: create,
  clRetainSampler: release,
  clReleaseSampler: release,
  clSVMAlloc: {
    role: Role.create,
    apply(record, { memories }, createdBy, hostAddress) {
      const [flags, size] = [record.next(), record.next()]
      if (hostAddress !== 0) memories.create(0, { type: MemoryType.svm, flags, size, createdBy, hostAddress })
    },
  },
  clSVMFree: {
    role: Role.free,
    apply(record, objects, call) {
      const memory = objects.memories.freeSvm(record.next())
      return memory === none && call !== none ? demote(objects, call) : memory
    },
  },

  clCreateProgramWithSource: create,
  clCreateProgramWithBinary: create,
  clCreateProgramWithIL: create,
  clCreateProgramWithBuiltInKernels: create,
  clBuildProgram: build,
  clCompileProgram: build,
  clLinkProgram: build,
  clGetProgramInfo: build,
  clRetainProgram: release,
  clReleaseProgram: release,
  clCreateKernel: create,
  clCreateKernelsInProgram: create,
  clCloneKernel: { role: Role.create, apply: (record, { kernels }, _, handle) => kernels.clone(handle, record.next()) },
  clRetainKernel: release,
  clReleaseKernel: release,
  clSetKernelArg: {
    role: Role.setArgument,
    apply(record, { kernels }) {
      const state = kernels.named(record.next())
      kernels.setArgument(state, record)
      return state.kernel
    },
  },
  clSetKernelArgSVMPointer: {
    role: Role.setArgument,
    apply(record, { kernels }) {
      const state = kernels.named(record.next())
      kernels.setPointer(state, record.next(), record.next())
      return state.kernel
    },
  },
  clSetKernelExecInfo: {
    role: Role.setArgument,
    apply(record, { kernels, memories }) {
      const state = kernels.named(record.next())
      const listed = Array.from({ length: record.wordsLeft }, () => memories.svmAt(record.next())?.memory ?? []).flat()
      // SVM and USM each have their own list.
      const ofUsm = (memory: number) => isUsm(memories.flagsOf(memory))
      if (listed.length > 0)
        kernels.setIndirect(state, [
          ...state.indirect.filter((memory) => ofUsm(memory) !== ofUsm(listed[0])),
          ...listed,
        ])
      return state.kernel
    },
  },
}
