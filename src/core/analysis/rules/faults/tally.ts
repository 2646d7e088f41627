import type { Finding } from '../../../run/summary.ts'
import { runId } from '../../../trace/ids.ts'
import { none, type Trace } from '../../../trace/model.ts'
import { maxEvidence } from './rule.ts'

/** What a finding says. `shown` are the run's ids of the commands that the message names, which lead the evidence. */
export type Words = Pick<Finding, 'rule' | 'severity' | 'message' | 'fix'> & { readonly shown?: readonly number[] }

/** The repeats of one problem. */
export class Problem<Example = Words> {
  count = 0
  example: Example
  readonly #commands = new Set<number>()

  constructor(example: Example) {
    this.example = example
  }

  /** The commands are rows of `trace`, or the run's ids if it is null. */
  add(trace: Trace | null, command = none, other = none): void {
    this.count++
    if (this.#commands.size > maxEvidence - 2) return
    for (const row of [command, other])
      if (row !== none) this.#commands.add(trace ? runId(trace, 'commands', row) : row)
  }

  finding({ rule, severity, message, fix, shown = [] }: Words): Finding {
    const commands = [...new Set([...shown, ...this.#commands])].slice(0, maxEvidence)
    return { rule, severity, message, fix, count: this.count, commands, costNs: 0 }
  }
}

/** More problems of one grade than this are counted with the last: nobody reads a thousand findings. */
const mostProblems = 12

/** Sorts repeats into problems, by a grade and a key within it. The key must mean the same in every segment. */
export class Tally<Example = Words> {
  readonly #grades: { problems: Map<number, Problem<Example>>; last: Problem<Example> }[] = []

  /** `example` is called only if the problem is new. */
  problem(grade: number, key: number, example: () => Example): Problem<Example> {
    const group = this.#grades[grade]
    const known = group?.problems.get(key) ?? (group?.problems.size >= mostProblems ? group.last : undefined)
    if (known) return known
    const last = new Problem(example())
    this.#grades[grade] = { problems: (group?.problems ?? new Map()).set(key, last), last }
    return last
  }

  /** The lowest grade first. */
  problems(): Problem<Example>[] {
    return this.#grades.flatMap(({ problems }) => [...problems.values()])
  }

  findings(this: Tally<Words>): Finding[] {
    return this.problems().map((problem) => problem.finding(problem.example))
  }
}

/** Tells that a rule could not examine everything, which fails `check`. */
export function uncheckedNote(rule: Finding['rule'], message: string, fix: string): Finding {
  return { rule, severity: 'note', message, fix, count: 1, commands: [], costNs: 0, unchecked: true }
}
