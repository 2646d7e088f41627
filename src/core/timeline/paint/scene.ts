import { gutterWidth, lanePadding, type Band, type LaneBand } from '../layout.ts'
import type { Frame, Links, Slice, TimeRange, Track, TrackFrame } from '../model.ts'
import type { Palette } from '../palette.ts'
import type { Box, Font, Surface } from '../surface.ts'

/** A track's data, with the labels of the frame that it came in. */
export interface TrackData extends TrackFrame {
  readonly labels: Readonly<Record<number, string>>
}

export const tracksByNumber = ({ tracks, labels }: Frame): Map<Track, TrackData> =>
  new Map(tracks.map((track) => [track.track, { ...track, labels }]))

/** Everything that one picture shows. Times are the trace's own. */
export interface Scene {
  readonly width: number
  readonly height: number
  readonly palette: Palette
  readonly view: TimeRange
  /** The time that the axis calls zero. */
  readonly originNs: number
  /** See `visibleBands`. */
  readonly bands: readonly Band[]
  readonly tracks: ReadonlyMap<Track, TrackData>
  readonly range?: TimeRange | null
  readonly selected?: Slice | null
  readonly links?: Links | null
  readonly hovered?: Slice | null
  /** The keys of the bands under the pointer and under the keyboard. */
  readonly hoveredBand?: string | null
  readonly focusedBand?: string | null
  /** Commands that are not emphasized are left out, rather than faded. */
  readonly filtered?: boolean
  /** It is for paper, where nothing folds. */
  readonly still?: boolean
  /** The keys of lanes that have scrolled off the top. */
  readonly hiddenAbove?: ReadonlySet<string>
}

/** Between times and x. */
export class Scale {
  readonly left: number
  readonly right: number
  readonly pixelsPerNs: number
  readonly #startNs: number

  constructor(view: TimeRange, chartWidth: number) {
    this.left = gutterWidth(chartWidth)
    this.right = Math.max(chartWidth, this.left + 1)
    this.pixelsPerNs = this.width / (view.endNs - view.startNs)
    this.#startNs = view.startNs
  }

  get width(): number {
    return this.right - this.left
  }

  x(ns: number): number {
    return this.left + (ns - this.#startNs) * this.pixelsPerNs
  }

  /** Never outside the plot: rasterizers lose precision on coordinates far off the screen. */
  clampedX(ns: number): number {
    return Math.min(Math.max(this.x(ns), this.left), this.right)
  }

  ns(x: number): number {
    return this.#startNs + (x - this.left) / this.pixelsPerNs
  }
}

/** Where the bars of one of a lane's rows go. */
export function rowBox(band: LaneBand, row: number, scale: Scale): Box {
  const y = band.y + lanePadding + row * band.rowHeight
  return { x: scale.left, y, width: scale.width, height: band.rowHeight - (band.tracks.length > 1 ? 1 : 0) }
}

export const snap = (surface: Surface, at: number): number => Math.round(at * surface.pixelRatio) / surface.pixelRatio

/** As much of `text` as fits, or nothing if that is too little to read. */
export function fitText(surface: Surface, text: string, font: Font, width: number): string {
  const needed = surface.measure(text, font)
  if (needed <= width) return text
  for (let kept = Math.floor((text.length * width) / needed) - 1; kept >= 5; kept--) {
    const cut = `${text.slice(0, kept).trimEnd().toWellFormed()}…`
    if (surface.measure(cut, font) <= width) return cut
  }
  return ''
}
