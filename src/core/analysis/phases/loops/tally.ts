import { medianSorted, quantileSorted } from 'simple-statistics'
import { GroupWriter } from './groups.ts'
import { isWhollyTimed, type IterationFacts, type TimeListener } from './iteration-clock.ts'
import { StepFlag } from './lane.ts'
import type { Loop } from './model.ts'
import { Reservoir } from './reservoir.ts'

/** An iteration to examine more closely. */
export interface Example {
  readonly index: number
  readonly firstCommand: number
  readonly endCommand: number
  readonly commands: number
  readonly ns: number
}

export type LoopTimes = Pick<
  Loop,
  'medianNs' | 'p99Ns' | 'totalNs' | 'slowest' | 'warmUpIterations' | 'warmUpNs' | 'averaged' | 'groups'
> & {
  /** Ordinary iterations, in order of their time, with timed commands if any have. */
  readonly examples: readonly Example[]
  /** Iterations of which the recorder timed nothing, so that the host ran as it would have without it. */
  readonly untimed: readonly Example[]
  /** Timing slowed the examples, and the figures are of other iterations. */
  readonly isSampled: boolean
}

const slowestKept = 5
const examplesKept = 48
const mostWarmUps = 8
/** An iteration at the start warms up if it takes this many times the median, and this much longer. */
const warmUpRatio = 4
const warmUpExcessNs = 500_000
/** Timing its commands does not make an iteration this many times as slow. */
const beyondTimingRatio = 10

class Distribution {
  readonly times: Reservoir<number>
  readonly slowest: { index: number; ns: number }[] = []

  constructor(size: number) {
    this.times = new Reservoir(size)
  }

  add(index: number, ns: number, isOwnTime: boolean): void {
    this.times.add(ns)
    if (!isOwnTime || (this.slowest.length === slowestKept && ns <= this.slowest[slowestKept - 1].ns)) return
    this.slowest.push({ index, ns })
    this.slowest.sort((a, b) => b.ns - a.ns).splice(slowestKept)
  }
}

function offer(examples: Reservoir<Example>, index: number, ns: number, facts: IterationFacts): void {
  const place = examples.nextPlace()
  if (place >= 0)
    examples.items[place] = {
      index,
      ns,
      firstCommand: facts.firstCommand,
      endCommand: facts.endCommand,
      commands: facts.commands,
    }
}

/** Counts and times a loop's iterations in bounded memory. */
export class LoopTally implements TimeListener {
  iterations = 0
  commands = 0
  steps = 0
  matched = 0
  /** Iterations that are the body and nothing else. */
  exact = 0
  firstCommand = 0
  endCommand = 0
  startNs = 0
  endNs = 0
  readonly commandCounts = new Reservoir<number>(255)
  /** Whether these warm up shows only at the end. */
  readonly firstIterations: { firstCommand: number; ns: number; isOwnTime: boolean; isSkipped: boolean }[] = []
  readonly #bodyCommands: number
  readonly #groups: GroupWriter
  /** Iterations with commands that the recorder left untimed, and all others. */
  readonly #skipped: Distribution
  readonly #others: Distribution
  readonly #whole = new Reservoir<Example>(examplesKept)
  readonly #untimed = new Reservoir<Example>(examplesKept)
  readonly #partlyTimed = new Reservoir<Example>(examplesKept)
  #timed = 0
  #averaged = 0
  #totalNs = 0

  /** `detail` is the most groups to keep, and a sixteenth of the times from which percentiles are taken. */
  constructor(bodyCommands: number, detail: number) {
    this.#bodyCommands = bodyCommands
    this.#groups = new GroupWriter(detail)
    this.#skipped = new Distribution(16 * detail)
    this.#others = new Distribution(16 * detail)
  }

