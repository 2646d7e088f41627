import type { ApiName, ExtensionApi } from '../stream/format.ts'

/** One OpenCL function. The strings are C, with the types and helpers of `native-capture/recorder.h`. */
export interface OpenClFunction {
  /** Its place in the ICD dispatch table. */
  readonly slot: number
  /** A parameter with the name of a word in `apis` fills that word. `pitch0, pitch1` fill `pitch[2]`. */
  readonly parameters: string
  /** `cl_int` unless given. A function that returns an object has its error code in `cl_int *errorOut`. */
  readonly returns?: 'handle' | 'void *' | 'void'
  /** Expressions for the words that no parameter fills. `$i` is the index in an array, and a list is a `struct part`. */
  readonly words?: Readonly<Record<string, string>>
  /**
   * - `around` (the default): entry before the driver is called, so that a hang or crash in it shows, then the return;
   * - `after`: one record, for what cannot block, or whose words depend on the result;
   * - `brief`: likewise, for what takes about as long as reading the clock;
   * - `never`: it has a wrapper for the sake of `before` or `instead`;
   * - `unwrapped`: the recorder only calls it.
   */
  readonly noted?: 'around' | 'after' | 'brief' | 'never' | 'unwrapped'
  /** Runs before anything else, in a pause too. */
  readonly first?: string
  readonly before?: string
  /** Runs between the record of its entry and the driver. */
  readonly entered?: string
  /** Runs once the driver has returned, before any record. Sees `error` and `result`. */
  readonly returned?: string
  /** Called in place of the driver's function. `$all` stands for the arguments. */
  readonly instead?: string
  /** Sees `error` and `result`, and for a call noted `around`, the time `exit`. */
  readonly after?: string
  /** For an enqueue: the `struct work` of its like commands. By default, those of this function and its `size`. */
  readonly work?: string
  /**
   * What a pause keeps of the call. By default nothing: it goes straight to the driver, or to `instead`.
   * - `creation`: a record once it has succeeded, with `before` and `after`;
   * - `release`: a record before the driver is called;
   * - any other string is C to run once it has succeeded.
   */
  readonly paused?: string
}

type More = Omit<OpenClFunction, 'slot' | 'parameters'>

export const call = (slot: number, parameters: string, more?: More): OpenClFunction => ({ slot, parameters, ...more })

export const create = (slot: number, parameters: string, more?: More) =>
  call(slot, `${parameters}, cl_int *errorOut`, { returns: 'handle', ...more })

/** Noted before the driver is called, which may crash on an object that is gone. */
export const retain = (slot: number, object: string) => call(slot, `handle ${object}`)

const waitList = 'cl_uint waitsCount, const handle *waits'

const enqueueParameters = (own: string) => ['handle queue', own, waitList, 'handle *event'].filter(Boolean).join(', ')

export const enqueue = (slot: number, own: string, more?: More) => call(slot, enqueueParameters(own), more)

const map = (slot: number, own: string) =>
  create(slot, enqueueParameters(`handle memory, cl_bool blocking, cl_bitfield mapFlags, ${own}`), {
    returns: 'void *',
    words: { pointer: 'mapped' },
    paused: 'creation',
  })

const question = 'cl_uint name, size_t size, void *value, size_t *sizeOut'

const query = (slot: number, subject: string, instead?: string) =>
  call(slot, `${subject}, ${question}`, {
    noted: instead ? 'never' : 'unwrapped',
    instead,
  })

const image = (slot: number, parameters: string, extent: string, layout: string, parent = '0') =>
  create(slot, parameters, {
    noted: 'after',
    paused: 'creation',
    words: { elementSize: 'image_element_size(result)', extent, parent, layout: `(size_t[]){${layout}}[$i]` },
  })

const describedImage = (slot: number, start: string) =>
  image(
    slot,
    `${start}, cl_bitfield flags, const void *format, const struct image_description *image, void *host`,
    'image_extent(image, $i)',
    ['row_pitch', 'slice_pitch', 'type', 'mip_levels'].map((field) => `image ? image->${field} : 0`).join(', '),
    'image ? image->parent : NULL',
  )

