import type { IterationGroups } from './model.ts'

/** Gathers iterations into at most `most` groups, whose size doubles as the loop grows. */
export class GroupWriter {
  readonly #most: number
  #size = 1
  #firstCommand: number[] = []
  #startNs: number[] = []
  #totalNs: number[] = []
  #longestNs: number[] = []
  #longest: number[] = []

  /** `most` is even. */
  constructor(most: number) {
    this.#most = most
  }

  addIteration(index: number, firstCommand: number): void {
    if ((index & (this.#size - 1)) !== 0) return
    if (this.#firstCommand.length === this.#most) this.#halve()
    this.#firstCommand.push(firstCommand)
  }

  /** Comes in order too, but perhaps long after the iteration. */
  addTime(index: number, startNs: number, ns: number): void {
    if ((index & (this.#size - 1)) === 0) {
      this.#startNs.push(startNs)
      this.#totalNs.push(0)
      this.#longestNs.push(-1)
      this.#longest.push(index)
    }
    const group = this.#startNs.length - 1
    this.#totalNs[group] += ns
    if (ns <= this.#longestNs[group]) return
    this.#longestNs[group] = ns
    this.#longest[group] = index
  }

  result(): IterationGroups {
    return {
      size: this.#size,
      firstCommand: this.#firstCommand,
      startNs: this.#startNs.map(Math.round),
      totalNs: this.#totalNs.map(Math.round),
      longestNs: this.#longestNs.map(Math.round),
      longest: this.#longest,
    }
  }

  #halve(): void {
    const evens = (values: number[]) => values.filter((_, group) => group % 2 === 0)
    const longer = evens([...this.#longestNs.keys()]).map(
      (at) => at + Number(this.#longestNs[at + 1] > this.#longestNs[at]),
    )
    this.#size *= 2
    this.#firstCommand = evens(this.#firstCommand)
    this.#startNs = evens(this.#startNs)
    this.#totalNs = evens(this.#totalNs.map((ns, at, all) => ns + (all[at + 1] ?? 0)))
    this.#longestNs = longer.map((at) => this.#longestNs[at])
    this.#longest = longer.map((at) => this.#longest[at])
  }
}
