import { formatBytes, plural } from '../units.ts'
import type { DeviceListing } from './model.ts'

/** What it is, its driver, and its optional features: one line each. */
export function deviceFacts(device: DeviceListing): string[] {
  const has = (present: boolean) => (present ? 'yes' : 'no')
  const memory = `${formatBytes(device.memoryBytes)}${device.unifiedMemory ? ' shared with the host' : ''}`
  const features = [
    `out-of-order queues: ${has(device.outOfOrderQueues)}`,
    `device-side enqueue: ${has(device.deviceEnqueue)}`,
    `pipes: ${has(device.pipes)}`,
    `command buffers: ${has(device.commandBuffers)}`,
  ]
  return [
    `${device.type.length === 3 ? device.type.toUpperCase() : device.type}, ${plural(device.computeUnits, 'compute unit')}, ${memory}`,
    `${device.platform}, driver ${device.driver}, ${device.version?.split(' ', 2).join(' ')}`,
    features.join(', '),
  ]
}
