import type { DeviceInfo, TraceHeader } from '../../trace/header.ts'

/** What a device and its driver do that changes how a recording is read. Only `traitsOf` knows which device has which. */
export interface DriverTraits {
  /**
   * Kernels, transfers and the program's threads run on the same cores. Overlap then saves no time, and the driver's
   * workers can take the core from a thread at any moment, which looks like a slow call or a pause in the program.
   */
  readonly sharesCoresWithHost: boolean
  /** A map need not move data, and pinning memory gains little or nothing. */
  readonly sharesMemoryWithHost: boolean
  /** A flush does nothing, since every command is submitted as it is enqueued. */
  readonly submitsAtOnce: boolean
  /** SUBMIT is stamped when a worker notices that the dependencies are met, so a late one need not mean a late flush. */
  readonly stampsSubmitWhenReady: boolean
  /** A kernel may be compiled at its first launch, before the START or after it. */
  readonly compilesAtFirstLaunch: boolean
  /** Asking for a program's binary compiles it, and no kernel gets its END meanwhile. */
  readonly binaryQueryHoldsKernels: boolean
  /** A query about a command that is running returns only when it has ended. */
  readonly queriesBlock: boolean
  /** The replay of a command buffer gets its START only when it has ended. */
  readonly stampsReplayAtEnd: boolean
}

export function traitsOf({ type, platform = '', driver = '', unifiedMemory = false }: DeviceInfo): DriverTraits {
  const isCpu = type === 'cpu'
  const isPocl = platform === 'Portable Computing Language'
  // Each enqueue wakes the queue's thread, which stamps SUBMIT once the wait list is done.
  const isAmd = platform === 'AMD Accelerated Parallel Processing'
  // With the ROCm back end, that thread also hands the command to the hardware.
  const isRocm = isAmd && driver.includes('(HSA')
  // On Linux, Intel's runtime gathers commands into batches only for a GPU that has memory of its own.
  const isBuiltInIntelGpu = type === 'gpu' && unifiedMemory && platform.startsWith('Intel(R) OpenCL')
  return {
    sharesCoresWithHost: isCpu,
    sharesMemoryWithHost: isCpu || unifiedMemory,
    submitsAtOnce: isPocl || isRocm || isBuiltInIntelGpu,
    stampsSubmitWhenReady: isCpu || isAmd,
    compilesAtFirstLaunch: isCpu,
    binaryQueryHoldsKernels: isCpu && isPocl,
    queriesBlock: platform === 'rusticl',
    stampsReplayAtEnd: isPocl || (isCpu && platform.includes('Intel')),
  }
}

/** By queue: 1 if its device has the trait. */
export function queuesWith(
  { devices, queues }: Pick<TraceHeader, 'devices' | 'queues'>,
  trait: keyof DriverTraits,
): Uint8Array {
  const ofDevice = devices.map((device) => Number(traitsOf(device)[trait]))
  return Uint8Array.from(queues, ({ device }) => ofDevice[device])
}
