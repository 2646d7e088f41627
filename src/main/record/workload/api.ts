// What a workload sees, and what `import type { ... } from 'queuescope'` gives. Types only, and no imports.

/** A parameter with help and limits. `gpu` replaces `default` on a GPU or an accelerator. */
export type ParameterSpec =
  | {
      readonly default: number
      readonly gpu?: number
      readonly min?: number
      readonly max?: number
      readonly integer?: boolean
      /** The values that `queuescope tune` tries when it is given none. */
      readonly tune?: readonly number[]
      readonly help?: string
    }
  | { readonly default: string | boolean; readonly help?: string }
  | { readonly choices: readonly string[]; readonly help?: string }

/** A default value, a list of choices (the first is the default), or a `ParameterSpec`. */
export type ParameterDeclaration = number | string | boolean | readonly string[] | ParameterSpec

type Widened<Value> = Value extends number ? number : Value extends boolean ? boolean : string

export type ValueOf<Declared> = Declared extends readonly (infer Choice)[] | { choices: readonly (infer Choice)[] }
  ? Choice
  : Widened<Declared extends { default: infer Value } ? Value : Declared>

/** A workload module's default export. It is called once for each warm-up and each repetition. */
export type Workload<Params extends Record<string, ParameterDeclaration> = Record<never, never>> = (
  cl: OpenCl,
  params: { readonly [Name in keyof Params]: ValueOf<Params[Name]> },
) => Promise<void> | void

export type Elements =
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array

/** Such as `Float32Array`. Every length and offset in this API counts elements. */
export interface ElementType<Array extends Elements = Elements> {
  new (length: number): Array
  readonly BYTES_PER_ELEMENT: number
  readonly name: string
}

export interface Device {
  /** Its number in `queuescope devices`. */
  readonly index: number
  readonly name: string
  readonly type: 'gpu' | 'cpu' | 'accelerator' | 'unknown'
  readonly computeUnits: number
  readonly maxWorkGroupSize: number
  readonly memoryBytes: number
  readonly maxBufferBytes: number
  /** A sub-buffer starts at a multiple of this. */
  readonly alignmentBytes: number
  readonly unifiedMemory: boolean
  readonly outOfOrderQueues: boolean
  readonly deviceEnqueue: boolean
  readonly pipes: boolean
  readonly images: boolean
  /** The finest shared virtual memory that it has. */
  readonly svm: 'none' | 'coarse' | 'fine'
  /** It has `cl_khr_command_buffer`, in a revision that workloads can use. */
  readonly commandBuffers: boolean
  readonly extensions: readonly string[]
}

export interface Event {
  /** `clGetEventInfo`. Polling orders nothing. */
  status(): 'queued' | 'submitted' | 'running' | 'complete' | 'failed'
}

export interface UserEvent extends Event {
  /** `clSetUserEventStatus`: complete, or a negative error code. */
  set(status?: number): void
}

export interface Buffer<Array extends Elements = Elements> {
  readonly name: string
  readonly type: ElementType<Array>
  readonly length: number
  /** `clCreateSubBuffer` */
  subBuffer(name: string, offset: number, length: number): Buffer<Array>
  /** `clReleaseMemObject`. What is not released lasts until the repetition ends. */
  release(): void
}

/** Memory that stays in place for the driver. Its methods copy; none is an OpenCL call. */
export interface HostMemory<Array extends Elements = Elements> {
  readonly type: ElementType<Array>
  readonly length: number
  /** The same memory, from `offset` on. */
  part(offset: number, length?: number): HostMemory<Array>
  fill(value: Array[number] | ((index: number) => Array[number])): this
  set(values: ArrayLike<Array[number]>, offset?: number): this
  at(index: number): Array[number]
  toArray(): Array
}

/** Usable once its event has completed, and until it is unmapped. */
export interface Mapping<Array extends Elements = Elements> extends HostMemory<Array> {
  readonly event: Event
}

export interface ImageOptions {
  /** Width, and perhaps height and depth, in pixels. */
  readonly size: readonly number[]
  /** R, RG or RGBA, which is the default. Each channel of a pixel is one element. */
  readonly channels?: 1 | 2 | 4
  /** Kernels see 8-bit or 16-bit elements as floats from 0, or -1, to 1. */
  readonly normalized?: boolean
  /** What kernels may do. */
  readonly access?: 'read' | 'write' | 'read-write'
}

