import { withCommandIds, type Numbered } from '../trace/command-ids.ts'
import type { DeviceSummary, Summary } from './summary.ts'

/** Where something is missing, a time without a recorded command may have been busy. These figures would rest on it. */
const unknowable = { idleNs: null, overlapRatio: null, hideableNs: null, breakdown: null }

const deviceDocument = (device: DeviceSummary) => (device.missing ? { ...device, ...unknowable } : device)

/** A summary as `--json` prints it. */
export function summaryDocument(summary: Summary, numbered: Numbered): object {
  return {
    ...summary,
    devices: summary.devices.map(deviceDocument),
    ranks: summary.ranks?.map((rank) => ({ ...rank, devices: rank.devices.map(deviceDocument) })),
    findings: summary.findings.map((finding) => withCommandIds(numbered, finding)),
  }
}
