import koffi, { type KoffiFunc } from 'koffi'
import { InputError } from '../../../core/errors.ts'
import { errorName } from '../../../core/trace/error-names.ts'

// Drivers run on koffi's stacks, and a kernel compiler needs as much as a thread of its own has.
koffi.config({ sync_stack_size: 16 << 20, async_stack_size: 2 << 20 })

/** Handles and addresses are plain numbers: they fit in 53 bits. */
export type Handle = number

const types = { v: 'void', i: 'int32', u: 'uint32', n: 'uintptr_t', p: 'void *', s: 'str', S: 'str *' } as const

const typeOf = (letter: string) => types[letter as keyof typeof types]

// The result, then the parameters, as keys of `types`. All are OpenCL 1.2, which every later version includes.
// What each command calls takes its pointers as numbers, which koffi passes faster than arrays.
const signatures = {
  clGetPlatformIDs: 'i upp',
  clGetPlatformInfo: 'i nunpp',
  clGetDeviceIDs: 'i nnupp',
  clGetDeviceInfo: 'i nunpp',
  clGetExtensionFunctionAddressForPlatform: 'n ns',
  clCreateContext: 'n pupppp',
  clCreateCommandQueue: 'n nnnp',
  clReleaseCommandQueue: 'i n',
  clCreateBuffer: 'n nnnpp',
  clCreateSubBuffer: 'n nnupp',
  clCreateImage: 'n nnpppp',
  clCreateSampler: 'n nuuup',
  clReleaseSampler: 'i n',
  clReleaseMemObject: 'i n',
  clCreateProgramWithSource: 'n nuSpp',
  clBuildProgram: 'i nupspp',
  clGetProgramInfo: 'i nunpp',
  clGetProgramBuildInfo: 'i nnunpp',
  clCreateKernel: 'n nsp',
  clGetKernelInfo: 'i nunpp',
  clGetKernelWorkGroupInfo: 'i nnunpp',
  clGetKernelArgInfo: 'i nuunpp',
  clSetKernelArg: 'i nunn',
  clReleaseKernel: 'i n',
  clEnqueueNDRangeKernel: 'i nnunnnunn',
  clEnqueueReadBuffer: 'i nnunnnunn',
  clEnqueueWriteBuffer: 'i nnunnnunn',
  clEnqueueReadBufferRect: 'i nnupppnnnnnunn',
  clEnqueueWriteBufferRect: 'i nnupppnnnnnunn',
  clEnqueueCopyBuffer: 'i nnnnnnunn',
  clEnqueueCopyBufferRect: 'i nnnpppnnnnunn',
  clEnqueueFillBuffer: 'i nnpnnnunn',
  clEnqueueMapBuffer: 'n nnunnnunnp',
  clEnqueueUnmapMemObject: 'i nnnunn',
  clEnqueueReadImage: 'i nnuppnnnunn',
  clEnqueueWriteImage: 'i nnuppnnnunn',
  clEnqueueFillImage: 'i nnpppunn',
  clEnqueueCopyImage: 'i nnnpppunn',
  clEnqueueCopyImageToBuffer: 'i nnnppnunn',
  clEnqueueCopyBufferToImage: 'i nnnnppunn',
  clEnqueueMarkerWithWaitList: 'i nunn',
  clEnqueueBarrierWithWaitList: 'i nunn',
  clFlush: 'i n',
  clFinish: 'i n',
  clWaitForEvents: 'i un',
  clCreateUserEvent: 'n np',
  clSetUserEventStatus: 'i ni',
  clGetEventInfo: 'i nunpp',
  clGetEventProfilingInfo: 'i nunnn',
  clReleaseEvent: 'i n',
} as const

/** Bound at their first use, since a 1.2 library lacks them. A device that needs them has a library that does not. */
const laterSignatures = {
  clCloneKernel: 'n np',
  clSVMAlloc: 'n nnnu',
  clSVMFree: 'v nn',
  clSetKernelArgSVMPointer: 'i nun',
  clEnqueueSVMMemcpy: 'i nunnnunn',
  clEnqueueSVMMemFill: 'i nnpnnunn',
  clEnqueueSVMMap: 'i nunnnunn',
  clEnqueueSVMUnmap: 'i nnunn',
} as const

