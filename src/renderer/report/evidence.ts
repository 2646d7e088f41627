import { lanesOf, subjectOf, isCommand, type Slice, type TimelineSource } from '../../core/timeline/model.ts'
import { localSource, type Timeline } from '../../core/timeline/timeline.ts'
import { hullOf, padded } from '../../core/timeline/viewport.ts'
import type { Chart } from '../timeline/chart.ts'

/** The timeline with all commands but those of `places` faded. A report has no trace to ask, only these places. */
function emphasizing(timeline: Timeline, places: readonly Slice[]): TimelineSource {
  const commands = places.filter(isCommand)
  const ids = new Set(commands.map(({ id }) => id))
  const lanes = lanesOf(timeline.info).filter(({ type }) => subjectOf[type] === 'command')
  const laneOfTrack = new Map(lanes.flatMap(({ key, rows, union }) => [...rows, union].map((track) => [track, key])))
  return {
    ...localSource(timeline),
    async frame(request) {
      const frame = timeline.frame(request)
      const tracks = frame.tracks.map((data) => {
        if (!laneOfTrack.has(data.track)) return data
        const buckets = new Uint8Array(data.buckets?.starts.length ?? 0)
        for (const { lane, startNs, endNs } of commands) {
          const isInBucket = lane === laneOfTrack.get(data.track) && endNs - startNs < data.bucketNs
          if (isInBucket) buckets[Math.floor((startNs - data.startNs) / data.bucketNs)] = 1
        }
        return { ...data, emphasized: { bars: Uint8Array.from(data.bars.id, (id) => Number(ids.has(id))), buckets } }
      })
      return { ...frame, tracks }
    },
  }
}

/** Shows all the places, or only the one that is `chosen`. */
export function showEvidence(chart: Chart, timeline: Timeline, places: readonly Slice[], chosen?: Slice): void {
  const selected = chosen ?? places[0]
  chart.setData(timeline.info, emphasizing(timeline, places), true)
  chart.update({ selected, range: null })
  if (chosen || places.length === 1) return chart.reveal(selected)
  chart.lanes.show(selected.lane)
  chart.zoomTo(padded(hullOf(places), 0.15))
}

export function hideEvidence(chart: Chart, timeline: Timeline): void {
  chart.setData(timeline.info, localSource(timeline), true)
  chart.clear()
}
