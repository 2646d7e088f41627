// The record stream: what both recorders write and ingest reads. One file per process, named `*.qsr`, little-endian,
// in 64-bit words. A file starts with two words: the magic "QSCOPREC", then the version (low half) and the pid.
//
// A record's first word is: its size in bytes, a multiple of 8 (u32); its type (u16); a call's API number (u16).
// Size 0 means "nothing more yet", so a writer that shares its pages with the reader stores this word last.
//
// Handles are the driver's, or any numbers but 0 that are unique among the process's live objects. A creation rebinds
// its handle, so write a creation after the driver returns, and a release before the driver is called.
// Host times are nanoseconds of the monotonic clock that `process.hrtime` reads: CLOCK_MONOTONIC on Linux.

export const streamExtension = '.qsr'
export const streamMagic = 'QSCOPREC'
export const streamVersion = 1
export const streamHeaderBytes = 16

/** "Text" is UTF-8 strings, each ended by NUL, after a word that counts them; zeros pad it. "Pairs" alternate key and value. */
export const RecordType = {
  /**
   * thread (u32), error code (i32) | enter | exit | result | site | the words that `apis` lists.
   * An exit of 0 means that the call is in progress: a `return` follows with its error code, exit and result.
   * The result is the object created or, for an enqueue, the command's event, even if the program asked for none.
   */
  call: 1,
  /** thread (u32), error code (i32) | exit | result | for a map, the pointer. Ends the thread's innermost open call. */
  return: 2,
  /**
   * event | execution status (i32), mask of the timestamps that the driver gave (u32) | queued | submit | start | end |
   * complete. With a status above 0 it notes the progress of a command that has not finished.
   */
  times: 3,
  /**
   * 0 | pairs: name, or `startedAt` or `endedAt` as a host time in decimal. A process may write several.
   * A stream's very first may hold `host`, `wallOffsetNs` and the launcher's variables; see `identity.ts`.
   */
  process: 4,
  /** thread | pairs: name, and the system's `id`. Optional. */
  thread: 5,
  /** handle | pairs: `DeviceNotes`. Precedes the device's first queue. */
  device: 6,
  /**
   * handle | text: the kernel's name, then for each parameter its name, its type, and its address, access and type
   * qualifiers as decimal OpenCL values. Creates the kernel object.
   */
  kernel: 7,
  /** handle | pairs: name. Names a queue or memory object, after its creation. */
  label: 8,
  /** site | pairs: the fields of `Place`. Precedes the first call that has this site; 0 is no site. */
  site: 9,
  /** thread | time | 1 if measured | text: the name. */
  regionBegin: 10,
  /** thread | time. Ends the thread's innermost region. */
  regionEnd: 11,
  /** `Notice` flags | text: a sentence for the user, or none. */
  notice: 12,
  /** time | `RecordingState`. A process starts in the state `on`. */
  state: 13,
  /** As a whole `call`, made during a pause. It changes the process's objects and maps, and is no part of the trace. */
  pausedCall: 14,
  /** 0 | pairs: some fields of `RecordingCosts`, in decimal. A later record replaces them. */
  costs: 15,
  /**
   * thread | pairs: the fields of `Build`, with `kernels` joined by semicolons. Describes the build call from which the
   * thread has just returned.
   */
  build: 16,
  /** device | pairs: the fields of `KernelLimits` but `device`, with numbers in decimal. Follows that `device` record. */
  kernelLimits: 17,
  /** frame | pairs: the fields of `Place`, and for a relative file the `folder` that it starts from. */
  frame: 18,
  /** site | count | that many frames, innermost first. In place of `site`. A frame that had no record is left out. */
  stack: 19,
  /**
   * thread (u32), `RangeStep` (u32) | time | key | text: the name and the domain's name, or none where a range closes.
   * The key is the domain's number for a push or a pop, and the range's for a start or an end. Pauses have these too.
   */
  range: 20,
  /** the system's id of a thread | text: its name. That thread's `thread` record may come later. */
  threadName: 21,
} as const

