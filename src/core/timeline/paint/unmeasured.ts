import type { Unmeasured } from '../model.ts'
import { blend, type Palette } from '../palette.ts'
import type { Box, Surface } from '../surface.ts'
import { snap, type Scale } from './scene.ts'

const stripeSpacing = 6
const labels = { 'not timed': 'Not timed', paused: 'Paused' }

function* boxesOf(surface: Surface, stretches: readonly Unmeasured[], lane: Box, scale: Scale) {
  for (const { startNs, endNs, why } of stretches) {
    const [left, right] = [startNs, endNs].map((ns) => snap(surface, scale.clampedX(ns)))
    if (right > left) yield { ...lane, x: left, width: right - left, why }
  }
}

/** Stripes, which look like neither work nor idle time. Bars go on top. */
export function paintUnmeasured(
  surface: Surface,
  stretches: readonly Unmeasured[],
  lane: Box,
  scale: Scale,
  palette: Palette,
): void {
  const stripe = blend(palette.muted, palette.background, 0.22)
  for (const { x, y, width, height } of boxesOf(surface, stretches, lane, scale)) {
    surface.rect(x, y, width, height, palette.background)
    for (let top = y + 1; top < y + height; top += stripeSpacing / 2) surface.rect(x, top, width, 1, stripe)
  }
}

export function labelUnmeasured(
  surface: Surface,
  stretches: readonly Unmeasured[],
  lane: Box,
  scale: Scale,
  palette: Palette,
): void {
  const style = { size: 10.5, color: palette.muted, align: 'center' } as const
  for (const { x, y, width, height, why } of boxesOf(surface, stretches, lane, scale)) {
    const needed = surface.measure(labels[why], style) + 8
    if (needed + 8 > width) continue
    surface.rect(x + (width - needed) / 2, y + height / 2 - 6, needed, 12, palette.background, 0.85)
    surface.text(labels[why], x + width / 2, y + height / 2 + 3.5, style)
  }
}
