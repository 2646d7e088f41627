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
  /** A kernel may be compiled between the START and the END of its first launch. */
  readonly compilesAtFirstLaunch: boolean
}

/** Platforms whose source shows that they submit at once. */
const submittingAtOnce = new Set(['Portable Computing Language'])

export function traitsOf({ type, platform = '', unifiedMemory = false }: DeviceInfo): DriverTraits {
  const isCpu = type === 'cpu'
  return {
    sharesCoresWithHost: isCpu,
    sharesMemoryWithHost: isCpu || unifiedMemory,
    submitsAtOnce: submittingAtOnce.has(platform),
    stampsSubmitWhenReady: isCpu,
    compilesAtFirstLaunch: isCpu,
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
