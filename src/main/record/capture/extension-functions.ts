import type { ExtensionApi } from '../stream/format.ts'
import { call, create, enqueue, functions, retain, type OpenClFunction } from './functions.ts'

/** The slot of a function that no loader exports. */
export const noSlot = -1

/** A function that programs get by name. In its strings, `driver` is the function that the platform gave. */
export interface ExtensionFunction extends OpenClFunction {
  /** It belongs to `cl_khr_command_buffer`, and is wrapped only in a known revision. */
  readonly revised?: boolean
  /** Its parameters up to revision 0.9.4, if they differ. */
  readonly earlierParameters?: string
}

const tracked = { paused: 'creation' }
const released = { paused: 'release' }
const memories = 'cl_uint memoriesCount, const handle *memories'
const semaphores = 'cl_uint semaphoresCount, const handle *semaphores, const uint64_t *payloads'

const allocate = (start: string) =>
  create(noSlot, `${start}, const cl_properties *list, size_t size, cl_uint alignment`, {
    returns: 'void *',
    ...tracked,
  })

const described = 'describe_shared_object(result)'

const sharedImage = (slot: number, parameters: string) =>
  create(slot, parameters, {
    noted: 'after',
    ...tracked,
    returned: `struct shared_object object = ${described};`,
    words: {
      elementSize: 'image_element_size(result)',
      extent: 'image_extent(&object.image, $i)',
      host: '0',
      parent: '0',
      layout: '$i == 2 ? object.image.type : 0',
    },
  })

const texture = (slot: number) =>
  sharedImage(slot, 'handle context, cl_bitfield flags, cl_uint target, cl_int level, cl_uint texture')

const onCommandBuffer = (more?: Partial<OpenClFunction>): ExtensionFunction => ({
  ...call(noSlot, 'handle commandBuffer', more),
  revised: true,
})

/** Records the command that the function `like` would enqueue, with that one's own parameters. */
function recording(like: string, alwaysHadProperties = false): ExtensionFunction {
  const { parameters, words, before } = functions[like]
  const own = parameters
    .split(', ')
    .slice(1, -3)
    .filter((parameter) => parameter !== 'cl_bool blocking')
  const start = ['handle commandBuffer', 'handle queue']
  const end = ['cl_uint waitCount', 'const cl_uint *waits', 'cl_uint *syncPoint', 'void *mutable']
  return {
    ...call(noSlot, [...start, 'const cl_properties *list', ...own, ...end].join(', '), {
      noted: 'after',
      ...tracked,
      before,
      words: {
        ...words,
        syncPoint: 'syncPoint && !error ? WORD(*syncPoint) + 1 : 0',
        waitCount: 'waits && !error ? waitCount : 0',
        waits: '{waits, waits && !error ? waitCount * sizeof *waits : 0}',
      },
    }),
    revised: true,
    earlierParameters: alwaysHadProperties ? undefined : [...start, ...own, ...end].join(', '),
  }
}

