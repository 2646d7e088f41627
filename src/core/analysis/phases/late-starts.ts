import { isWork } from '../../trace/model.ts'
import { valueAt } from '../../trace/pick.ts'
import type { Rows, TraceSource } from '../../trace/source.ts'
import { leastCompilationNs, type LateStart } from './phases.ts'

/** Finds the first launches that were ready on an idle device long before they started. */
export class LateStarts {
  readonly #source: TraceSource
  readonly #devices: {
    busyUntilNs: number
    latestStartNs: number
    found: { -readonly [K in keyof LateStart]: number }[]
  }[]

  constructor(source: TraceSource) {
    this.#source = source
    this.#devices = source.header.devices.map(() => ({ busyUntilNs: 0, latestStartNs: 0, found: [] }))
  }

  /** Takes every timed command of a device, in the order in which they were enqueued. */
  add(device: number, rows: Rows<'commands', 'kind' | 'startNs' | 'endNs'>, row: number, isFirstLaunch: boolean): void {
    if (!isWork(rows.kind[row])) return
    const [own, startNs, endNs] = [this.#devices[device], rows.startNs[row], rows.endNs[row]]
    // What was enqueued later may have run sooner, and kept the device busy.
    if (startNs < own.latestStartNs) {
      for (const late of own.found) if (startNs < late.startNs && endNs > late.readyNs) late.readyNs = endNs
    }
    if (isFirstLaunch && startNs - own.busyUntilNs >= leastCompilationNs) {
      const command = rows.first + row
      const readyNs = Math.max(valueAt(this.#source, 'commands', 'submitNs', command), own.busyUntilNs)
      if (startNs - readyNs >= leastCompilationNs) {
        own.found.push({ command, readyNs, startNs })
        own.latestStartNs = startNs
      }
    }
    if (endNs > own.busyUntilNs) own.busyUntilNs = endNs
  }

  result(device: number): LateStart[] {
    return this.#devices[device].found.filter(({ readyNs, startNs }) => startNs - readyNs >= leastCompilationNs)
  }
}
