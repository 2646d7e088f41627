import {
  bucketFor,
  lanesOf,
  type FrameRequest,
  type TimelineInfo,
  type TimelineSource,
  type TimeRange,
  type Track,
} from '../../core/timeline/model.ts'
import { tracksByNumber, type TrackData } from '../../core/timeline/paint/scene.ts'
import { padded } from '../../core/timeline/viewport.ts'

/** A broken source is not asked again on every frame. */
const retryMs = 3000

const covers = (outer: TimeRange, inner: TimeRange) => outer.startNs <= inner.startNs && outer.endNs >= inner.endNs

export interface Need {
  readonly view: TimeRange
  readonly width: number
  readonly tracks: readonly Track[]
  /** Those just off the screen too. */
  readonly nearTracks: readonly Track[]
  /** Views to fetch on each side. */
  readonly margin: number
}

/**
 * Keeps one request in flight, for more than is on screen, and the last answer up meanwhile. A view that has been left
 * by the time the source is free is never asked for.
 */
export class FrameLoader {
  tracks: ReadonlyMap<Track, TrackData> = new Map()
  readonly #onLoad: () => void
  readonly #onError: (error: unknown) => void
  #source: TimelineSource | null = null
  #answered: FrameRequest | null = null
  #need: Need | null = null
  #waiting = false
  #edition = 0
  #failedAt = -Infinity

  constructor(onLoad: () => void, onError: (error: unknown) => void) {
    this.#onLoad = onLoad
    this.#onError = onError
  }

  /** What is loaded stays up until the source answers, moved to the tracks that its lanes now have. */
  setSource(source: TimelineSource | null, before: TimelineInfo | null, after: TimelineInfo | null): void {
    const kept = new Map<Track, TrackData>()
    const oldLanes = new Map((before ? lanesOf(before) : []).map((lane) => [lane.key, [lane.union, ...lane.rows]]))
    for (const lane of after ? lanesOf(after) : []) {
      ;[lane.union, ...lane.rows].forEach((track, at) => {
        const data = this.tracks.get(oldLanes.get(lane.key)?.[at] ?? -1)
        if (data) kept.set(track, { ...data, track })
      })
    }
    this.tracks = kept
    // The same source has new data. Its answer in flight is still news, and dropping each one could starve the chart.
    if (source !== this.#source) this.#waiting = false
    this.#source = source
    this.#edition++
    this.#failedAt = -Infinity
    this.#answered = this.#need = null
  }

  /** Whether what is loaded shows this need in full detail. */
  request(need: Need): boolean {
    this.#need = need
    this.#fetch()
    return this.#satisfies(need, 0)
  }

  #satisfies({ view, width, tracks }: Need, margin: number): boolean {
    const answered = this.#answered
    return (
      answered?.bucketNs === bucketFor((view.endNs - view.startNs) / width) &&
      covers(answered, padded(view, margin)) &&
      tracks.every((track) => answered.tracks.includes(track))
    )
  }

  #fetch(): void {
    const [source, need, edition] = [this.#source, this.#need, this.#edition]
    if (!source || !need || this.#waiting || this.#satisfies(need, need.margin / 2)) return
    if (performance.now() - this.#failedAt < retryMs) return
    const bucketNs = bucketFor((need.view.endNs - need.view.startNs) / need.width)
    const request = { ...padded(need.view, need.margin), bucketNs, tracks: need.nearTracks }
    this.#waiting = true
    source.frame(request).then(
      (frame) => {
        if (source !== this.#source) return
        this.#waiting = false
        if (edition === this.#edition) this.#answered = request
        this.tracks = tracksByNumber(frame)
        this.#fetch()
        this.#onLoad()
      },
      (error) => {
        if (source !== this.#source) return
        this.#waiting = false
        this.#failedAt = performance.now()
        this.#onError(error)
      },
    )
  }
}