export interface Image<Array extends Elements = Elements> {
  readonly name: string
  readonly type: ElementType<Array>
  readonly size: readonly number[]
  readonly channels: 1 | 2 | 4
  /** `clReleaseMemObject` */
  release(): void
}

export interface SamplerOptions {
  readonly normalizedCoordinates?: boolean
  /** Outside the image. The default, `edge`, is CL_ADDRESS_CLAMP_TO_EDGE. */
  readonly addressing?: 'none' | 'edge' | 'clamp' | 'repeat' | 'mirror'
  readonly filter?: 'nearest' | 'linear'
}

export interface Sampler {
  readonly filter: 'nearest' | 'linear'
}

export interface SvmOptions {
  /** The host may then use it without mapping it. */
  readonly fineGrain?: boolean
}

/** Shared virtual memory: host memory that a kernel can take as an argument. It lasts until the repetition ends. */
export interface Svm<Array extends Elements = Elements> extends HostMemory<Array> {
  readonly name: string
  part(offset: number, length?: number): Svm<Array>
}

/** A typed array serves as pageable memory. */
export type Host<Array extends Elements> = HostMemory<Array> | Array

export interface LocalMemory {
  readonly localBytes: number
}

/**
 * A number or bigint for a scalar, a list for a vector, `cl.local` for a local pointer, a buffer, SVM or null for any other
 * pointer, and an image or a sampler for its own type. A typed array is passed byte for byte: use one for a struct or a type of your own.
 */
export type Argument =
  number | bigint | readonly (number | bigint)[] | Elements | Buffer | Svm | Image | Sampler | LocalMemory | null

export interface Parameter {
  readonly name: string
  /** As declared, such as `float4*`. */
  readonly type: string
  /** For a built-in number or vector, or a pointer to one: `Float32Array` and 4 lanes for `float4*`. */
  readonly elementType?: ElementType
  readonly lanes: number
  /** A pointer to const or constant data. */
  readonly readOnly: boolean
}

export interface Kernel {
  readonly name: string
  readonly parameters: readonly Parameter[]
  /** `clSetKernelArg` */
  setArg(index: number, value: Argument): this
  /** `clSetKernelArg` for each parameter. */
  setArgs(...values: readonly Argument[]): this
}

export interface Program {
  readonly kernelNames: readonly string[]
  /** `clCreateKernel`: a new kernel object each time. */
  kernel(name: string): Kernel
}

export interface After {
  /** The wait list. Empty entries are skipped, so `after: [ran[i - 2]]` works from the first iteration. */
  readonly after?: readonly (Event | undefined | null)[]
}

export type Sizes = number | readonly number[]

export interface Launch extends After {
  /** Sets every argument first. Without it the kernel keeps the ones it has. */
  readonly args?: readonly Argument[]
  readonly global: Sizes
  readonly local?: Sizes
  readonly offset?: Sizes
}

export interface Transfer extends After {
  /** Where in the buffer. The host memory gives the length. */
  readonly offset?: number
}

export interface Range extends After {
  readonly offset?: number
  /** By default, the rest of the buffer. */
  readonly length?: number
}

export interface Copy extends After {
  readonly sourceOffset?: number
  readonly targetOffset?: number
  readonly length?: number
}

/** Where a rectangle lies in one memory. Without pitches its rows and slices are packed. */
export interface Layout {
  readonly origin?: readonly number[]
  readonly rowPitch?: number
  readonly slicePitch?: number
}

export interface RectTransfer extends After {
  /** Width, height and depth. */
  readonly region: readonly number[]
  readonly buffer?: Layout
  readonly host?: Layout
}

export interface RectCopy extends After {
  readonly region: readonly number[]
  readonly source?: Layout
  readonly target?: Layout
}

export type Pattern<Array extends Elements = Elements> = Array[number] | readonly Array[number][]

/** In pixels. By default, all of the image from `origin` on. Host memory holds the rows without gaps. */
export interface ImageArea extends After {
  readonly origin?: readonly number[]
  readonly region?: readonly number[]
}

export interface ImageCopy extends After {
  readonly sourceOrigin?: readonly number[]
  readonly targetOrigin?: readonly number[]
  readonly region?: readonly number[]
  /** Where the pixels start in the side that is a buffer. */
  readonly bufferOffset?: number
}

export interface MapRange extends Range, MapAccess {}

export interface MapAccess extends After {
  /** `overwrite` is CL_MAP_WRITE_INVALIDATE_REGION. By default, `read-write`. */
  readonly access?: 'read' | 'write' | 'read-write' | 'overwrite'
}

