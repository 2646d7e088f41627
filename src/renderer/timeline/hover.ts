import { hitAt, type Hit } from '../../core/timeline/hit.ts'
import type { TimelineSource } from '../../core/timeline/model.ts'
import type { Scene } from '../../core/timeline/paint/scene.ts'
import type { Position } from './dom.ts'

/** What is under the pointer. That may take a question to the source, so the last answer stands meanwhile. */
export class Hover {
  readonly #onChange: () => void
  #hit: Hit | null = null
  #asked: readonly unknown[] = []
  #waiting = false

  constructor(onChange: () => void) {
    this.#onChange = onChange
  }

  at(source: TimelineSource | null, scene: Scene, pointer: Position | null): Hit | null {
    if (!source || !pointer) {
      this.#asked = []
      return (this.#hit = null)
    }
    const { tracks, view, bands, filtered } = scene
    const question = [
      pointer.x,
      pointer.y,
      tracks,
      view.startNs,
      view.endNs,
      filtered,
      bands[0]?.y,
      bands[0]?.key,
      bands.length,
    ]
    if (!this.#waiting && question.some((part, at) => part !== this.#asked[at])) {
      this.#asked = question
      this.#waiting = true
      // A source that fails is reported by the frames that it fails to give.
      const answer = hitAt(source, scene, pointer.x, pointer.y).catch(() => null)
      void answer.then((hit) => {
        if (this.#asked === question) this.#hit = hit
        this.#waiting = false
        this.#onChange()
      })
    }
    return this.#hit
  }
}
