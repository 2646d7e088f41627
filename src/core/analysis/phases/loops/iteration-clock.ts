import type { IterationListener } from './follower.ts'
import { StepFlag, waitSymbol, type Lane } from './lane.ts'

/** One object, filled anew for each iteration. */
export interface IterationFacts {
  firstCommand: number
  endCommand: number
  commands: number
  /** Its commands, with an inner loop's as one, and how many of those are the body's. */
  steps: number
  matched: number
  /** The `StepFlag`s of all its commands. */
  flags: number
}

export interface TimeListener {
  /** Comes for each iteration, before its time does. */
  iteration(facts: IterationFacts): void
  /** The next `count` iterations took this time together. The last of them is the one that was announced last. */
  time(count: number, fromNs: number, toNs: number, last: IterationFacts): void
}

/**
 * An iteration lasts from when the one before had finished until it has itself: its last END, or the return of its last
 * wait. The times of its enqueues say nothing, since the host may be far ahead of the device. Iterations with neither
 * share the time until the next one that has.
 */
export class IterationClock implements IterationListener {
  readonly #listener: TimeListener
  readonly #facts: IterationFacts = { firstCommand: 0, endCommand: 0, commands: 0, steps: 0, matched: 0, flags: 0 }
  #finishedNs: number
  #isInRound: boolean
  #waiting = 0

  /** `startNs` is given to continue from the middle of a loop. */
  constructor(listener: TimeListener, startNs?: number) {
    this.#listener = listener
    this.#finishedNs = startNs ?? 0
    this.#isInRound = startNs !== undefined
  }

  iteration(lane: Lane, from: number, to: number, matched: number): void {
    const { mask } = lane
    let commands = 0
    let steps = 0
    let flags = 0
    let doneNs = -1
    for (let step = from; step < to; step++) {
      const at = step & mask
      commands += lane.commands[at]
      if (lane.symbol[at] !== waitSymbol) steps++
      flags |= lane.flags[at]
      if (lane.doneNs[at] > doneNs) doneNs = lane.doneNs[at]
    }
    const facts = this.#facts
    facts.firstCommand = lane.firstCommand[from & mask]
    facts.endCommand = lane.endCommand[(to - 1) & mask]
    facts.commands = commands
    facts.steps = steps
    facts.matched = matched
    facts.flags = flags
    this.#listener.iteration(facts)
    if (!this.#isInRound && lane.beganNs[from & mask] > this.#finishedNs) this.#finishedNs = lane.beganNs[from & mask]
    this.#isInRound = true
    this.#waiting++
    if (doneNs >= 0) this.finishAt(doneNs)
  }

  endRound(lane: Lane, step: number): void {
    this.#isInRound = false
    if (this.#waiting === 0) return
    let next = step
    while (next < lane.length && !(lane.doneNs[next & lane.mask] >= 0)) next++
    // If nothing ever waited for them, all that is known is when they were enqueued.
    const endNs = next < lane.length ? lane.doneNs[next & lane.mask] : lane.beganNs[(step - 1) & lane.mask]
    this.finishAt(endNs || 0)
  }

  /** All iterations so far had finished at this time. */
  finishAt(ns: number): void {
    const count = this.#waiting
    const fromNs = this.#finishedNs
    if (count === 0) return
    this.#waiting = 0
    this.#finishedNs = Math.max(ns, fromNs)
    this.#listener.time(count, fromNs, this.#finishedNs, this.#facts)
  }
}

export const isWhollyTimed = ({ flags }: IterationFacts): boolean => flags === StepFlag.timed
