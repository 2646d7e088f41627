import type { Finding } from '../../../run/summary.ts'
import { runId } from '../../../trace/ids.ts'
import { none, type Trace } from '../../../trace/model.ts'
import type { CallOrigin } from '../../../run/summary.ts'
import { maxEvidence, type Fault } from './rule.ts'

/** What a finding says. `shown` are the run's ids of the commands that the message names, which lead the evidence. */
export type Words = Pick<Finding, 'rule' | 'severity' | 'message' | 'fix'> & { readonly shown?: readonly number[] }

const siteOf = ({ commands, calls }: Trace, command: number) =>
  commands.call[command] === none ? none : calls.site[commands.call[command]]

const hashOf = (trace: Trace, command: number) =>
  command === none ? 0 : Math.imul(trace.commands.name[command] + 1, 0x85ebca6b) + siteOf(trace, command)

/** The repeats of one problem. */
export class Problem<Example = Words> {
  count = 0
  example: Example
  readonly #commands = new Set<number>()
  /** By a hash, and a small one, since a map is slow on keys beyond 30 bits. */
  readonly #origins = new Map<number, CallOrigin[]>()

  constructor(example: Example) {
    this.example = example
  }

  /** The commands are rows of `trace`, or the run's ids if it is null. */
  add(trace: Trace | null, command = none, other = none): void {
    this.count++
    if (trace && command !== none) this.#addOrigin(trace, command, other)
    if (this.#commands.size > maxEvidence - 2) return
    for (const row of [command, other])
      if (row !== none) this.#commands.add(trace ? runId(trace, 'commands', row) : row)
  }

  /** For a problem that lies in calls and not in commands. It counts nothing. */
  occursIn({ calls }: Trace, ...rows: number[]): void {
    const origins = rows.map((call) => ({ site: calls.site[call], name: calls.name[call] }))
    const key = origins.reduce((hash, { site, name }) => Math.imul(hash + name, 0x85ebca6b) + site, 1)
    this.#origins.set(key & 0x3fffffff, origins)
  }

  #addOrigin(trace: Trace, command: number, other: number): void {
    const key = (Math.imul(hashOf(trace, command), 0x9e3779b1) + hashOf(trace, other)) & 0x3fffffff
    if (this.#origins.has(key)) return
    const rows = other === none ? [command] : [command, other]
    this.#origins.set(
      key,
      rows.map((row) => ({ site: siteOf(trace, row), name: trace.commands.name[row] })),
    )
  }

  finding({ rule, severity, message, fix, shown = [] }: Words): Fault {
    const commands = [...new Set([...shown, ...this.#commands])].slice(0, maxEvidence)
    const origins = severity !== 'note' && this.#origins.size > 0 && { origins: [...this.#origins.values()] }
    return { rule, severity, message, fix, count: this.count, commands, costNs: 0, ...origins }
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

  findings(this: Tally<Words>): Fault[] {
    return this.problems().map((problem) => problem.finding(problem.example))
  }
}

/** Tells that a rule could not examine everything, which fails `check`. */
export function uncheckedNote(rule: Finding['rule'], message: string, fix: string): Finding {
  return { rule, severity: 'note', message, fix, count: 1, commands: [], costNs: 0, unchecked: true }
}
