import type { LateStart } from '../phases.ts'
import type { Phase } from '../../../trace/scope.ts'

// Iterations are numbered from 0, as commands are. docs/loops.md describes how they are found and timed.

/** What repeats, and how its iterations are told apart. Only the finder reads this. */
export interface Pattern {
  /** Commands are followed apart for each thread, or for each process where threads hand the work around. */
  readonly lanesBy: 'thread' | 'process'
  readonly lane: number
  /** The symbols of inner loops. A series of them counts as one step, however long it is. */
  readonly folded: readonly number[]
  /** The symbols of one iteration's steps. */
  readonly body: readonly number[]
  /** The place in `body` of the step that marks an iteration, or null if it takes the whole body to mark one. */
  readonly anchor: number | null
}

/** Consecutive iterations in equal groups, as parallel arrays. Only the last group may be smaller. */
export interface IterationGroups {
  /** Iterations in a group: 1 in a loop of up to a thousand. */
  readonly size: number
  readonly firstCommand: readonly number[]
  readonly startNs: readonly number[]
  readonly totalNs: readonly number[]
  readonly longestNs: readonly number[]
  /** The iteration that took `longestNs`. */
  readonly longest: readonly number[]
}

/** The commands of one name in an iteration. */
export interface LoopWork {
  readonly name: string
  readonly kind: number
  readonly count: number
  /** Their durations added up, or null if none was timed. */
  readonly totalNs: number | null
  /** Of a kernel's largest launch, if known. */
  readonly workItems?: number
}

/** Where the enqueuing thread's time goes. A host that runs ahead of the device takes less than the iteration does. */
export interface HostParts {
  readonly waitNs: number
  readonly buildNs: number
  /** Creating and releasing objects. */
  readonly allocationNs: number
  readonly otherCallsNs: number
  /** Outside OpenCL. */
  readonly ownCodeNs: number
}

/** An ordinary iteration: the mean of a sample from the middle of the distribution. */
export interface LoopProfile {
  /** The time of which `work` and `busyNs` are parts. */
  readonly iterationNs: number
  /** What noting its calls added to it. It has been taken off `iterationNs` and the loop's percentiles. */
  readonly recorderNs: number
  /** Most iterations were not timed. All times here are of those, and so are free of what timing adds. */
  readonly isSampled: boolean
  /** The costliest first, and at most 16. */
  readonly work: readonly LoopWork[]
  readonly computeNs: number
  readonly transferNs: number
  /** In which any of the loop's commands ran. Null if they were not timed. */
  readonly busyNs: number | null
  /** Null if the run does not have the host's calls. */
  readonly host: HostParts | null
  /** The host waits for the device in every iteration. */
  readonly waits: boolean
}

/** One thread's loop. Plain JSON, whose size does not grow with the number of iterations. */
export interface Loop {
  /** Those that warm up included. */
  readonly iterations: number
  readonly commandsPerIteration: number
  readonly medianNs: number
  readonly p99Ns: number
  /** Of all iterations. */
  readonly totalNs: number
  /** Up to five iterations, the slowest first. Those that warm up are not among them, nor in `p99Ns`. */
  readonly slowest: readonly number[]
  /** The first iterations, if they took far longer than the rest. */
  readonly warmUpIterations: number
  readonly warmUpNs: number
  /** Most iterations have no time of their own, and share that between two waits or timed commands. */
  readonly averaged: boolean
  /** An iteration of about the median time, with timed commands if there is such a one. */
  readonly typical: number
  /** Null if the run has no host calls. */
  readonly thread: number | null
  readonly process: number
  /** The first loop in `Phases.loops` with this body: itself, or the same loop on another thread or rank. */
  readonly sameAs: number
  /** The loop in `Phases.loops` in whose iterations this one runs. */
  readonly within: number | null
  /** Commands of other threads, and whatever ran between two rounds of this loop, lie in this range too. */
  readonly firstCommand: number
  readonly endCommand: number
  readonly startNs: number
  readonly endNs: number
  readonly profile: LoopProfile
  readonly groups: IterationGroups
  readonly pattern: Pattern
  /** Those among its commands. `findPhases` adds them. */
  readonly lateStarts?: readonly LateStart[]
}

export interface Loops {
  /** The main one first, then the others by their time. */
  readonly loops: readonly Loop[]
  /** The main loop's iterations without those that warm up, on all threads that run it. */
  readonly loop: Phase | null
}

export interface Iteration {
  readonly index: number
  /** It holds those of the commands `[firstCommand, endCommand)` that its loop's thread enqueued. */
  readonly firstCommand: number
  readonly endCommand: number
  readonly commands: number
  /** From when the iteration before had finished until this one had. */
  readonly startNs: number
  readonly endNs: number
  /** Its time is an equal share of that of several iterations. */
  readonly averaged: boolean
  /** The recorder left some of its commands untimed. */
  readonly skipped: boolean
}

export const loopScopeName = 'loop'
export const fewestIterations = 4

/** The `loops` of the JSON documents. */
export const loopDocument = (loop: Loop) => ({
  iterations: loop.iterations,
  commandsPerIteration: loop.commandsPerIteration,
  medianNs: loop.medianNs,
  p99Ns: loop.p99Ns,
  totalNs: loop.totalNs,
  slowest: loop.slowest,
  warmUpIterations: loop.warmUpIterations,
  warmUpNs: loop.warmUpNs,
  averaged: loop.averaged,
  typical: loop.typical,
  thread: loop.thread,
  process: loop.process,
  within: loop.within,
  firstCommand: loop.firstCommand,
  endCommand: loop.endCommand,
  work: loop.profile.work.map(({ name, count, totalNs }) => ({ name, count, totalNs })),
})
