import { median } from 'simple-statistics'
import { Kind, Timing, isWork } from '../../../trace/model.ts'
import { pickRows } from '../../../trace/pick.ts'
import { scan, type Rows, type TraceSource } from '../../../trace/source.ts'
import type { BlockPass } from '../block-pass.ts'
import { lengtheningPriceNs, untimedNs } from '../recorder-time.ts'
import { likenessColumns, likenessOf } from './likeness.ts'

/** What the timed commands of a run say of its skipped ones. Plain JSON. */
export interface TimedSurvey {
  /** By likeness: how long one takes when it is timed, and each one's share of the error of their total. */
  readonly timedNs: readonly (readonly [likeness: number, meanNs: number, errorNs: number])[]
  /** By likeness: how long one takes when it is not. */
  readonly meansNs: readonly (readonly [likeness: number, ns: number])[]
  readonly devices: readonly DeviceSurvey[]
  /** By block of commands, for each queue with skipped commands: the moment between its commands before and in it. */
  readonly edges: readonly (readonly (readonly [queue: number, fromNs: number, untilNs: number])[])[]
}

export interface DeviceSurvey {
  /** The usual time from one command's END to the next one's START, when that was waiting. */
  readonly gapNs: number
  /** The errors of the skipped kernels' and transfers' totals, as shares of them. */
  readonly computeError: number
  readonly transferError: number
}

class Alike {
  count = 0
  sumNs = 0
  squaresNs = 0
  skipped = 0
  /** It may have compiled or allocated, so it counts only if there is no other. */
  firstNs = NaN
  readonly device: number
  readonly kind: number

  constructor(device: number, kind: number) {
    this.device = device
    this.kind = kind
  }

  add(ns: number): void {
    if (Number.isNaN(this.firstNs)) return void (this.firstNs = ns)
    this.count++
    this.sumNs += ns
    this.squaresNs += ns * ns
  }

  /**
   * The error of taking each skipped one to last the mean. It is two standard errors, so their true total lies within it
   * about 19 times in 20. One command says nothing of the spread, so the error is then as large as the estimate.
   */
  get errorNs(): number {
    const { count, skipped, meanNs } = this
    const variance = Math.max(this.squaresNs - this.sumNs * meanNs, 0) / (count - 1)
    return count > 1 ? 2 * Math.sqrt(variance * skipped * (1 + skipped / count)) : meanNs * skipped
  }

  get meanNs(): number {
    return this.count > 0 ? this.sumNs / this.count : this.firstNs || 0
  }
}

/** One queue's commands in one block. */
interface Part {
  readonly block: number
  readonly enqueuedNs: number
  hasSkipped: boolean
  /** Whether its first command is timed. */
  readonly startsTimed: boolean
  /** Of its first timed command, if it has one: START, and how long after the enqueue that was. */
  startNs: number
  lagNs: number
  /** Likewise of the queue's last timed command before it. */
  readonly endBeforeNs: number
  readonly lagBeforeNs: number
}

interface QueueState {
  readonly parts: Part[]
  endNs: number
  lagNs: number
  previousIsTimed: boolean
}

/** JSON has no infinity. */
export const never = Number.MAX_SAFE_INTEGER
const mostGaps = 5000
const columns = [...likenessColumns, 'timing', 'call', 'startNs', 'endNs'] as const

/** Blocks are estimated one by one, so the moment at which a queue passes from one to the next is settled here. */
function addEdges(edges: [number, number, number][][], queue: number, parts: readonly Part[]): void {
  let [untilNs, nextStartNs, nextLagNs] = [never, never, Infinity]
  for (const part of parts.toReversed()) {
    if (part.startNs >= 0) [nextStartNs, nextLagNs] = [part.startNs, part.lagNs]
    const lagNs = Math.max(Math.min(part.lagBeforeNs, nextLagNs), 0)
    const guessNs = part.startsTimed ? nextStartNs : Math.min(part.enqueuedNs + lagNs || 0, nextStartNs)
    const fromNs = Math.min(Math.max(guessNs, part.endBeforeNs), untilNs)
    if (part.hasSkipped) edges[part.block].push([queue, part.startsTimed ? part.endBeforeNs : fromNs, untilNs])
    untilNs = fromNs
  }
}

