import type { TraceHeader } from '../../../trace/header.ts'
import { CommandFlag, none, Role } from '../../../trace/model.ts'
import { valueAt } from '../../../trace/pick.ts'
import { blockRows, scan, type Rows, type TraceSource } from '../../../trace/source.ts'
import { foldSymbol, Lane, StepFlag, symbolOf, waitSymbol } from './lane.ts'
import { isLateWait } from './late-wait.ts'
import type { Pattern } from './model.ts'

export interface StepListener {
  /** The lane has one more step. */
  step(lane: Lane): void
  /** What follows, if anything, is no continuation: the recording paused or ended. */
  interrupt(): void
  /** Asked after each block. */
  isDone?(): boolean
}

export interface Reading extends Pick<Pattern, 'lanesBy' | 'folded'> {
  readonly firstCommand: number
  readonly endCommand: number
  /** Times cost more to read than all else. */
  readonly withTimes: boolean
}

/** The steps that all lanes together keep in memory. */
const keptSteps = 1 << 21
export const mostLanes = 2048

function keptStepsOfLane({ threads, processes }: TraceHeader, lanesBy: Pattern['lanesBy']): number {
  const lanes = Math.max((lanesBy === 'thread' ? threads : processes).length, 1)
  return Math.min(Math.max(2 ** Math.floor(Math.log2(keptSteps / lanes)), keptSteps / mostLanes), 1 << 16)
}

/** A lane must hold an iteration, the longest gap after it, and the beginning of the next. */
export const longestBody = (header: TraceHeader, lanesBy: Pattern['lanesBy']): number =>
  keptStepsOfLane(header, lanesBy) / 8

const commandColumns = ['kind', 'name', 'flags', 'queue', 'call'] as const
const noTimes = new Float64Array(blockRows).fill(NaN)

/** Gives a listener the commands of a stretch and the host's waits among them, lane by lane. */
export function readSteps(source: TraceSource, reading: Reading, listener: StepListener): void {
  new StepReader(source, reading, listener).read()
}

class StepReader {
  readonly #source: TraceSource
  readonly #reading: Reading
  readonly #listener: StepListener
  readonly #capacity: number
  readonly #folded: ReadonlySet<number> | null
  readonly #lanes: (Lane | undefined)[] = []
  readonly #laneOfThread: Uint32Array
  /** For commands whose call is unknown. */
  readonly #laneOfQueue: Uint32Array
  /** By queue: its device's times can be compared with the host's. */
  readonly #isJoined: Uint8Array
  /** By lane: its last timed command was on a clock that cannot be. */
  readonly #isOffAxis: Uint8Array
  // One block of calls.
  #firstCall = 0
  #role: Uint8Array = new Uint8Array()
  #thread: Uint32Array = new Uint32Array()
  #enterNs: Float64Array = noTimes
  #exitNs: Float64Array = noTimes
  /** The first call that has not been searched for waits. */
  #nextCall = none

