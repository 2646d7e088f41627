import { memoryCache } from '../../src/core/byte-cache.ts'
import { OpenRun } from '../../src/core/open-run.ts'
import { sourceOf } from '../../src/core/trace/source.ts'

/** A trace in memory, read as a stored run is. */
export const opened = (trace, { status = 'complete', calibrations = [] } = {}) =>
  new OpenRun(sourceOf(trace), memoryCache(), () => ({ status, calibrations }))
