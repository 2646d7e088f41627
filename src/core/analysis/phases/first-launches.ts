import { globalSizeOf, sizeWords } from '../../trace/launch.ts'
import { Kind, none } from '../../trace/model.ts'
import type { Rows, TraceSource } from '../../trace/source.ts'
import { queuesWith } from '../device/traits.ts'
import type { CompilingLaunch } from './phases.ts'

const leastCompilationNs = 20_000_000
const timesLonger = 5

/** One kernel on one device: its launch that started first, and the longest of the others. */
interface Launches {
  first: number
  firstStartNs: number
  firstNs: number
  longestLater: number
  longestLaterNs: number
}

/** Finds the first launches that took far longer than any later one, on devices that compile a kernel inside them. */
export class FirstLaunches {
  readonly #source: TraceSource
  readonly #compilesOnQueue: Uint8Array
  /** By device, and then by the kernel's name. */
  readonly #kernels: Map<number, Launches>[]

  constructor(source: TraceSource) {
    this.#source = source
    this.#compilesOnQueue = queuesWith(source.header, 'compilesAtFirstLaunch')
    this.#kernels = source.header.devices.map(() => new Map())
  }

  add({
    kind,
    queue,
    name,
    startNs,
    endNs,
    first,
    length,
  }: Rows<'commands', 'kind' | 'queue' | 'name' | 'startNs' | 'endNs'>): void {
    const { queues } = this.#source.header
    for (let row = 0; row < length; row++) {
      const durationNs = endNs[row] - startNs[row]
      if (kind[row] !== Kind.kernel || !this.#compilesOnQueue[queue[row]] || !(durationNs >= 0)) continue
      const kernels = this.#kernels[queues[queue[row]].device]
      const known = kernels.get(name[row])
      if (known && startNs[row] >= known.firstStartNs) {
        noteLater(known, first + row, durationNs)
        continue
      }
      const launches = {
        longestLater: none,
        longestLaterNs: -1,
        ...known,
        first: first + row,
        firstStartNs: startNs[row],
        firstNs: durationNs,
      }
      if (known) noteLater(launches, known.first, known.firstNs)
      kernels.set(name[row], launches)
    }
  }

  result(device: number): CompilingLaunch[] {
    return [...this.#kernels[device].values()].flatMap(({ first, firstNs, longestLater, longestLaterNs }) => {
      const excessNs = firstNs - longestLaterNs
      if (longestLater === none || firstNs < timesLonger * longestLaterNs || excessNs < leastCompilationNs) return []
      return this.#sizeOf(first) === this.#sizeOf(longestLater) ? [{ command: first, excessNs }] : []
    })
  }

  #sizeOf(command: number): string {
    const [detail] = this.#source.load('commands', ['detail'], command, command + 1).detail
    if (detail === none) return ''
    return globalSizeOf(this.#source.load('launches', ['word'], detail, detail + sizeWords).word).join()
  }
}

function noteLater(launches: Launches, command: number, durationNs: number): void {
  if (durationNs <= launches.longestLaterNs) return
  launches.longestLater = command
  launches.longestLaterNs = durationNs
}