  constructor(source: TraceSource, reading: Reading, listener: StepListener) {
    const { header, lengths } = source
    const byThread = reading.lanesBy === 'thread'
    this.#source = source
    this.#reading = reading
    this.#listener = listener
    const allSteps = 2 ** Math.ceil(Math.log2(2 * lengths.commands + 2))
    this.#capacity = Math.min(keptStepsOfLane(header, reading.lanesBy), allSteps)
    this.#folded = reading.folded.length > 0 ? new Set(reading.folded) : null
    this.#laneOfThread = Uint32Array.from(header.threads, ({ process }, thread) => (byThread ? thread : process))
    this.#laneOfQueue = Uint32Array.from(
      header.queues,
      ({ process }) => process + (byThread ? header.threads.length : 0),
    )
    this.#isJoined = Uint8Array.from(header.queues, ({ device }) => Number(header.devices[device].clock.joined))
    this.#isOffAxis = new Uint8Array(header.threads.length + header.processes.length + 1)
  }

  read(): void {
    const source = this.#source
    const { firstCommand, endCommand } = this.#reading
    const pauses = (source.header.pauses ?? []).map(({ nextCommand }) => nextCommand)
    const ends = new Set([...pauses.filter((command) => command > firstCommand && command < endCommand), endCommand])
    let from = firstCommand
    for (const to of [...ends].sort((a, b) => a - b)) {
      this.#nextCall = none
      for (const commands of scan(source, 'commands', commandColumns, from, to)) {
        this.#readBlock(commands)
        if (this.#listener.isDone?.()) return
      }
      const pause = source.header.pauses?.find(({ nextCommand }) => nextCommand === to)
      const nextCall = to < source.lengths.commands ? valueAt(source, 'commands', 'call', to) : source.lengths.calls
      if (this.#nextCall !== none) this.#readWaitsBefore(pause?.nextCall ?? nextCall)
      this.#listener.interrupt()
      from = to
    }
  }

  #readBlock({
    kind,
    name,
    flags,
    queue,
    call,
    first,
    length,
  }: Rows<'commands', (typeof commandColumns)[number]>): void {
    const { startNs, endNs } = this.#reading.withTimes
      ? this.#source.load('commands', ['startNs', 'endNs'], first, first + length)
      : { startNs: noTimes, endNs: noTimes }
    const [lanes, listener, folded] = [this.#lanes, this.#listener, this.#folded]
    const [isJoined, offAxis, laneOfThread] = [this.#isJoined, this.#isOffAxis, this.#laneOfThread]
    for (let row = 0; row < length; row++) {
      const isTimed = startNs[row] >= 0
      const isOffAxis = isTimed && !isJoined[queue[row]]
      let id = this.#laneOfQueue[queue[row]]
      let at = none
      if (call[row] !== none) {
        this.#readWaitsBefore(call[row])
        at = this.#rowOfCall(call[row])
        id = laneOfThread[this.#thread[at]]
      }
      const hasHostTimes = at !== none && !isOffAxis
      if (isTimed) offAxis[id] = isOffAxis ? 1 : 0
      const lane = (lanes[id] ??= new Lane(id, this.#capacity))
      const own = symbolOf(kind[row], name[row])
      const { length: before } = lane
      const stepFlags = isTimed ? StepFlag.timed : flags[row] & CommandFlag.skipped ? StepFlag.skipped : 0
      const place = lane.addCommand(folded?.has(own) ? foldSymbol : own, first + row, stepFlags)
      lane.doneNs[place] = endNs[row]
      if (lane.length > before) {
        lane.beganNs[place] = hasHostTimes ? this.#enterNs[at] : startNs[row]
        listener.step(lane)
      }
      if (flags[row] & CommandFlag.blocking) this.#addWait(lane, hasHostTimes ? at : none)
    }
  }

  /** `row` is that of the call, or `none` if its time is of no use. */
  #addWait(lane: Lane, row: number): void {
    const { length: before } = lane
    const place = lane.addWait()
    const followsWait = lane.length === before && lane.symbol[place] === waitSymbol
    if (followsWait && row !== none && isLateWait(lane.doneNs[place], this.#enterNs[row], this.#exitNs[row])) return
    lane.doneNs[place] = row === none ? NaN : this.#exitNs[row]
    if (lane.length === before) return
    lane.beganNs[place] = lane.doneNs[place]
    this.#listener.step(lane)
  }

  #readWaitsBefore(end: number): void {
    if (this.#nextCall === none) this.#nextCall = end
    while (this.#nextCall < end) {
      const from = this.#rowOfCall(this.#nextCall)
      const role = this.#role
      const to = Math.min(end - this.#firstCall, role.length)
      for (let row = from; row < to; row++) {
        if (role[row] !== Role.finish && role[row] !== Role.wait) continue
        const lane = this.#lanes[this.#laneOfThread[this.#thread[row]]]
        if (lane) this.#addWait(lane, this.#isOffAxis[lane.id] ? none : row)
      }
      this.#nextCall = this.#firstCall + to
    }
  }

  #rowOfCall(call: number): number {
    if (call < this.#firstCall || call >= this.#firstCall + this.#role.length)
      this.#loadCalls(call - (call % blockRows))
    return call - this.#firstCall
  }

  #loadCalls(first: number): void {
    const { role, thread } = this.#source.load('calls', ['role', 'thread'], first, first + blockRows)
    this.#firstCall = first
    this.#role = role
    this.#thread = thread
    if (!this.#reading.withTimes) return
    const { enterNs, exitNs } = this.#source.load('calls', ['enterNs', 'exitNs'], first, first + blockRows)
    this.#enterNs = enterNs
    this.#exitNs = exitNs
  }
}
