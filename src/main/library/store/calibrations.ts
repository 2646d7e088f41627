import type { Calibration } from '../../../core/run/model.ts'
import type { Connection } from './connection.ts'

/** Replaces the one of the same machine, device and driver. */
export function saveCalibration(connection: Connection, calibration: Calibration): void {
  const { machine, device } = calibration
  const values = [machine, device.name, device.driver ?? '', JSON.stringify(calibration)]
  connection.run('INSERT OR REPLACE INTO calibrations VALUES (?, ?, ?, ?)', ...values)
}

/** Newest first. */
export function readCalibrations(connection: Connection): Calibration[] {
  const rows = connection.all<{ calibration: string }>('SELECT calibration FROM calibrations ORDER BY rowid DESC')
  return rows.map((row) => JSON.parse(row.calibration) as Calibration)
}