/** How much timing lengthens a command is itself uncertain, so that counts as error too. */
function errorShare(groups: readonly Alike[], priceNs: number): number {
  let [totalNs, squares, biasNs] = [0, 0, 0]
  for (const group of groups) {
    totalNs += group.meanNs * group.skipped
    squares += group.errorNs ** 2
    biasNs += Math.min(group.meanNs, priceNs / 2) * group.skipped
  }
  return totalNs > 0 ? Math.min((Math.sqrt(squares) + biasNs) / totalNs, 1) : 0
}

export const surveyPass: BlockPass<TimedSurvey> = { name: 'timed-survey', read: surveyTimed }

function* surveyTimed(source: TraceSource): Generator<void, TimedSurvey> {
  const { queues, devices } = source.header
  const groups = new Map<number, Alike>()
  const states = new Map<number, QueueState>()
  const gapsNs = devices.map((): number[] => [])
  const edges: [number, number, number][][] = []
  function add(rows: Rows<'commands', (typeof columns)[number]>): void {
    const { kind, queue, timing, startNs, endNs, length } = rows
    const block = edges.push([]) - 1
    const likeness = likenessOf(source, rows)
    const enqueuedNs = pickRows(source, 'calls', ['exitNs'], rows.call).exitNs
    let state: QueueState | undefined
    for (let row = 0; row < length; row++) {
      const { device } = queues[queue[row]]
      const timed = timing[row] === Timing.timed && isWork(kind[row])
      if (row === 0 || queue[row] !== queue[row - 1]) state = states.get(queue[row])
      if (!state) states.set(queue[row], (state = { parts: [], endNs: 0, lagNs: 0, previousIsTimed: false }))
      let part = state.parts.at(-1)
      if (part?.block !== block) {
        const before = { endBeforeNs: state.endNs, lagBeforeNs: state.lagNs }
        part = {
          block,
          enqueuedNs: enqueuedNs[row],
          hasSkipped: false,
          startsTimed: timed,
          startNs: NaN,
          lagNs: NaN,
          ...before,
        }
        state.parts.push(part)
      }
      let group = groups.get(likeness[row])
      if (!group) groups.set(likeness[row], (group = new Alike(device, kind[row])))
      if (timing[row] === Timing.skipped) {
        group.skipped++
        part.hasSkipped = true
      } else if (timed) {
        group.add(endNs[row] - startNs[row])
        const waited = state.previousIsTimed && enqueuedNs[row] < state.endNs && startNs[row] >= state.endNs
        if (waited && gapsNs[device].length < mostGaps) gapsNs[device].push(startNs[row] - state.endNs)
        state.endNs = endNs[row]
        state.lagNs = startNs[row] - enqueuedNs[row] || 0
        if (Number.isNaN(part.startNs)) [part.startNs, part.lagNs] = [startNs[row], state.lagNs]
      }
      state.previousIsTimed = timed
    }
  }
  for (const rows of scan(source, 'commands', columns)) yield add(rows)
  for (const [queue, { parts }] of states) if (queues[queue].order === 'in-order') addEdges(edges, queue, parts)

  const sampled = [...groups].filter(([, { skipped }]) => skipped > 0)
  const priceOn = (device: number) => lengtheningPriceNs(source.header, device)
  return {
    timedNs: sampled.map(([likeness, group]) => [likeness, group.meanNs, group.errorNs / group.skipped]),
    meansNs: sampled.map(([likeness, { meanNs, device }]) => [likeness, untimedNs(meanNs, priceOn(device))]),
    devices: gapsNs.map((gaps, device) => {
      const work = sampled.flatMap(([, group]) => (group.device === device && isWork(group.kind) ? [group] : []))
      const { kernels = [], transfers = [] } = Object.groupBy(work, ({ kind }) =>
        kind === Kind.kernel ? 'kernels' : 'transfers',
      )
      return {
        gapNs: gaps.length > 0 ? untimedNs(median(gaps), priceOn(device)) : 0,
        computeError: errorShare(kernels, priceOn(device)),
        transferError: errorShare(transfers, priceOn(device)),
      }
    }),
    edges,
  }
}
