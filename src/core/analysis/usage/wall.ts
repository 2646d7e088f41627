import type { TraceHeader } from '../../trace/header.ts'
import { CommandFlag, Role, none } from '../../trace/model.ts'
import { scan, type TraceSource } from '../../trace/source.ts'
import { timingPriceNs } from '../figures/recorder-time.ts'
import { binaryQueryIn } from '../phases/held-launch.ts'
import type { Phases } from '../phases/phases.ts'
import { CompilingTime } from './compiling-time.ts'
import { ColumnReader } from '../segments/gather.ts'

/** In the order in which they are shown, each with what it is called. docs/statistics.md defines them. */
export const wallParts = {
  startUpNs: 'start-up',
  buildNs: 'builds',
  allocationNs: 'allocation',
  deviceWaitNs: 'waiting for the device',
  otherCallsNs: 'other OpenCL calls',
  hostNs: 'own code',
  recorderNs: 'recording',
} as const
export type WallPart = keyof typeof wallParts

/** Where one process's time went, as the thread that enqueues most spent it. Plain JSON. */
export interface Wall {
  readonly totalNs: number
  /** They add up to `totalNs`. */
  readonly parts: Readonly<Record<WallPart, number>>
  readonly thread: number
  /** That of the thread's process, in a job. */
  readonly rank?: number
  /** Outside a job, the id of that process if others have queues too. */
  readonly pid?: number
  /** False if the time before the first recorded call is left out: in a workload, a delayed capture or an old run. */
  readonly fromProcessStart: boolean
  /** The calls that `buildNs` is made of. */
  readonly builds: number
  /** The part of `deviceWaitNs` that is probably the driver compiling kernels at their first launch. */
  readonly compilingNs: number
}

const partNames = Object.keys(wallParts) as WallPart[]
const Part = Object.fromEntries(partNames.map((name, part) => [name, part])) as Record<WallPart, number>

/** The thread with the most enqueues, or the most calls if none has any, and when it entered its first and last call. */
function busiestThread(source: TraceSource): { thread: number; firstNs: number; lastNs: number } {
  const { threads } = source.header
  if (threads.length === 1) return { thread: 0, firstNs: -Infinity, lastNs: Infinity }
  const weights = new Float64Array(threads.length)
  const [first, last] = [new Int32Array(threads.length).fill(none), new Int32Array(threads.length)]
  for (const rows of scan(source, 'calls', ['thread', 'role'])) {
    const { thread, role } = rows
    for (let row = 0; row < rows.length; row++) {
      weights[thread[row]] += role[row] === Role.enqueue ? 1 : 2 ** -32
      if (first[thread[row]] === none) first[thread[row]] = rows.first + row
      last[thread[row]] = rows.first + row
    }
  }
  const thread = weights.reduce((best, weight, each) => (weight > weights[best] ? each : best), 0)
  const enterNs = new ColumnReader(source, 'calls', 'enterNs')
  return { thread, firstNs: enterNs.at(first[thread]), lastNs: enterNs.at(last[thread]) }
}

/** By the index of a function's name: the part that a call of it belongs to if it creates or releases something. */
function partsOfFunctions({ strings }: TraceHeader): Uint8Array {
  return Uint8Array.from(strings, (name) => {
    if (/^clCommand|CommandBuffer/.test(name)) return Part.otherCallsNs
    if (/Context|CommandQueue/.test(name)) return name.startsWith('clCreate') ? Part.startUpNs : Part.otherCallsNs
    if (/Program|Kernel/.test(name)) return name.startsWith('clCreate') ? Part.buildNs : Part.otherCallsNs
    return /Buffer|Image|Pipe|Mem|Alloc/.test(name) ? Part.allocationNs : Part.otherCallsNs
  })
}

const byFunction = 254
/** Code of the program's that the driver calls. The calls that it makes count by themselves. */
const noCall = 255
const partsOfRoles = new Uint8Array(256).fill(Part.otherCallsNs)
for (const role of [Role.finish, Role.wait, Role.poll, Role.pollFinished]) partsOfRoles[role] = Part.deviceWaitNs
partsOfRoles[Role.create] = partsOfRoles[Role.release] = byFunction
partsOfRoles[Role.callback] = partsOfRoles[Role.destroyed] = noCall
partsOfRoles[Role.build] = Part.buildNs
partsOfRoles[Role.free] = Part.allocationNs
partsOfRoles[Role.recorder] = Part.recorderNs

