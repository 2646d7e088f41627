import type { DeviceInfo } from '../../../core/trace/header.ts'
import { DeviceQuery, DeviceType } from './constants.ts'

// What a `device` record holds. Both recorders ask the driver these questions, and only `deviceOf` reads the answers.

export const deviceTexts = {
  name: DeviceQuery.name,
  vendor: DeviceQuery.vendor,
  driver: DeviceQuery.driver,
  version: DeviceQuery.version,
}

/** Noted in decimal. */
export const deviceNumbers = {
  typeBits: DeviceQuery.type,
  unifiedMemory: DeviceQuery.unifiedMemory,
  computeUnits: DeviceQuery.computeUnits,
  memoryBytes: DeviceQuery.memoryBytes,
}

/**
 * Besides those answers: the `platform`'s name, the device's `place` among that platform's, and its `uuid` in
 * hexadecimal. Earlier streams have `id` and `type` in place of `place`, `uuid` and `typeBits`.
 */
export type DeviceNotes = Partial<Record<string, string>>

export const unknownDevice: DeviceInfo = { id: '', name: 'Unknown device', type: 'unknown' }

const types = ['gpu', 'cpu', 'accelerator'] as const

const amountOf = (text = '') => (/^[1-9]\d{0,14}$/.test(text) ? Number(text) : undefined)

export function deviceOf(notes: DeviceNotes): DeviceInfo {
  const { name = unknownDevice.name, vendor, platform, driver, version, place, uuid = '' } = notes
  const type = types.find((each) => each === notes.type || Number(notes.typeBits) & DeviceType[each]) ?? 'unknown'
  // A place differs between processes that are shown different GPUs. But several CPU devices may share one UUID, and
  // some drivers give zeros when they have none.
  const hasUuid = type === 'gpu' && /[^0]/.test(uuid)
  return {
    id: notes.id ?? (hasUuid ? `uuid:${uuid}` : place === undefined ? name : `${platform}/${place}`),
    name,
    type,
    vendor,
    platform,
    driver,
    version,
    unifiedMemory: notes.unifiedMemory === undefined ? undefined : notes.unifiedMemory !== '0',
    computeUnits: amountOf(notes.computeUnits),
    memoryBytes: amountOf(notes.memoryBytes),
  }
}
