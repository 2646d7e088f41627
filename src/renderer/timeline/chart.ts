import { describeHit, describeMemoryAt } from '../../core/timeline/describe.ts'
import { bandAt } from '../../core/timeline/hit.ts'
import { tracksOf, visibleBands } from '../../core/timeline/layout.ts'
import {
  laneTypeOf,
  type Links,
  type Slice,
  type TimelineInfo,
  type TimelineSource,
  type TimeRange,
} from '../../core/timeline/model.ts'
import { paintChart } from '../../core/timeline/paint/chart.ts'
import { Scale, type Scene } from '../../core/timeline/paint/scene.ts'
import { palettes } from '../../core/timeline/palette.ts'
import { lengthOf, padded, shifted, Viewport } from '../../core/timeline/viewport.ts'
import { formatNs } from '../../core/units.ts'
import { listenToKeys } from './actions.ts'
import { append, type Position } from './dom.ts'
import { FrameLoader } from './frame-loader.ts'
import { Glide } from './glide.ts'
import { Hover } from './hover.ts'
import { Lanes } from './lanes.ts'
import { Overview } from './overview.ts'
import { cursorAt, listenToPointer } from './pointer.ts'
import { ScreenSurface } from './screen-surface.ts'
import { Tooltip } from './tooltip.ts'

export interface ChartOptions {
  /** Charts that share one zoom and pan together. */
  readonly viewport?: Viewport
  /** False if the page has its own way to run `chartActions` from their keys. */
  readonly bindKeys?: boolean
  /** These two hear only of what the user does in this chart. */
  onSelect?(slice: Slice | null): void
  onRange?(range: TimeRange | null): void
  onError?(error: unknown): void
}

/** Times are the trace's own. */
export interface ChartState {
  /** The trace's time at the viewport's zero. */
  readonly offsetNs: number
  /** The time that the axis calls zero, if that is not `offsetNs`. */
  readonly originNs: number | null
  /** What the view fits until the user moves it, if not the default scope. */
  readonly focus: TimeRange | null
  readonly overview: boolean
  readonly filtered: boolean
  readonly range: TimeRange | null
  readonly selected: Slice | null
  readonly links: Links | null
  readonly focusedBand: string | null
  readonly pointer: Position | null
  /** The cursor of the drag in progress. */
  readonly dragging: string | null
}

/** Lanes this near the screen are fetched with those on it. */
const nearPixels = 60
/** What is under the pointer is not described until the view has been still this long. */
const restMs = 90

const darkScheme = matchMedia('(prefers-color-scheme: dark)')

/** The interactive timeline. It fills `element`, and needs neither React nor Electron. */
export class Chart {
  readonly element: HTMLElement
  readonly viewport: Viewport
  readonly lanes: Lanes
  readonly glide: Glide
  source: TimelineSource | null = null
  state: ChartState = {
    offsetNs: 0,
    originNs: null,
    focus: null,
    overview: true,
    filtered: false,
    range: null,
    selected: null,
    links: null,
    focusedBand: null,
    pointer: null,
    dragging: null,
  }
  readonly #options: ChartOptions
  readonly #life = new AbortController()
  readonly #canvas: HTMLCanvasElement
  readonly #announcer: HTMLElement
  readonly #overview: Overview
  readonly #tooltip: Tooltip
  readonly #loader: FrameLoader
  readonly #hover = new Hover(() => this.#schedule())
  #size = { width: 0, height: 0 }
  #surface: ScreenSurface | null = null
  #frame = 0
  #moving = 0

