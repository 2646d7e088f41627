import type { TraceHeader } from '../../trace/header.ts'

/** Each command is compared with every device. */
const mostDevices = 16

/** Devices can be compared only if their clocks are joined on one host. A job's ranks have figures of their own. */
export const canCompareDevices = ({ devices }: TraceHeader): boolean =>
  devices.length > 1 &&
  devices.length <= mostDevices &&
  devices.every(({ clock, host, rank }) => clock.joined && host === undefined && rank === undefined)

/** Takes kernels and transfers in order of START, and adds up how long each device works while another one does. */
export class TogetherSweep {
  /** By device. */
  readonly togetherNs: number[]
  readonly #busyUntilNs: Float64Array
  readonly #countedUntilNs: Float64Array

  constructor(deviceCount: number) {
    this.togetherNs = Array.from({ length: deviceCount }, () => 0)
    this.#busyUntilNs = new Float64Array(deviceCount)
    this.#countedUntilNs = new Float64Array(deviceCount)
  }

  add(startNs: number, endNs: number, device: number): void {
    const busyUntilNs = this.#busyUntilNs
    for (let other = 0; other < busyUntilNs.length; other++) {
      if (other === device || busyUntilNs[other] <= startNs) continue
      const untilNs = Math.min(endNs, busyUntilNs[other])
      this.#count(device, startNs, untilNs)
      this.#count(other, startNs, untilNs)
    }
    busyUntilNs[device] = Math.max(busyUntilNs[device], endNs)
  }

  #count(device: number, fromNs: number, untilNs: number): void {
    if (untilNs <= this.#countedUntilNs[device]) return
    this.togetherNs[device] += untilNs - Math.max(fromNs, this.#countedUntilNs[device])
    this.#countedUntilNs[device] = untilNs
  }
}
