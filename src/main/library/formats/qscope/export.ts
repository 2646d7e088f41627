import type { Run, RunDetails } from '../../../../core/run/model.ts'
import type { Library } from '../../store/library.ts'
import { detailNames } from './manifest.ts'
import { writeQscope } from './write.ts'
import { openRun } from '../../open.ts'

/** With the calibrations that its analysis uses, so that another machine draws the same conclusions. */
export function qscopeOf(library: Library, run: Run): AsyncGenerator<Uint8Array> {
  const used = run.shown === null ? [] : openRun(library, run).circumstances().calibrations
  const known = [...used.filter((calibration) => calibration !== undefined), ...(run.calibrations ?? [])]
  const calibrations = [...new Map(known.map((calibration) => [JSON.stringify(calibration), calibration])).values()]
  const details: RunDetails = Object.fromEntries(detailNames.map((name) => [name, run[name]]))
  return writeQscope({
    name: run.name,
    notes: run.notes,
    status: run.status === 'recording' || run.status === 'unread' ? 'interrupted' : run.status,
    createdAt: run.createdAt,
    origin: run.origin,
    details: calibrations.length > 0 ? { ...details, calibrations } : details,
    repetitions: run.repetitions.map(({ index, warmup, complete, wallNs }) => ({
      warmup,
      complete,
      wallNs,
      open: () => library.source(run.id, index),
    })),
  })
}
