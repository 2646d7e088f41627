import { Scale } from '../../core/timeline/paint/scene.ts'
import { lengthOf } from '../../core/timeline/viewport.ts'
import type { Chart } from './chart.ts'
import { positionIn, type Position } from './dom.ts'

// One finger pans and two zoom. A swipe up or down is the browser's, which scrolls and cancels the touch.

/** A finger that moves less than this has tapped. */
const tapPixels = 8
/** Fingers one above the other would zoom wildly at the least slip. */
const leastSpread = 40

function gripOf(fingers: Iterable<Position>): { middle: number; spread: number } {
  const xs = Array.from(fingers, ({ x }) => x)
  const [left, right] = [Math.min(...xs), Math.max(...xs)]
  return { middle: (left + right) / 2, spread: Math.max(right - left, leastSpread) }
}

/** Keeps the same times under the fingers, from where they are now. */
function follower({ viewport, scene }: Chart, fingers: ReadonlyMap<number, Position>): () => void {
  const { view } = viewport
  const scale = new Scale(view, scene.width)
  const from = gripOf(fingers.values())
  return () => {
    const { middle, spread } = gripOf(fingers.values())
    const lengthNs = viewport.limitedLength((lengthOf(view) * from.spread) / spread)
    const startNs = scale.ns(from.middle) - (lengthNs * (middle - scale.left)) / scale.width
    viewport.show({ startNs, endNs: startNs + lengthNs })
  }
}

export function listenToTouch(
  chart: Chart,
  canvas: HTMLElement,
  tap: (at: Position) => void,
  signal: AbortSignal,
): void {
  const fingers = new Map<number, Position>()
  /** Null once the gesture is more than a tap. */
  let tappedAt: Position | null = null
  let follow = () => {}
  let describing = false

  const listen = (type: `pointer${'down' | 'move' | 'up' | 'cancel'}`, handle: (event: PointerEvent) => void) =>
    canvas.addEventListener(type, (event) => event.pointerType === 'touch' && handle(event))

  function startMoving(): void {
    if (!tappedAt) return
    tappedAt = null
    chart.glide.stop()
    chart.viewport.remember()
  }

  function lift(event: PointerEvent): void {
    if (!fingers.delete(event.pointerId)) return
    if (fingers.size > 0) follow = follower(chart, fingers)
    if (!tappedAt || event.type === 'pointercancel') return
    // There is no hovering, so a tap also describes what it hits, until the next touch or scroll.
    describing = true
    chart.update({ pointer: tappedAt })
    tap(tappedAt)
  }

  function stopDescribing(): void {
    if (describing) chart.update({ pointer: null })
    describing = false
  }

  listen('pointerdown', (event) => {
    const at = positionIn(canvas, event)
    if (fingers.size === 0) tappedAt = at
    else startMoving()
    fingers.set(event.pointerId, at)
    follow = follower(chart, fingers)
  })
  listen('pointermove', (event) => {
    if (!fingers.has(event.pointerId)) return
    const at = positionIn(canvas, event)
    fingers.set(event.pointerId, at)
    if (tappedAt && Math.abs(at.x - tappedAt.x) < Math.max(tapPixels, Math.abs(at.y - tappedAt.y))) return
    startMoving()
    follow()
  })
  listen('pointerup', lift)
  listen('pointercancel', lift)
  for (const type of ['pointerdown', 'scroll']) addEventListener(type, stopDescribing, { capture: true, signal })
}
