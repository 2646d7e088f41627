import type { Curve } from '../../run/memory.ts'
import { firstAbove } from '../../columns/order.ts'
import { lanePadding, type LaneBand } from '../layout.ts'
import { blend } from '../palette.ts'
import type { Point, Surface } from '../surface.ts'
import { snap, type Scale, type Scene } from './scene.ts'

export const bytesAt = ({ timesNs, bytes }: Curve, ns: number): number => bytes[firstAbove(timesNs, ns) - 1] ?? 0

/** Live memory as steps, from zero to the run's peak whatever the view. */
export function paintMemory(surface: Surface, { palette, view }: Scene, band: LaneBand, scale: Scale): void {
  const { curve, peakBytes, endNs } = band.lane.memory!
  const bottom = band.y + band.height - lanePadding
  const yOf = (bytes: number) => snap(surface, bottom - ((band.height - 2 * lanePadding - 1) * bytes) / peakBytes)
  const [fromNs, toNs] = [Math.max(view.startNs, 0), Math.min(view.endNs, endNs)]
  if (fromNs >= toNs) return
  const points: Point[] = [[scale.clampedX(fromNs), yOf(bytesAt(curve, fromNs))]]
  for (let at = firstAbove(curve.timesNs, fromNs); curve.timesNs[at] < toNs; at++) {
    const x = scale.clampedX(curve.timesNs[at])
    points.push([x, points.at(-1)![1]], [x, yOf(curve.bytes[at])])
  }
  const right = scale.clampedX(toNs)
  points.push([right, points.at(-1)![1]])
  surface.polygon(
    [[points[0][0], bottom], ...points, [right, bottom]],
    blend(palette.withinDevice, palette.background, 0.22),
  )
  surface.line(points, palette.withinDevice, 1)
}