/** A call with `blocking: true` returns a promise, which its thread must await. */
export interface HostTransfer<Options, Kind extends keyof Memories = 'buffer'> {
  <A extends Elements>(memory: Memories<A>[Kind], host: Host<A>, options: Options & { blocking: true }): Promise<Event>
  <A extends Elements>(memory: Memories<A>[Kind], host: Host<A>, options?: Options & { blocking?: false }): Event
  <A extends Elements>(
    memory: Memories<A>[Kind],
    host: Host<A>,
    options: Options & { blocking: boolean },
  ): Event | Promise<Event>
}

interface Memories<A extends Elements = Elements> {
  buffer: Buffer<A>
  image: Image<A>
  host: Host<A>
}

/** Stands for a command in a command buffer, as an event does for one in a queue. */
export interface SyncPoint {
  /** Counts the buffer's commands from 0. */
  readonly place: number
}

/** A command's options in a command buffer, where it waits for sync points of that buffer. */
export type Recorded<Options> = Omit<Options, 'after'> & { readonly after?: readonly (SyncPoint | undefined | null)[] }

/** Commands that are recorded once and replayed by their queue. A kernel keeps the arguments that it was recorded with. */
export interface CommandBuffer {
  /** `clCommandNDRangeKernelKHR` */
  run(kernel: Kernel, launch: Recorded<Launch>): SyncPoint
  /** `clCommandCopyBufferKHR` */
  copy<A extends Elements>(source: Buffer<A>, target: Buffer<A>, options?: Recorded<Copy>): SyncPoint
  /** `clCommandCopyBufferRectKHR` */
  copyRect<A extends Elements>(source: Buffer<A>, target: Buffer<A>, options: Recorded<RectCopy>): SyncPoint
  /** `clCommandFillBufferKHR` */
  fill<A extends Elements>(buffer: Buffer<A>, pattern: Pattern<A>, options?: Recorded<Range>): SyncPoint
  /** `clCommandCopyImageKHR`, `clCommandCopyImageToBufferKHR` or `clCommandCopyBufferToImageKHR` */
  copyImage<A extends Elements>(
    source: Image<A> | Buffer<A>,
    target: Image<A> | Buffer<A>,
    options?: Recorded<ImageCopy>,
  ): SyncPoint
  /** `clCommandFillImageKHR` */
  fillImage(image: Image, color: readonly number[], options?: Recorded<ImageArea>): SyncPoint
  /** `clCommandBarrierWithWaitListKHR` */
  barrier(options?: Recorded<After>): SyncPoint
  /** `clFinalizeCommandBufferKHR`: ends the recording, so that it can be replayed. */
  finalize(): this
}

export interface Queue {
  readonly name: string
  readonly device: Device
  /** `clEnqueueNDRangeKernel` */
  run(kernel: Kernel, launch: Launch): Event
  /** `clEnqueueWriteBuffer` */
  write: HostTransfer<Transfer>
  /** `clEnqueueReadBuffer` */
  read: HostTransfer<Transfer>
  /** `clEnqueueWriteBufferRect` */
  writeRect: HostTransfer<RectTransfer>
  /** `clEnqueueReadBufferRect` */
  readRect: HostTransfer<RectTransfer>
  /** `clEnqueueCopyBuffer` */
  copy<A extends Elements>(source: Buffer<A>, target: Buffer<A>, options?: Copy): Event
  /** `clEnqueueCopyBufferRect` */
  copyRect<A extends Elements>(source: Buffer<A>, target: Buffer<A>, options: RectCopy): Event
  /** `clEnqueueFillBuffer` */
  fill<A extends Elements>(buffer: Buffer<A>, pattern: Pattern<A>, options?: Range): Event
  /** `clEnqueueMapBuffer` */
  map<A extends Elements>(buffer: Buffer<A>, options: MapRange & { blocking: true }): Promise<Mapping<A>>
  map<A extends Elements>(buffer: Buffer<A>, options?: MapRange & { blocking?: false }): Mapping<A>
  /** `clEnqueueUnmapMemObject` */
  unmap(mapping: Mapping, options?: After): Event
  /** `clEnqueueWriteImage` */
  writeImage: HostTransfer<ImageArea, 'image'>
  /** `clEnqueueReadImage` */
  readImage: HostTransfer<ImageArea, 'image'>
  /** `clEnqueueCopyImage`, `clEnqueueCopyImageToBuffer` or `clEnqueueCopyBufferToImage` */
  copyImage<A extends Elements>(source: Image<A> | Buffer<A>, target: Image<A> | Buffer<A>, options?: ImageCopy): Event
  /** `clEnqueueFillImage`, with a number for each channel, as a kernel would write it. */
  fillImage(image: Image, color: readonly number[], options?: ImageArea): Event
  /** `clEnqueueSVMMemcpy` of all of the first memory to the second. Either may be SVM or other host memory. */
  copySvm: HostTransfer<After, 'host'>
  /** `clEnqueueSVMMemFill` */
  fillSvm<A extends Elements>(memory: Svm<A>, pattern: Pattern<A>, options?: After): Event
  /** `clEnqueueSVMMap`. The host may use coarse-grained SVM only while it is mapped. */
  mapSvm(memory: Svm, options: MapAccess & { blocking: true }): Promise<Event>
  mapSvm(memory: Svm, options?: MapAccess & { blocking?: false }): Event
  /** `clEnqueueSVMUnmap` */
  unmapSvm(memory: Svm, options?: After): Event
  /** `clCreateCommandBufferKHR` for this queue, if `device.commandBuffers`. */
  commandBuffer(): CommandBuffer
  /** `clEnqueueCommandBufferKHR` */
  replay(commands: CommandBuffer, options?: After): Event
  /** `clEnqueueMarkerWithWaitList` */
  marker(options?: After): Event
  /** `clEnqueueBarrierWithWaitList` */
  barrier(options?: After): Event
  /** `clFlush` */
  flush(): void
  /** `clFinish` */
  finish(): Promise<void>
}