/** For a function whose answer depends on the loader, of which a process may hold several. */
const ofOwnLoader = (name: string) => `IN_CALLERS_LOADER(${name})($all)`

const lookUp = (slot: number, parameters: string, name: string) =>
  call(slot, parameters, {
    returns: 'void *',
    noted: 'never',
    instead: `wrap_extension(${parameters.includes('platform') ? 'platform' : 'NULL'}, name, ${ofOwnLoader(name)})`,
  })

const bufferAndHost = 'handle memory, cl_bool blocking, size_t offset, size_t size, void *host'
const area = 'const size_t *origin, const size_t *region'
const hostRows = 'size_t hostPitch0, size_t hostPitch1, void *host'
const rectangleAndHost = `handle memory, cl_bool blocking, const size_t *origin, const size_t *hostOrigin, const size_t *region, size_t pitch0, size_t pitch1, ${hostRows}`
const imageAndHost = `handle memory, cl_bool blocking, ${area}, ${hostRows}`
const twoAreas =
  'handle source, handle target, const size_t *sourceOrigin, const size_t *targetOrigin, const size_t *region'
const pattern = 'const void *pattern, size_t patternSize'
const memories = 'cl_uint memoriesCount, const handle *memories'
const devices = 'cl_uint deviceCount, const handle *devices'
const notify = 'void *notify, void *data'
const tracked = { paused: 'creation' }
const released = { paused: 'release' }
const useKernel = 'using_kernel(kernel);'
const programChanged = 'program_changed();'
const hashed = (code: string) => {
  const note = `program_created(result, ${code});`
  return { after: `if (result) ${note}`, paused: note }
}
const described = (program: string) => `describe_build(${program}, options, error, notify);`
// So that the events of finished commands do not keep their queue and context alive for long.
const sweepSoon = 'if (holds_events()) request_sweep();'
const launchSizes = (name: string) => `${name} && $i < dimensions && dimensions <= 3 ? ${name}[$i] : 0`

const recorded: Record<
  Exclude<ApiName, ExtensionApi | 'extension' | 'callback' | 'destructorCallback' | 'recorder'>,
  OpenClFunction
