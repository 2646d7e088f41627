import { firstAbove } from '../../columns/order.ts'
import { axisHeight, type LaneBand } from '../layout.ts'
import { isCommand, subjectOf, type Slice } from '../model.ts'
import type { Box, Point, Surface } from '../surface.ts'
import { rowBox, snap, type Scale, type Scene } from './scene.ts'

const laneBands = (scene: Scene) => scene.bands.filter((band): band is LaneBand => band.lane !== undefined)

/** The row in which the slice is a bar; -1 if there is none. */
function rowOf(scene: Scene, band: LaneBand, { id, endNs }: Slice): number {
  return band.tracks.findIndex((track) => {
    const bars = scene.tracks.get(track)?.bars
    return bars?.id[firstAbove(bars.endNs, endNs - 1)] === id
  })
}

/** Not limited to the plot. */
const spanOf = ({ startNs, endNs }: Slice, scale: Scale) => ({
  x: scale.x(startNs),
  width: (endNs - startNs) * scale.pixelsPerNs,
})

function boxIn(scene: Scene, band: LaneBand, slice: Slice, scale: Scale): Box {
  const row = rowOf(scene, band, slice)
  const { y } = rowBox(band, Math.max(row, 0), scale)
  const last = rowBox(band, row < 0 ? band.tracks.length - 1 : row, scale)
  return { ...spanOf(slice, scale), y, height: last.y + last.height - y }
}

/** A command shows in its queue's lane, and in its device's where it is a bar there. */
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

/** Runs level only in the gap beside the row that it leaves, where it hides no label, and then drops into its target. */
function arrow(surface: Surface, scene: Scene, from: Box, to: Box, scale: Scale, color: string): void {
  const [leavesAt, arrivesAt] = [from.x + from.width, to.x]
  if (Math.max(leavesAt, arrivesAt) < scale.left || Math.min(leavesAt, arrivesAt) > scale.right) return
  const [fromX, toX] = [leavesAt, arrivesAt].map((x) => Math.round(Math.min(Math.max(x, scale.left), scale.right + 8)))
  const down = to.y >= from.y ? 1 : -1
  const gapY = to.y > from.y ? from.y + from.height + 2 : from.y - 2
  const tipY = down > 0 ? to.y + Math.min(7, to.height / 2) : to.y + to.height - Math.min(7, to.height / 2)
  const fromY = from.y + from.height / 2
  const points: Point[] = [
    [fromX, gapY],
    [toX, gapY],
  ]
  if (leavesAt >= scale.left) points.unshift([fromX, fromY])
  if (arrivesAt >= scale.left) points.push([toX, tipY - 5 * down])
  const head = (size: number): Point[] => [
    [toX, tipY + (size - 3) * down],
    [toX - size, tipY - (size + 2) * down],
    [toX + size, tipY - (size + 2) * down],
  ]
  surface.line(points, scene.palette.background, 4)
  if (arrivesAt >= scale.left) surface.polygon(head(5.5), scene.palette.background)
  surface.line(points, color, 1.6)
  if (arrivesAt >= scale.left) surface.polygon(head(4), color)
}

function paintLinks(surface: Surface, scene: Scene, scale: Scale): void {
  const { links, palette } = scene
  if (!links) return
  for (const sharer of links.sharers) {
    for (const box of boxesOf(scene, sharer, scale).slice(0, 1)) {
      const left = scale.clampedX(sharer.startNs)
      if (box.x > scale.right || box.x + box.width < scale.left) continue
      const width = Math.max(scale.clampedX(sharer.endNs) - left, 2)
      surface.rect(left, box.y + box.height - 4, width, 1, palette.background)
      surface.rect(left, box.y + box.height - 3, width, 3, palette.accent)
    }
  }
  // An arrow to a lane that is not on screen runs off the bottom or top, towards where the lane would be.
  const placeOf = (slice: Slice): Box => {
    const y = scene.hiddenAbove?.has(slice.lane) ? axisHeight - 12 : scene.height + 12
    return boxesOf(scene, slice, scale)[0] ?? { ...spanOf(slice, scale), y, height: 0 }
  }
  const join = (from: Slice, to: Slice, color: string) =>
    arrow(surface, scene, placeOf(from), placeOf(to), scale, color)
  const { slice, call } = links
  for (const other of [...links.before, ...links.after]) {
    for (const box of boxesOf(scene, other, scale).slice(0, 1)) outline(surface, box, scale, palette.selection, 1)
  }
  for (const box of call ? boxesOf(scene, call, scale) : []) outline(surface, box, scale, palette.accent, 2)
  if (!slice) return
  if (call) join({ ...call, endNs: Math.min(call.endNs, slice.startNs) }, slice, palette.accent)
  for (const other of links.before) join(other, slice, palette.selection)
  for (const other of links.after) join(slice, other, palette.selection)
}

export function paintSelection(surface: Surface, scene: Scene, scale: Scale): void {
  const { hovered, selected, palette } = scene
  for (const box of hovered ? boxesOf(scene, hovered, scale) : []) outline(surface, box, scale, palette.muted, 1)
  for (const box of selected ? boxesOf(scene, selected, scale) : []) {
    outline(surface, box, scale, palette.selection, 2)
    const inner = { x: box.x + 1, y: box.y + 1, width: box.width - 2, height: box.height - 2 }
    if (box.width > 6) outline(surface, inner, scale, palette.background, 1)
  }
  paintLinks(surface, scene, scale)
}
