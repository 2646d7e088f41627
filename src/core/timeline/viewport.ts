import type { TimeRange } from './model.ts'

export const shortestViewNs = 10
const historyLength = 200

export const lengthOf = ({ startNs, endNs }: TimeRange): number => endNs - startNs

export const shifted = ({ startNs, endNs }: TimeRange, byNs: number): TimeRange => ({
  startNs: startNs + byNs,
  endNs: endNs + byNs,
})

/** `range` with `part` of its length added on each side. */
export function padded(range: TimeRange, part: number): TimeRange {
  const marginNs = Math.max(lengthOf(range) * part, (shortestViewNs - lengthOf(range)) / 2)
  return { startNs: range.startNs - marginNs, endNs: range.endNs + marginNs }
}

export function hullOf(ranges: Iterable<TimeRange>): TimeRange {
  let startNs = Infinity
  let endNs = -Infinity
  for (const range of ranges) {
    startNs = Math.min(startNs, range.startNs)
    endNs = Math.max(endNs, range.endNs)
  }
  return { startNs, endNs }
}

/** What one chart shows on the viewport's axis: all that it has, and what to show first. */
export interface Content {
  readonly whole: TimeRange
  readonly focus: TimeRange
}

/** The visible stretch of time, with its history. Charts that share one zoom and pan together. */
export class Viewport {
  readonly #contents = new Map<object, Content>()
  readonly #listeners = new Set<() => void>()
  /** Null until the user moves the view, which so far follows the charts' focus as it grows. */
  #chosen: TimeRange | null = null
  #past: (TimeRange | null)[] = []
  #future: (TimeRange | null)[] = []

  get view(): TimeRange {
    return this.#chosen ?? padded(this.#hull('focus'), 0.015)
  }

  get fitted(): boolean {
    return this.#chosen === null
  }

  get whole(): TimeRange {
    return this.#hull('whole')
  }

  get canUndo(): boolean {
    return this.#past.length > 0
  }

  get canRedo(): boolean {
    return this.#future.length > 0
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  setContent(owner: object, content: Content | null): void {
    if (content) this.#contents.set(owner, content)
    else this.#contents.delete(owner)
    this.#change(this.#chosen)
  }

  /** Call before a gesture: undo returns here. */
  remember(): void {
    if (this.#past.at(-1) !== this.#chosen) this.#past = [...this.#past.slice(-historyLength), this.#chosen]
    this.#future = []
  }

  /** Null fits the focus. */
  show(range: TimeRange | null): void {
    this.#change(range && this.#limited(range))
  }

  /** One step that can be undone. */
  jump(range: TimeRange | null): void {
    this.remember()
    this.show(range)
  }

  /** Multiplies the view's length, keeping still the time at `anchor`, 0 to 1 from left to right. */
  zoom(factor: number, anchor: number): void {
    const { view } = this
    const lengthNs = this.limitedLength(lengthOf(view) * factor)
    const startNs = view.startNs + (lengthOf(view) - lengthNs) * anchor
    this.show({ startNs, endNs: startNs + lengthNs })
  }

  /** The nearest length that a view may have. */
  limitedLength(lengthNs: number): number {
    return Math.min(Math.max(lengthNs, shortestViewNs), lengthOf(this.#limits()))
  }

  /** By this many views. */
  pan(views: number): void {
    this.show(shifted(this.view, lengthOf(this.view) * views))
  }

  undo(): void {
    if (!this.canUndo) return
    this.#future.push(this.#chosen)
    this.#change(this.#past.pop() ?? null)
  }

  redo(): void {
    if (!this.canRedo) return
    this.#past.push(this.#chosen)
    this.#change(this.#future.pop() ?? null)
  }

  /** Forgets the view and its history. */
  reset(): void {
    this.#past = []
    this.#future = []
    this.#change(null)
  }

  #hull(part: keyof Content): TimeRange {
    if (this.#contents.size === 0) return { startNs: 0, endNs: 1000 }
    return hullOf([...this.#contents.values()].map((content) => content[part]))
  }

  #limits(): TimeRange {
    return padded(this.whole, 0.015)
  }

  #limited(range: TimeRange): TimeRange {
    const limits = this.#limits()
    const lengthNs = this.limitedLength(lengthOf(range))
    const wantedNs = range.startNs + (lengthOf(range) - lengthNs) / 2
    const startNs = Math.min(Math.max(wantedNs, limits.startNs), limits.endNs - lengthNs)
    return { startNs, endNs: startNs + lengthNs }
  }

  #change(chosen: TimeRange | null): void {
    this.#chosen = chosen
    for (const listener of this.#listeners) listener()
  }
}
