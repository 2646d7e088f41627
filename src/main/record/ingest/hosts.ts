import { hostname } from 'node:os'
import type { TraceHeader } from '../../../core/trace/header.ts'
import { plural } from '../../../core/units.ts'
import { ownWallOffsetNs } from '../stream/identity.ts'

/** One monotonic clock, and the devices whose stamps are fitted to it. */
export interface Host {
  readonly name: string
  /** Add it to the host's own clock to get the first host's, which is the trace's. */
  readonly shiftNs: bigint
}

/** Processes whose clocks differ by more did not run on one boot of one machine, whatever its name. */
const sameClockNs = 1e9
const isClose = (a: bigint, b: bigint) => Math.abs(Number(a - b)) < sameClockNs

/** Joins the clocks of a run's hosts through their wall clocks. */
export class Hosts {
  readonly #byName = new Map<string, Host[]>()
  #firstOffsetNs: bigint | undefined
  #count = 0

  /** Of the process with this first record. Undefined if that names none, as in a workload's stream. */
  of({ host: name, wallOffsetNs = '' }: Partial<Record<string, string>>): (Host & { isFirst: boolean }) | undefined {
    if (name === undefined || !/^-?\d{1,19}$/.test(wallOffsetNs)) return undefined
    const shiftNs = BigInt(wallOffsetNs) - (this.#firstOffsetNs ??= BigInt(wallOffsetNs))
    const host = this.#find(name, shiftNs) ?? this.#add(name, shiftNs)
    return { ...host, isFirst: host === this.#byName.values().next().value![0] }
  }

  /** This machine's clock as the trace's. */
  fromOwnClock(ns: bigint): bigint {
    if (this.#firstOffsetNs === undefined) return ns
    const shiftNs = ownWallOffsetNs() - this.#firstOffsetNs
    return ns + (this.#find(hostname(), shiftNs)?.shiftNs ?? shiftNs)
  }

  /** Of a clock with this roughly known offset: `likelyNs` if that fits. */
  shiftFor(wallOffsetNs: bigint, likelyNs: bigint): bigint {
    const shiftNs = wallOffsetNs - (this.#firstOffsetNs ?? wallOffsetNs)
    return isClose(shiftNs, likelyNs) ? likelyNs : shiftNs
  }

  /** With several hosts, names each device's and says how sure the axis is. */
  describeIn(header: TraceHeader): TraceHeader {
    if (this.#count < 2) return header
    const hostOf = new Map(header.queues.map(({ device, process }) => [device, header.processes[process].host]))
    const note =
      `The ${plural(this.#count, 'host')} are joined by their wall clocks, so times on different hosts are off by as much as ` +
      'those clocks are, usually a few milliseconds at most under NTP. No finding rests on an order across hosts.'
    const devices = header.devices.map((device, i) => ({ ...device, host: hostOf.get(i) }))
    return { ...header, devices, notes: [...header.notes, note] }
  }

  #find(name: string, shiftNs: bigint): Host | undefined {
    return this.#byName.get(name)?.find((host) => isClose(host.shiftNs, shiftNs))
  }

  #add(name: string, shiftNs: bigint): Host {
    const namesakes = this.#byName.get(name) ?? []
    const host = { name: namesakes.length > 0 ? `${name} #${namesakes.length + 1}` : name, shiftNs }
    this.#byName.set(name, [...namesakes, host])
    this.#count++
    return host
  }
}
