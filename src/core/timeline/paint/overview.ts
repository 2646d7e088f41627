import { formatNs } from '../../units.ts'
import { lanesOf, subjectOf, type Lane, type TimelineInfo, type TimeRange, type Track } from '../model.ts'
import type { Palette } from '../palette.ts'
import type { Surface } from '../surface.ts'
import { lengthOf } from '../viewport.ts'
import { Scale, snap, type TrackData } from './scene.ts'
import { paintShapes } from './track.ts'
import { paintUnmeasured } from './unmeasured.ts'

export const overviewHeight = 26
const margin = 5

/** The first devices' overlap strips or, in a trace that has none, its first lanes. */
export function overviewLanes(info: TimelineInfo): Lane[] {
  const lanes = lanesOf(info)
  const strips = lanes.filter(({ type }) => type === 'overlap')
  return (strips.length > 0 ? strips : lanes).slice(0, 8)
}

export interface OverviewScene {
  readonly width: number
  readonly palette: Palette
  readonly whole: TimeRange
  readonly runNs: number
  readonly lanes: readonly Lane[]
  readonly tracks: ReadonlyMap<Track, TrackData>
}

/** The whole run, small. The window on it that shows the view is not part of the picture. */
export function paintOverview(surface: Surface, { width, palette, whole, runNs, lanes, tracks }: OverviewScene): void {
  const scale = new Scale(whole, width)
  const height = overviewHeight - 2 * margin
  surface.rect(0, 0, width, overviewHeight, palette.background)
  surface.text(`Whole run, ${formatNs(runNs)}`, 10, 17, { size: 11, color: palette.muted })
  if (lengthOf(whole) <= 0) return
  surface.rect(scale.left, margin, scale.width, height, palette.idle)
  lanes.forEach((lane, row) => {
    const data = tracks.get(lane.union)
    const [top, bottom] = [row, row + 1].map((edge) => snap(surface, margin + (edge * height) / lanes.length))
    const box = { x: scale.left, y: top, width: scale.width, height: bottom - top }
    paintUnmeasured(surface, lane.unmeasured ?? [], box, scale, palette)
    if (data) paintShapes(surface, { box, scale, data, subject: subjectOf[lane.type], palette, filtered: false })
  })
}
