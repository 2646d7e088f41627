import type { Viewport } from '../../core/timeline/viewport.ts'

/** Of one key press: zoom in powers of two, pan in views. */
const strides = { zoom: 0.8, pan: 0.2 }
const halfLifeMs = 45
/** A key held this long is moving the view, not tapping it. */
const holdMs = 140
/** A pause this long starts a new step of undo. */
const pauseMs = 500

/** Eases the view after a key press, and keeps it going while the key is held, without the keyboard's repeat delay. */
export class Glide {
  readonly #viewport: Viewport
  readonly #anchor: () => number
  readonly #left = { zoom: 0, pan: 0 }
  #held: { readonly key: string; readonly axis: keyof typeof strides; readonly by: number; since: number } | null = null
  #keyDown: string | null = null
  #lastFrame = 0
  #lastMove = -Infinity

  /** `anchor` gives the place to zoom about, 0 to 1. */
  constructor(viewport: Viewport, anchor: () => number, signal: AbortSignal) {
    this.#viewport = viewport
    this.#anchor = anchor
    const release = (code?: string) => {
      if (!code || code === this.#keyDown) this.#keyDown = null
      if (!code || code === this.#held?.key) this.#held = null
    }
    addEventListener('keydown', (event) => (this.#keyDown = event.code), { signal, capture: true })
    addEventListener('keyup', (event) => release(event.code), { signal, capture: true })
    addEventListener('blur', () => release(), { signal })
    signal.addEventListener('abort', () => this.stop())
  }

  get moving(): boolean {
    return this.#lastFrame > 0
  }

  /** Call on each small move by wheel or key. */
  rememberAfterPause(): void {
    if (performance.now() - this.#lastMove > pauseMs) this.#viewport.remember()
    this.#lastMove = performance.now()
  }

  push(axis: keyof typeof strides, direction: 1 | -1): void {
    const key = this.#keyDown
    if (key !== null && key === this.#held?.key) return
    this.rememberAfterPause()
    const by = direction * strides[axis]
    this.#left[axis] += by
    this.#held = key === null ? null : { key, axis, by, since: performance.now() }
    if (this.moving) return
    this.#lastFrame = performance.now()
    requestAnimationFrame(() => this.#advance())
  }

  stop(): void {
    this.#left.zoom = this.#left.pan = 0
    this.#held = null
    this.#lastMove = -Infinity
  }

  #advance(): void {
    const now = performance.now()
    const [left, held] = [this.#left, this.#held]
    if (held && now - held.since > holdMs) left[held.axis] = held.by / 2
    const settled = !held && Math.abs(left.zoom) < 0.01 && Math.abs(left.pan) < 0.002
    const part = settled ? 1 : 1 - 0.5 ** ((now - this.#lastFrame) / halfLifeMs)
    this.#lastFrame = settled ? 0 : now
    if (left.zoom !== 0) this.#viewport.zoom(2 ** (left.zoom * part), this.#anchor())
    if (left.pan !== 0) this.#viewport.pan(left.pan * part)
    if (left.zoom !== 0 || left.pan !== 0) this.#lastMove = now
    left.zoom *= 1 - part
    left.pan *= 1 - part
    if (!settled) requestAnimationFrame(() => this.#advance())
  }
}
