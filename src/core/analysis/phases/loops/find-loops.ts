import { median } from 'simple-statistics'
import { none } from '../../../trace/model.ts'
import { valueAt } from '../../../trace/pick.ts'
import type { Phase } from '../../../trace/scope.ts'
import type { TraceSource } from '../../../trace/source.ts'
import { choose, hasKernels, isLoop, nests, type Candidate, type Chosen } from './choose.ts'
import { Follower } from './follower.ts'
import { IterationClock } from './iteration-clock.ts'
import { isKernelSymbol, waitSymbol } from './lane.ts'
import { fewestIterations, loopScopeName, type Loop, type LoopProfile, type Loops, type Pattern } from './model.ts'
import { commandsIn, doesWork, patternOf } from './pattern.ts'
import { profileOf } from './profile.ts'
import { RepeatFinder, type Repeat } from './repeats.ts'
import { longestBody, mostLanes, readSteps, type Reading } from './steps.ts'
import { LoopTally, type LoopTimes } from './tally.ts'

type Search = Omit<Reading, 'withTimes'>

const patternsOfLane = 16
/** Repeats that seldom last may be a loop with branches, but are mostly chance. */
const fleetingPatternsOfLane = 3
const mostPatterns = 2048
/** Loops with different bodies. */
const mostLoops = 8
/** A loop with less than this part of both the run's commands and its time is not worth knowing. */
const leastShare = 0.05

/** Two passes over the commands and calls, and two more for loops of varying length inside another. Memory is bounded. */
export function findLoops(source: TraceSource): Loops {
  const { threads, processes, regions } = source.header
  const measured = regions.filter((region) => region.measured)
  const firstCommand = measured.reduce(
    (least, region) => Math.min(least, region.firstCommand),
    measured[0]?.firstCommand ?? 0,
  )
  const endCommand = measured.reduce(
    (most, region) => Math.max(most, region.endCommand),
    measured[0]?.endCommand ?? source.lengths.commands,
  )
  const by = (lanesBy: Pattern['lanesBy']) => nestedLoops(source, { firstCommand, endCommand, lanesBy, folded: [] })
  if (endCommand - firstCommand < fewestIterations) return { loops: [], loop: null }
  const byThread = threads.length <= mostLanes ? by('thread') : []
  const found = byThread.length === 0 && threads.length > processes.length ? by('process') : byThread
  return describe(source, found, endCommand - firstCommand)
}

function nestedLoops(source: TraceSource, search: Search): Chosen[] {
  const { repeats, patterns, loops } = loopsIn(source, search)
  const chosen = choose(source, loops)
  // An outer loop is no repeat while the loops in it vary in length, so those are folded into one step each.
  const isInner = ({ series, steps, body }: Repeat, at: number) =>
    series >= fewestIterations &&
    steps >= fewestIterations * series * body.length &&
    64 * series ** 2 >= steps / body.length &&
    !patterns.some((other) => nests(patterns[at], other))
  const inner = patterns.filter((_, at) => isInner(repeats[at], at))
  const isExplained = (pattern: Pattern) =>
    chosen.some((outer) => outer.pattern.lane === pattern.lane && nests(outer.pattern, pattern))
  if (inner.every(isExplained)) return chosen
  const folded = [...new Set(inner.flatMap(({ body }) => body))].filter((symbol) => symbol !== waitSymbol)
  const around = loopsIn(source, { ...search, folded }).loops
  return choose(source, [...loops, ...around.filter((outer) => inner.some((one) => runsWithin(one, outer)))])
}

/** In a random order, too, commands lie between short series of another. */
const runsWithin = (inner: Pattern, { pattern, tally }: Candidate): boolean =>
  nests(pattern, inner) && tally.commands - tally.steps >= 2 * tally.iterations * commandsIn(inner)

function loopsIn(source: TraceSource, search: Search): { repeats: Repeat[]; patterns: Pattern[]; loops: Candidate[] } {
  const finder = new RepeatFinder(source.header, longestBody(source.header, search.lanesBy))
  readSteps(source, { ...search, withTimes: false }, finder)
  const repeats: Repeat[] = []
  const patterns: Pattern[] = []
  const patternsByLane: Pattern[][] = []
  for (const repeat of finder.result()) {
    const others = (patternsByLane[repeat.lane] ??= [])
    if (others.length === patternsOfLane || patterns.length === mostPatterns || !repeat.body.some(doesWork)) continue
    const isFleeting = repeat.steps < 3.5 * repeat.series * repeat.body.length
    if (isFleeting && others.length >= fleetingPatternsOfLane) continue
    const pattern = patternOf(repeat, finder.launches, search)
    if (others.some((other) => haveOneKernelAsAnchor(pattern, other))) continue
    others.push(pattern)
    patterns.push(pattern)
    repeats.push(repeat)
  }
  const runHasKernels = finder.launches.some((count) => count > 0)
  return { repeats, patterns, loops: follow(source, search, patterns).filter((loop) => isLoop(loop, runHasKernels)) }
}

