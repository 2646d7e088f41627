import { rowOf, type Position } from '../../trace/ids.ts'
import { none } from '../../trace/model.ts'
import { valueAt } from '../../trace/pick.ts'
import { type TraceSource } from '../../trace/source.ts'
import { graphOn } from '../graph/graph.ts'
import { buildPrecedence } from '../graph/precedence.ts'
import { noPast } from '../graph/span.ts'
import { carryOver, nothingCarried, pastIn, type Carried } from './carry.ts'
import { chooseCut } from './cut.ts'
import { excerptOf, type GatheredRows } from './excerpt.ts'
import type { Segment, SegmentAnalysis } from './model.ts'
import { planSegments, queuesInOrder, usualSizes, type Plan, type SegmentSizes } from './plan.ts'

export type { Segment, SegmentAnalysis } from './model.ts'

/** A run's segments, in order. There is always at least one. Memory depends on `sizes`, not on the run's length. */
export function* segmentsOf(source: TraceSource, sizes: SegmentSizes = usualSizes(source.header)): Generator<Segment> {
  const plan = planSegments(source, sizes)
  let handed: Handed = { cut: plan.spans[0].from, carried: nothingCarried }
  // A frame keeps its variables alive, so each segment has one of its own, which ends before the next is built.
  function* give(index: number): Generator<Segment> {
    const { segment, handOn } = segmentAt(source, plan, index, handed, sizes)
    yield segment
    if (!segment.isLast) handed = handOn()
  }
  for (let index = 0; index < plan.spans.length; index++) yield* give(index)
}

/** Reads the run once for all of the analyses, and gives their results. */
export function runPass<const Results extends readonly unknown[]>(
  source: TraceSource,
  analyses: { readonly [Index in keyof Results]: SegmentAnalysis<Results[Index]> },
  sizes?: SegmentSizes,
): Results {
  segmentsOf(source, sizes).forEach((segment) => analyses.forEach((analysis) => analysis.add(segment)))
  return analyses.map((analysis) => analysis.result()) as unknown as Results
}

/** It takes a pass over the run, since what is still unfinished may come from anywhere in it. */
export function lastSegment(source: TraceSource): Segment {
  return segmentsOf(source).find(({ isLast }) => isLast)!
}

const commandsAround = 1 << 15
const callsAround = 1 << 18
/** Each segment costs the same, so a program with very many calls to a command is not split without end. */
const fewestOwned = 1 << 10

/**
 * The commands and calls near one command, at a cost that does not depend on the run's length; all of a small run.
 * Nothing is carried into it, so it lacks what lies further off, but for the events that its own rows name.
 */
export function segmentAround(source: TraceSource, command: number): Segment {
  const { lengths } = source
  const callOf = (id: number) => source.load('commands', ['call'], id, id + 1).call[0]
  const middleCall = Math.max(callOf(command), 0)
  const first = Math.max(command - commandsAround, 0)
  const end = Math.min(command + commandsAround, lengths.commands)
  const firstCall = Math.max(first === 0 ? 0 : Math.min(callOf(first), middleCall), middleCall - callsAround, 0)
  const lastCall =
    end === lengths.commands || callOf(end) === none ? lengths.calls : Math.max(callOf(end), middleCall + 1)
  const from = { command: first, call: firstCall }
  const to = { command: end, call: Math.min(lastCall, middleCall + callsAround, lengths.calls) }

  const { trace, gathered } = excerptOf(source, from, to)
  const span = { from: local(gathered, from), to: local(gathered, to) }
  const inOrder = queuesInOrder(source, first, end)
  const { precedence } = buildPrecedence(trace, { ...span, inOrder, handOvers: [] }, noPast)
  const ends = { isFirst: first === 0, isLast: end === lengths.commands }
  return {
    trace,
    graph: graphOn(trace, precedence),
    own: between(span.from, span.to),
    span,
    ...ends,
    leftOut: nothingCarried.leftOut,
  }
}

/** Segments like those of `segmentAround`, which between them own the commands `[first, end)`, and no calls. */
export function* segmentsOver(source: TraceSource, first: number, end: number): Generator<Segment> {
  const middle = Math.floor((first + end) / 2)
  const calls = valueAt(source, 'commands', 'call', end - 1) - valueAt(source, 'commands', 'call', first)
  if (end - first > commandsAround || (end - first > fewestOwned && calls > callsAround)) {
    yield* segmentsOver(source, first, middle)
    return yield* segmentsOver(source, middle, end)
  }
  const segment = segmentAround(source, middle)
  const firstCommand = rowOf(segment.trace, 'commands', first)
  yield { ...segment, own: { firstCommand, endCommand: firstCommand + end - first, firstCall: 0, endCall: 0 } }
}

export function isOneSegment({ header, lengths: { commands, calls, waits, accesses } }: TraceSource): boolean {
  return commands + calls + waits + accesses <= usualSizes(header).rows
}

/** What one segment hands to the next, by the run's ids. */
interface Handed {
  readonly cut: Position
  readonly carried: Carried
  readonly gathered?: GatheredRows
}

function segmentAt(source: TraceSource, plan: Plan, index: number, handed: Handed, sizes: SegmentSizes) {
  const { from, to } = plan.spans[index]
  const next = plan.spans.at(index + 1)
  const { trace, gathered } = excerptOf(source, from, to, handed.carried.rows, handed.gathered)
  const span = { from: local(gathered, from), to: local(gathered, to) }
  const stateAt = next && local(gathered, next.from)
  const handOvers = plan.handOvers
    .filter(({ call }) => call >= from.call && call < to.call)
    .map((handOver) => ({ ...handOver, call: handOver.call - from.call + span.from.call }))
  const past = pastIn(gathered, handed.carried.past)
  const { precedence, state } = buildPrecedence(trace, { ...span, stateAt, inOrder: plan.inOrder, handOvers }, past)
  const cut = next ? chooseCut(trace, local(gathered, next.earliestCut), local(gathered, next.latestCut)) : span.to
  const segment: Segment = {
    trace,
    graph: graphOn(trace, precedence),
    own: between(local(gathered, handed.cut), cut),
    span,
    isFirst: index === 0,
    isLast: !next,
    leftOut: handed.carried.leftOut,
  }
  const handOn = (): Handed => ({
    cut: { call: cut.call - span.from.call + from.call, command: cut.command - span.from.command + from.command },
    carried: carryOver({
      segment,
      past,
      state: state!,
      end: stateAt!,
      plan,
      nextSpan: index + 1,
      quota: sizes.carried,
    }),
    gathered,
  })
  return { segment, handOn }
}

/** A position within the span, in the excerpt's rows. */
function local({ calls, commands }: GatheredRows, { call, command }: Position): Position {
  return {
    call: call - calls.numbering.from + calls.numbering.firstRow,
    command: command - commands.numbering.from + commands.numbering.firstRow,
  }
}

function between(from: Position, to: Position) {
  return { firstCommand: from.command, endCommand: to.command, firstCall: from.call, endCall: to.call }
}
