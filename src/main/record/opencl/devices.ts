import { InputError } from '../../../core/errors.ts'
import type { DeviceListing } from '../../../core/workload/model.ts'
import { deviceNumbers, deviceOf, deviceTexts, type DeviceNotes } from './device-notes.ts'
import { hasCommandBuffers } from './command-buffers.ts'
import { DeviceQuery, DeviceType, PlatformInfo, QueueProperty, SvmCapability } from './constants.ts'
import { info, infoNumber, infoText, loadDriver, noDriver, type DriverArgument, type Handle } from './driver.ts'

export interface FoundDevice {
  readonly handle: Handle
  readonly platform: Handle
  /** For its record in a stream. */
  readonly notes: DeviceNotes
  readonly listing: DeviceListing
}

function handlesFrom(list: (...values: DriverArgument[]) => number, ...question: number[]): Handle[] {
  const count = new Uint32Array(1)
  if (list(...question, 0, null, count) !== 0 || count[0] === 0) return []
  const handles = new BigUint64Array(count[0])
  return list(...question, handles.length, handles, null) === 0 ? Array.from(handles, Number) : []
}

function notesOn(device: Handle, platform: string, place: number): DeviceNotes {
  const { clGetDeviceInfo } = loadDriver()
  const answers = (queries: Record<string, number>, ask: typeof infoText | typeof infoNumber) =>
    Object.entries(queries).map(([key, query]) => [key, String(ask(clGetDeviceInfo, device, query))])
  return {
    platform,
    place: String(place),
    uuid: info(clGetDeviceInfo, device, DeviceQuery.uuid).toString('hex'),
    ...Object.fromEntries([...answers(deviceTexts, infoText), ...answers(deviceNumbers, infoNumber)]),
  }
}

function describe(device: Handle, notes: DeviceNotes): Omit<DeviceListing, 'index' | 'isDefault'> {
  const { clGetDeviceInfo } = loadDriver()
  const number = (query: number) => infoNumber(clGetDeviceInfo, device, query)
  const described = deviceOf(notes)
  return {
    ...described,
    unifiedMemory: described.unifiedMemory ?? false,
    computeUnits: described.computeUnits ?? 0,
    maxWorkGroupSize: number(DeviceQuery.maxWorkGroupSize),
    memoryBytes: described.memoryBytes ?? 0,
    maxBufferBytes: number(DeviceQuery.maxBufferBytes),
    alignmentBytes: number(DeviceQuery.alignmentBits) / 8,
    outOfOrderQueues: (number(DeviceQuery.queueProperties) & QueueProperty.outOfOrder) !== 0,
    // OpenCL 1.2 does not know these two limits, and 3.0 gives 0 without the feature.
    deviceEnqueue: number(DeviceQuery.maxDeviceQueues) > 0,
    pipes: number(DeviceQuery.maxPipeArguments) > 0,
    images: number(DeviceQuery.imageSupport) > 0,
    svm:
      (['fine', 'coarse'] as const).find((grain) => number(DeviceQuery.svmCapabilities) & SvmCapability[grain]) ??
      'none',
    commandBuffers: hasCommandBuffers(device),
    extensions: infoText(clGetDeviceInfo, device, DeviceQuery.extensions).split(/\s+/),
  }
}

export function findDevices(): FoundDevice[] {
  const driver = loadDriver()
  const found = handlesFrom(driver.clGetPlatformIDs).flatMap((platform) => {
    const name = infoText(driver.clGetPlatformInfo, platform, PlatformInfo.name)
    const handles = handlesFrom(driver.clGetDeviceIDs, platform, DeviceType.all)
    return handles.map((handle, place) => {
      const notes = notesOn(handle, name, place)
      return { handle, platform, notes, listing: describe(handle, notes) }
    })
  })
  if (found.length === 0) throw noDriver('OpenCL found no device.')
  const gpus = found.filter(({ listing }) => listing.type === 'gpu')
  // A discrete card before the one built into the processor.
  gpus.sort((a, b) => Number(a.listing.unifiedMemory) - Number(b.listing.unifiedMemory))
  const chosen = gpus[0] ?? found[0]
  return found.map((each, index) => ({ ...each, listing: { ...each.listing, index, isDefault: each === chosen } }))
}

function deviceNamed(all: readonly FoundDevice[], choice: string): FoundDevice {
  const wanted = choice.trim().toLowerCase()
  const matches = ({ index, type, name, platform }: DeviceListing) => {
    if (/^\d{1,2}$/.test(wanted)) return index === Number(wanted)
    if (wanted === 'gpu' || wanted === 'cpu' || wanted === 'accelerator') return type === wanted
    return wanted !== '' && `${name} ${platform}`.toLowerCase().includes(wanted)
  }
  const device = all.find(({ listing }) => matches(listing))
  if (device) return device
  const known = all.map(({ listing }) => `${listing.index} (${listing.name})`).join(', ')
  throw new InputError(`No device matches "${choice}". The devices are: ${known}.`)
}

/** `choice` is a number, a type or part of a name, or numbers joined by commas. Its platform's others fill up `count`. */
export function chooseDevices(all: readonly FoundDevice[], choice: string | undefined, count: number): FoundDevice[] {
  const named =
    choice === undefined
      ? all.filter(({ listing }) => listing.isDefault)
      : (/^[\d,]+$/.test(choice) ? choice.split(',') : [choice]).map((each) => deviceNamed(all, each))
  const [{ platform, listing }] = named
  if (named.some((device) => device.platform !== platform)) {
    throw new InputError('The devices of one run share a context, so they must be of one platform.')
  }
  const chosen = [...new Set([...named, ...all.filter((device) => device.platform === platform)])]
  if (chosen.length < count) {
    throw new InputError(`This workload needs ${count} devices, and ${listing.platform} has ${chosen.length}.`)
  }
  return chosen.slice(0, Math.max(count, new Set(named).size))
}
