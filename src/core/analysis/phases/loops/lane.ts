import { Kind } from '../../../trace/model.ts'

// A step is a command or a wait of the host. Steps with one symbol count as the same: commands of one kind and name,
// whatever their sizes, buffers and queues, since those vary within real loops.

const kindBits = 5
const kinds = 1 << kindBits
export const waitSymbol = kinds - 1
/** Stands for a whole inner loop. */
export const foldSymbol = kinds - 2

export const symbolOf = (kind: number, name: number): number => name * kinds + kind
export const kindOfSymbol = (symbol: number): number => symbol & (kinds - 1)
export const nameOfSymbol = (symbol: number): number => symbol >> kindBits
export const isKernelSymbol = (symbol: number): boolean => kindOfSymbol(symbol) === Kind.kernel

export function hashOf(value: number): number {
  const mixed = Math.imul((value + 1) ^ (value >>> 15), 0x9e3779b1)
  return Math.imul(mixed ^ (mixed >>> 14), 0x85ebca6b) ^ (mixed >>> 13)
}

/** How many extra steps in a row may lie between two of a body's. */
export const mostExtraSteps = 8

export const StepFlag = { timed: 1, skipped: 2 } as const

/** The latest steps of one thread, in rings: step `i` is at `i & mask`. */
export class Lane {
  readonly id: number
  readonly mask: number
  length = 0
  readonly symbol: Int32Array
  /** Of the hashes of all symbols up to this one. A difference identifies the steps in between, whatever their order. */
  readonly sum: Int32Array
  readonly firstCommand: Int32Array
  /** One more than the lane's last command so far. */
  readonly endCommand: Int32Array
  readonly commands: Int32Array
  readonly flags: Uint8Array
  /** When it was enqueued, or else started. */
  readonly beganNs: Float64Array
  /** A command's END, or when a wait returned. NaN if unknown. */
  readonly doneNs: Float64Array

  /** `capacity` is a power of two. */
  constructor(id: number, capacity: number) {
    this.id = id
    this.mask = capacity - 1
    this.symbol = new Int32Array(capacity)
    this.sum = new Int32Array(capacity)
    this.firstCommand = new Int32Array(capacity)
    this.endCommand = new Int32Array(capacity)
    this.commands = new Int32Array(capacity)
    this.flags = new Uint8Array(capacity)
    this.beganNs = new Float64Array(capacity)
    this.doneNs = new Float64Array(capacity)
  }

  symbolAt(step: number): number {
    return this.symbol[step & this.mask]
  }

  /** Returns the place in the rings, where the caller puts the times. A command of an inner loop may lengthen the last step. */
  addCommand(symbol: number, command: number, flags: number): number {
    const last = (this.length - 1) & this.mask
    const at = symbol === foldSymbol && this.symbol[last] === foldSymbol ? last : this.#append(symbol, command)
    this.endCommand[at] = command + 1
    this.commands[at]++
    this.flags[at] |= flags
    return at
  }

  /** Follows a command. It only lengthens the last step if that is another wait, or an inner loop. */
  addWait(): number {
    const last = (this.length - 1) & this.mask
    if (this.symbol[last] === waitSymbol || this.symbol[last] === foldSymbol) return last
    const at = this.#append(waitSymbol, this.endCommand[last])
    this.endCommand[at] = this.endCommand[last]
    return at
  }

  #append(symbol: number, command: number): number {
    const at = this.length++ & this.mask
    this.symbol[at] = symbol
    this.sum[at] = this.sum[(at - 1) & this.mask] + hashOf(symbol)
    this.firstCommand[at] = command
    this.commands[at] = 0
    this.flags[at] = 0
    return at
  }
}
