import { axisHeight, defaultArrangement, layOut, tracksOf, visibleBands, type Band } from './layout.ts'
import { bucketFor, inkNames, inkOf, subjectOf, type InkName, type TimeRange, type Track } from './model.ts'
import { paintChart } from './paint/chart.ts'
import { Scale, tracksByNumber, type TrackData } from './paint/scene.ts'
import { inkTitles, palettes, type Palette, type Theme } from './palette.ts'
import type { Surface } from './surface.ts'
import type { Timeline } from './timeline.ts'
import { padded } from './viewport.ts'
import { plural } from '../units.ts'

export interface PictureOptions {
  readonly width: number
  /** By default, the span of the default scope. */
  readonly view?: TimeRange
  readonly theme?: Theme
  /** The time that the axis calls zero. By default, the start of the default scope's span. */
  readonly originNs?: number
  /** On by default. */
  readonly legend?: boolean
  /** Lanes that do not fit are left out, and the picture says so. */
  readonly maxHeight?: number
}

export interface Picture {
  readonly width: number
  readonly height: number
  draw(surface: Surface): void
}

const legendHeight = 28

function inksInUse(bands: readonly Band[], tracks: ReadonlyMap<Track, TrackData>): InkName[] {
  const used = new Set<InkName>()
  for (const band of bands) {
    if (!band.lane) continue
    const names = inkNames[subjectOf[band.lane.type]]
    for (const { bars, buckets } of band.tracks.map((track) => tracks.get(track)!)) {
      for (const tag of bars.tag) used.add(names[inkOf(tag)])
      buckets?.busy.forEach((parts, ink) => parts && used.add(names[ink]))
    }
  }
  return (Object.keys(inkTitles) as InkName[]).filter((name) => used.has(name) && name !== 'region')
}

function paintLegend(
  surface: Surface,
  inks: readonly InkName[],
  note: string,
  y: number,
  width: number,
  palette: Palette,
) {
  const style = { size: 11, color: palette.muted }
  surface.rect(0, y, width, legendHeight, palette.background)
  if (note) surface.text(note, width - 8, y + 18, { ...style, align: 'right' })
  const end = width - surface.measure(note, style) - 8
  let x = 8
  for (const ink of inks) {
    const next = x + 15 + surface.measure(inkTitles[ink], style)
    if (next > end) break
    surface.rect(x, y + 9, 10, 10, palette[ink])
    surface.text(inkTitles[ink], x + 15, y + 18, style)
    x = Math.round(next) + 16
  }
}

/** The chart as the window first shows it, with all its lanes. */
export function timelinePicture(timeline: Timeline, options: PictureOptions): Picture {
  const { info } = timeline
  const { width, view = padded(info.focus, 0.015), originNs = info.focus.startNs, maxHeight = Infinity } = options
  const palette = palettes[options.theme ?? 'light']
  const all = visibleBands(layOut(info, defaultArrangement), 0, Infinity)
  const bands = all.filter((band) => band.y + band.height + legendHeight <= maxHeight)
  // A heading whose lanes did not fit goes with them.
  if (all[bands.length]?.lane && !bands.at(-1)?.lane) bands.pop()
  const left = all.slice(bands.length).filter((band) => band.lane).length
  const height = bands.length > 0 ? bands.at(-1)!.y + bands.at(-1)!.height + 1 : axisHeight + 1
  const bucketNs = bucketFor(1 / new Scale(view, width).pixelsPerNs)
  const tracks = tracksByNumber(timeline.frame({ ...view, bucketNs, tracks: tracksOf(bands) }))
  const inks = options.legend === false ? [] : inksInUse(bands, tracks)
  const note = left > 0 ? `${plural(left, 'more lane')} not shown` : ''
  const footer = inks.length > 0 || note ? legendHeight : 0
  return {
    width,
    height: height + footer,
    draw(surface) {
      paintChart(surface, { width, height, palette, view, originNs, bands, tracks, still: true })
      if (footer) paintLegend(surface, inks, note, height, width, palette)
    },
  }
}