const recorded: Record<ExtensionApi, ExtensionFunction> = {
  clHostMemAllocINTEL: allocate('handle context'),
  clDeviceMemAllocINTEL: allocate('handle context, handle device'),
  clSharedMemAllocINTEL: allocate('handle context, handle device'),
  clMemFreeINTEL: call(noSlot, 'handle context, void *pointer', released),
  clMemBlockingFreeINTEL: call(noSlot, 'handle context, void *pointer', { ...released, after: 'request_sweep();' }),
  clSetKernelArgMemPointerINTEL: { ...functions.clSetKernelArgSVMPointer, slot: noSlot },
  clEnqueueMemcpyINTEL: { ...functions.clEnqueueSVMMemcpy, slot: noSlot },
  clEnqueueMemFillINTEL: { ...functions.clEnqueueSVMMemFill, slot: noSlot },
  clEnqueueMemsetINTEL: enqueue(noSlot, 'void *pointer, cl_int value, size_t size'),
  clEnqueueMigrateMemINTEL: enqueue(noSlot, 'const void *pointer, size_t size, cl_bitfield migrationFlags'),
  clEnqueueMemAdviseINTEL: enqueue(noSlot, 'const void *pointer, size_t size, cl_uint advice'),
  clCreateBufferWithPropertiesINTEL: { ...functions.clCreateBufferWithProperties, slot: noSlot },

  clCreateCommandBufferKHR: {
    ...create(noSlot, 'cl_uint queueCount, const handle *queues, const cl_properties *list', {
      noted: 'after',
      ...tracked,
      returned: 'bool startsAtMarker = command_buffer_created(result, queueCount, queues);',
      words: { queue: 'queueCount && queues ? queues[0] : NULL' },
    }),
    revised: true,
  },
  clRetainCommandBufferKHR: onCommandBuffer({ noted: 'after', ...tracked }),
  clReleaseCommandBufferKHR: onCommandBuffer(released),
  clCommandNDRangeKernelKHR: recording('clEnqueueNDRangeKernel', true),
  clCommandBarrierWithWaitListKHR: recording('clEnqueueBarrierWithWaitList'),
  clCommandCopyBufferKHR: recording('clEnqueueCopyBuffer'),
  clCommandCopyBufferRectKHR: recording('clEnqueueCopyBufferRect'),
  clCommandCopyBufferToImageKHR: recording('clEnqueueCopyBufferToImage'),
  clCommandCopyImageKHR: recording('clEnqueueCopyImage'),
  clCommandCopyImageToBufferKHR: recording('clEnqueueCopyImageToBuffer'),
  clCommandFillBufferKHR: recording('clEnqueueFillBuffer'),
  clCommandFillImageKHR: recording('clEnqueueFillImage'),
  clCommandSVMMemcpyKHR: recording('clEnqueueSVMMemcpy'),
  clCommandSVMMemFillKHR: recording('clEnqueueSVMMemFill'),
  clEnqueueCommandBufferKHR: {
    slot: noSlot,
    parameters:
      'cl_uint queueCount, const handle *queues, handle commandBuffer, cl_uint waitsCount, const handle *waits, handle *event',
    revised: true,
    first:
      'struct command_buffer *known = find_command_buffer(commandBuffer); handle queue = queueCount && queues ? queues[0] : known->queue;',
    work: '&known->work',
    entered: 'if (known->starts_at_marker) mark_start(&enqueue, queue);',
    after: 'if (error && enqueue.start_marker) real.clReleaseEvent(enqueue.start_marker);',
  },

  clCreateFromGLBuffer: create(66, 'handle context, cl_bitfield flags, cl_uint buffer', {
    noted: 'after',
    ...tracked,
    words: { size: `${described}.size`, host: '0' },
  }),
  clCreateFromGLTexture: texture(108),
  clCreateFromGLTexture2D: texture(67),
  clCreateFromGLTexture3D: texture(68),
  clCreateFromGLRenderbuffer: sharedImage(69, 'handle context, cl_bitfield flags, cl_uint buffer'),
  clCreateFromEGLImageKHR: sharedImage(
    119,
    'handle context, void *display, void *image, cl_bitfield flags, const void *list',
  ),
  clCreateFromVA_APIMediaSurfaceINTEL: sharedImage(
    noSlot,
    'handle context, cl_bitfield flags, void *surface, cl_uint plane',
  ),
  clCreateEventFromGLsyncKHR: create(92, 'handle context, void *sync', { noted: 'after' }),
  clCreateEventFromEGLSyncKHR: create(122, 'handle context, void *sync, void *display', { noted: 'after' }),
  clEnqueueAcquireGLObjects: enqueue(72, memories),
  clEnqueueReleaseGLObjects: enqueue(73, memories),
  clEnqueueAcquireEGLObjectsKHR: enqueue(120, memories),
  clEnqueueReleaseEGLObjectsKHR: enqueue(121, memories),
  clEnqueueAcquireVA_APIMediaSurfacesINTEL: enqueue(noSlot, memories),
  clEnqueueReleaseVA_APIMediaSurfacesINTEL: enqueue(noSlot, memories),
  clEnqueueAcquireExternalMemObjectsKHR: enqueue(noSlot, memories),
  clEnqueueReleaseExternalMemObjectsKHR: enqueue(noSlot, memories),

  clCreateSemaphoreWithPropertiesKHR: create(noSlot, 'handle context, const cl_properties *list', {
    noted: 'after',
    ...tracked,
    words: { external: 'result && is_external_semaphore(list)' },
  }),
  clRetainSemaphoreKHR: retain(noSlot, 'semaphore'),
  clReleaseSemaphoreKHR: call(noSlot, 'handle semaphore'),
  clEnqueueSignalSemaphoresKHR: enqueue(noSlot, semaphores),
  clEnqueueWaitSemaphoresKHR: enqueue(noSlot, semaphores),
}

/** Those that have a slot are exported as well, since loaders export them. */
export const extensionFunctions: Readonly<Record<string, ExtensionFunction>> = {
  ...recorded,
  clCreateCommandQueueWithPropertiesKHR: {
    ...functions.clCreateCommandQueueWithProperties,
    slot: noSlot,
    instead: 'create_queue_from_list(site, driver, $all)',
  },
}
