import { LaunchReader } from '../../trace/launch-reader.ts'
import { none } from '../../trace/model.ts'
import type { TraceSource } from '../../trace/source.ts'

/** A kernel's launches of one size on one device. */
export interface LaunchSize {
  readonly global: readonly number[]
  /** Null when the driver chose. */
  readonly local: readonly number[] | null
  readonly device: number
  count: number
  /** How many of them were timed, and for how long those ran. */
  timed: number
  timedNs: number
}

/** Of all its launches, if the untimed ones were like the others. */
export const timeOfSize = ({ count, timed, timedNs }: LaunchSize): number => (timed > 0 ? (count * timedNs) / timed : 0)

/** Such as `1920×1080`. */
export const formatSize = (size: readonly number[]): string => size.join('×')

/** A sparse solver can launch a kernel with a new size each time. Sizes beyond these are not told apart. */
const mostSizes = 256

interface Kernel {
  /** By device, and then by size. */
  readonly sizes: Map<string, LaunchSize>[]
  count: number
  latest: LaunchSize | undefined
  latestDetail: number
}

/** Counts each kernel's launches by size. */
export class LaunchSizes {
  readonly #reader: LaunchReader
  /** By the kernel's name. */
  readonly #kernels: (Kernel | undefined)[] = []

  constructor(source: TraceSource) {
    this.#reader = new LaunchReader(source)
  }

  /** `ns` is NaN for an untimed launch. */
  add(name: number, detail: number, device: number, ns: number): void {
    if (detail === none) return
    const kernel = (this.#kernels[name] ??= { sizes: [], count: 0, latest: undefined, latestDetail: none })
    if (detail !== kernel.latestDetail || device !== kernel.latest?.device) {
      const { global, local, key } = this.#reader.sizesAt(detail)
      const sizes = (kernel.sizes[device] ??= new Map())
      kernel.latest = sizes.get(key)
      kernel.latestDetail = detail
      if (!kernel.latest && sizes.size < mostSizes)
        sizes.set(key, (kernel.latest = { global, local, device, count: 0, timed: 0, timedNs: 0 }))
    }
    kernel.count++
    const size = kernel.latest
    if (!size) return
    size.count++
    if (!(ns >= 0)) return
    size.timed++
    size.timedNs += ns
  }

  /** The launches whose size is known. */
  countOf(name: number): number {
    return this.#kernels[name]?.count ?? 0
  }

  /** The costliest first. */
  of(name: number): LaunchSize[] {
    const all = this.#kernels[name]?.sizes.flatMap((sizes) => [...sizes.values()]) ?? []
    return all.sort((a, b) => timeOfSize(b) - timeOfSize(a) || b.count - a.count)
  }
}
