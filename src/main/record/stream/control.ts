// The control file lies beside a capture's streams, and every recorded process maps it. Byte 0 is a `RecordingState`,
// byte 1 is 1 for automatic timing, and bytes 8 to 15 hold the host's clock at the state's last change. Bytes
// 16 to 23 tie that clock to the wall clock, for processes on other hosts.
import { closeSync, existsSync, openSync, readFileSync, writeFileSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import type { TimingMode } from '../../../core/run/model.ts'
import { RecordingState } from './format.ts'
import { ownWallOffsetNs } from './identity.ts'

export const controlFile = 'control'
const controlBytes = 24

export type StateName = keyof typeof RecordingState
const stateNames = Object.keys(RecordingState) as StateName[]

export function createControl(spoolFolder: string, timing: TimingMode, state: StateName): void {
  const bytes = Buffer.alloc(controlBytes)
  bytes.set([RecordingState[state], Number(timing === 'auto')])
  bytes.writeBigUInt64LE(process.hrtime.bigint(), 8)
  bytes.writeBigInt64LE(ownWallOffsetNs(), 16)
  writeFileSync(join(spoolFolder, controlFile), bytes, { mode: 0o600 })
}

/** Undefined if the folder has no such file, as a workload's has not. */
export function readControl(
  spoolFolder: string,
): { state: StateName; changedAt: bigint; wallOffsetNs: bigint } | undefined {
  const path = join(spoolFolder, controlFile)
  const bytes = existsSync(path) ? readFileSync(path) : undefined
  if (bytes?.length !== controlBytes) return undefined
  return { state: stateNames[bytes[0]], changedAt: bytes.readBigUInt64LE(8), wallOffsetNs: bytes.readBigInt64LE(16) }
}

export function changeState(spoolFolder: string, state: StateName): void {
  const file = openSync(join(spoolFolder, controlFile), 'r+')
  try {
    // The time goes first, since a recorder reads it on seeing the new state.
    writeSync(file, BigUint64Array.of(process.hrtime.bigint()), 0, 8, 8)
    writeSync(file, Uint8Array.of(RecordingState[state]), 0, 1, 0)
  } finally {
    closeSync(file)
  }
}
