import { sizeWords } from './launch.ts'
import { blockRows, type TraceSource } from './source.ts'

export interface WorkSizes {
  readonly global: readonly number[]
  /** Null when the driver chose. */
  readonly local: readonly number[] | null
  /** As files and SQL give them, such as `1920x1080`. The second is empty when the driver chose. */
  readonly globalText: string
  readonly localText: string
  /** Equal for equal sizes. */
  readonly key: string
}

const mostRemembered = 4096

/** Reads the sizes of launch after launch. Sizes that it has seen lately cost a few comparisons and no allocation. */
export class LaunchReader {
  readonly #source: TraceSource
  readonly #seen = new Map<number, { readonly words: Uint32Array; readonly sizes: WorkSizes }>()
  /** By their first word. A kernel that is always launched alike keeps pointing at an old block. */
  readonly #blocks = new Map<number, Uint32Array>()
  #latestFirst = -1
  #latestWords: Uint32Array = new Uint32Array()

  constructor(source: TraceSource) {
    this.#source = source
  }

  /** `detail` is that column's value for a kernel command, and not `none`. */
  sizesAt(detail: number): WorkSizes {
    const at = detail % blockRows
    const words = this.#wordsFrom(detail - at)
    const dimensions = words[at + 1]
    const from = at + 3 + 2 * dimensions
    const length = 4 * dimensions
    let hash = 0
    for (let i = 0; i < length; i++) hash = (Math.imul(hash, 0x01000193) ^ words[from + i]) & 0x3fffffff
    const known = this.#seen.get(hash)
    let same = known?.words.length === length
    for (let i = 0; same && i < length; i++) same = known!.words[i] === words[from + i]
    if (same) return known!.sizes
    const own = words.slice(from, from + length)
    const values = Array.from({ length: 2 * dimensions }, (_, i) => own[2 * i] + own[2 * i + 1] * 2 ** 32)
    const [global, local] = [values.slice(0, dimensions), values[dimensions] > 0 ? values.slice(dimensions) : null]
    const [globalText, localText] = [global.join('x'), local?.join('x') ?? '']
    const sizes = { global, local, globalText, localText, key: `${globalText} ${localText}` }
    if (this.#seen.size === mostRemembered) this.#seen.clear()
    this.#seen.set(hash, { words: own, sizes })
    return sizes
  }

  /** The kernel object. */
  kernelAt(detail: number): number {
    const at = detail % blockRows
    return this.#wordsFrom(detail - at)[at]
  }

  /** The product of the global sizes. */
  workItemsAt(detail: number): number {
    const at = detail % blockRows
    const words = this.#wordsFrom(detail - at)
    let items = 1
    for (let left = words[at + 1], word = at + 3 + 2 * left; left > 0; left--, word += 2) {
      items *= words[word] + words[word + 1] * 2 ** 32
    }
    return items
  }

  #wordsFrom(first: number): Uint32Array {
    if (first !== this.#latestFirst) {
      this.#latestWords = this.#blocks.get(first) ?? this.#load(first)
      this.#latestFirst = first
    }
    return this.#latestWords
  }

  #load(first: number): Uint32Array {
    if (this.#blocks.size === 32) this.#blocks.clear()
    const { word } = this.#source.load('launches', ['word'], first, first + blockRows + sizeWords)
    this.#blocks.set(first, word)
    return word
  }
}