/** What a program did through NVTX. */
export const RangeStep = { push: 0, pop: 1, start: 2, end: 3, mark: 4 } as const

/** After `ended`, the times of earlier commands may still follow, but no call does. */
export const RecordingState = { on: 0, paused: 1, ended: 2 } as const

export const Notice = {
  /** Calls that may order or touch something went unrecorded. */
  incomplete: 1,
  /** The recorder manages events for the program, so none can leak. */
  managedEvents: 2,
  /** The recorder could write no more, though the program goes on. This is the stream's last record. */
  stopped: 4,
} as const

/** Every enqueue's words start: queue | these flags | wait count | the events waited for. */
export const EnqueueFlag = {
  blocking: 1,
  eventTaken: 2,
  /** It is not timed. If it has no event either, the result is 0 and no `times` record follows. */
  skipped: 4,
  /** It is skipped, and no `times` record follows even if it has an event. */
  unwatched: 8,
} as const

/** The first bytes of a kernel argument's value that are noted: enough for a `double16`. */
export const maxArgumentBytes = 128

/**
 * Each function with the words that its record holds. `name[3]` is three words, 0 where the program gave none;
 * `name...` runs to the record's end; `name?` is missing in workloads and in earlier streams. An API's number is its position here, so only append.
 */
export const apis = {
  // A map's `pointer` is 0 while the call is in progress.
  clEnqueueReadBuffer: 'memory offset size host',
  clEnqueueWriteBuffer: 'memory offset size host',
  clEnqueueCopyBuffer: 'source target sourceOffset targetOffset size',
  clEnqueueFillBuffer: 'memory offset size',
  clEnqueueReadBufferRect: 'memory origin[3] hostOrigin[3] region[3] pitch[2] hostPitch[2] host',
  clEnqueueWriteBufferRect: 'memory origin[3] hostOrigin[3] region[3] pitch[2] hostPitch[2] host',
  clEnqueueCopyBufferRect: 'source target sourceOrigin[3] targetOrigin[3] region[3] sourcePitch[2] targetPitch[2]',
  clEnqueueMapBuffer: 'memory mapFlags offset size pointer',
  clEnqueueUnmapMemObject: 'memory pointer',
  clEnqueueMigrateMemObjects: 'migrationFlags memories...',
  clEnqueueReadImage: 'memory origin[3] region[3] hostPitch[2] host',
  clEnqueueWriteImage: 'memory origin[3] region[3] hostPitch[2] host',
  clEnqueueFillImage: 'memory origin[3] region[3]',
  clEnqueueCopyImage: 'source target sourceOrigin[3] targetOrigin[3] region[3]',
  clEnqueueCopyImageToBuffer: 'source target origin[3] region[3] offset',
  clEnqueueCopyBufferToImage: 'source target offset origin[3] region[3]',
  clEnqueueMapImage: 'memory mapFlags origin[3] region[3] pointer',
  clEnqueueSVMMemcpy: 'target source size',
  clEnqueueSVMMemFill: 'pointer size',
  clEnqueueSVMMap: 'mapFlags pointer size',
  clEnqueueSVMUnmap: 'pointer',
  clEnqueueSVMMigrateMem: 'migrationFlags pointerAndSizePairs...',
  clEnqueueSVMFree: 'pointers...',
  clEnqueueNDRangeKernel: 'kernel dimensions offset[3] global[3] local[3]',
  clEnqueueTask: 'kernel',
  clEnqueueNativeKernel: 'memories...',
  clEnqueueMarker: '',
  clEnqueueMarkerWithWaitList: '',
  clEnqueueBarrier: '',
  clEnqueueBarrierWithWaitList: '',
  clEnqueueWaitForEvents: '',
  clEnqueueAcquireGLObjects: 'memories...',
  clEnqueueReleaseGLObjects: 'memories...',
  clEnqueueAcquireEGLObjectsKHR: 'memories...',
  clEnqueueReleaseEGLObjectsKHR: 'memories...',

  clFlush: 'queue',
  clFinish: 'queue',
  clWaitForEvents: 'events...',
  // Only queries of the execution status are noted; the result is that status.
  clGetEventInfo: 'event',
  clCreateUserEvent: 'context?',
  clSetUserEventStatus: 'event status',
  clSetEventCallback: 'event status',
  // Not a function: the program's callback as it runs. `status` is the one that it was registered for.
  callback: 'event status',
  clRetainEvent: 'event',
  clReleaseEvent: 'event',

  clCreateContext: '',
  clCreateContextFromType: '',
  clReleaseContext: 'context?',
  // `properties` are the program's own CL_QUEUE_PROPERTIES bits.
  clCreateCommandQueue: 'device properties context?',
  clCreateCommandQueueWithProperties: 'device properties context?',
  clReleaseCommandQueue: 'queue',
  clCreateBuffer: 'flags size host context?',
  clCreateBufferWithProperties: 'flags size host context?',
  clCreateSubBuffer: 'flags parent offset size',
  // The height of a 1D array and the depth of a 2D array are the array's size; an unused extent is 1.
  // `layout` is the program's row pitch and slice pitch, the image's type and its mip levels.
  clCreateImage: 'flags elementSize extent[3] host parent layout[4]? context?',
  clCreateImageWithProperties: 'flags elementSize extent[3] host parent layout[4]? context?',
  clCreateImage2D: 'flags elementSize extent[3] host parent layout[4]? context?',
  clCreateImage3D: 'flags elementSize extent[3] host parent layout[4]? context?',
  clCreatePipe: 'flags packetSize packets context?',
  clRetainMemObject: 'memory',
  clReleaseMemObject: 'memory',
  clSVMAlloc: 'flags size context?',
  clSVMFree: 'pointer',

  clCreateProgramWithSource: 'context?',
  clCreateProgramWithBinary: 'context?',
  clCreateProgramWithIL: 'context?',
  clBuildProgram: 'program?',
  clCompileProgram: 'program?',
  clLinkProgram: 'context?',
  clReleaseProgram: 'program?',
  // A `kernel` record follows for each kernel that these two made.
  clCreateKernel: 'program?',
  clCreateKernelsInProgram: 'program?',
  clCloneKernel: 'kernel',
  clReleaseKernel: 'kernel?',
  // No value words for a null pointer: local memory, or no buffer.
  clSetKernelArg: 'kernel index size value...',
  clSetKernelArgSVMPointer: 'kernel index pointer',
  // The pointers of CL_KERNEL_EXEC_INFO_SVM_PTRS or of its USM twin; none for another parameter.
  clSetKernelExecInfo: 'kernel pointers...',
  // Not a function: the driver is about to run the program's destructor callback for this memory object.
  destructorCallback: 'memory',
  // Not a function: time for which the recorder held the thread.
  recorder: '',

  // Any extension function that has no entry here. `function` stands for its name, which follows as text.
  extension: 'function name...',
  clHostMemAllocINTEL: 'size context?',
  clDeviceMemAllocINTEL: 'size context?',
  clSharedMemAllocINTEL: 'size context?',
  clMemFreeINTEL: 'pointer',
  clMemBlockingFreeINTEL: 'pointer',
  clSetKernelArgMemPointerINTEL: 'kernel index pointer',
  clEnqueueMemcpyINTEL: 'target source size',
  clEnqueueMemFillINTEL: 'pointer size',
  clEnqueueMemsetINTEL: 'pointer size',
  clEnqueueMigrateMemINTEL: 'pointer size migrationFlags',
  clEnqueueMemAdviseINTEL: 'pointer size',
  clCreateBufferWithPropertiesINTEL: 'flags size host context?',
  // With `startsAtMarker`, a replay's QUEUED and SUBMIT are those of a marker before it, and its START that one's END.
  clCreateCommandBufferKHR: 'startsAtMarker queue?',
  clRetainCommandBufferKHR: 'commandBuffer',
  clReleaseCommandBufferKHR: 'commandBuffer',
  // `syncPoint` is 1 more than the command's sync point, or 0. `waits` are sync points, of 32 bits each.
  clCommandNDRangeKernelKHR:
    'commandBuffer syncPoint waitCount kernel dimensions offset[3] global[3] local[3] waits...',
  clCommandBarrierWithWaitListKHR: 'commandBuffer syncPoint waitCount waits...',
  clCommandCopyBufferKHR: 'commandBuffer syncPoint waitCount source target sourceOffset targetOffset size waits...',
  clCommandCopyBufferRectKHR:
    'commandBuffer syncPoint waitCount source target sourceOrigin[3] targetOrigin[3] region[3] sourcePitch[2] targetPitch[2] waits...',
  clCommandCopyBufferToImageKHR: 'commandBuffer syncPoint waitCount source target offset origin[3] region[3] waits...',
  clCommandCopyImageKHR:
    'commandBuffer syncPoint waitCount source target sourceOrigin[3] targetOrigin[3] region[3] waits...',
  clCommandCopyImageToBufferKHR: 'commandBuffer syncPoint waitCount source target origin[3] region[3] offset waits...',
  clCommandFillBufferKHR: 'commandBuffer syncPoint waitCount memory offset size waits...',
  clCommandFillImageKHR: 'commandBuffer syncPoint waitCount memory origin[3] region[3] waits...',
  clCommandSVMMemcpyKHR: 'commandBuffer syncPoint waitCount target source size waits...',
  clCommandSVMMemFillKHR: 'commandBuffer syncPoint waitCount pointer size waits...',
  clEnqueueCommandBufferKHR: 'commandBuffer',
  clCreateFromGLBuffer: 'flags size host context?',
  clCreateFromGLTexture: 'flags elementSize extent[3] host parent layout[4]? context?',
  clCreateFromGLTexture2D: 'flags elementSize extent[3] host parent layout[4]? context?',
  clCreateFromGLTexture3D: 'flags elementSize extent[3] host parent layout[4]? context?',
  clCreateFromGLRenderbuffer: 'flags elementSize extent[3] host parent layout[4]? context?',
  clCreateFromEGLImageKHR: 'flags elementSize extent[3] host parent layout[4]? context?',
  clCreateFromVA_APIMediaSurfaceINTEL: 'flags elementSize extent[3] host parent layout[4]? context?',
  clCreateEventFromGLsyncKHR: '',
  clCreateEventFromEGLSyncKHR: '',
  clEnqueueAcquireVA_APIMediaSurfacesINTEL: 'memories...',
  clEnqueueReleaseVA_APIMediaSurfacesINTEL: 'memories...',
  clEnqueueAcquireExternalMemObjectsKHR: 'memories...',
  clEnqueueReleaseExternalMemObjectsKHR: 'memories...',
  // `external` is 1 if it is imported from another API or can be exported to one.
  clCreateSemaphoreWithPropertiesKHR: 'external context?',
  clEnqueueSignalSemaphoresKHR: 'semaphores...',
  clEnqueueWaitSemaphoresKHR: 'semaphores...',

  clRetainContext: 'context',
  clRetainCommandQueue: 'queue',
  clRetainProgram: 'program',
  clRetainKernel: 'kernel',
  clCreateProgramWithBuiltInKernels: 'context',
  clCreateSampler: 'context',
  clCreateSamplerWithProperties: 'context',
  clRetainSampler: 'sampler',
  clReleaseSampler: 'sampler',
  clRetainSemaphoreKHR: 'semaphore',
  clReleaseSemaphoreKHR: 'semaphore',
  // Only queries of the binaries are noted, since a driver may compile to answer them.
  clGetProgramInfo: '',
} as const

export type ApiName = keyof typeof apis
export type ExtensionApi = Extract<ApiName, `cl${string}${'KHR' | 'INTEL' | 'GL'}${string}`>
export const apiNames = Object.keys(apis) as ApiName[]
export const Api = Object.fromEntries(apiNames.map((name, number) => [name, number])) as Record<ApiName, number>
