import { bandAt, hitAt, locate, snappedTime } from '../../core/timeline/hit.ts'
import { axisHeight } from '../../core/timeline/layout.ts'
import type { Slice } from '../../core/timeline/model.ts'
import { pinWidth } from '../../core/timeline/paint/bands.ts'
import { Scale, type Scene } from '../../core/timeline/paint/scene.ts'
import { lengthOf, padded, shifted } from '../../core/timeline/viewport.ts'
import type { Chart } from './chart.ts'
import { followDrag, positionIn, type Position } from './dom.ts'
import { listenToTouch } from './touch.ts'

const dragThreshold = 4
const wheelPixelsPerDoubling = 160
const lineHeight = 16

/** If x is on an edge of the range, the time of its other edge. */
function oppositeEdge({ range, view, width }: Scene, x: number): number | undefined {
  const near = (ns: number) => Math.abs(new Scale(view, width).x(ns) - x) <= dragThreshold
  if (range && near(range.endNs)) return range.startNs
  return range && near(range.startNs) ? range.endNs : undefined
}

export function cursorAt(scene: Scene, { x, y }: Position, overSlice: boolean): string {
  const band = bandAt(scene, y)
  if (band && !band.lane) return 'pointer'
  if (x < new Scale(scene.view, scene.width).left) return band ? 'pointer' : 'default'
  if (oppositeEdge(scene, x) !== undefined) return 'ew-resize'
  return overSlice ? 'pointer' : 'default'
}

async function sliceAt({ source, scene }: Chart, { x, y }: Position): Promise<Slice | null> {
  const hit = source && (await hitAt(source, scene, x, y))
  return hit && locate(source, hit)
}

async function click(chart: Chart, scene: Scene, { x, y }: Position): Promise<void> {
  const band = bandAt(scene, y)
  const { left } = new Scale(scene.view, scene.width)
  if (band && (!band.lane || x < left)) {
    const pins = band.lane && x >= left - pinWidth
    if (pins) chart.lanes.pin(band.key)
    return chart.update({ focusedBand: pins ? band.key : chart.lanes.fold(band.key) })
  }
  const slice = await sliceAt(chart, { x, y })
  if (slice) chart.choose(slice)
  else if (y >= axisHeight) chart.clear()
}

function dragRange(chart: Chart, scene: Scene, start: Position) {
  const fixedNs = oppositeEdge(scene, start.x) ?? snappedTime(scene, start.x, start.y)
  return ({ x, y }: Position) => {
    const ns = snappedTime(chart.scene, Math.min(x, scene.width), y)
    if (ns !== fixedNs) chart.update({ range: { startNs: Math.min(ns, fixedNs), endNs: Math.max(ns, fixedNs) } })
  }
}

function dragView(chart: Chart, scene: Scene, start: Position) {
  const { viewport, lanes } = chart
  const [{ view }, { scrollY }] = [viewport, lanes]
  const nsPerPixel = lengthOf(view) / new Scale(scene.view, scene.width).width
  viewport.remember()
  return ({ x, y }: Position) => {
    viewport.show(shifted(view, (start.x - x) * nsPerPixel))
    lanes.scrollY = scrollY + start.y - y
  }
}

function press(chart: Chart, canvas: HTMLElement, down: PointerEvent): void {
  if (down.button > 1 || down.pointerType === 'touch') return
  const { scene } = chart
  const start = positionIn(canvas, down)
  const pans = down.shiftKey || down.button === 1
  const inPlot = start.x >= new Scale(scene.view, scene.width).left
  let drag: ((at: Position) => void) | undefined
  const move = (at: Position) => {
    if (!drag && inPlot && Math.hypot(at.x - start.x, pans ? at.y - start.y : 0) >= dragThreshold) {
      chart.glide.stop()
      chart.update({ dragging: pans ? 'grabbing' : 'ew-resize' })
      drag = (pans ? dragView : dragRange)(chart, scene, start)
    }
    drag?.(at)
  }
  followDrag(canvas, down, move, (cancelled) => {
    chart.update({ dragging: null })
    if (drag && !pans) chart.setRange(chart.state.range)
    else if (!drag && !cancelled && down.button === 0) click(chart, chart.scene, start).catch(chart.fail)
  })
}

function wheel(chart: Chart, event: WheelEvent): void {
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : lineHeight
  const zooms = event.ctrlKey || event.metaKey
  const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX
  if (!zooms && !event.shiftKey && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return
  event.preventDefault()
  chart.glide.rememberAfterPause()
  const { view, width } = chart.scene
  if (!zooms) return chart.viewport.pan((sideways * unit) / new Scale(view, width).width)
  // A pinch arrives as many small turns of the wheel, and needs more gain than a notch.
  const turn = event.deltaY * unit
  const gained = Math.sign(turn) * Math.min(Math.abs(turn) * 2.3, Math.max(Math.abs(turn), 60))
  chart.viewport.zoom(2 ** (gained / wheelPixelsPerDoubling), chart.anchor)
}

async function zoomToWhatIsAt(chart: Chart, { x, y }: Position): Promise<void> {
  const slice = await sliceAt(chart, { x, y })
  const target = slice ?? (y < axisHeight && chart.state.range)
  if (target) chart.zoomTo(padded(target, slice ? 0.25 : 0.015))
}

export function listenToPointer(chart: Chart, canvas: HTMLElement, signal: AbortSignal): void {
  const track = (event: MouseEvent) => chart.update({ pointer: positionIn(canvas, event) })
  const hovers = ({ pointerType }: PointerEvent) => pointerType !== 'touch'
  canvas.addEventListener('pointermove', (event) => hovers(event) && track(event))
  canvas.addEventListener('pointerleave', (event) => hovers(event) && chart.update({ pointer: null }))
  listenToTouch(chart, canvas, (at) => click(chart, chart.scene, at).catch(chart.fail), signal)
  canvas.addEventListener('pointerdown', (event) => press(chart, canvas, event))
  canvas.addEventListener('dblclick', (event) => zoomToWhatIsAt(chart, positionIn(canvas, event)).catch(chart.fail))
  const onWheel = (event: WheelEvent) => {
    track(event)
    wheel(chart, event)
  }
  canvas.addEventListener('wheel', onWheel, { passive: false })
}
