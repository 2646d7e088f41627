import type { Finding } from '../../../run/summary.ts'
import { none } from '../../../trace/model.ts'
import { maxEvidence } from './rule.ts'

/** The repeats of one problem. */
export class Problem<Example> {
  count = 0
  example: Example
  readonly #commands = new Set<number>()

  constructor(example: Example) {
    this.example = example
  }

  add(command = none, other = none): void {
    this.count++
    if (this.#commands.size > maxEvidence - 2) return
    if (command !== none) this.#commands.add(command)
    if (other !== none) this.#commands.add(other)
  }

  /** `shown` are the commands that the message names, which lead the evidence. */
  finding(text: Pick<Finding, 'rule' | 'severity' | 'message' | 'fix'>, shown: readonly number[] = []): Finding {
    const commands = [...new Set([...shown, ...this.#commands])].slice(0, maxEvidence)
    return { ...text, count: this.count, commands, costNs: 0 }
  }
}

/** More problems of one grade than this are counted with the last: nobody reads a thousand findings. */
const mostProblems = 12

/** Sorts repeats into problems, by a grade and a key within it. */
export class Tally<Example> {
  readonly #grades: { problems: Map<number, Problem<Example>>; last: Problem<Example> }[] = []

  /** `example` stands for the problem if it is new. */
  problem(grade: number, key: number, example: Example): Problem<Example> {
    const group = this.#grades[grade]
    const known = group?.problems.get(key) ?? (group?.problems.size >= mostProblems ? group.last : undefined)
    if (known) return known
    const last = new Problem(example)
    this.#grades[grade] = { problems: (group?.problems ?? new Map()).set(key, last), last }
    return last
  }

  /** The lowest grade first. */
  problems(): Problem<Example>[] {
    return this.#grades.flatMap(({ problems }) => [...problems.values()])
  }
}