/** Null if the run lacks the host's waits, without which the program's own time cannot be told from theirs. */
export function wallOf(source: TraceSource, phases: Phases): Wall | null {
  const { header, lengths } = source
  if (!header.has.synchronization || lengths.calls === 0) return null
  const busiest = busiestThread(source)
  const { process } = header.threads[busiest.thread]
  const isOfProcess = Uint8Array.from(header.threads, (thread) => Number(thread.process === process))
  const partOfFunction = partsOfFunctions(header)
  const binaryQuery = binaryQueryIn(header)
  const flags = new ColumnReader(source, 'commands', 'flags')
  const pauses = (header.pauses ?? []).filter((pause) => pause.process === process)
  const own = header.processes[process]
  const endNs = pauses.find(({ resumed }) => !resumed)?.startNs ?? own.endNs

  const sums = new Float64Array(partNames.length)
  const compiling = new CompilingTime(source, phases, process)
  let [firstCallNs, calls, builds, compilingNs] = [NaN, 0, 0, 0]
  /** All time before this has been given to a part, or is left for the program's own code. */
  let reachedNs = -Infinity
  for (const rows of scan(source, 'calls', ['thread', 'role', 'name', 'target', 'enterNs', 'exitNs'])) {
    const { thread, role, name, target, enterNs, exitNs } = rows
    for (let row = 0; row < rows.length; row++) {
      let untilNs = exitNs[row] >= 0 ? exitNs[row] : header.endNs
      // Before the thread's first call and after its last, the process's other threads stand in for it.
      if (thread[row] !== busiest.thread) {
        if (!isOfProcess[thread[row]] || (enterNs[row] >= busiest.firstNs && enterNs[row] < busiest.lastNs)) continue
        if (enterNs[row] < busiest.firstNs) untilNs = Math.min(untilNs, busiest.firstNs)
      }
      if (reachedNs === -Infinity) firstCallNs = reachedNs = enterNs[row]
      let part = partsOfRoles[role[row]]
      if (part === noCall) continue
      if (part === byFunction) part = partOfFunction[name[row]]
      else if (role[row] === Role.build && name[row] !== binaryQuery) builds++
      const commandFlags =
        role[row] === Role.enqueue && target[row] !== none ? flags.at(target[row]) : CommandFlag.skipped
      if (commandFlags & CommandFlag.blocking) part = Part.deviceWaitNs
      calls++
      if (untilNs <= reachedNs) continue
      const ns = untilNs - Math.max(enterNs[row], reachedNs)
      const priceNs = Math.min(Math.round(timingPriceNs(header.costs, commandFlags)), ns)
      sums[part] += ns - priceNs
      sums[Part.recorderNs] += priceNs
      if (part === Part.deviceWaitNs) compilingNs += compiling.within(untilNs - ns, untilNs)
      reachedNs = untilNs
    }
  }

  const beganPaused = pauses.some(({ startNs, resumed }) => resumed && startNs <= firstCallNs)
  const fromProcessStart = own.startNs !== undefined && !beganPaused
  const startNs = fromProcessStart ? Math.min(own.startNs, firstCallNs) : firstCallNs
  const lastNs = Math.max(endNs ?? (header.processes.length === 1 ? header.endNs : 0), reachedNs)
  sums[Part.startUpNs] += firstCallNs - startNs
  const outsideCallsNs = lastNs - startNs - sums.reduce((sum, ns) => sum + ns)
  const pausedNs = pauses.reduce((sum, pause) => sum + (pause.resumed ? pause.endNs - pause.startNs : 0), 0)
  sums[Part.hostNs] = Math.max(outsideCallsNs - pausedNs, 0)
  // Noting a call happens partly before and after the times that it is given, and partly between them.
  let notingNs = Math.round(calls * (header.costs?.callNs ?? 0))
  for (const part of [Part.hostNs, Part.otherCallsNs]) {
    const takenNs = Math.min(notingNs, sums[part])
    sums[part] -= takenNs
    sums[Part.recorderNs] += takenNs
    notingNs -= takenNs
  }
  return {
    totalNs: sums.reduce((sum, ns) => sum + ns),
    parts: Object.fromEntries(partNames.map((name, part) => [name, sums[part]])) as Wall['parts'],
    thread: busiest.thread,
    ...(header.processes.length > 1 && own.rank !== undefined && { rank: own.rank }),
    ...(own.rank === undefined && new Set(header.queues.map(({ process }) => process)).size > 1 && { pid: own.pid }),
    fromProcessStart,
    builds,
    compilingNs: Math.min(compilingNs, sums[Part.deviceWaitNs]),
  }
}

/** Whose time it is, such as `rank 2's`. Null if the run has one process. */
export const ownerOf = ({ rank, pid }: Pick<Wall, 'rank' | 'pid'>): string | null =>
  rank !== undefined ? `rank ${rank}'s` : pid !== undefined ? "the busiest process's" : null
