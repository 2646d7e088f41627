import { none, type Trace } from '../../trace/model.ts'
import type { DeviceModel } from '../device/device-model.ts'
import { isMapping } from '../phases/phases.ts'
import type { DataFlow } from './data-flow.ts'
import type { Readiness } from './readiness.ts'
import type { Excerpt } from '../../trace/ids.ts'

/** What all devices share in one segment. Every index is a row of the segment's trace. */
export interface SegmentFacts {
  readonly trace: Excerpt
  readonly readiness: Readiness
  readonly flow: DataFlow
  /** See `findRoundTrips`. */
  readonly roundTrips: Int32Array
  /** See `findNeededReads`. */
  readonly neededReads: Uint8Array
  /** 1 for each command in the scope, on any device. */
  readonly inScope: Uint8Array
  /** Only the commands `[firstOwn, endOwn)` count here. The others belong to other segments, and are context. */
  readonly firstOwn: number
  readonly endOwn: number
  /** The trace goes on to the run's last command. */
  readonly seesEnd: boolean
  /** How many times each own command counts in a sum: 1, unless the segment is part of a `blockSample`. */
  readonly weight: number
}

/** One device's work in one scope, as far as one segment shows it. */
export interface DeviceWork extends SegmentFacts {
  readonly device: number
  readonly model: DeviceModel
  /** Its timed kernels and transfers by START, context included. */
  readonly byStart: Uint32Array
  /** The span of the whole scope. */
  readonly startNs: number
  readonly endNs: number
  /** See `DevicePhases`. They are infinite unless the scope is the whole run. */
  readonly setUpUntilNs: number
  readonly tearDownFromNs: number
  /** By command: how much of it was compilation. Empty unless the scope is the whole run. */
  readonly compilingNs: ReadonlyMap<number, number>
  /** The commands that waited to be compiled. Empty unless the scope is the whole run. */
  readonly lateStarts: ReadonlySet<number>
}

export const isOwn = ({ firstOwn, endOwn }: SegmentFacts, command: number): boolean =>
  command >= firstOwn && command < endOwn

/** The maps of set-up and tear-down are for the host's sake, so no schedule can move them. */
export const cannotMove = (work: DeviceWork, kind: number, startNs: number, endNs: number): boolean =>
  isMapping(kind) && (endNs <= work.setUpUntilNs || startNs >= work.tearDownFromNs)

/** Of `commands`, the one that ends last, or `none`. */
export function lastToEnd({ commands: { endNs } }: Trace, commands: Uint32Array): number {
  let last = none
  for (let i = 0; i < commands.length; i++) if (last === none || endNs[commands[i]] >= endNs[last]) last = commands[i]
  return last
}

/** How long the maps that cannot move ran with nothing beside them but each other. */
export function mappingNsOf(work: DeviceWork): number {
  const { kind, startNs, endNs } = work.trace.commands
  const { byStart } = work
  let busyUntil = 0
  let mappingUntil = 0
  let mappingNs = 0
  for (let i = 0; i < byStart.length; i++) {
    const command = byStart[i]
    const start = startNs[command]
    const end = endNs[command]
    if (cannotMove(work, kind[command], start, end)) {
      if (isOwn(work, command)) mappingNs += Math.max(end - Math.max(start, busyUntil, mappingUntil), 0)
      mappingUntil = Math.max(mappingUntil, end)
      continue
    }
    if (start < mappingUntil && isOwn(work, command)) {
      mappingNs -= Math.max(Math.min(end, mappingUntil) - Math.max(start, busyUntil), 0)
    }
    if (end > busyUntil) busyUntil = end
  }
  return mappingNs
}
