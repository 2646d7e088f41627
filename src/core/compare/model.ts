import type { Finding, RuleName, Summary } from '../run/summary.ts'
import type { Loop } from '../analysis/phases/loops/model.ts'
import type { Group } from '../queries/statistics-model.ts'
import type { Run, RunStatus } from '../run/model.ts'
import type { DeviceInfo } from '../trace/header.ts'
import type { ComparisonVerdict, Ratio } from './interval.ts'

/** What a comparison needs of one run, in one scope. All but the times is of the shown repetition. */
export interface Side {
  readonly run: Run
  /** A capture's environment variables. A comparison names them, and never holds their values. */
  readonly variables?: Readonly<Record<string, string>>
  readonly summary: Summary
  readonly devices: readonly DeviceInfo[]
  /** The main loop, if it lies in the scope. */
  readonly loop?: Pick<Loop, 'iterations' | 'medianNs' | 'p99Ns'>
  /** One for each complete repetition, across devices. */
  readonly spansNs: readonly number[]
  /** Empty when wall time is unknown. */
  readonly wallsNs: readonly number[]
  readonly kernels: readonly Group[]
  readonly transfers: readonly Group[]
}

export interface ComparedRun {
  readonly id: number
  readonly name: string
  readonly status: RunStatus
  readonly scope: string
  readonly headline: string
  /** Of its main loop, if that lies in the scope. */
  readonly iterations?: number
  readonly spansNs: readonly number[]
  readonly wallsNs: readonly number[]
}

export interface FigureChange {
  readonly name: 'wall' | 'span' | 'iteration' | 'iteration-p99' | 'compute' | 'transfer' | 'overlap' | 'idle'
  readonly firstNs: number | null
  readonly secondNs: number | null
  readonly ratio: number | null
}

export type GroupFigures = Pick<Group, 'count' | 'totalNs' | 'medianNs' | 'spreadNs' | 'bandwidth'>

/** A kernel or a transfer direction. A side is null where the run has none of that name. */
export interface GroupChange {
  readonly name: string
  readonly first: GroupFigures | null
  readonly second: GroupFigures | null
  /** Of the medians. */
  readonly ratio: number | null
}

export interface FindingChange extends Pick<Finding, 'severity' | 'message' | 'fix'> {
  readonly rule: RuleName
  /** `gone`: only the first run has it. `new`: only the second. */
  readonly change: 'gone' | 'new' | 'remains'
  readonly firstCostNs: number | null
  readonly secondCostNs: number | null
}

export interface Difference {
  readonly topic: 'device' | 'driver' | 'machine' | 'program' | 'parameter' | 'environment' | 'source'
  /** Such as `parameter chunks` or `scale.cl`. */
  readonly name: string
  /** Null where the run has none. Never an environment variable's value. */
  readonly first: string | null
  readonly second: string | null
  /** For a source file that both have: lines of a unified diff. */
  readonly patch?: readonly string[]
}

/** The second run against the first, which is the baseline. Plain JSON: this is what `compare --json` prints. */
export interface Comparison {
  readonly verdict: ComparisonVerdict
  readonly sentence: string
  /** Second over first, of the medians; null when a run has no such time. */
  readonly spanRatio: number | null
  readonly spanInterval: Ratio['interval']
  readonly wallRatio: number | null
  readonly wallInterval: Ratio['interval']
  /** Why the verdict is `inconclusive`, else null. */
  readonly doubt: 'incomplete' | 'missing-commands' | 'untimed' | 'too-few' | 'noise' | 'wall-time' | null
  /** Given when loops or main phases were compared unasked: the same judgement with set-up and tear-down. */
  readonly wholeRuns?: Pick<
    Comparison,
    'verdict' | 'doubt' | 'spanRatio' | 'spanInterval' | 'wallRatio' | 'wallInterval'
  >
  /** Sentences on what limits the comparison, and what to do about it. */
  readonly notes: readonly string[]
  readonly first: ComparedRun
  readonly second: ComparedRun
  readonly figures: readonly FigureChange[]
  readonly kernels: readonly GroupChange[]
  readonly transfers: readonly GroupChange[]
  readonly findings: readonly FindingChange[]
  readonly differences: readonly Difference[]
}
