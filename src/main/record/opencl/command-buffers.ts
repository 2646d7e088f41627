import { DeviceQuery } from './constants.ts'
import { extensionFunction, info, infoNumber, loadDriver, type DriverArgument, type Handle } from './driver.ts'

// `cl_khr_command_buffer`, whose functions differ between revisions. `native-capture/command_buffers.c` knows the same ones.

/** By the function that would enqueue a command: the one that records it, and the parameters that the two share. */
export const recordingFunctions = {
  clEnqueueNDRangeKernel: ['clCommandNDRangeKernelKHR', 'nuppp'],
  clEnqueueBarrierWithWaitList: ['clCommandBarrierWithWaitListKHR', ''],
  clEnqueueCopyBuffer: ['clCommandCopyBufferKHR', 'nnnnn'],
  clEnqueueCopyBufferRect: ['clCommandCopyBufferRectKHR', 'nnpppnnnn'],
  clEnqueueFillBuffer: ['clCommandFillBufferKHR', 'npnnn'],
  clEnqueueFillImage: ['clCommandFillImageKHR', 'nppp'],
  clEnqueueCopyImage: ['clCommandCopyImageKHR', 'nnppp'],
  clEnqueueCopyImageToBuffer: ['clCommandCopyImageToBufferKHR', 'nnppn'],
  clEnqueueCopyBufferToImage: ['clCommandCopyBufferToImageKHR', 'nnnpp'],
} as const

export type RecordableCall = keyof typeof recordingFunctions

const version = (major: number, minor: number, patch: number) => (major << 22) | (minor << 12) | patch
const nameAndVersionBytes = 68
const simultaneousUse = { capability: 4, properties: BigUint64Array.of(0x1293n, 1n, 0n) }

/** Null if the device lacks the extension, or has a revision whose functions are not known. */
function revisionOf(device: Handle): number | null {
  const list = info(loadDriver().clGetDeviceInfo, device, DeviceQuery.extensionsWithVersion)
  const name = list.indexOf('cl_khr_command_buffer\0')
  if (name % nameAndVersionBytes !== 4) return null
  const revision = list.readUInt32LE(name - 4)
  return (revision >= version(0, 9, 0) && revision <= version(0, 9, 8)) || revision === version(1, 0, 0)
    ? revision
    : null
}

export const hasCommandBuffers = (device: Handle): boolean => revisionOf(device) !== null

/** The extension's functions for a device that `hasCommandBuffers`, with one set of parameters for all revisions. */
export function commandBufferDriver(platform: Handle, device: Handle) {
  const bind = (name: string, signature: string) => extensionFunction(platform, name, signature)
  const allTakeProperties = revisionOf(device)! >= version(0, 9, 5)
  const capabilities = infoNumber(loadDriver().clGetDeviceInfo, device, DeviceQuery.commandBufferCapabilities)
  // Without it, early revisions refuse a replay until the one before has ended.
  const properties = capabilities & simultaneousUse.capability ? simultaneousUse.properties : null
  const create = bind('clCreateCommandBufferKHR', 'n uppp')
  const enqueue = bind('clEnqueueCommandBufferKHR', 'i unnunn')
  return {
    /** PoCL 3.1 replays a launch with the arguments that its kernel has by then. */
    mayForgetArguments: revisionOf(device) === version(0, 9, 0),
    create: (queue: Handle, error: Int32Array) => create(1, BigUint64Array.of(BigInt(queue)), properties, error),
    record(like: RecordableCall, buffer: Handle, own: DriverArgument[], waits: Uint32Array, made: Uint32Array) {
      const [name, shared] = recordingFunctions[like]
      const start = allTakeProperties || like === 'clEnqueueNDRangeKernel' ? [buffer, 0, 0] : [buffer, 0]
      const record = bind(name, `i ${'n'.repeat(start.length)}${shared}uppn`)
      return record(...start, ...own, waits.length, waits.length > 0 ? waits : null, made, 0)
    },
    finalize: bind('clFinalizeCommandBufferKHR', 'i n'),
    /** Takes the buffer, the wait list and the place for the event. */
    enqueue: (...values: DriverArgument[]) => enqueue(0, 0, ...values),
    release: bind('clReleaseCommandBufferKHR', 'i n'),
  }
}
