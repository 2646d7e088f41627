import type { TimelineInfo, TimelineSource, TimeRange } from '../../core/timeline/model.ts'
import { overviewHeight, overviewLanes, paintOverview } from '../../core/timeline/paint/overview.ts'
import { Scale } from '../../core/timeline/paint/scene.ts'
import type { Palette } from '../../core/timeline/palette.ts'
import { hullOf, shifted, type Viewport } from '../../core/timeline/viewport.ts'
import { append, followDrag, positionIn } from './dom.ts'
import { FrameLoader } from './frame-loader.ts'
import { ScreenSurface } from './screen-surface.ts'

const gripWidth = 5
const narrowestWindow = 4

/** The whole run above the chart, with a window on it that shows the view and moves it. */
export class Overview {
  readonly #viewport: Viewport
  readonly #element: HTMLElement
  readonly #canvas: HTMLCanvasElement
  readonly #plot: HTMLElement
  readonly #window: HTMLElement
  readonly #loader: FrameLoader
  #info: TimelineInfo | null = null
  #scale = new Scale({ startNs: 0, endNs: 1 }, 0)
  /** What the canvas shows, so that it is painted only when one of these changes. */
  #painted: readonly unknown[] = []

  constructor(parent: HTMLElement, viewport: Viewport, onLoad: () => void) {
    this.#viewport = viewport
    this.#loader = new FrameLoader(onLoad, () => {})
    const style = { position: 'relative', flex: 'none', height: `${overviewHeight}px`, overflow: 'hidden' }
    const element = (this.#element = append(parent, 'div', { ...style, touchAction: 'pan-y' }))
    element.dataset.part = 'overview'
    this.#canvas = append(element, 'canvas', { position: 'absolute' })
    this.#plot = append(element, 'div', { position: 'absolute', inset: '0', contain: 'strict' })
    this.#window = append(this.#plot, 'div', {
      position: 'absolute',
      top: '2px',
      bottom: '2px',
      boxSizing: 'border-box',
      borderRadius: '3px',
    })
    element.addEventListener('pointerdown', (event) => event.button === 0 && this.#drag(event))
    element.addEventListener('pointermove', (event) => {
      const cursors = { start: 'ew-resize', end: 'ew-resize', inside: 'grab', outside: 'crosshair' }
      element.style.cursor = cursors[this.#partAt(positionIn(element, event).x)]
    })
    element.addEventListener('dblclick', () => viewport.jump(viewport.whole))
  }

  setData(info: TimelineInfo | null, source: TimelineSource | null, keep: boolean): void {
    this.#loader.setSource(source, keep ? this.#info : null, info)
    this.#info = info
  }

  invalidate(): void {
    this.#painted = []
  }

  render(width: number, offsetNs: number, palette: Palette, shown: boolean): void {
    const info = this.#info
    this.#element.style.display = shown ? '' : 'none'
    if (!info || !shown) return
    this.#scale = new Scale(this.#viewport.whole, width)
    const whole = shifted(this.#viewport.whole, offsetNs)
    const lanes = overviewLanes(info)
    const needed = lanes.map(({ union }) => union)
    this.#loader.request({ view: whole, width: this.#scale.width, tracks: needed, nearTracks: needed, margin: 0 })
    const { tracks } = this.#loader
    const state = [width, palette, tracks, whole.startNs, whole.endNs, devicePixelRatio]
    if (state.some((part, at) => part !== this.#painted[at])) {
      const surface = new ScreenSurface(this.#canvas, width, overviewHeight)
      paintOverview(surface, { width, palette, whole, runNs: info.endNs, lanes, tracks })
      Object.assign(this.#window.style, {
        border: `2px solid ${palette.accent}`,
        boxShadow: `0 0 0 9999px ${palette.background}99`,
      })
      this.#plot.style.left = `${this.#scale.left}px`
      this.#painted = state
    }
    const [left, right] = this.#windowEdges()
    Object.assign(this.#window.style, { left: `${left - this.#scale.left}px`, width: `${right - left}px` })
  }

  #windowEdges(): [number, number] {
    const { startNs, endNs } = this.#viewport.view
    const left = Math.min(Math.round(this.#scale.clampedX(startNs)), this.#scale.right - narrowestWindow)
    return [left, Math.max(Math.round(this.#scale.clampedX(endNs)), left + narrowestWindow)]
  }

  #partAt(x: number): 'start' | 'end' | 'inside' | 'outside' {
    const [left, right] = this.#windowEdges()
    if (x < left - gripWidth || x > right + gripWidth) return 'outside'
    if (right - left < 3 * gripWidth) return 'inside'
    if (x < left + gripWidth) return 'start'
    if (x > right - gripWidth) return 'end'
    // A window on everything cannot move, so a drag in it draws a new one.
    return right - left > this.#scale.width - gripWidth ? 'outside' : 'inside'
  }

  #drag(down: PointerEvent): void {
    const viewport = this.#viewport
    const { view } = viewport
    const { x } = positionIn(this.#element, down)
    if (x < this.#scale.left - gripWidth) return
    const [part, downNs] = [this.#partAt(x), this.#scale.ns(x)]
    const between = (...times: number[]): TimeRange => hullOf(times.map((ns) => ({ startNs: ns, endNs: ns })))
    const fixedNs = { start: view.endNs, end: view.startNs, outside: downNs }
    let moved = false
    const move = (at: { x: number }) => {
      if (!moved && Math.abs(at.x - x) < 3) return
      if (!moved) viewport.remember()
      moved = true
      const ns = this.#scale.ns(at.x)
      viewport.show(part === 'inside' ? shifted(view, ns - downNs) : between(fixedNs[part], ns))
    }
    followDrag(this.#element, down, move, (cancelled) => {
      const centred = shifted(view, downNs - (view.startNs + view.endNs) / 2)
      if (!moved && !cancelled && part === 'outside') viewport.jump(centred)
    })
  }
}
