import { OpenRun } from '../../core/open-run.ts'
import type { Run } from '../../core/run/model.ts'
import type { Circumstances } from '../../core/run/summary.ts'
import type { DeviceInfo, TraceHeader } from '../../core/trace/header.ts'
import { demangled } from '../demangle.ts'
import type { Library } from './store/library.ts'

function circumstancesOf(library: Library, run: Run, repetition: number, { devices }: TraceHeader): Circumstances {
  const ofMachine = library.calibrations().filter(({ machine }) => machine === run.machine)
  const known = [...ofMachine, ...(run.calibrations ?? [])]
  const suits = (a: DeviceInfo, b: DeviceInfo) => a.name === b.name && a.driver === b.driver
  return {
    status: run.repetitions[repetition]?.complete ? 'complete' : run.status,
    calibrations: devices.map((device) => known.find((calibration) => suits(calibration.device, device))),
  }
}

/** Quick at any size. The library must stay open while the result is used. */
export function openRun(library: Library, run: Run, repetition = run.shown ?? 0): OpenRun {
  const cache = library.cacheOf(run.id, repetition)
  const stored = library.source(run.id, repetition)
  const source = { header: demangled(stored.header), lengths: stored.lengths, load: stored.load.bind(stored) }
  return new OpenRun(source, cache, () => circumstancesOf(library, run, repetition, source.header))
}
