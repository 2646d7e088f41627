import { z } from 'zod'
import type { Calibration } from '../core/run/model.ts'
import { maxSettings, type Tuning } from '../core/tune/model.ts'
import { job, pathInput, query } from './declare.ts'

const device = z.string().optional()

export const tuningCalls = {
  /** This machine's, newest first. `version` is the library's, so that a change asks again. */
  calibrations: query('library', z.object({ version: z.number().nullable() })).returns<readonly Calibration[]>(),
  calibrate: job(z.object({ device })).returns<Calibration>(),
  stored: query('analysis', z.object({ id: z.string() })).returns<Tuning>(),
  /** When cancelled, it gives what it has measured. */
  tune: job(
    z.object({
      workload: pathInput,
      device,
      grid: z.record(z.string(), z.array(z.string()).max(maxSettings)),
      repeat: z.int().positive(),
      timeoutS: z.number().positive().max(1e6),
    }),
  ).returns<Tuning>(),
}
