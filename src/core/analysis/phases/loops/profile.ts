import { mean, median, sum } from 'simple-statistics'
import { LaunchReader } from '../../../trace/launch-reader.ts'
import { isTransfer, isWork, Kind, none } from '../../../trace/model.ts'
import { valueAt } from '../../../trace/pick.ts'
import type { TraceSource } from '../../../trace/source.ts'
import { lengtheningPriceNs, untimedNs } from '../../figures/recorder-time.ts'
import { Contents, type WorkTally } from './contents.ts'
import { kindOfSymbol, nameOfSymbol, waitSymbol } from './lane.ts'
import type { HostParts, LoopProfile, LoopWork, Pattern } from './model.ts'
import type { Example, LoopTimes } from './tally.ts'

const mostWork = 16
/** Each example may cost the reading of a block. */
const mostExamples = 12
/** The loops after these, as of a job's many ranks, get one example each. */
const wellSampledLoops = 16

/** Evenly chosen, and in the order of the run. */
function few(examples: readonly Example[], most: number): Example[] {
  const step = Math.ceil(examples.length / most)
  return examples.filter((_, at) => at % step === 0).sort((a, b) => a.index - b.index)
}

function contentsOf(source: TraceSource, pattern: Pattern, examples: readonly Example[]): Contents {
  const contents = new Contents(source, pattern)
  for (const example of examples) contents.add(example)
  return contents
}

function workItemsOf(source: TraceSource, command: number): number | undefined {
  const detail = valueAt(source, 'commands', 'detail', command)
  if (detail === none) return undefined
  return new LaunchReader(source).workItemsAt(detail) || undefined
}

/** Untimed iterations cannot be chosen by their time, so the median of each part keeps the odd ones out. */
function hostParts(samples: readonly Contents[], callNs: number): HostParts | null {
  const own = samples.map(({ host, calls }) => ({ ...host, ownCodeNs: Math.max(host.ownCodeNs - calls * callNs, 0) }))
  const parts = (Object.keys(samples[0].host) as (keyof HostParts)[]).map(
    (part) => [part, Math.round(median(own.map((host, at) => host[part] / samples[at].iterations)))] as const,
  )
  return parts.some(([, ns]) => ns > 0) ? (Object.fromEntries(parts) as unknown as HostParts) : null
}

/** Noting calls delays an iteration only while the device has nothing to do. */
function recorderNsOf({ header: { costs } }: TraceSource, samples: readonly Contents[], idleNs: number): number {
  const notingNs = (costs?.callNs ?? 0) * median(samples.map(({ calls, iterations }) => calls / iterations || 0))
  return Math.round(Math.max(Math.min(notingNs, idleNs), 0))
}

/** A sampled loop has the time of its untimed iterations, so its commands must have theirs too. */
function durationNs(source: TraceSource, { timed, timedNs, longest }: WorkTally, isSampled: boolean): number {
  const { device } = source.header.queues[valueAt(source, 'commands', 'queue', longest)]
  return untimedNs(timedNs / timed, isSampled ? lengtheningPriceNs(source.header, device) : 0)
}

/** `place` is the loop's among the run's loops. */
export function profileOf(source: TraceSource, pattern: Pattern, times: LoopTimes, place: number): LoopProfile {
  const most = place < wellSampledLoops ? mostExamples : 1
  const examples = few(times.examples, most)
  const timed = contentsOf(source, pattern, examples)
  const { iterations } = timed
  const work = Array.from(timed.work, ([symbol, tally]): LoopWork => {
    const kind = kindOfSymbol(symbol)
    const count = tally.count / iterations
    return {
      name: source.header.strings[nameOfSymbol(symbol)],
      kind,
      count: Math.round(100 * count) / 100,
      totalNs: tally.timed > 0 ? Math.round(count * durationNs(source, tally, times.isSampled)) : null,
      workItems: kind === Kind.kernel ? workItemsOf(source, tally.longest) : undefined,
    }
  }).sort((a, b) => (b.totalNs ?? 0) - (a.totalNs ?? 0))
  const totalOf = (test: (kind: number) => boolean) =>
    sum(work.map(({ kind, totalNs }) => (test(kind) ? (totalNs ?? 0) : 0)))
  const timedNs = sum(Array.from(timed.work, ([symbol, tally]) => (isWork(kindOfSymbol(symbol)) ? tally.timedNs : 0)))
  const isKnown = timedNs > 0 && work.every(({ kind, totalNs }) => totalNs !== null || !isWork(kind))

  const busyNs = isKnown ? Math.round((timed.busyNs / timedNs) * totalOf(isWork)) : null
  const hostSamples =
    times.isSampled && times.untimed.length > 0
      ? few(times.untimed, most).map((one) => contentsOf(source, pattern, [one]))
      : [timed]
  const recordedNs =
    times.isSampled || iterations === 0 ? times.medianNs : Math.round(mean(examples.map(({ ns }) => ns)))
  const recorderNs = Math.min(
    recorderNsOf(source, hostSamples, recordedNs - (busyNs ?? 0)),
    // A host that ran far ahead can have spent more on an iteration than the iteration took.
    Math.floor(Math.min(recordedNs, times.medianNs) / 2),
  )

  return {
    iterationNs: recordedNs - recorderNs,
    recorderNs,
    isSampled: times.isSampled,
    work: work.slice(0, mostWork),
    computeNs: totalOf((kind) => kind === Kind.kernel),
    transferNs: totalOf(isTransfer),
    busyNs,
    host: hostParts(hostSamples, source.header.costs?.callNs ?? 0),
    waits: pattern.body.includes(waitSymbol),
  }
}
