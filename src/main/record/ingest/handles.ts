export const unbound = -(2 ** 31)

/** A smaller table is not worth sifting. */
const siftedFrom = 1 << 16

/**
 * What each handle last named. Drivers recycle handles, so a creation overwrites. A `Map` would box every address and
 * holds at most 16 million.
 */
export class HandleTable {
  #handles = new Float64Array(64)
  #values = new Int32Array(64)
  #count = 0
  readonly #isLive: (value: number) => boolean

  /** Handles whose value fails `isLive` are forgotten when the table is large and full. */
  constructor(isLive: (value: number) => boolean = () => true) {
    this.#isLive = isLive
  }

  get(handle: number): number {
    const slot = this.#slotOf(handle)
    return this.#handles[slot] === 0 ? unbound : this.#values[slot]
  }

  set(handle: number, value: number): void {
    if (handle === 0) return
    const slot = this.#slotOf(handle)
    this.#values[slot] = value
    if (this.#handles[slot] !== 0) return
    this.#handles[slot] = handle
    if (++this.#count * 3 > this.#handles.length * 2) this.#rebuild()
  }

  #slotOf(handle: number): number {
    const handles = this.#handles
    const mask = handles.length - 1
    let slot = Math.imul((handle | 0) ^ (handle / 2 ** 32), 0x9e3779b1) >>> Math.clz32(mask)
    while (handles[slot] !== handle && handles[slot] !== 0) slot = (slot + 1) & mask
    return slot
  }

  #rebuild(): void {
    const [handles, values] = [this.#handles, this.#values]
    let live = 0
    for (let slot = 0; slot < handles.length; slot++) {
      if (handles[slot] !== 0 && (handles.length < siftedFrom || this.#isLive(values[slot]))) live++
      else handles[slot] = 0
    }
    const size = live * 3 > handles.length ? handles.length * 2 : handles.length
    this.#handles = new Float64Array(size)
    this.#values = new Int32Array(size)
    this.#count = 0
    for (let slot = 0; slot < handles.length; slot++) this.set(handles[slot], values[slot])
  }
}

/** References that a program holds beyond the one from creation. Few objects ever have any. */
export class Retains {
  readonly #extra = new Map<number, number>()

  retain(object: number): void {
    this.#extra.set(object, (this.#extra.get(object) ?? 0) + 1)
  }

  has(object: number): boolean {
    return this.#extra.has(object)
  }

  /** Says whether that was the last reference. */
  release(object: number): boolean {
    const extra = this.#extra.get(object)
    if (extra === undefined) return true
    if (extra > 1) this.#extra.set(object, extra - 1)
    else this.#extra.delete(object)
    return false
  }
}

/** Counts the uses of objects that no recorded call made. Any such use means that calls went unrecorded. */
export interface UnknownObjects {
  count: number
}