  constructor(parent: HTMLElement, options: ChartOptions = {}) {
    const { signal } = this.#life
    const redraw = () => this.#schedule()
    this.#options = options
    this.viewport = options.viewport ?? new Viewport()
    this.glide = new Glide(this.viewport, () => this.anchor, signal)
    this.#loader = new FrameLoader(redraw, this.fail)

    const column = { display: 'flex', flexDirection: 'column', height: '100%', outline: 'none', userSelect: 'none' }
    const element = (this.element = append(parent, 'div', { ...column, position: 'relative' }))
    // `chart` lets tests and benchmarks find where things are drawn.
    Object.assign(element, { tabIndex: 0, role: 'application', ariaLabel: 'Timeline', chart: this })
    this.#overview = new Overview(element, this.viewport, redraw)
    const scrolling = { flex: '1', minHeight: '0', overflow: 'hidden auto', scrollbarGutter: 'stable' }
    const scroller = append(element, 'div', { ...scrolling, scrollbarWidth: 'thin', contain: 'strict' })
    scroller.tabIndex = -1
    scroller.addEventListener('focus', () => element.focus({ preventScroll: true }))
    const extent = append(scroller, 'div', { minHeight: '100%' })
    this.#canvas = append(extent, 'canvas', { display: 'block', position: 'sticky', top: '0', touchAction: 'pan-y' })
    this.#canvas.dataset.part = 'lanes'
    this.lanes = new Lanes(scroller, extent, redraw)
    this.#tooltip = new Tooltip(element)
    this.#announcer = append(element, 'div', { position: 'absolute', top: '0', clipPath: 'inset(50%)' })
    this.#announcer.ariaLive = 'polite'

    listenToPointer(this, this.#canvas, signal)
    listenToKeys(this, options.bindKeys ?? true, signal)
    const resizes = new ResizeObserver(([{ contentRect }]) => {
      this.#size = { width: Math.floor(contentRect.width), height: Math.floor(contentRect.height) }
      this.#surface = null
      this.lanes.arrange({})
      this.#render()
    })
    resizes.observe(scroller)
    signal.addEventListener('abort', () => resizes.disconnect())
    signal.addEventListener(
      'abort',
      this.viewport.subscribe(() => this.#viewChanged()),
    )
    for (const type of ['focus', 'blur']) element.addEventListener(type, redraw)
    darkScheme.addEventListener('change', redraw, { signal })
    document.fonts.addEventListener('loadingdone', () => this.#renewSurfaces(), { signal })
    this.#watchDensity()
  }

  destroy(): void {
    this.#life.abort()
    cancelAnimationFrame(this.#frame)
    this.#loader.setSource(null, null, null)
    this.viewport.setContent(this, null)
    this.element.remove()
  }

  /** `keep` says that this is the same trace, grown or differently emphasized, so its old picture may stay up. */
  setData(info: TimelineInfo | null, source: TimelineSource | null, keep = false): void {
    const before = this.lanes.info
    const { view, fitted } = this.viewport
    this.source = source
    this.#loader.setSource(source, keep ? before : null, info)
    if (!keep || info !== before) this.#overview.setData(info, source, keep)
    this.lanes.arrange({}, info)
    this.#publishContent()
    // A view that reached the end of a growing run stays at its end.
    const following = keep && info && !fitted && view.endNs + this.state.offsetNs >= before.endNs
    if (following && info.endNs > before.endNs) this.viewport.show(shifted(view, info.endNs - before.endNs))
  }

  update(change: Partial<ChartState>): void {
    this.state = { ...this.state, ...change }
    if ('offsetNs' in change || 'focus' in change) this.#publishContent()
    this.#schedule()
  }

  get scene(): Scene {
    const { offsetNs, originNs, filtered, range, selected, links, focusedBand } = this.state
    const { layout, scrollY } = this.lanes
    return {
      ...this.#size,
      palette: palettes[darkScheme.matches ? 'dark' : 'light'],
      view: shifted(this.viewport.view, offsetNs),
      originNs: originNs ?? offsetNs,
      bands: visibleBands(layout, scrollY, this.#size.height),
      hiddenAbove: new Set(layout.scrolling.filter(({ y }) => y < scrollY).map(({ key }) => key)),
      tracks: this.#loader.tracks,
      focusedBand: this.element.matches(':focus-visible') ? (focusedBand ?? this.lanes.bands[0]?.key) : null,
      filtered,
      range,
      selected,
      links,
    }
  }

  /** Where zooming holds still, 0 to 1: the pointer, else the selection if it is in view, else the middle. */
  get anchor(): number {
    const { pointer, selected, offsetNs } = this.state
    const scale = new Scale(shifted(this.viewport.view, offsetNs), this.#size.width)
    const middle = selected && scale.x((selected.startNs + selected.endNs) / 2)
    const x = [pointer?.x, middle].find((at) => at && at >= scale.left && at <= scale.right)
    return x ? (x - scale.left) / scale.width : 0.5
  }

  /** The user picked this. A region becomes the range, unless the page has its own use for it. */
  choose(slice: Slice): void {
    const type = laneTypeOf(slice.lane)
    this.update({ selected: slice, focusedBand: slice.lane })
    this.announce(`${slice.label}, ${formatNs(lengthOf(slice))}`)
    this.#options.onSelect?.(slice)
    if (type === 'regions' && !this.#options.onSelect) this.setRange({ startNs: slice.startNs, endNs: slice.endNs })
  }

  setRange(range: TimeRange | null): void {
    this.update({ range })
    this.#options.onRange?.(range)
  }

  clear(): void {
    this.update({ selected: null, links: null })
    this.#options.onSelect?.(null)
    this.setRange(null)
  }

  /** One step that can be undone. */
  zoomTo(range: TimeRange): void {
    this.glide.stop()
    this.viewport.jump(shifted(range, -this.state.offsetNs))
  }

  /** Moves the view as little as makes the slice plain to see. */
  reveal(slice: Slice): void {
    const { view } = this.scene
    const [lengthNs, viewNs] = [lengthOf(slice), lengthOf(view)]
    this.lanes.show(slice.lane)
    if (lengthNs > 0 && lengthNs < viewNs / 400) this.zoomTo(padded(slice, 12))
    else if (slice.startNs >= view.startNs && slice.endNs <= view.endNs) return
    else if (lengthNs > viewNs * 0.9) this.zoomTo(padded(slice, 0.25))
    else this.zoomTo(shifted(view, (slice.startNs + slice.endNs - view.startNs - view.endNs) / 2))
  }

  /** For screen readers. */
  announce(text: string): void {
    this.#announcer.textContent = text
  }

  readonly fail = (error: unknown): void => (this.#options.onError ?? reportError)(error)

  #publishContent(): void {
    const { endNs, focus } = this.lanes.info
    const byNs = -this.state.offsetNs
    const content = { whole: shifted({ startNs: 0, endNs }, byNs), focus: shifted(this.state.focus ?? focus, byNs) }
    this.viewport.setContent(this, this.source && content)
  }

  #viewChanged(): void {
    clearTimeout(this.#moving)
    const rest = () => {
      this.#moving = 0
      if (this.state.pointer) this.#schedule()
    }
    this.#moving = window.setTimeout(rest, restMs)
    this.#schedule()
  }

  #renewSurfaces(): void {
    this.#surface = null
    this.#overview.invalidate()
    this.#schedule()
  }

  /** The window may move to a screen of another density. */
  #watchDensity(): void {
    const changed = () => {
      this.#renewSurfaces()
      this.#watchDensity()
    }
    const options = { once: true, signal: this.#life.signal }
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener('change', changed, options)
  }

  #schedule(): void {
    if (this.#frame || this.#life.signal.aborted) return
    this.#frame = requestAnimationFrame(() => this.#render())
    // Data that is asked for now, rather than in the frame, may be in time for it.
    queueMicrotask(() => this.#load())
  }

  /** Asks for what the view needs. Returns whether that is already there. */
  #load(): boolean {
    const { width, height, view, bands } = this.scene
    if (width === 0) return false
    const near = visibleBands(this.lanes.layout, this.lanes.scrollY - nearPixels, height + 2 * nearPixels)
    const tracks = { tracks: tracksOf(bands), nearTracks: tracksOf(near) }
    return this.#loader.request({ view, width: new Scale(view, width).width, ...tracks, margin: 0.4 })
  }

  #render(): void {
    cancelAnimationFrame(this.#frame)
    this.#frame = 0
    const { scene } = this
    const { width, height, palette, originNs } = scene
    if (width === 0 || height === 0) return
    const busy = String(!this.#load())
    if (this.element.ariaBusy !== busy) this.element.ariaBusy = busy

    const { pointer, dragging, overview, offsetNs } = this.state
    const at = dragging || this.#moving ? null : pointer
    const hit = this.#hover.at(this.source, scene, at)
    const hoveredBand = at && bandAt(scene, at.y)?.key
    const description = at && (hit ? describeHit(hit, originNs, this.lanes.info) : describeMemoryAt(scene, at.x, at.y))
    const corner = description && this.#canvas.getBoundingClientRect()
    this.#surface ??= new ScreenSurface(this.#canvas, width, height)
    paintChart(this.#surface, { ...scene, hovered: hit?.slice, hoveredBand })
    this.#overview.render(width, offsetNs, palette, overview)
    this.#canvas.style.cursor = dragging ?? (at ? cursorAt(scene, at, hit !== null) : '')
    if (at && description && corner)
      this.#tooltip.show(description, { x: corner.x + at.x, y: corner.y + at.y }, palette)
    else this.#tooltip.hide()
  }
}
