import { firstAbove } from '../../columns/order.ts'
import { fullBucket, inkNames, inkOf, labelOf, Starts, type Buckets, type Subject } from '../model.ts'
import { blend, textOn, type Palette } from '../palette.ts'
import type { Box, Surface } from '../surface.ts'
import { fitText, snap, type Scale, type TrackData } from './scene.ts'

/** By ink. */
export interface Inks {
  readonly solid: readonly string[]
  /** Behind a bucket's column, to say that something ran there; and for what is not emphasized. */
  readonly tint: readonly string[]
  readonly text: readonly string[]
}

const inksCache = new WeakMap<Palette, Partial<Record<Subject, Inks>>>()

function inksOf(palette: Palette, subject: Subject): Inks {
  if (!inksCache.has(palette)) inksCache.set(palette, {})
  const solid = inkNames[subject].map((name) => palette[name])
  return (inksCache.get(palette)![subject] ??= {
    solid,
    tint: solid.map((color) => blend(color, palette.background, 0.2)),
    text: solid.map(textOn),
  })
}

export interface Row {
  readonly box: Box
  readonly scale: Scale
  readonly data: TrackData
  readonly subject: Subject
  readonly palette: Palette
  readonly filtered: boolean
}

/** Joins equal rectangles that stand side by side, which in a regular run is most of them. */
class Layer {
  readonly #surface: Surface
  #left = 0
  #right = 0
  #y = 0
  #height = 0
  #color = ''

  constructor(surface: Surface) {
    this.#surface = surface
  }

  add(left: number, right: number, y: number, height: number, color: string): void {
    if (left !== this.#right || y !== this.#y || height !== this.#height || color !== this.#color) {
      this.flush()
      this.#left = left
      this.#y = y
      this.#height = height
      this.#color = color
    }
    this.#right = right
  }

