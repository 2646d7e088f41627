import { gone } from '../columns/window-table.ts'
import type { BuilderTables } from './builder-tables.ts'
import { DeviceSurvey, type HostTimes } from './device-survey.ts'
import type { Queue } from './header.ts'
import { CommandFlag, Role, Status, isWork, none } from './model.ts'

/** What the survey reads of a `TraceBuilder`. */
interface Surveyed {
  readonly tables: BuilderTables
  readonly queues: readonly Queue[]
  readonly sharedClock: boolean
  readonly devices: readonly { readonly rank?: number }[]
}

/** Pairs each command's stamps with the host's calls about it, as they become known, for `layAxis`. */
export class Survey {
  firstHostNs = Infinity
  lastHostNs = -Infinity
  readonly #builder: Surveyed
  readonly #devices: DeviceSurvey[] = []
  /** By queue: the newest kernel or transfer that no `clFinish` has waited for. It is pinned. */
  readonly #newest: number[] = []
  readonly #host: HostTimes = { enterNs: NaN, exitNs: NaN, doneByNs: NaN, counted: false }

  constructor(builder: Surveyed) {
    this.#builder = builder
  }

  device(device: number): DeviceSurvey {
    return (this.#devices[device] ??= new DeviceSurvey(
      this.#builder.sharedClock,
      this.#builder.devices[device]?.rank !== undefined,
    ))
  }

  addHostTime(ns: number): void {
    if (ns < this.firstHostNs) this.firstHostNs = ns
    if (ns > this.lastHostNs) this.lastHostNs = ns
  }

  /** A call that has returned. An enqueue comes before its command's `addCommand`. */
  addCall(call: number): void {
    const { calls, eventLists } = this.#builder.tables
    const at = calls.at(call)
    const role = calls.columns.role[at]
    const target = calls.columns.target[at]
    const enterNs = calls.columns.enterNs[at]
    const exitNs = calls.columns.exitNs[at]
    this.addHostTime(enterNs)
    this.addHostTime(exitNs)
    if (target < 0) return
    if (role === Role.enqueue) this.#enqueued(target, enterNs, exitNs)
    else if (calls.columns.status[at] !== 0) return
    else if (role === Role.finish) this.#finished(target, enterNs, exitNs)
    else if (role === Role.pollFinished) this.#doneBy(target, exitNs)
    else if (role === Role.wait) {
      const { value } = eventLists.columns
      const list = eventLists.at(target)
      for (let i = 1; i <= value[list]; i++) if (value[list + i] >= 0) this.#doneBy(value[list + i], exitNs)
    }
  }

  /** A command whose status and stamps are final. */
  addCommand(command: number): void {
    const { commands } = this.#builder.tables
    const at = commands.at(command)
    this.#addStamps(at, commands.columns.doneByNs[at], false)
    commands.columns.surveyed[at] = 1
  }

  #enqueued(command: number, enterNs: number, exitNs: number): void {
    const { commands } = this.#builder.tables
    const { columns } = commands
    const at = commands.at(command)
    if (!isWork(columns.kind[at]) || columns.flags[at] & CommandFlag.skipped) return
    columns.enterNs[at] = enterNs
    columns.exitNs[at] = exitNs
    if (columns.flags[at] & CommandFlag.blocking) columns.doneByNs[at] = exitNs
    const queue = columns.queue[at]
    while (this.#newest.length <= queue) this.#newest.push(none)
    if (this.#newest[queue] !== none) commands.unpin(this.#newest[queue])
    commands.pin((this.#newest[queue] = command))
  }

  #finished(queue: number, enterNs: number, exitNs: number): void {
    const { commands } = this.#builder.tables
    const command = this.#newest[queue] ?? none
    // Another thread may have enqueued it during the wait.
    if (command === none || !(commands.columns.exitNs[commands.at(command)] <= enterNs)) return
    this.#doneBy(command, exitNs)
    this.#newest[queue] = none
    commands.unpin(command)
  }

  #doneBy(command: number, ns: number): void {
    const { commands } = this.#builder.tables
    const { doneByNs, surveyed } = commands.columns
    const at = commands.at(command)
    if (at === gone || doneByNs[at] <= ns) return
    doneByNs[at] = ns
    if (surveyed[at]) this.#addStamps(at, ns, true)
  }

  #addStamps(at: number, doneByNs: number, counted: boolean): void {
    const { tables, queues } = this.#builder
    const { columns, halves } = tables.commands
    if (columns.status[at] !== Status.complete) return
    const device = this.device(queues[columns.queue[at]].device)
    if (!isWork(columns.kind[at])) return device.addMarker(halves, at)
    const host = this.#host
    host.enterNs = columns.enterNs[at]
    host.exitNs = columns.exitNs[at]
    host.doneByNs = doneByNs
    host.counted = counted
    device.add(halves, at, columns.given[at], host)
  }
}
