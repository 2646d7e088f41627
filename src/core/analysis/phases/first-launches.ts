import { LaunchReader } from '../../trace/launch-reader.ts'
import { Kind, none } from '../../trace/model.ts'
import type { Rows, TraceSource } from '../../trace/source.ts'
import { queuesWith, traitsOf } from '../device/traits.ts'
import { heldByCompilerNs } from './held-launch.ts'
import { LateStarts } from './late-starts.ts'
import { leastCompilationNs, type CompilingLaunch, type DevicePhases } from './phases.ts'
import { workItemsOf } from '../../trace/launch.ts'

const timesLonger = 5
/** Some libraries make a kernel object for every launch, and some kernels get a new size each time. */
const mostObjects = 8
const mostSizes = 64

interface Launch {
  readonly object: number
  command: number
  startNs: number
  durationNs: number
}

/** The launches of one size. Two programs may have kernels of one name, so each kernel object has a first launch. */
interface Size {
  readonly workItems: number
  readonly firsts: Launch[]
  /** Of the others; negative if there is none. */
  longestLaterNs: number
}

/** The kernels of one name on one device. */
interface Kernel {
  readonly sizes: Map<string, Size>
  /** Those of its latest launch, which the next usually shares. */
  detail: number
  size: Size | undefined
  first: Launch | undefined
}

/** How long a launch would have taken without compiling, at most. Infinity if nothing tells. */
function usualNs(launch: Launch, size: Size, { sizes }: Kernel): number {
  if (size.longestLaterNs >= 0) return size.longestLaterNs
  const later = size.firsts.filter(({ startNs }) => startNs > launch.startNs)
  if (later.length > 0) return Math.min(...later.map(({ durationNs }) => durationNs))
  const others = [...sizes.values()].filter(({ longestLaterNs }) => longestLaterNs >= 0)
  // A larger launch may do more in each work-item too, as a matrix product does.
  const scaled = others.map(
    ({ longestLaterNs, workItems }) => longestLaterNs * Math.max(size.workItems / workItems || 1, 1) ** 2,
  )
  return scaled.length > 0 ? Math.max(...scaled) : Infinity
}

/**
 * Finds the first launches that started late, or took far longer than any later one, on devices that compile a kernel
 * there. Such a driver compiles again for each size of work-group.
 */
export class FirstLaunches {
  readonly #source: TraceSource
  readonly #reader: LaunchReader
  readonly #compilesOnQueue: Uint8Array
  /** By device, and then by the kernel's name. */
  readonly #kernels: Map<number, Kernel>[]
  readonly #lateStarts: LateStarts

  constructor(source: TraceSource) {
    this.#source = source
    this.#reader = new LaunchReader(source)
    this.#compilesOnQueue = queuesWith(source.header, 'compilesAtFirstLaunch')
    this.#kernels = source.header.devices.map(() => new Map())
    this.#lateStarts = new LateStarts(source)
  }

  add(rows: Rows<'commands', 'kind' | 'queue' | 'name' | 'startNs' | 'endNs'>): void {
    if (!this.#compilesOnQueue.includes(1)) return
    const { kind, queue, name, startNs, endNs, first, length } = rows
    const { detail } = this.#source.load('commands', ['detail'], first, first + length)
    const { queues } = this.#source.header
    for (let row = 0; row < length; row++) {
      let durationNs = endNs[row] - startNs[row]
      if (!this.#compilesOnQueue[queue[row]] || !(durationNs >= 0)) continue
      const { device } = queues[queue[row]]
      const kernel = kind[row] === Kind.kernel ? this.#kernelOf(this.#kernels[device], name[row], detail[row]) : null
      this.#lateStarts.add(device, rows, row, kernel?.first !== undefined && startNs[row] < kernel.first.startNs)
      if (!kernel) continue
      const { size, first: known } = kernel
      // The first is the one that starts first, which on several queues need not be the one enqueued first.
      if (known && startNs[row] < known.startNs) {
        ;[known.durationNs, durationNs] = [durationNs, known.durationNs]
        known.command = first + row
        known.startNs = startNs[row]
      }
      if (size && durationNs > size.longestLaterNs) size.longestLaterNs = durationNs
    }
  }

  result(device: number): Pick<DevicePhases, 'compilingLaunches' | 'lateStarts'> {
    return { compilingLaunches: this.#compilingLaunches(device), lateStarts: this.#lateStarts.result(device) }
  }

  #compilingLaunches(device: number): CompilingLaunch[] {
    const { binaryQueryHoldsKernels } = traitsOf(this.#source.header.devices[device])
    const excessOf = ({ command, durationNs }: Launch, comparedNs: number) => {
      if (durationNs < leastCompilationNs) return 0
      if (comparedNs === Infinity) return binaryQueryHoldsKernels ? heldByCompilerNs(this.#source, command) : 0
      return durationNs >= timesLonger * comparedNs ? durationNs - comparedNs : 0
    }
    return [...this.#kernels[device].values()].flatMap((kernel) =>
      [...kernel.sizes.values()].flatMap((size) =>
        size.firsts.flatMap((launch) => {
          const excessNs = excessOf(launch, usualNs(launch, size, kernel))
          return excessNs >= leastCompilationNs ? [{ command: launch.command, excessNs }] : []
        }),
      ),
    )
  }

  /** With `size` and `first` set to those of this launch, if they are kept. */
  #kernelOf(kernels: Map<number, Kernel>, name: number, detail: number): Kernel {
    let kernel = kernels.get(name)
    if (!kernel) kernels.set(name, (kernel = { sizes: new Map(), detail: NaN, size: undefined, first: undefined }))
    if (kernel.detail === detail) return kernel
    const sizes = detail === none ? null : this.#reader.sizesAt(detail)
    const object = detail === none ? none : this.#reader.kernelAt(detail)
    let size = kernel.sizes.get(sizes?.key ?? '')
    if (!size && kernel.sizes.size < mostSizes) {
      size = { workItems: workItemsOf(sizes?.global ?? []), firsts: [], longestLaterNs: -1 }
      kernel.sizes.set(sizes?.key ?? '', size)
    }
    kernel.detail = detail
    kernel.size = size
    kernel.first = size?.firsts.find((launch) => launch.object === object)
    if (size && !kernel.first && size.firsts.length < mostObjects)
      size.firsts.push((kernel.first = { object, command: none, startNs: Infinity, durationNs: -1 }))
    return kernel
  }
}