  flush(): void {
    if (this.#height > 0) this.#surface.rect(this.#left, this.#y, this.#right - this.#left, this.#height, this.#color)
    this.#height = 0
  }
}

interface Columns {
  readonly key: string
  /** The buckets in view that have a device pixel of their own, and their edges. */
  readonly bucket: number[]
  readonly left: number[]
  readonly right: number[]
}

/** The tracks of a frame share their buckets, so a picture works their places out once. */
const lastColumns = new WeakMap<Scale, Columns>()

function columnsOf(surface: Surface, { scale, data }: Row): Columns {
  const { startNs, bucketNs } = data
  const { length } = data.buckets!.starts
  const key = `${startNs} ${bucketNs} ${length}`
  if (lastColumns.get(scale)?.key === key) return lastColumns.get(scale)!
  const columns: Columns = { key, bucket: [], left: [], right: [] }
  const first = Math.max(Math.floor((scale.ns(scale.left) - startNs) / bucketNs), 0)
  const end = Math.min(Math.ceil((scale.ns(scale.right) - startNs) / bucketNs), length)
  // A bucket of one nanosecond holds only slices of no length, however wide it is on the screen.
  const widest = bucketNs === 1 ? 2 : Infinity
  let left = snap(surface, scale.clampedX(startNs + first * bucketNs))
  for (let bucket = first; bucket < end; bucket++) {
    const right = snap(surface, scale.clampedX(startNs + (bucket + 1) * bucketNs))
    if (right === left) continue
    columns.bucket.push(bucket)
    columns.left.push(left)
    columns.right.push(Math.min(right, left + widest))
    left = right
  }
  lastColumns.set(scale, columns)
  return columns
}

const opennessCache = new WeakMap<Buckets, Float32Array>()

/** The part of each bucket that no bar reaches into. A column is seen only there, so its height is a share of that. */
function opennessOf({ bars, buckets, startNs, bucketNs }: TrackData): Float32Array {
  let open = opennessCache.get(buckets!)
  if (open) return open
  open = new Float32Array(buckets!.starts.length).fill(1)
  for (let bar = 0; bar < bars.id.length; bar++) {
    const [from, to] = [(bars.startNs[bar] - startNs) / bucketNs, (bars.endNs[bar] - startNs) / bucketNs]
    if (from >= 0) open[Math.floor(from)] -= Math.ceil(from) - from
    if (to < open.length) open[Math.floor(to)] -= to - Math.floor(to)
  }
  opennessCache.set(buckets!, open)
  return open
}

/**
 * Slices too short to draw become columns, as tall as the part of their time that was busy and stacked by ink.
 * Two lanes that took turns are thus each half full, where merged bars would show both as solid.
 */
function paintBuckets(surface: Surface, row: Row): void {
  const { box, data, subject, palette, filtered } = row
  const { busy, starts } = data.buckets!
  const { solid, tint } = inksOf(palette, subject)
  const marks = data.emphasized?.buckets
  const { bucket: buckets, left, right } = columnsOf(surface, row)
  const layer = new Layer(surface)
  const across = (height: number, color: string) => {
    for (let column = 0; column < buckets.length; column++) {
      const bucket = buckets[column]
      if (starts[bucket] === Starts.nothing || marks?.[bucket] === 0) continue
      layer.add(left[column], right[column], box.y, height, color)
    }
  }
  const inks = busy.flatMap((parts, ink) => (parts ? [ink] : []))
  // With no time to show, only this tells that slices of no length are there.
  const behind = inks.length === 0 ? palette.marker : inks.length === 1 ? tint[inks[0]] : palette.idle
  if (subject !== 'state') across(box.height, behind)
  const { pixelRatio } = surface
  const pixels = Math.round(box.height * pixelRatio)
  const open = opennessOf(data)
  const filled = new Float32Array(buckets.length)
  // The lowest ink gets a pixel however little there is of it.
  const heightOf = (part: number) => (part > 0 ? Math.min(Math.max(Math.round(part * pixels), 1), pixels) : 0)
  busy.forEach((parts, ink) => {
    for (let column = 0; parts && column < buckets.length; column++) {
      const bucket = buckets[column]
      const faded = marks?.[bucket] === 0
      if (parts[bucket] === 0 || (faded && filtered)) continue
      const below = heightOf(filled[column])
      filled[column] += parts[bucket] / Math.max(open[bucket] * fullBucket, parts[bucket])
      const top = heightOf(filled[column])
      const y = box.y + (pixels - top) / pixelRatio
      layer.add(left[column], right[column], y, (top - below) / pixelRatio, (faded ? tint : solid)[ink])
    }
  })
  // An emphasized command may be a speck of its bucket's time, so the bucket gets a cap that is always seen.
  if (marks) across(3, palette.selection)
  layer.flush()
}

/** Calls `visit` for each bar in view. Shared edges round alike, so bars that only touch never share a pixel. */
function eachBar(surface: Surface, row: Row, visit: (bar: number, left: number, right: number) => void): void {
  const { scale, data, filtered } = row
  const { startNs, endNs } = data.bars
  const lastNs = scale.ns(scale.right)
  for (let bar = firstAbove(endNs, scale.ns(scale.left)); bar < startNs.length && startNs[bar] < lastNs; bar++) {
    if (filtered && data.emphasized?.bars[bar] === 0) continue
    visit(bar, snap(surface, scale.clampedX(startNs[bar])), snap(surface, scale.clampedX(endNs[bar])))
  }
}

/** Draws only opaque rectangles. */
export function paintShapes(surface: Surface, row: Row): void {
  const { box, data, subject, scale } = row
  if (data.buckets) paintBuckets(surface, row)
  const { solid, tint } = inksOf(row.palette, subject)
  const { tag, startNs } = data.bars
  const hair = 1 / surface.pixelRatio
  eachBar(surface, row, (bar, left, right) => {
    const ink = inkOf(tag[bar])
    const color = (data.emphasized?.bars[bar] === 0 ? tint : solid)[ink]
    surface.rect(left, box.y, Math.max(right - left, hair), box.height, color)
    // A seam tells a bar from the next, which may start at once.
    const abuts = subject !== 'state' && scale.x(startNs[bar + 1]) - right < 1 && inkOf(tag[bar + 1]) === ink
    if (abuts && right - left >= 4 && right < scale.right)
      surface.rect(right - hair, box.y, hair, box.height, row.palette.background)
  })
}

/** For a label that has to be cut. Part of a size would read as another size, and all enqueue calls start alike. */
const shortened = (label: string) => label.replace(/ [\d.]+ \w*B$/, '').replace(/^clEnqueue(?=\w)/, '')

/** Names on the bars that have room, and a marker over each outlier. */
export function paintAnnotations(surface: Surface, row: Row): void {
  const { box, data, subject, palette } = row
  if (subject === 'state') return
  const { buckets, emphasized } = data
  if (buckets?.starts.includes(Starts.outlier) && !emphasized) {
    let lastX = -Infinity
    const columns = columnsOf(surface, row)
    columns.bucket.forEach((bucket, column) => {
      const x = (columns.left[column] + columns.right[column]) / 2
      if (buckets.starts[bucket] !== Starts.outlier || x - lastX < 6) return
      lastX = x
      const top = box.y - 2
      surface.polygon(
        [
          [x - 3.5, top],
          [x + 3.5, top],
          [x, top + 6],
        ],
        palette.outlier,
      )
    })
  }
  if (box.height < 14) return
  const font = { size: 11 }
  const { text } = inksOf(palette, subject)
  eachBar(surface, row, (bar, left, right) => {
    if (right - left < 34) return
    const tag = data.bars.tag[bar]
    const [whole, room] = [data.labels[labelOf(tag)], right - left - 8]
    const label = fitText(surface, surface.measure(whole, font) > room ? shortened(whole) : whole, font, room)
    const color = emphasized?.bars[bar] === 0 ? palette.muted : text[inkOf(tag)]
    if (label) surface.text(label, left + 4, Math.round(box.y + box.height / 2 + 3.75), { ...font, color })
  })
}
