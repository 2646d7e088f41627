import type { TraceHeader } from '../../../trace/header.ts'
import { hashOf, isKernelSymbol, mostExtraSteps, nameOfSymbol, waitSymbol, type Lane } from './lane.ts'
import type { StepListener } from './steps.ts'

/** A sequence of steps that came at least twice in a row. */
export interface Repeat {
  readonly lane: number
  /** It begins where its first series did. */
  readonly body: readonly number[]
  /** The steps in all its series. */
  steps: number
  series: number
  lastStep: number
  lastSymbol: number
}

const slots = 1 << 15
const Field = { key: 0, step: 1, sum: 2, piece: 3, equalPieces: 4, count: 8 } as const
const mostRepeats = 8192

/**
 * Finds repeats in one pass. The steps since a symbol last came are a piece, and two equal pieces in a row are a repeat.
 * That finds every body in which some symbol comes once. For the others, the last eight symbols together serve as one.
 */
export class RepeatFinder implements StepListener {
  /** By the kernel's name. */
  readonly launches: Uint32Array
  readonly #longestBody: number
  /** A hash table in which a newcomer replaces what was in its slot. A body has many symbols, and needs only one. */
  readonly #table = new Int32Array(slots * Field.count)
  readonly #repeatOfSlot: (Repeat | null)[] = Array.from({ length: slots }, () => null)
  #repeats = new Map<number, Repeat>()
  /** By lane: a hash in which a symbol's part has been shifted out after eight more. */
  readonly #contexts: Int32Array

  constructor({ strings, threads, processes }: TraceHeader, longestBody: number) {
    this.launches = new Uint32Array(strings.length)
    this.#contexts = new Int32Array(threads.length + processes.length + 1)
    this.#longestBody = longestBody
  }

  step(lane: Lane): void {
    const symbol = lane.symbolAt(lane.length - 1)
    if (isKernelSymbol(symbol)) this.launches[nameOfSymbol(symbol)]++
    const hash = hashOf(symbol)
    const context = (this.#contexts[lane.id] = (this.#contexts[lane.id] << 4) + hash) | 0
    this.#see(lane, hash ^ lane.id)
    this.#see(lane, hashOf(context + lane.id))
  }

  interrupt(): void {}

  /** Those with the most steps first. */
  result(): Repeat[] {
    return [...this.#repeats.values()].sort((a, b) => b.steps - a.steps)
  }

  #see(lane: Lane, key: number): void {
    const table = this.#table
    const slot = key & (slots - 1)
    const at = slot * Field.count
    const step = lane.length - 1
    const sum = lane.sum[step & lane.mask]
    const length = step - table[at + Field.step]
    const isKnown = table[at + Field.key] === key && length > 0 && length <= this.#longestBody
    const piece = isKnown ? (sum - table[at + Field.sum]) | 0 : 0
    const equalPieces = isKnown && piece === table[at + Field.piece] ? table[at + Field.equalPieces] + 1 : 1
    table[at + Field.key] = key
    table[at + Field.step] = step
    table[at + Field.sum] = sum
    table[at + Field.piece] = piece
    table[at + Field.equalPieces] = equalPieces
    if (equalPieces < 2) return
    if (equalPieces === 2) this.#repeatOfSlot[slot] = this.#repeatOf(lane, piece, length)
    const repeat = this.#repeatOfSlot[slot]!
    if (step - repeat.lastStep > length) repeat.series++
    repeat.steps += Math.min(step - repeat.lastStep, 2 * length + 1)
    repeat.lastStep = step
    repeat.lastSymbol = lane.symbolAt(step)
  }

  #repeatOf(lane: Lane, piece: number, length: number): Repeat {
    const key = (piece + hashOf(lane.id)) >> 1
    const known = this.#repeats.get(key)
    if (known?.lane === lane.id && known.body.length === length) return known
    if (this.#repeats.size >= mostRepeats) this.#forgetSmallest()
    const repeat = {
      lane: lane.id,
      body: bodyOf(lane, length),
      steps: 0,
      series: 0,
      lastStep: lane.length - 2 * length - 2,
      lastSymbol: 0,
    }
    this.#repeats.set(key, repeat)
    return repeat
  }

  #forgetSmallest(): void {
    const largest = [...this.#repeats].sort(([, a], [, b]) => b.steps - a.steps)
    this.#repeats = new Map(largest.slice(0, mostRepeats / 2))
  }
}

/** The lane's last `length` steps, turned to begin with the one at which the loop did. */
function bodyOf(lane: Lane, length: number): number[] {
  const piece = Array.from({ length }, (_, i) => lane.symbolAt(lane.length - length + i))
  const oldest = Math.max(lane.length - 7 * length - mostExtraSteps, 0)
  let [reached, first, missed] = [lane.length - length, 0, false]
  for (let back = 1; back <= 6 * length; back++) {
    const place = (7 * length - back) % length
    if (piece[place] === waitSymbol) continue
    // One step may have been another, as in a branch, if the next follows at once.
    const earliest = missed ? reached - 2 : reached - mostExtraSteps - 1
    let step = missed ? earliest : reached - 1
    while (step >= earliest && lane.symbolAt(step) !== piece[place]) step--
    if (step >= Math.max(earliest, oldest)) [reached, first, missed] = [step, place, false]
    else if (missed) break
    else missed = true
  }
  return [...piece.slice(first), ...piece.slice(0, first)]
}
