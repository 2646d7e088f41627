import { rowsWhere, sortRows } from '../columns/order.ts'
import { GrowingTable } from '../columns/table.ts'
import { jitteredPlace } from './distribution.ts'
import type { Matches } from './search.ts'
import type { KeyReader } from './sort-keys.ts'

const blockSize = 4096
/** Above every key, and small enough that differences of keys stay exact. */
const missing = 2 ** 52

/** A place in the order: by key, then by id. */
interface Place {
  readonly key: number
  readonly command: number
}

const beforeAll: Place = { key: -Infinity, command: 0 }
const afterAll: Place = { key: Infinity, command: 0 }

/**
 * Matching commands in the order of a key, ties by id and missing keys last. It equals a stable sort of them all, but
 * sorts only the stretch that is asked for: a sample tells which keys bound it, and one pass collects what lies between.
 */
export class CommandOrder {
  readonly length: number
  readonly #mask: Uint8Array
  readonly #read: KeyReader
  readonly #sign: number
  readonly #keys = new Float64Array(blockSize)
  readonly #sample: readonly Place[]
  #sorted: { readonly first: number; readonly commands: Uint32Array } = { first: 0, commands: new Uint32Array() }

  constructor({ mask, count }: Matches, read: KeyReader, descending: boolean, sampleSize = 16_384) {
    this.length = count
    this.#mask = mask
    this.#read = read
    this.#sign = descending ? -1 : 1
    const probes = count > sampleSize ? Math.floor((mask.length * sampleSize) / count) : 0
    const sample = []
    for (let probe = 0; probe < probes; probe++) {
      const command = jitteredPlace(probe, probes, mask.length)
      if (mask[command]) sample.push(this.#placeOf(command))
    }
    this.#sample = sample.sort((a, b) => a.key - b.key)
  }

  includes(command: number): boolean {
    return this.#mask[command] === 1
  }

  /** The commands at the positions `[from, to)`. */
  slice(from: number, to: number): number[] {
    to = Math.min(to, this.length)
    if (from >= to) return []
    for (let deviations = 3; !this.#holds(from, to); deviations *= 3) {
      this.#sorted = this.#between(this.#bound(from, -deviations), this.#bound(to, deviations))
    }
    const { first, commands } = this.#sorted
    return [...commands.subarray(from - first, to - first)]
  }

  /** How many matching commands come before this one, which need not match. */
  positionOf(command: number): number {
    const index = this.#sorted.commands.indexOf(command)
    if (index >= 0) return this.#sorted.first + index
    const place = this.#placeOf(command)
    return this.#between(place, place).first
  }

  #holds(from: number, to: number): boolean {
    const { first, commands } = this.#sorted
    return first <= from && to <= first + commands.length
  }

  #placeOf(command: number): Place {
    this.#read(command, command + 1, this.#keys)
    return { key: this.#keyAt(0), command }
  }

  #keyAt(index: number): number {
    return Number.isNaN(this.#keys[index]) ? missing : this.#sign * this.#keys[index]
  }

  /** The sample's estimate of a position's place, moved by some standard deviations of that estimate. */
  #bound(position: number, deviations: number): Place {
    const { length } = this.#sample
    const fraction = position / this.length
    const index = Math.round(length * fraction + deviations * (1 + Math.sqrt(length * fraction * (1 - fraction))))
    return this.#sample[index] ?? (deviations < 0 ? beforeAll : afterAll)
  }

  #between(low: Place, high: Place): { first: number; commands: Uint32Array } {
    const found = new GrowingTable({ command: 'u32', key: 'f64' })
    const near = new Uint32Array(blockSize)
    const counts = { below: 0, near: 0 }
    for (let from = 0; from < this.#mask.length; from += blockSize) {
      const mask = this.#mask.subarray(from, from + blockSize)
      this.#read(from, from + mask.length, this.#keys)
      sift(mask, this.#keys, this.#sign, low.key, high.key, near, counts)
      for (let i = 0; i < counts.near; i++) {
        const command = from + near[i]
        const key = this.#keyAt(near[i])
        if (isBefore(key, command, low)) counts.below++
        else if (isBefore(key, command, high)) {
          const row = found.add()
          found.columns.command[row] = command
          found.columns.key[row] = key
        }
      }
    }
    const { command, key } = found.view()
    const order = sortRows(
      rowsWhere(command.length, () => true),
      key,
    )
    return { first: counts.below, commands: order.map((row) => command[row]) }
  }
}

const isBefore = (key: number, command: number, place: Place): boolean =>
  key < place.key || (key === place.key && command < place.command)

/**
 * Counts a block's matches with keys under `low`, and lists those from `low` to `high` in `near`. It has no branches:
 * which side a key falls on is as good as random, and guessing wrong would take most of the time.
 */
function sift(
  mask: Uint8Array,
  keys: Float64Array,
  sign: number,
  low: number,
  high: number,
  near: Uint32Array,
  counts: { below: number; near: number },
): void {
  const missingIsNear = +(high >= missing)
  let below = 0
  let listed = 0
  for (let i = 0; i < mask.length; i++) {
    const key = sign * keys[i]
    const under = +(key < low)
    below += mask[i] & under
    near[listed] = i
    listed += mask[i] & (under ^ 1) & (+(key <= high) | missingIsNear)
  }
  counts.below += below
  counts.near = listed
}