export type DriverArgument = number | string | string[] | ArrayBufferView | null
export type DriverFunction = KoffiFunc<(...values: DriverArgument[]) => number>
export type Driver = Readonly<Record<keyof typeof signatures | keyof typeof laterSignatures, DriverFunction>>

const systems: Partial<Record<NodeJS.Platform, { library: string; advice: string }>> = {
  win32: { library: 'OpenCL.dll', advice: "Install your GPU vendor's current driver, which includes OpenCL." },
  darwin: {
    library: '/System/Library/Frameworks/OpenCL.framework/OpenCL',
    advice: 'macOS includes OpenCL; in a virtual machine, install PoCL and set QUEUESCOPE_OPENCL to its library.',
  },
}
const system = systems[process.platform] ?? {
  library: 'libOpenCL.so.1',
  advice:
    "Install your GPU vendor's OpenCL driver, or PoCL to run on the CPU " +
    '(on Debian and Ubuntu: apt install ocl-icd-libopencl1 pocl-opencl-icd).',
}

export const noDriver = (what: string): InputError => new InputError(`${what} ${system.advice}`)

let driver: Driver | undefined

export function loadDriver(): Driver {
  if (driver) return driver
  if (koffi.sizeof('void *') !== 8) throw new InputError('Workloads need a 64-bit Node.')
  const name = process.env.QUEUESCOPE_OPENCL || system.library
  try {
    const library = koffi.load(name)
    const bind = (symbol: string, [result, , ...parameters]: string) =>
      library.func(symbol, typeOf(result), parameters.map(typeOf))
    const bound = Object.fromEntries(
      Object.entries(signatures).map(([symbol, signature]) => [symbol, bind(symbol, signature)]),
    )
    for (const [symbol, signature] of Object.entries(laterSignatures)) {
      let known: unknown
      Object.defineProperty(bound, symbol, { get: () => (known ??= bind(symbol, signature)) })
    }
    return (driver = bound as Driver)
  } catch {
    throw noDriver(`OpenCL 1.2 or later is not installed: ${name} could not be loaded.`)
  }
}

const extensionFunctions = new Map<string, DriverFunction>()

/** A function that a platform gives by name, with a signature like those above. */
export function extensionFunction(platform: Handle, name: string, signature: string): DriverFunction {
  const key = `${platform} ${name} ${signature}`
  if (!extensionFunctions.has(key)) {
    const address = loadDriver().clGetExtensionFunctionAddressForPlatform(platform, name)
    if (address === 0) throw new Error(`The driver lacks ${name}.`)
    const [result, , ...parameters] = signature
    extensionFunctions.set(key, koffi.decode(BigInt(address), koffi.proto(typeOf(result), parameters.map(typeOf))))
  }
  return extensionFunctions.get(key)!
}

export const failure = (call: string, code: number, hint = ''): Error =>
  new Error(`${call} failed: ${errorName(code)}.${hint && ` ${hint}`}`)

/** The answer of a `clGet...Info` function; empty when the driver does not know the question. */
export function info(query: DriverFunction, ...question: number[]): Buffer {
  const size = new BigUint64Array(1)
  if (query(...question, 0, null, size) !== 0) return Buffer.alloc(0)
  const answer = Buffer.alloc(Number(size[0]))
  return query(...question, answer.length, answer, null) === 0 ? answer : Buffer.alloc(0)
}

export const infoText = (query: DriverFunction, ...question: number[]): string =>
  info(query, ...question)
    .toString()
    .replaceAll('\0', '')
    .trim()

export const infoNumber = (query: DriverFunction, ...question: number[]): number =>
  info(query, ...question).reduceRight((value, byte) => value * 256 + byte, 0)

/** A C array of `size_t` or of handles. */
export const sizeArray = (values: readonly number[]): BigUint64Array => BigUint64Array.from(values, BigInt)

/** Reading `buffer` moves a small array off the JavaScript heap, so the address holds while the array lives. */
export const addressOf = (view: ArrayBufferView): number =>
  Number(koffi.address(new Uint8Array(view.buffer))) + view.byteOffset

/** Electron forbids views of foreign memory, so mapped memory is reached by copying. */
export const copyMemory: (target: number, source: number, bytes: number) => void = koffi
  .load(process.platform === 'win32' ? 'msvcrt.dll' : null)
  .func('memmove', 'void', ['uintptr_t', 'uintptr_t', 'size_t'])