> = {
  clEnqueueReadBuffer: enqueue(48, bufferAndHost),
  clEnqueueWriteBuffer: enqueue(49, bufferAndHost),
  clEnqueueCopyBuffer: enqueue(
    50,
    'handle source, handle target, size_t sourceOffset, size_t targetOffset, size_t size',
  ),
  clEnqueueFillBuffer: enqueue(102, `handle memory, ${pattern}, size_t offset, size_t size`),
  clEnqueueReadBufferRect: enqueue(86, rectangleAndHost),
  clEnqueueWriteBufferRect: enqueue(87, rectangleAndHost),
  clEnqueueCopyBufferRect: enqueue(
    88,
    `${twoAreas}, size_t sourcePitch0, size_t sourcePitch1, size_t targetPitch0, size_t targetPitch1`,
  ),
  clEnqueueMapBuffer: map(56, 'size_t offset, size_t size'),
  clEnqueueUnmapMemObject: enqueue(58, 'handle memory, void *pointer', tracked),
  clEnqueueMigrateMemObjects: enqueue(104, `${memories}, cl_bitfield migrationFlags`),
  clEnqueueReadImage: enqueue(51, imageAndHost),
  clEnqueueWriteImage: enqueue(52, imageAndHost),
  clEnqueueFillImage: enqueue(103, `handle memory, const void *colour, ${area}`),
  clEnqueueCopyImage: enqueue(53, twoAreas),
  clEnqueueCopyImageToBuffer: enqueue(54, `handle source, handle target, ${area}, size_t offset`),
  clEnqueueCopyBufferToImage: enqueue(55, `handle source, handle target, size_t offset, ${area}`),
  clEnqueueMapImage: map(57, `${area}, size_t *rowPitch, size_t *slicePitch`),
  clEnqueueSVMMemcpy: enqueue(129, 'cl_bool blocking, void *target, const void *source, size_t size'),
  clEnqueueSVMMemFill: enqueue(130, `void *pointer, ${pattern}, size_t size`),
  clEnqueueSVMMap: enqueue(131, 'cl_bool blocking, cl_bitfield mapFlags, void *pointer, size_t size', tracked),
  clEnqueueSVMUnmap: enqueue(132, 'void *pointer', tracked),
  clEnqueueSVMMigrateMem: enqueue(
    139,
    'cl_uint count, void **pointers, const size_t *sizes, cl_bitfield migrationFlags',
    {
      before: 'uint64_t *pairs __attribute__((cleanup(free_words))) = pointer_and_size_pairs(count, pointers, sizes);',
      words: { pointerAndSizePairs: 'LIST(pairs, 2 * (size_t)count)' },
    },
  ),
  clEnqueueSVMFree: enqueue(128, `cl_uint pointersCount, void **pointers, ${notify}`, released),
  clEnqueueNDRangeKernel: enqueue(
    59,
    'handle kernel, cl_uint dimensions, const size_t *offset, const size_t *global, const size_t *local',
    {
      before: useKernel,
      work: 'launch_work(kernel, dimensions, global)',
      words: { offset: launchSizes('offset'), global: launchSizes('global'), local: launchSizes('local') },
    },
  ),
  clEnqueueTask: enqueue(60, 'handle kernel', { before: useKernel, work: 'launch_work(kernel, 0, NULL)' }),
  clEnqueueNativeKernel: enqueue(61, `void *function, void *data, size_t size, ${memories}, const void **places`),
  clEnqueueMarker: call(62, 'handle queue, handle *event', {
    // Without an event it is an error, which the recorder's own must not hide.
    before: 'if (!taken) event = NULL;',
  }),
  clEnqueueMarkerWithWaitList: enqueue(105, ''),
  clEnqueueBarrier: call(64, 'handle queue'),
  clEnqueueBarrierWithWaitList: enqueue(106, ''),
  clEnqueueWaitForEvents: call(63, `handle queue, ${waitList}`),

  clFlush: call(46, 'handle queue', { before: 'if (is_idle_flush(queue)) return real.clFlush(queue);' }),
  clFinish: call(47, 'handle queue', {
    before:
      'struct queue *known = find_queue(queue); uint64_t covered = LOAD(last_held_command); queue_flushed(known);',
    after: 'if (!error) collect_queue(known, covered, exit);',
  }),
  clWaitForEvents: call(41, 'cl_uint eventsCount, const handle *events', {
    before: 'events_flushed(eventsCount, events);',
    after: 'if (!error) collect_events(eventsCount, events, exit); else request_sweep();',
  }),
  clGetEventInfo: query(42, 'handle event', 'get_event_info(site, $all)'),
  clCreateUserEvent: create(84, 'handle context', { first: 'STORE(user_event_exists, true);' }),
  clSetUserEventStatus: call(85, 'handle event, cl_int status'),
  clSetEventCallback: call(81, 'handle event, cl_int status, event_callback callback, void *data', {
    instead: 'set_event_callback($all)',
  }),
  clRetainEvent: call(43, 'handle event', { noted: 'after' }),
  clReleaseEvent: call(44, 'handle event', { before: 'forget_polls(event);', paused: 'forget_polls(event);' }),

  clCreateContext: create(4, `const void *list, ${devices}, ${notify}`, { instead: ofOwnLoader('clCreateContext') }),
  clCreateContextFromType: create(5, `const void *list, cl_bitfield type, ${notify}`, {
    instead: ofOwnLoader('clCreateContextFromType'),
  }),
  clRetainContext: retain(6, 'context'),
  clReleaseContext: call(7, 'handle context', { before: sweepSoon }),
  clCreateCommandQueue: create(9, 'handle context, handle device, cl_bitfield properties', {
    noted: 'never',
    instead: 'create_queue(site, $all)',
  }),
  clCreateCommandQueueWithProperties: create(123, 'handle context, handle device, const cl_properties *list', {
    noted: 'never',
    instead: 'create_queue_from_list(site, real.clCreateCommandQueueWithProperties, $all)',
  }),
  clRetainCommandQueue: retain(10, 'queue'),
  clReleaseCommandQueue: call(11, 'handle queue', { before: `queue_flushed(find_queue(queue)); ${sweepSoon}` }),
  clCreateBuffer: create(14, 'handle context, cl_bitfield flags, size_t size, void *host', tracked),
  clCreateBufferWithProperties: create(
    146,
    'handle context, const void *list, cl_bitfield flags, size_t size, void *host',
    tracked,
  ),
  clCreateSubBuffer: create(82, 'handle parent, cl_bitfield flags, cl_uint type, const size_t *region', {
    ...tracked,
    before: 'bool given = region && type == CL_BUFFER_CREATE_TYPE_REGION;',
    words: { offset: 'given ? region[0] : 0', size: 'given ? region[1] : 0' },
  }),
  clCreateImage: describedImage(96, 'handle context'),
  clCreateImageWithProperties: describedImage(147, 'handle context, const void *list'),
  clCreateImage2D: image(
    15,
    'handle context, cl_bitfield flags, const void *format, size_t width, size_t height, size_t rowPitch, void *host',
    '(size_t[]){width, height, 1}[$i]',
    'rowPitch, 0, CL_MEM_OBJECT_IMAGE2D, 0',
  ),
  clCreateImage3D: image(
    16,
    'handle context, cl_bitfield flags, const void *format, size_t width, size_t height, size_t depth, size_t rowPitch, size_t slicePitch, void *host',
    '(size_t[]){width, height, depth}[$i]',
    'rowPitch, slicePitch, CL_MEM_OBJECT_IMAGE3D, 0',
  ),
  clCreatePipe: create(
    124,
    'handle context, cl_bitfield flags, cl_uint packetSize, cl_uint packets, const void *list',
    tracked,
  ),
  clRetainMemObject: call(17, 'handle memory', { noted: 'after', ...tracked }),
  clReleaseMemObject: call(18, 'handle memory', released),
  clCreateSampler: create(22, 'handle context, cl_bool normalized, cl_uint addressing, cl_uint filter'),
  clCreateSamplerWithProperties: create(133, 'handle context, const cl_properties *list'),
  clRetainSampler: retain(23, 'sampler'),
  clReleaseSampler: call(24, 'handle sampler'),
  clSVMAlloc: call(126, 'handle context, cl_bitfield flags, size_t size, cl_uint alignment', {
    returns: 'void *',
    ...tracked,
  }),
  clSVMFree: call(127, 'handle context, void *pointer', { returns: 'void', ...released }),

  clCreateProgramWithSource: create(
    26,
    'handle context, cl_uint count, const char **texts, const size_t *sizes',
    hashed('hash_of_code(count, texts, sizes)'),
  ),
  clCreateProgramWithBinary: create(
    27,
    `handle context, ${devices}, const size_t *sizes, const void **binaries, cl_int *statuses`,
    hashed('hash_of_code(deviceCount, (const char **)binaries, sizes)'),
  ),
  clCreateProgramWithIL: create(
    138,
    'handle context, const void *code, size_t size',
    hashed('hash_of_code(1, (const char **)&code, &size)'),
  ),
  clCreateProgramWithBuiltInKernels: create(97, `handle context, ${devices}, const char *names`),
  clBuildProgram: call(30, `handle program, ${devices}, const char *options, ${notify}`, {
    before: programChanged,
    instead: 'build_program($all)',
    after: described('program'),
    paused: programChanged,
  }),
  clCompileProgram: call(
    98,
    `handle program, ${devices}, const char *options, cl_uint headerCount, const handle *headers, const char **names, ${notify}`,
    { instead: 'compile_program($all)', after: `program_compiled(program, options); ${described('program')}` },
  ),
  clLinkProgram: create(
    99,
    `handle context, ${devices}, const char *options, cl_uint count, const handle *programs, ${notify}`,
    {
      after: `if (result) program_linked(result, count, programs); ${described('result')}`,
      paused: 'program_linked(result, count, programs);',
    },
  ),
  clGetProgramInfo: call(32, `handle program, ${question}`, {
    before: `if (name != CL_PROGRAM_BINARY_SIZES && name != CL_PROGRAM_BINARIES)
      return real.clGetProgramInfo(program, name, size, value, sizeOut);`,
  }),
  clRetainProgram: retain(28, 'program'),
  clReleaseProgram: call(29, 'handle program', { before: programChanged, paused: programChanged }),
  clCreateKernel: create(34, 'handle program, const char *name', {
    ...tracked,
    after: 'if (result) kernel_created(result, program, name);',
  }),
  clCreateKernelsInProgram: call(35, 'handle program, cl_uint room, handle *kernels, cl_uint *made', {
    ...tracked,
    before: 'cl_uint ownCount = 0; if (!made) made = &ownCount;',
    after:
      'for (cl_uint i = 0; !error && kernels && i < *made && i < room; i++) kernel_created(kernels[i], program, NULL);',
  }),
  clCloneKernel: create(137, 'handle kernel', {
    ...tracked,
    before: useKernel,
    after: 'if (result) kernel_cloned(result, kernel);',
  }),
  clRetainKernel: retain(36, 'kernel'),
  clReleaseKernel: call(37, 'handle kernel'),
  clSetKernelArg: call(38, 'handle kernel, cl_uint index, size_t size, const void *value', {
    noted: 'brief',
    before: useKernel,
    paused: 'defer_argument(kernel, index, false, size, value);',
    words: { value: '{value, error || !value ? 0 : size < MAX_ARGUMENT_BYTES ? size : MAX_ARGUMENT_BYTES}' },
  }),
  clSetKernelArgSVMPointer: call(134, 'handle kernel, cl_uint index, const void *pointer', {
    noted: 'brief',
    before: useKernel,
    paused: 'defer_argument(kernel, index, true, sizeof pointer, &pointer);',
  }),
  clSetKernelExecInfo: call(135, 'handle kernel, cl_uint name, size_t size, const void *value', {
    noted: 'after',
    ...tracked,
    before: 'bool lists = name == CL_KERNEL_EXEC_INFO_SVM_PTRS || name == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL;',
    after: 'if (!error) note_indirect_access(name, value);',
    words: { pointers: 'LIST(value, !error && lists ? size / 8 : 0)' },
  }),
}

