import { readerOf } from '../run-reader.ts'
import { buildTimeline } from '../timeline/build.ts'
import type { TimeRange } from '../timeline/model.ts'
import type { Trace } from '../trace/model.ts'

/** @deprecated Use `Timeline.within`. */
export const rangeTimeline = (trace: Trace, range: TimeRange) => buildTimeline(readerOf(trace)).within(range)
