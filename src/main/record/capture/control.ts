// The control file lies beside a capture's streams, and every recorded process maps it. Byte 0 is a `RecordingState`,
// byte 1 is 1 for automatic timing, and bytes 8 to 15 hold the host's clock at the state's last change.
import { closeSync, openSync, readFileSync, writeFileSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import type { TimingMode } from '../../../core/run/model.ts'
import { RecordingState } from '../stream/format.ts'

export const controlFile = 'control'

export type StateName = keyof typeof RecordingState
const stateNames = Object.keys(RecordingState) as StateName[]

export function createControl(spoolFolder: string, timing: TimingMode, state: StateName): void {
  const bytes = new Uint8Array(16)
  bytes.set([RecordingState[state], Number(timing === 'auto')])
  writeFileSync(join(spoolFolder, controlFile), bytes, { mode: 0o600 })
}

export const stateOf = (spoolFolder: string): StateName => stateNames[readFileSync(join(spoolFolder, controlFile))[0]]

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
