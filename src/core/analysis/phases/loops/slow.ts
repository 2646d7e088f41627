import { valueAt } from '../../../trace/pick.ts'
import type { TraceSource } from '../../../trace/source.ts'
import { formatBytes, formatNs, plural } from '../../../units.ts'
import { Contents, type WorkTally } from './contents.ts'
import { iterationsOf } from './iterations.ts'
import { kindOfSymbol, nameOfSymbol } from './lane.ts'
import type { HostParts, Iteration, Loop } from './model.ts'
import { workTitle } from './words.ts'

export interface SlowIteration extends Iteration {
  /** What set it apart from the typical iteration, as a sentence. */
  readonly difference: string
}

interface Difference {
  readonly text: string
  readonly ns: number
}

/** An iteration is slow if it takes this many times the median. */
const slowRatio = 1.2
/** A difference is named if it explains this part of the extra time. */
const leastExplained = 0.25

const hostWords: Readonly<Record<Exclude<keyof HostParts, 'waitNs'>, string>> = {
  buildNs: 'building programs',
  allocationNs: 'creating and releasing objects',
  otherCallsNs: 'in enqueues and other calls',
  ownCodeNs: 'in its own code',
}

const meanNs = ({ timed, timedNs }: WorkTally): number => timedNs / timed

function extraCommands(slow: Contents, typical: Contents, titleOf: (symbol: number) => string): Difference | null {
  const extra = Array.from(slow.work, ([symbol, own]) => {
    const count = own.count - (typical.work.get(symbol)?.count ?? 0)
    return { symbol, count, ns: count * (meanNs(own) || 0) }
  }).filter(({ count }) => count > 0)
  if (extra.length === 0) return null
  const [count, ns] = [extra.reduce((sum, one) => sum + one.count, 0), extra.reduce((sum, one) => sum + one.ns, 0)]
  // What the loop does not have at all says most about the cause.
  const [{ symbol }] = extra.sort(
    (a, b) => Number(typical.work.has(a.symbol)) - Number(typical.work.has(b.symbol)) || b.ns - a.ns,
  )
  const time = ns > 0 ? ` (${formatNs(ns)})` : ''
  const which = count === 1 ? titleOf(symbol) + time : `${plural(count, 'command')}${time}, such as ${titleOf(symbol)}`
  return { text: `it also ran ${which}`, ns }
}

function slowerWork(slow: Contents, typical: Contents, titleOf: (symbol: number) => string): Difference[] {
  return [...typical.work].flatMap(([symbol, usual]) => {
    const own = slow.work.get(symbol)
    if (!own?.timed || !usual.timed) return []
    const count = Math.min(own.count, usual.count)
    const larger = own.bytes / own.count > slowRatio * (usual.bytes / usual.count)
    const size = larger ? `, for ${formatBytes(own.bytes)} instead of ${formatBytes(usual.bytes)}` : ''
    const text = `${titleOf(symbol)} took ${formatNs(count * meanNs(own))} instead of ${formatNs(count * meanNs(usual))}${size}`
    return [{ text, ns: count * (meanNs(own) - meanNs(usual)) }]
  })
}

function differenceOf(
  { header }: TraceSource,
  slow: Contents,
  typical: Contents,
  excessNs: number,
  compilingNs: number,
  isTimed: boolean,
): string {
  const titleOf = (symbol: number) =>
    workTitle({ kind: kindOfSymbol(symbol), name: header.strings[nameOfSymbol(symbol)] })
  const hostTimes = Object.entries(hostWords).map(([part, words]) => {
    const ns = slow.host[part as keyof HostParts] - typical.host[part as keyof HostParts]
    return { text: `the host spent ${formatNs(ns)} more ${words}`, ns }
  })
  const extra = extraCommands(slow, typical, titleOf)
  const compiling = { text: `the driver spent about ${formatNs(compilingNs)} compiling kernels`, ns: compilingNs }
  const [largest] = [...slowerWork(slow, typical, titleOf), ...hostTimes, compiling].sort((a, b) => b.ns - a.ns)
  const explains = ({ ns }: Difference) => ns >= leastExplained * excessNs
  const waitedNs = slow.host.waitNs - typical.host.waitNs
  const unexplained =
    waitedNs >= leastExplained * excessNs
      ? `the host waited ${formatNs(waitedNs)} longer${isTimed ? ', though no command took much longer' : ' for commands that were not timed'}`
      : isTimed
        ? 'the same commands ran with longer gaps between them'
        : 'its commands were not timed, and its calls show no cause'
  // Extra commands that were timed, and took next to nothing, are no answer by themselves.
  const extraSuffices = extra && (!isTimed || explains(extra))
  const text = [extra?.text, explains(largest) ? largest.text : !extraSuffices && unexplained]
    .filter(Boolean)
    .join(', and ')
  return `${text.startsWith('cl') ? text[0] : text[0].toUpperCase()}${text.slice(1)}.`
}

function compilingNsIn(source: TraceSource, { lateStarts = [], process }: Loop, { startNs, endNs }: Iteration): number {
  return lateStarts
    .filter(({ command }) => source.header.queues[valueAt(source, 'commands', 'queue', command)].process === process)
    .reduce((sum, late) => sum + Math.max(Math.min(late.startNs, endNs) - Math.max(late.readyNs, startNs), 0), 0)
}

/** Those of `loop.slowest` that stand out from the rest. */
export function slowIterations(source: TraceSource, loop: Loop): SlowIteration[] {
  const at = (index: number) => iterationsOf(source, loop, index, index + 1).next().value as Iteration
  const typical = new Contents(source, loop.pattern).add(at(loop.typical))
  return loop.slowest.map(at).flatMap((iteration) => {
    const ns = iteration.endNs - iteration.startNs - loop.profile.recorderNs
    if (ns <= slowRatio * loop.medianNs) return []
    const slow = new Contents(source, loop.pattern).add(iteration)
    const isTimed = [...slow.work.values()].every(({ count, timed }) => count === timed)
    const compilingNs = compilingNsIn(source, loop, iteration)
    return [{ ...iteration, difference: differenceOf(source, slow, typical, ns - loop.medianNs, compilingNs, isTimed) }]
  })
}