/** The core functions that the capture library intercepts or calls. */
export const functions: Readonly<Record<string, OpenClFunction>> = {
  ...recorded,
  // A stream with no command tells a program that found no platform from one that never looked.
  clGetPlatformIDs: call(0, 'cl_uint room, handle *platforms, cl_uint *count', {
    noted: 'never',
    before: 'open_stream();',
    instead: ofOwnLoader('clGetPlatformIDs'),
  }),
  clGetExtensionFunctionAddress: lookUp(65, 'const char *name', 'clGetExtensionFunctionAddress'),
  clGetExtensionFunctionAddressForPlatform: lookUp(
    107,
    'handle platform, const char *name',
    'clGetExtensionFunctionAddressForPlatform',
  ),
  clSetMemObjectDestructorCallback: call(83, 'handle memory, destructor_callback callback, void *data', {
    noted: 'never',
    instead: 'set_destructor_callback($all)',
  }),
  clSetCommandQueueProperty: call(13, 'handle queue, cl_bitfield properties, cl_bool enable, cl_bitfield *old', {
    noted: 'never',
    before: 'note_unrecorded("clSetCommandQueueProperty"); stop_switching(find_queue(queue));',
  }),
  clGetCommandQueueInfo: query(12, 'handle queue', 'get_queue_info($all)'),
  clGetEventProfilingInfo: query(45, 'handle event', 'get_profiling_info($all)'),
  clGetProgramBuildInfo: query(33, 'handle program, handle device', 'get_build_info($all)'),
  clGetPlatformInfo: query(1, 'handle platform'),
  clGetDeviceInfo: query(3, 'handle device'),
  clGetMemObjectInfo: query(20, 'handle memory'),
  clGetImageInfo: query(21, 'handle image'),
  clGetKernelWorkGroupInfo: query(40, 'handle kernel, handle device'),
  clGetKernelInfo: query(39, 'handle kernel'),
  clGetKernelArgInfo: query(101, 'handle kernel, cl_uint index'),
  clGetDeviceIDs: call(2, 'handle platform, cl_bitfield type, cl_uint room, handle *devices, cl_uint *count', {
    noted: 'unwrapped',
  }),
}
