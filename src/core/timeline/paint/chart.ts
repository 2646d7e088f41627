import { formatNs } from '../../units.ts'
import { axisOf, type Axis } from '../axis.ts'
import { axisHeight } from '../layout.ts'
import { textOn } from '../palette.ts'
import type { Surface } from '../surface.ts'
import { paintBand } from './bands.ts'
import { Scale, snap, type Scene } from './scene.ts'
import { paintSelection } from './selection.ts'

function paintAxis(surface: Surface, { palette, width }: Scene, scale: Scale, { base, ticks }: Axis): void {
  const hair = 1 / surface.pixelRatio
  const style = { size: 11, color: palette.muted }
  surface.rect(0, 0, width, axisHeight, palette.background)
  surface.rect(0, axisHeight, width, hair, palette.border)
  if (base) surface.text(base, scale.left - 8, 16, { ...style, color: palette.text, align: 'right' })
  for (const { ns, label } of ticks) {
    const x = snap(surface, scale.x(ns))
    surface.rect(x, 7, hair, axisHeight - 7, palette.border)
    if (x + 5 + surface.measure(label, style) <= width) surface.text(label, x + 5, 16, style)
  }
}

/** Veils what lies outside the range, and writes its length on the axis. */
function paintRange(surface: Surface, { range, palette, height, bands }: Scene, scale: Scale): void {
  if (!range) return
  const [left, right] = [range.startNs, range.endNs].map((ns) => snap(surface, scale.clampedX(ns)))
  // Pinned lanes come last, and hide whatever has scrolled beneath them.
  const pinnedEnd = Math.max(axisHeight, ...bands.map((band) => (band.lane && band.pinned ? band.y + band.height : 0)))
  for (const band of bands) {
    const top = Math.max(band.y, band.lane && band.pinned ? 0 : pinnedEnd)
    const shown = band.y + band.height - top
    if (!band.lane || shown <= 0) continue
    surface.rect(scale.left, top, left - scale.left, shown, palette.background, 0.55)
    surface.rect(right, top, scale.right - right, shown, palette.background, 0.55)
  }
  if (right <= scale.left || left >= scale.right) return
  for (const x of [left, right - 1])
    if (x > scale.left && x < scale.right - 1) surface.rect(x, 0, 1, height, palette.accent)
  surface.rect(left, axisHeight - 2, right - left, 3, palette.accent)
  const label = formatNs(range.endNs - range.startNs)
  const font = { size: 11, bold: true }
  const width = Math.ceil(surface.measure(label, font)) + 14
  const x = Math.round(Math.min(Math.max((left + right - width) / 2, scale.left), scale.right - width))
  surface.rect(x, 4, width, axisHeight - 5, palette.accent)
  surface.text(label, x + width / 2, 17, { ...font, color: textOn(palette.accent), align: 'center' })
}

/** The one painter behind the window and every picture. */
export function paintChart(surface: Surface, scene: Scene): void {
  const { width, height, palette, bands } = scene
  const scale = new Scale(scene.view, width)
  const axis = axisOf(scene.view, scene.originNs, scale.width)
  const gridXs = axis.ticks.map(({ ns }) => snap(surface, scale.x(ns)))
  const hair = 1 / surface.pixelRatio
  const bottom = Math.max(axisHeight, ...bands.map((band) => band.y + band.height))
  if (bottom < height) surface.rect(0, bottom, width, height - bottom, palette.background)
  for (const band of bands) paintBand(surface, scene, band, scale, gridXs)
  surface.rect(0, Math.min(bottom, height - hair), width, hair, palette.border)
  const last = bands.at(-1)
  if (last?.lane && last.pinned) surface.rect(0, last.y + last.height - 1, width, 2, palette.muted)
  paintSelection(surface, scene, scale)
  paintAxis(surface, scene, scale, axis)
  paintRange(surface, scene, scale)
}