export interface BuildOptions {
  /** For the OpenCL compiler, such as `-cl-fast-relaxed-math -D TILE=16`. */
  readonly options?: string
}

export interface CheckOptions {
  /** The workload is wrong on purpose: report a mismatch without failing the run. */
  readonly mayFail?: boolean
  /** The error allowed in each number: relative above 1, absolute below. By default, none. */
  readonly tolerance?: number
}

export interface OpenCl {
  readonly device: Device
  /** The context's devices, `device` first. Export `deviceCount` from the module to get more than one. */
  readonly devices: readonly Device[]
  /** `clCreateCommandQueue`, with profiling. */
  queue(name: string, options?: { readonly outOfOrder?: boolean; readonly device?: Device }): Queue
  /** `clCreateBuffer`. `access` is what kernels may do. */
  buffer<A extends Elements>(
    name: string,
    type: ElementType<A>,
    length: number,
    options?: { readonly access?: 'read' | 'write' | 'read-write'; readonly allocHostPointer?: boolean },
  ): Buffer<A>
  /** Zeroed. Pinned memory is a mapped CL_MEM_ALLOC_HOST_PTR buffer. */
  hostMemory<A extends Elements>(
    type: ElementType<A>,
    length: number,
    options?: { readonly pinned?: boolean },
  ): HostMemory<A>
  /** `clCreateImage` */
  image<A extends Elements>(name: string, type: ElementType<A>, options: ImageOptions): Image<A>
  /** `clCreateSampler` */
  sampler(options?: SamplerOptions): Sampler
  /** `clSVMAlloc` */
  svm<A extends Elements>(name: string, type: ElementType<A>, length: number, options?: SvmOptions): Svm<A>
  /** The size of a kernel's `local` argument. */
  local(type: ElementType, length: number): LocalMemory
  /** `clBuildProgram` on a file, relative to the workload. Later repetitions reuse the program. */
  build(file: string, options?: BuildOptions): Program
  /** `clCreateUserEvent` */
  userEvent(): UserEvent
  /** `clWaitForEvents` */
  wait(...events: readonly (Event | undefined | null)[]): Promise<void>
  /** Names what is enqueued while `body` runs. The measured region is the default scope of every figure. */
  region<Result>(
    name: string,
    body: () => Result | Promise<Result>,
    options?: { readonly measured?: boolean },
  ): Promise<Result>
  /** Starts a host thread. Threads take turns at each `await`, and a blocking call holds only its own thread. */
  thread<Result>(name: string, body: () => Result | Promise<Result>): Promise<Result>
  /** Lets the other threads run, as host work of this length would. */
  sleep(milliseconds: number): Promise<void>
  /** Records whether a result is right. A mismatch fails the run. */
  check(name: string, passed: boolean, options?: CheckOptions): boolean
  check<A extends Elements>(
    name: string,
    actual: Host<A>,
    expected: ArrayLike<A[number]> | ((index: number) => A[number]),
    options?: CheckOptions,
  ): boolean
}
