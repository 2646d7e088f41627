import { Access, Kind, Role, none } from '../../../core/trace/model.ts'
import type { ExtensionApi } from '../stream/format.ts'
import { hostCalls, type HostCall } from './calls.ts'
import { enqueues, type Enqueue } from './enqueues.ts'
import { usmAdvice, usmCalls, usmMigration } from './usm.ts'

// What the functions of extensions mean. Many mean the same as a core function.

type ExtensionEnqueue = Extract<ExtensionApi, `clEnqueue${string}`>

/** The other API may change the object, so acquiring and releasing it must be ordered with all its users. */
const sharing: Enqueue = {
  kind: Kind.other,
  describe(record, { memories, transfers }) {
    while (record.wordsLeft > 0) transfers.whole(Access.read | Access.write, memories.named(record.next()))
  },
}

export const extensionEnqueues: Readonly<Record<ExtensionEnqueue, Enqueue>> = {
  clEnqueueMemcpyINTEL: enqueues.clEnqueueSVMMemcpy,
  clEnqueueMemFillINTEL: enqueues.clEnqueueSVMMemFill,
  clEnqueueMemsetINTEL: enqueues.clEnqueueSVMMemFill,
  clEnqueueMigrateMemINTEL: usmMigration,
  clEnqueueMemAdviseINTEL: usmAdvice,

  clEnqueueCommandBufferKHR: {
    kind: Kind.other,
    describe: (record, { commandBuffers }, command) => commandBuffers.replay(record.next(), command),
  },

  clEnqueueAcquireGLObjects: sharing,
  clEnqueueReleaseGLObjects: sharing,
  clEnqueueAcquireEGLObjectsKHR: sharing,
  clEnqueueReleaseEGLObjectsKHR: sharing,
  clEnqueueAcquireVA_APIMediaSurfacesINTEL: sharing,
  clEnqueueReleaseVA_APIMediaSurfacesINTEL: sharing,
  clEnqueueAcquireExternalMemObjectsKHR: sharing,
  clEnqueueReleaseExternalMemObjectsKHR: sharing,

  clEnqueueSignalSemaphoresKHR: {
    kind: Kind.other,
    describe(record, { semaphores }, command) {
      while (record.wordsLeft > 0) semaphores.signal(record.next(), command)
    },
  },
  clEnqueueWaitSemaphoresKHR: {
    kind: Kind.other,
    describe(record, { semaphores }) {
      while (record.wordsLeft > 0) semaphores.wait(record.next())
    },
  },
}

const recording = (name: ExtensionApi, { kind, describe }: Enqueue): HostCall => ({
  role: Role.create,
  apply(record, objects, call) {
    objects.commandBuffers.record(record, kind, name, call, (command) => describe?.(record, objects, command))
  },
})

const references: HostCall = { role: Role.release }

/** The other API completes it, at a time that is not known. */
const createSyncEvent: HostCall = {
  role: Role.other,
  apply: (_, { events }, __, handle) => void events.createUserEvent(handle, none),
}

const { clCreateBuffer, clCreateImage, clSetKernelArgSVMPointer } = hostCalls

export const extensionCalls: Readonly<Record<Exclude<ExtensionApi, ExtensionEnqueue>, HostCall>> = {
  ...usmCalls,
  clSetKernelArgMemPointerINTEL: clSetKernelArgSVMPointer,
  clCreateBufferWithPropertiesINTEL: clCreateBuffer,

  clCreateCommandBufferKHR: {
    role: Role.create,
    apply: (record, { commandBuffers }, _, handle) => commandBuffers.create(handle, record.next() !== 0),
  },
  clRetainCommandBufferKHR: references,
  clReleaseCommandBufferKHR: references,
  clCommandNDRangeKernelKHR: recording('clCommandNDRangeKernelKHR', enqueues.clEnqueueNDRangeKernel),
  clCommandBarrierWithWaitListKHR: recording('clCommandBarrierWithWaitListKHR', enqueues.clEnqueueBarrierWithWaitList),
  clCommandCopyBufferKHR: recording('clCommandCopyBufferKHR', enqueues.clEnqueueCopyBuffer),
  clCommandCopyBufferRectKHR: recording('clCommandCopyBufferRectKHR', enqueues.clEnqueueCopyBufferRect),
  clCommandCopyBufferToImageKHR: recording('clCommandCopyBufferToImageKHR', enqueues.clEnqueueCopyBufferToImage),
  clCommandCopyImageKHR: recording('clCommandCopyImageKHR', enqueues.clEnqueueCopyImage),
  clCommandCopyImageToBufferKHR: recording('clCommandCopyImageToBufferKHR', enqueues.clEnqueueCopyImageToBuffer),
  clCommandFillBufferKHR: recording('clCommandFillBufferKHR', enqueues.clEnqueueFillBuffer),
  clCommandFillImageKHR: recording('clCommandFillImageKHR', enqueues.clEnqueueFillImage),
  clCommandSVMMemcpyKHR: recording('clCommandSVMMemcpyKHR', enqueues.clEnqueueSVMMemcpy),
  clCommandSVMMemFillKHR: recording('clCommandSVMMemFillKHR', enqueues.clEnqueueSVMMemFill),

  clCreateFromGLBuffer: clCreateBuffer,
  clCreateFromGLTexture: clCreateImage,
  clCreateFromGLTexture2D: clCreateImage,
  clCreateFromGLTexture3D: clCreateImage,
  clCreateFromGLRenderbuffer: clCreateImage,
  clCreateFromEGLImageKHR: clCreateImage,
  clCreateFromVA_APIMediaSurfaceINTEL: clCreateImage,
  clCreateEventFromGLsyncKHR: createSyncEvent,
  clCreateEventFromEGLSyncKHR: createSyncEvent,

  clRetainSemaphoreKHR: references,
  clReleaseSemaphoreKHR: references,
  clCreateSemaphoreWithPropertiesKHR: {
    role: Role.create,
    apply: (record, { semaphores }, _, handle) => semaphores.create(handle, record.next() !== 0),
  },
}
