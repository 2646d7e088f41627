import { Kind } from '../../../trace/model.ts'
import type { TraceSource } from '../../../trace/source.ts'
import { foldSymbol, isKernelSymbol, kindOfSymbol } from './lane.ts'
import { laterStages } from './later-stages.ts'
import { fewestIterations, type Pattern } from './model.ts'
import { commandsIn, doesWork, keySymbol, timesIn } from './pattern.ts'
import type { LoopTally } from './tally.ts'

/** A pattern that has been followed through the run. */
export interface Candidate {
  readonly pattern: Pattern
  readonly tally: LoopTally
  readonly rounds: number
}

export interface Chosen extends Candidate {
  readonly outer: Candidate | null
  /** It is not just a detail of another loop, or a frame around one. */
  readonly leads: boolean
}

/** Of a loop's commands, those of its body. In a random order of two commands, half would be. */
const leastRegularity = 2 / 3
/** Of its iterations, those that are the body and nothing else. */
const leastExact = 1 / 5
/** In a program with kernels, fewer transfers in a row are its inputs or its results. */
const fewestTransferIterations = 16
/** Fewer launches of one kernel in a row are a part of an iteration, and no iterations themselves. */
const fewestInnerIterations = 5

export const hasKernels = ({ body, folded }: Pattern): boolean =>
  body.some(isKernelSymbol) || folded.some(isKernelSymbol)

export function isLoop({ pattern, tally, rounds }: Candidate, runHasKernels: boolean): boolean {
  const fewest = runHasKernels && !hasKernels(pattern) ? fewestTransferIterations : fewestIterations
  const isRegular = tally.matched >= leastRegularity * tally.steps && tally.exact >= leastExact * tally.iterations
  return isRegular && tally.iterations >= fewest * Math.max(rounds, 1)
}

function interleave({ pattern, tally: a }: Candidate, { pattern: other, tally: b }: Candidate): boolean {
  const shared = Math.min(a.endCommand, b.endCommand) - Math.max(a.firstCommand, b.firstCommand)
  return (
    pattern.lane === other.lane && 2 * shared > Math.min(a.endCommand - a.firstCommand, b.endCommand - b.firstCommand)
  )
}

export function nests(outer: Pattern, inner: Pattern): boolean {
  const key = keySymbol(inner)
  if (outer.folded.includes(key)) return outer.body.includes(foldSymbol)
  return timesIn(outer.body, key) >= 2 * timesIn(inner.body, key)
}

const contains = (outer: Candidate, inner: Candidate): boolean =>
  interleave(outer, inner) && inner.tally.iterations > outer.tally.iterations && nests(outer.pattern, inner.pattern)

/** Two readings of the same commands. */
const areRivals = (a: Candidate, b: Candidate): boolean =>
  interleave(a, b) &&
  !contains(a, b) &&
  !contains(b, a) &&
  (a.pattern.body.includes(keySymbol(b.pattern)) || b.pattern.body.includes(keySymbol(a.pattern)))

/** The kinds of the different commands that the outer loop adds. */
function ownKinds(outer: Candidate, inner: Candidate): number[] {
  const others = new Set([...inner.pattern.body, foldSymbol])
  return [...new Set(outer.pattern.body)].filter((symbol) => doesWork(symbol) && !others.has(symbol)).map(kindOfSymbol)
}

const isInputOrKernel = (kind: number): boolean => kind === Kind.kernel || kind === Kind.write
const tripsOf = (outer: Candidate, inner: Candidate): number => inner.tally.iterations / outer.tally.iterations

/** Whether the author would count the inner loop's iterations, as with three reports of a hundred steps each. */
function innerLeads(source: TraceSource, outer: Candidate, inner: Candidate): boolean {
  const [trips, own] = [tripsOf(outer, inner), ownKinds(outer, inner)]
  // The stages of a reduction count as one command.
  const stages = own.includes(Kind.read) ? laterStages(source, outer.pattern, outer.tally, inner.pattern) : 0
  if (inner.tally.matched < 0.8 * (outer.tally.commands - stages * outer.tally.iterations)) return false
  const isOneCommand = commandsIn(inner.pattern) === 1
  const takesInput = own.includes(Kind.write) && (isOneCommand || own.includes(Kind.read))
  const onlyReports = !takesInput && own.filter(isInputOrKernel).length - stages < 2
  if (onlyReports) return trips >= (isOneCommand ? fewestInnerIterations : 3)
  return outer.tally.iterations < (isOneCommand ? Math.min(trips, 8) : trips)
}

/** An extra step that comes at even intervals is no loop to its author. */
const isExtraStep = (outer: Candidate, inner: Candidate): boolean =>
  tripsOf(outer, inner) < fewestInnerIterations || !ownKinds(outer, inner).some(isInputOrKernel)

/** Settles which of the loops of a run are different ones, and how they nest. */
export function choose(source: TraceSource, loops: readonly Candidate[]): Chosen[] {
  const explained = ({ tally }: Candidate) => tally.commands - (tally.steps - tally.matched)
  return [...Map.groupBy(loops, ({ pattern }) => pattern.lane).values()].flatMap((ofLane) => {
    const distinct: Candidate[] = []
    for (const loop of ofLane.toSorted((a, b) => explained(b) - explained(a))) {
      if (!distinct.some((other) => areRivals(loop, other))) distinct.push(loop)
    }
    const findLeader = (outer: Candidate) =>
      distinct.find((inner) => contains(outer, inner) && innerLeads(source, outer, inner))
    // Found once for each loop, since finding it may read commands.
    const leaders = new Map(distinct.map((outer) => [outer, findLeader(outer)]))
    const ledBy = (outer: Candidate) => leaders.get(outer)
    const kept = distinct.filter((loop) => !ledBy(loop) || !isExtraStep(loop, ledBy(loop)!))
    return kept.map((loop) => {
      const around = kept
        .filter((outer) => contains(outer, loop))
        .sort((a, b) => b.tally.iterations - a.tally.iterations)
      return { ...loop, outer: around[0] ?? null, leads: !ledBy(loop) && around.every(ledBy) }
    })
  })
}