  iteration(facts: IterationFacts): void {
    const { firstCommand, endCommand, commands, steps, matched } = facts
    if (facts.flags === StepFlag.skipped) offer(this.#untimed, this.iterations, 0, facts)
    if (this.iterations === 0) this.firstCommand = firstCommand
    if (this.iterations <= mostWarmUps)
      this.firstIterations.push({ firstCommand, ns: 0, isOwnTime: true, isSkipped: false })
    this.#groups.addIteration(this.iterations++, firstCommand)
    this.commandCounts.add(commands)
    this.endCommand = endCommand
    this.commands += commands
    this.steps += steps
    this.matched += matched
    if (matched === steps && steps === this.#bodyCommands) this.exact++
  }

  time(count: number, fromNs: number, toNs: number, last: IterationFacts): void {
    const ns = (toNs - fromNs) / count
    const isOwnTime = count === 1
    const isSkipped = (last.flags & StepFlag.skipped) !== 0 || (!isOwnTime && last.flags !== 0)
    const distribution = isSkipped ? this.#skipped : this.#others
    if (this.#timed === 0) this.startNs = fromNs
    this.endNs = toNs
    this.#totalNs += toNs - fromNs
    if (!isOwnTime) this.#averaged += count
    for (let i = 0; i < count; i++) {
      const index = this.#timed++
      this.#groups.addTime(index, fromNs + i * ns, ns)
      if (index <= mostWarmUps) Object.assign(this.firstIterations[index], { ns, isOwnTime, isSkipped })
      else distribution.add(index, ns, isOwnTime)
    }
    const index = this.#timed - 1
    if (last.flags & StepFlag.timed && !isWhollyTimed(last)) offer(this.#partlyTimed, index, ns, last)
    else if (!(last.flags & StepFlag.skipped)) offer(this.#whole, index, ns, last)
  }

  /** Call it once. */
  result(): LoopTimes {
    const first = this.firstIterations
    const roughNs = medianSorted(
      ascending([...first.map(({ ns }) => ns), ...this.#others.times.items, ...this.#skipped.times.items]),
    )
    const isWarm = ({ ns }: { ns: number }, index: number) =>
      index === mostWarmUps || ns <= warmUpRatio * roughNs || ns <= roughNs + warmUpExcessNs
    // The first is timed from its own first command, so it can be quick although the set-up goes on after it.
    const firstWarm = first.findIndex((one, index) => index > 0 && isWarm(one, index))
    const warmUpIterations = firstWarm < 0 || (firstWarm === 1 && isWarm(first[0], 0)) ? 0 : firstWarm
    first.forEach(({ ns, isOwnTime, isSkipped }, index) => {
      if (index >= warmUpIterations) (isSkipped ? this.#skipped : this.#others).add(index, ns, isOwnTime)
    })

    const isSampled = this.#skipped.times.seen >= this.iterations / 10
    const [fair, rest] = isSampled ? [this.#skipped, this.#others] : [this.#others, this.#skipped]
    const timesNs = ascending(fair.times.items)
    const medianNs = medianSorted(timesNs)
    const slowest = [
      ...fair.slowest,
      ...rest.slowest.filter(({ ns }) => !isSampled || ns > beyondTimingRatio * medianNs),
    ]
    const ordinary = (...samples: Reservoir<Example>[]) =>
      middleHalf(
        samples
          .map(({ items }) => items.filter(({ index }) => index >= warmUpIterations))
          .find(({ length }) => length > 0) ?? [],
      )
    return {
      medianNs: Math.round(medianNs),
      p99Ns: Math.round(quantileSorted(timesNs, 0.99)),
      totalNs: this.#totalNs,
      slowest: slowest
        .sort((a, b) => b.ns - a.ns)
        .slice(0, slowestKept)
        .map(({ index }) => index),
      warmUpIterations,
      warmUpNs: Math.round(first.slice(0, warmUpIterations).reduce((sum, { ns }) => sum + ns, 0)),
      averaged: this.#averaged > this.iterations / 2,
      groups: this.#groups.result(),
      examples: ordinary(this.#whole, this.#partlyTimed, this.#untimed),
      untimed: ordinary(this.#untimed),
      isSampled,
    }
  }
}

/** A native sort is far quicker than the selection of the library. */
const ascending = (values: readonly number[]): number[] => Array.from(Float64Array.from(values).sort())

function middleHalf(examples: readonly Example[]): Example[] {
  const quarter = Math.floor(examples.length / 4)
  return examples.toSorted((a, b) => a.ns - b.ns).slice(quarter, examples.length - quarter)
}