const haveOneKernelAsAnchor = (a: Pattern, b: Pattern): boolean =>
  a.anchor !== null && b.anchor !== null && a.body[a.anchor] === b.body[b.anchor] && isKernelSymbol(a.body[a.anchor])

function follow(source: TraceSource, search: Search, patterns: readonly Pattern[]): Candidate[] {
  if (patterns.length === 0) return []
  const tallies = patterns.map(
    (pattern, rank) => new LoopTally(commandsIn(pattern), rank < 2 * patternsOfLane ? 1024 : 64),
  )
  const followers = patterns.map((pattern, at) => new Follower(pattern, new IterationClock(tallies[at])))
  const byLane: (Follower[] | undefined)[] = []
  patterns.forEach(({ lane }, at) => (byLane[lane] ??= []).push(followers[at]))
  readSteps(
    source,
    { ...search, withTimes: true },
    {
      step(lane) {
        const own = byLane[lane.id]
        if (own) for (let i = 0; i < own.length; i++) own[i].step(lane)
      },
      interrupt: () => followers.forEach((follower) => follower.interrupt()),
    },
  )
  return patterns.map((pattern, at) => ({ pattern, tally: tallies[at], rounds: followers[at].rounds }))
}

const bodyKey = ({ pattern }: Candidate): string => pattern.body.toSorted((a, b) => a - b).join()

/** As when a library generates and builds one kernel after another, and gives them all one name. */
const mostlyPrepares = ({ host, busyNs, iterationNs }: LoopProfile): boolean =>
  host !== null && host.buildNs > 0 && (busyNs ?? 0) < iterationNs / 2

function describe(source: TraceSource, found: readonly Chosen[], commands: number): Loops {
  const timed = found.map((loop) => ({ ...loop, times: loop.tally.result() }))
  const warmNs = ({ times }: { times: LoopTimes }) => times.totalNs - times.warmUpNs
  // A thread that only feeds or drains a loop of kernels lasts as long as that does.
  const weight = (loop: (typeof timed)[number]) => warmNs(loop) * (hasKernels(loop.pattern) ? 2 : 1)
  timed.sort(
    (a, b) => Number(b.leads) - Number(a.leads) || weight(b) - weight(a) || b.tally.commands - a.tally.commands,
  )
  const all = [...Map.groupBy(timed, bodyKey).values()]
  const large = all.filter(
    (alike) => alike.reduce((sum, { tally }) => sum + tally.commands, 0) >= leastShare * commands,
  )
  const setsUp = (loop: (typeof timed)[number]) =>
    large.some(([{ pattern, tally }]) => hasKernels(pattern) && tally.firstCommand >= loop.tally.endCommand) &&
    mostlyPrepares(profileOf(source, loop.pattern, loop.times, 0))
  const bodies = all.filter(
    (alike) => large.includes(alike) || (warmNs(alike[0]) >= leastShare * source.header.endNs && !setsUp(alike[0])),
  )
  const kept = bodies.slice(0, mostLoops).flat()
  if (kept.length === 0) return { loops: [], loop: null }

  const loops = kept.map(({ pattern, tally, times, outer }, at): Loop => {
    const { examples, untimed: _untimed, isSampled: _isSampled, ...figures } = times
    const { iterations, firstCommand, endCommand, startNs, endNs } = tally
    const call = valueAt(source, 'commands', 'call', firstCommand)
    const thread = call === none ? null : valueAt(source, 'calls', 'thread', call)
    const { process } = source.header.queues[valueAt(source, 'commands', 'queue', firstCommand)]
    const commandsPerIteration = Math.round(median(tally.commandCounts.items))
    const regular = examples.filter((example) => example.commands === commandsPerIteration)
    const ordinary = regular.length > 0 ? regular : examples
    const within = kept.findIndex((other) => other.tally === outer?.tally)
    const profile = profileOf(source, pattern, times, at)
    return {
      iterations,
      commandsPerIteration,
      ...figures,
      medianNs: times.medianNs - profile.recorderNs,
      p99Ns: times.p99Ns - profile.recorderNs,
      typical: ordinary[ordinary.length >> 1]?.index ?? iterations - 1,
      thread,
      process,
      sameAs: kept.indexOf(bodies.find((alike) => alike.includes(kept[at]))![0]),
      within: within < 0 ? null : within,
      firstCommand,
      endCommand,
      startNs,
      endNs,
      profile,
      pattern,
    }
  })
  return { loops, loop: scopeOf(bodies[0]) }
}

function scopeOf(alike: readonly { tally: LoopTally; times: LoopTimes }[]): Phase {
  return {
    type: 'phase',
    name: loopScopeName,
    firstCommand: Math.min(
      ...alike.map(({ tally, times }) => tally.firstIterations[times.warmUpIterations].firstCommand),
    ),
    endCommand: Math.max(...alike.map(({ tally }) => tally.endCommand)),
    startNs: Math.min(...alike.map(({ tally, times }) => tally.startNs + times.warmUpNs)),
    endNs: Math.max(...alike.map(({ tally }) => tally.endNs)),
  }
}
