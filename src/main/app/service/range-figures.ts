import { condensedActivity, type PageSummary, pagesOf } from '../../../core/analysis/activity-pages.ts'
import { activityOf, workByDevice } from '../../../core/analysis/activity.ts'
import { figuresIn, type Interval, untimedByDevice } from '../../../core/analysis/figures.ts'
import type { Figures } from '../../../core/analysis/summary.ts'
import { oncePer } from '../../../core/once-per.ts'
import { Timing } from '../../../core/trace/model.ts'
import type { Library } from '../../store/library.ts'
import type { OpenTrace } from './context.ts'

const indexKey = 'activity/index'
const pageKey = (device: number, page: number) => `activity/${device}/${page}`

const activitiesOf = oncePer(({ trace }: OpenTrace) => workByDevice(trace).map((work) => activityOf(trace, work)))

/** Lets `rangeFigures` answer without loading a column. The doubt that untimed commands cast needs the whole run. */
export function storeActivity(library: Library, open: OpenTrace): void {
  const { run, repetition } = open.ref
  if (library.getCache(run, repetition, indexKey)) return
  if (open.trace.commands.timing.some((timing) => timing !== Timing.timed)) return
  const index = activitiesOf(open).map((activity, device) =>
    Array.from(pagesOf(activity), ({ bytes, ...summary }, page) => {
      library.putCache(run, repetition, pageKey(device, page), bytes)
      return summary
    }),
  )
  // A disk that filled up on the way has dropped some.
  const whole = index.every((pages, device) =>
    pages.every((_, page) => library.getCache(run, repetition, pageKey(device, page))),
  )
  if (whole) library.putCache(run, repetition, indexKey, Buffer.from(JSON.stringify(index)))
}

export function rangeFigures(library: Library, open: OpenTrace, range: Interval): Figures[] {
  const { trace, ref, live } = open
  const cached = (key: string) => library.getCache(ref.run, ref.repetition, key)
  const index = !live && cached(indexKey)
  if (!index) {
    return untimedByDevice(trace, { type: 'range', ...range }).map((untimed, device) =>
      figuresIn(trace, device, activitiesOf(open)[device], untimed, range),
    )
  }
  return (JSON.parse(new TextDecoder().decode(index)) as PageSummary[][]).map((pages, device) => {
    const activity = condensedActivity(pages, (page) => cached(pageKey(device, page))!, range)
    return figuresIn(trace, device, activity, new Uint32Array(), range)
  })
}
