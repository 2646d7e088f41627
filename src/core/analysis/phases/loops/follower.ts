import { hashOf, isKernelSymbol, mostExtraSteps, waitSymbol, type Lane } from './lane.ts'
import type { Pattern } from './model.ts'

export interface IterationListener {
  /** The lane's steps `[from, to)` are an iteration, and `matched` of its commands are the body's. */
  iteration(lane: Lane, from: number, to: number, matched: number): void
  /** No iteration follows the last one at once. The lane's steps from `step` on came after it. */
  endRound(lane: Lane, step: number): void
}

/** How much of the body an iteration has. */
interface Matched {
  commands: number
  weight: number
}

const nowhere = -1

/**
 * Cuts a lane into a pattern's iterations. Each comes with its anchor, and reaches back as far as the body does. What lies
 * between two belongs to the first, unless it is so much that the loop has evidently ended for now: that ends a round.
 */
export class Follower {
  /** Rounds that began, even if they were too short to count. */
  rounds = 0
  readonly #body: Int32Array
  readonly #anchor: number
  readonly #anchorSymbol: number
  /** Of the body's hashes, if the whole body is the anchor. */
  readonly #wholeSum: number | null
  /** By place in the body. A piece that lacks half of the kernels is no iteration, whatever else it shares. */
  readonly #weights: Uint8Array
  readonly #halfWeight: number
  readonly #longestGap: number
  readonly #listener: IterationListener
  #lane: Lane | null = null
  #isInRound: boolean
  /** No iteration begins before this step. */
  #floor = 0
  // Of the iteration whose end is not known yet.
  #start = 0
  #anchorStep = nowhere
  #matched: Matched = { commands: 0, weight: 0 }
  #next: Matched = { commands: 0, weight: 0 }

  /** `continues` says that the lane begins with an iteration that is known to count. */
  constructor({ body, anchor }: Pattern, listener: IterationListener, continues = false) {
    const hasKernels = body.some(isKernelSymbol)
    this.#body = Int32Array.from(body)
    this.#anchor = anchor ?? body.length - 1
    this.#anchorSymbol = body[this.#anchor]
    this.#wholeSum = anchor === null ? body.reduce((sum, symbol) => (sum + hashOf(symbol)) | 0, 0) : null
    this.#weights = Uint8Array.from(body, (symbol) =>
      Number(hasKernels ? isKernelSymbol(symbol) : symbol !== waitSymbol),
    )
    this.#halfWeight = this.#weights.reduce((sum, weight) => sum + weight, 0) / 2
    this.#longestGap = 5 * body.length + 32
    this.#listener = listener
    this.#isInRound = continues
  }

  step(lane: Lane): void {
    const step = lane.length - 1
    if (lane.symbolAt(step) === this.#anchorSymbol && (this.#wholeSum === null || this.#endsBody(lane, step))) {
      this.#begin(lane, step)
    } else if (step - this.#anchorStep === this.#longestGap) this.interrupt()
  }

  interrupt(): void {
    if (this.#anchorStep !== nowhere) this.#close(this.#lane!, this.#lane!.length, true)
  }

  #endsBody(lane: Lane, step: number): boolean {
    const body = this.#body
    const first = step + 1 - body.length
    if (first < this.#floor) return false
    const sumBefore = first === 0 ? 0 : lane.sum[(first - 1) & lane.mask]
    if (((lane.sum[step & lane.mask] - sumBefore) | 0) !== this.#wholeSum) return false
    return body.every((symbol, i) => lane.symbolAt(first + i) === symbol)
  }

  #begin(lane: Lane, step: number): void {
    const next = this.#next
    next.commands = Number(this.#anchorSymbol !== waitSymbol)
    next.weight = this.#weights[this.#anchor]
    const earliest = Math.max(this.#floor, step - 2 * this.#body.length - mostExtraSteps)
    const start = this.#match(lane, step, -1, earliest - 1, next)
    if (this.#anchorStep !== nowhere) this.#close(lane, start, false)
    this.#next = this.#matched
    this.#matched = next
    this.#lane = lane
    this.#start = start
    this.#anchorStep = step
    this.#floor = step + 1
  }

  /** Follows the body from its anchor in one direction, short of `limit`. Returns the farthest step that is the body's. */
  #match(lane: Lane, anchorStep: number, direction: 1 | -1, limit: number, matched: Matched): number {
    const body = this.#body
    let reached = anchorStep
    for (let place = this.#anchor + direction; place >= 0 && place < body.length; place += direction) {
      const room = Math.min((limit - reached) * direction - 1, mostExtraSteps + 1)
      if (room <= 0) break
      let distance = 1
      while (distance <= room && lane.symbolAt(reached + distance * direction) !== body[place]) distance++
      // Waits are alike everywhere, so a distant one proves nothing.
      if (distance > (body[place] === waitSymbol ? 1 : room)) continue
      reached += distance * direction
      if (body[place] !== waitSymbol) matched.commands++
      matched.weight += this.#weights[place]
    }
    return reached
  }

  #close(lane: Lane, limit: number, isLast: boolean): void {
    const bodyEnd = this.#match(lane, this.#anchorStep, 1, limit, this.#matched) + 1
    const resembles = this.#matched.weight > this.#halfWeight
    if (resembles && !this.#isInRound) this.rounds++
    // One pass by itself, far from the others, is no iteration.
    const counts = resembles && (this.#isInRound || !isLast)
    if (counts) this.#listener.iteration(lane, this.#start, isLast ? bodyEnd : limit, this.#matched.commands)
    if (counts ? isLast : this.#isInRound) this.#listener.endRound(lane, counts ? bodyEnd : this.#start)
    this.#isInRound = counts && !isLast
    this.#anchorStep = nowhere
    if (isLast) this.#floor = bodyEnd
  }
}
