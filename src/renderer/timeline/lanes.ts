import {
  axisHeight,
  defaultArrangement,
  layOut,
  spareFor,
  type Arrangement,
  type Band,
  type Layout,
} from '../../core/timeline/layout.ts'
import type { TimelineInfo } from '../../core/timeline/model.ts'

const noLanes: TimelineInfo = { groups: [], endNs: 1, focus: { startNs: 0, endNs: 1 } }

const flipped = (keys: ReadonlySet<string>, key: string) => keys.symmetricDifference(new Set([key]))

/** How a chart's lanes are folded, pinned and scrolled. */
export class Lanes {
  info = noLanes
  arrangement = defaultArrangement
  layout: Layout = layOut(noLanes, defaultArrangement)
  readonly #scroller: HTMLElement
  readonly #extent: HTMLElement
  readonly #onChange: () => void

  /** `extent` is what makes `scroller` scroll. */
  constructor(scroller: HTMLElement, extent: HTMLElement, onChange: () => void) {
    this.#scroller = scroller
    this.#extent = extent
    this.#onChange = onChange
    scroller.addEventListener('scroll', onChange)
  }

  get scrollY(): number {
    return Math.round(this.#scroller.scrollTop)
  }

  set scrollY(y: number) {
    this.#scroller.scrollTop = y
  }

  /** From top to bottom. */
  get bands(): Band[] {
    return [...this.layout.pinned, ...this.layout.scrolling]
  }

  arrange(change: Partial<Arrangement>, info: TimelineInfo | null = this.info): void {
    this.info = info ?? noLanes
    this.arrangement = { ...this.arrangement, ...change }
    this.layout = layOut(this.info, { ...this.arrangement, spare: spareFor(this.info, this.#scroller.clientHeight) })
    this.#extent.style.height = `${axisHeight + this.layout.pinnedHeight + this.layout.scrollingHeight + 1}px`
    this.#onChange()
  }

  /** Collapses or opens a group, or a lane of several rows. Returns the key of the band that is now in its place. */
  fold(key: string): string {
    const band = this.bands.find((candidate) => candidate.key === key)
    if (!band) return key
    this.#toggle(band.lane && band.heads ? band.group.key : key)
    return this.bands.find(
      band.lane && !band.heads
        ? (other) => other.key === key
        : (other) => other.group === band.group && !(other.lane && other.pinned),
    )!.key
  }

  pin(key: string): void {
    this.arrange({ pinned: flipped(this.arrangement.pinned, key) })
  }

  /** Opens the lane's group if it is hidden there, and scrolls as little as brings it into view. */
  show(key: string): void {
    const hiding = this.info.groups.find(({ lanes }) => lanes.some((lane) => lane.key === key))
    if (hiding && !this.bands.some((band) => band.key === key)) this.#toggle(hiding.key)
    const band = this.layout.scrolling.find((candidate) => candidate.key === key)
    if (band) this.scrollY = Math.min(Math.max(this.scrollY, band.y + band.height - this.#room), band.y)
  }

  /** Whether all of the lane shows. A pinned one always does. */
  isInView(key: string): boolean {
    const band = this.layout.scrolling.find((candidate) => candidate.key === key)
    return !band || (band.y >= this.scrollY && band.y + band.height <= this.scrollY + this.#room)
  }

  /** The height in which lanes scroll. */
  get #room(): number {
    return this.#scroller.clientHeight - axisHeight - this.layout.pinnedHeight
  }

  #toggle(key: string): void {
    this.arrange({ toggled: flipped(this.arrangement.toggled, key) })
  }
}
