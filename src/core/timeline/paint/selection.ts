import { firstAbove } from '../../columns/order.ts'
import { axisHeight, type LaneBand } from '../layout.ts'
import { isCommand, subjectOf, type Slice } from '../model.ts'
import type { Box, Point, Surface } from '../surface.ts'
import { rowBox, snap, type Scale, type Scene } from './scene.ts'

const laneBands = (scene: Scene) => scene.bands.filter((band): band is LaneBand => band.lane !== undefined)

/** The row in which the slice is a bar, or the longest of its bucket; -1 if there is none. */
function rowOf(scene: Scene, band: LaneBand, { id, endNs, startNs }: Slice): number {
  return band.tracks.findIndex((track) => {
    const data = scene.tracks.get(track)
    if (!data) return false
    if (data.bars.id[firstAbove(data.bars.endNs, endNs - 1)] === id) return true
    const bucket = Math.floor((startNs - data.startNs) / data.bucketNs)
    return data.buckets !== null && data.buckets.count[bucket] > 0 && data.buckets.id[bucket] === id
  })
}

/** The slice's x and width are not limited to the plot. */
function boxIn(scene: Scene, band: LaneBand, slice: Slice, scale: Scale): Box {
  const row = rowOf(scene, band, slice)
  const { y } = rowBox(band, Math.max(row, 0), scale)
  const last = rowBox(band, row < 0 ? band.tracks.length - 1 : row, scale)
  const x = scale.x(slice.startNs)
  return { x, y, width: scale.x(slice.endNs) - x, height: last.y + last.height - y }
}

/** A command shows in its queue's lane, and in its device's unless another covers it there. */
function boxesOf(scene: Scene, slice: Slice, scale: Scale): Box[] {
  const holds = (band: LaneBand) =>
    isCommand(slice) && subjectOf[band.lane.type] === 'command' && rowOf(scene, band, slice) >= 0
  const bands = laneBands(scene)
  const own = bands.filter((band) => band.key === slice.lane)
  const others = bands.filter((band) => band.key !== slice.lane && holds(band))
  return [...own, ...others].map((band) => boxIn(scene, band, slice, scale))
}

function outline(surface: Surface, box: Box, scale: Scale, color: string, weight: number): void {
  if (box.x > scale.right || box.x + box.width < scale.left) return
  const left = snap(surface, Math.max(box.x - weight, scale.left))
  const right = Math.max(snap(surface, Math.min(box.x + box.width + weight, scale.right)), left + 2 * weight + 1)
  const [top, height] = [box.y - weight, box.height + 2 * weight]
  surface.rect(left, top, right - left, weight, color)
  surface.rect(left, box.y + box.height, right - left, weight, color)
  if (box.x >= scale.left) surface.rect(left, top, weight, height, color)
  if (box.x + box.width <= scale.right) surface.rect(right - weight, top, weight, height, color)
}

/** A curve that leaves and arrives level, on a halo that keeps it clear of the bars beneath. */
function arrow(surface: Surface, scene: Scene, from: Point, to: Point, scale: Scale, color: string): void {
  if (Math.max(from[0], to[0]) < scale.left || Math.min(from[0], to[0]) > scale.right) return
  const [fromX, toX] = [from[0], to[0]].map((x) => Math.min(Math.max(x, scale.left), scale.right + 8))
  if (from[1] === to[1] && Math.abs(toX - fromX) < 12) return
  const reach = Math.min(Math.max((toX - fromX) / 2, 22), 80)
  const points = Array.from({ length: 25 }, (_, step): Point => {
    const t = step / 24
    const u = 1 - t
    const x = u ** 3 * fromX + 3 * u * u * t * (fromX + reach) + 3 * u * t * t * (toX - 5 - reach) + t ** 3 * (toX - 5)
    return [Math.max(x, scale.left), from[1] + (to[1] - from[1]) * t * t * (3 - 2 * t)]
  })
  surface.line(points, scene.palette.background, 3.2)
  surface.line(points, color, 1.4)
  surface.polygon(
    [
      [toX + 1, to[1]],
      [toX - 6, to[1] - 3.8],
      [toX - 6, to[1] + 3.8],
    ],
    color,
  )
}

function paintLinks(surface: Surface, scene: Scene, scale: Scale): void {
  const { links, palette } = scene
  if (!links) return
  for (const sharer of links.sharers) {
    for (const box of boxesOf(scene, sharer, scale).slice(0, 1)) {
      const left = scale.clampedX(sharer.startNs)
      if (box.x > scale.right || box.x + box.width < scale.left) continue
      surface.rect(left, box.y + box.height - 1, Math.max(scale.clampedX(sharer.endNs) - left, 2), 3, palette.accent)
    }
  }
  // An arrow to a lane that is not on screen runs off the bottom or top, towards where the lane would be.
  const middleOf = (slice: Slice): number => {
    const [box] = boxesOf(scene, slice, scale)
    return box ? box.y + box.height / 2 : scene.hiddenAbove?.has(slice.lane) ? axisHeight : scene.height + 8
  }
  const join = (from: Slice, to: Slice, color: string, fromNs = from.endNs) =>
    arrow(surface, scene, [scale.x(fromNs), middleOf(from)], [scale.x(to.startNs), middleOf(to)], scale, color)
  const { slice, call } = links
  for (const other of [...links.before, ...links.after]) {
    for (const box of boxesOf(scene, other, scale).slice(0, 1)) outline(surface, box, scale, palette.selection, 1)
  }
  for (const box of call ? boxesOf(scene, call, scale) : []) outline(surface, box, scale, palette.accent, 2)
  if (!slice) return
  if (call) join(call, slice, palette.accent, call.startNs)
  for (const other of links.before) join(other, slice, palette.selection)
  for (const other of links.after) join(slice, other, palette.selection)
}

export function paintSelection(surface: Surface, scene: Scene, scale: Scale): void {
  const { hovered, selected, palette } = scene
  for (const box of hovered ? boxesOf(scene, hovered, scale) : []) outline(surface, box, scale, palette.muted, 1)
  for (const box of selected ? boxesOf(scene, selected, scale) : []) outline(surface, box, scale, palette.selection, 2)
  paintLinks(surface, scene, scale)
}
