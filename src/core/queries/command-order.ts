import { rowsWhere, sortRows } from '../columns/order.ts'
import { GrowingTable } from '../columns/table.ts'
import type { CommandSet } from '../trace/command-set.ts'
import type { SortKeys } from './sort-keys.ts'

/** Above every key, and small enough that differences of keys stay exact. */
const missing = 2 ** 52
const goldenRatio = 0.6180339887498949

/** A place in the order: by key, then by id. */
interface Place {
  readonly key: number
  readonly command: number
}

/** The members among the commands `[first, end)` lie from `least` to `greatest`. */
interface Block {
  readonly first: number
  readonly end: number
  readonly least: Place
  readonly greatest: Place
}

const beforeAll: Place = { key: -Infinity, command: 0 }
const afterAll: Place = { key: Infinity, command: 0 }

const isBefore = (key: number, command: number, place: Place): boolean =>
  key < place.key || (key === place.key && command < place.command)

/**
 * A set of commands in the order of a key, ties by id and missing keys last. It equals a stable sort of them all, but
 * sorts only the stretch that is asked for: a sample tells which keys bound it, and one pass over the blocks that reach
 * between those collects it.
 */
export class CommandOrder {
  readonly length: number
  readonly #set: CommandSet
  readonly #keys: SortKeys
  readonly #sign: number
  readonly #blocks: Block[] = []
  readonly #sample: Place[] = []
  #sorted: { readonly first: number; readonly commands: Uint32Array } = { first: 0, commands: new Uint32Array() }

  constructor(set: CommandSet, keys: SortKeys, descending: boolean, sampleSize = 65_536) {
    this.length = set.count
    this.#set = set
    this.#keys = keys
    this.#sign = descending ? -1 : 1
    // One member of each stretch. Where it lies varies, as a fixed step would see a single phase of a program's loop.
    const step = Math.max(set.count / sampleSize, 4)
    const sampled = (index: number) => Math.floor((index + ((index * goldenRatio) % 1)) * step)
    let before = 0
    for (const { first, end } of set.blocks()) {
      const placeOfMember = this.#survey(first, end)
      const count = set.countIn(first)
      while (sampled(this.#sample.length) < before + count) {
        this.#sample.push(placeOfMember(sampled(this.#sample.length) - before))
      }
      before += count
    }
    this.#sample.sort((a, b) => a.key - b.key)
  }

  includes(command: number): boolean {
    return this.#set.has(command)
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

  /** How many members come before this command, which need not be one. */
  positionOf(command: number): number {
    const index = this.#sorted.commands.indexOf(command)
    if (index >= 0) return this.#sorted.first + index
    const place = { key: this.#signed(this.#keys.read(command, command + 1)[0]), command }
    return this.#between(place, place).first
  }

  /** Notes a block's bounds. Returns the place of its nth member, or a guess at it if the block was not read. */
  #survey(first: number, end: number): (member: number) => Place {
    const noteBounds = (least: number, greatest: number) =>
      this.#blocks.push({
        first,
        end,
        least: { key: least, command: first },
        greatest: { key: greatest, command: end - 1 },
      })
    const known = this.#set.countIn(first) === end - first && this.#keys.boundsOf?.(first, end)
    if (known) {
      const [from, to] = known.map((key) => this.#signed(key))
      noteBounds(Math.min(from, to), Math.max(from, to))
      return (row) => ({
        key: Math.round(from + ((to - from) * row) / Math.max(end - first - 1, 1)),
        command: first + row,
      })
    }
    const keys = this.#keys.read(first, end)
    const rows = this.#set.rowsIn(first)
    let [least, greatest] = [Infinity, -Infinity]
    for (let i = 0; i < rows.length; i++) {
      const key = this.#signed(keys[rows[i]])
      if (key < least) least = key
      if (key > greatest) greatest = key
    }
    noteBounds(least, greatest)
    return (member) => ({ key: this.#signed(keys[rows[member]]), command: first + rows[member] })
  }

  #holds(from: number, to: number): boolean {
    const { first, commands } = this.#sorted
    return first <= from && to <= first + commands.length
  }

  #signed(key: number): number {
    return Number.isNaN(key) ? missing : this.#sign * key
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
    let below = 0
    for (const { first, end, least, greatest } of this.#blocks) {
      if (isBefore(greatest.key, greatest.command, low)) {
        below += this.#set.countIn(first)
        continue
      }
      if (!isBefore(least.key, least.command, high)) continue
      const keys = this.#keys.read(first, end)
      const { under, near } = sift(this.#set.maskIn(first), keys, this.#sign, low.key, high.key)
      below += under
      for (let i = 0; i < near.length; i++) {
        const command = first + near[i]
        const key = this.#signed(keys[near[i]])
        if (isBefore(key, command, low)) below++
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
    return { first: below, commands: order.map((row) => command[row]) }
  }
}

/**
 * Counts a block's members with keys under `low`, and lists those from `low` to `high`. It has no branches: which side a
 * key falls on is as good as random, and guessing wrong would take most of the time.
 */
function sift(mask: Uint8Array, keys: Float64Array, sign: number, low: number, high: number) {
  const missingIsNear = +(high >= missing)
  const near = new Uint32Array(mask.length)
  let under = 0
  let listed = 0
  for (let row = 0; row < mask.length; row++) {
    const key = sign * keys[row]
    const isUnder = +(key < low)
    under += mask[row] & isUnder
    near[listed] = row
    listed += mask[row] & (isUnder ^ 1) & (+(key <= high) | missingIsNear)
  }
  return { under, near: near.subarray(0, listed) }
}
