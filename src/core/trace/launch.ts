import type { Signature } from './header.ts'
import type { Trace } from './model.ts'

// A launch in `trace.launches`, in 32-bit words: the kernel object, the dimensions, the argument count; offset, global
// and local size for each dimension, low word first; then for each argument its tag, a number, and a value's bytes.

export const ArgumentTag = { unset: 0, memory: 1, local: 2, value: 3 } as const

export type LaunchArgument =
  | { readonly type: 'unset' }
  | { readonly type: 'memory'; readonly memory: number }
  | { readonly type: 'local'; readonly size: number }
  | { readonly type: 'value'; readonly bytes: Uint8Array }

export interface Launch {
  readonly kernel: number
  readonly signature: Signature
  readonly offset: readonly number[]
  readonly global: readonly number[]
  /** Zeros when the driver chose. */
  readonly local: readonly number[]
  readonly arguments: readonly LaunchArgument[]
}

/** `detail` is that column's value for a kernel command. */
export const kernelOfLaunch = (words: Uint32Array, detail: number): number => words[detail]

/** A launch's sizes lie within this many words of its start. */
export const sizeWords = 3 + 6 * 3

export const workItemsOf = (size: readonly number[]): number => size.reduce((all, each) => all * each, 1)

export function readLaunch(trace: Pick<Trace, 'launches' | 'kernels' | 'signatures'>, detail: number): Launch {
  const launch = readLaunchWords(trace.launches.word, detail)
  return { ...launch, signature: trace.signatures[trace.kernels.signature[launch.kernel]] }
}

export function readLaunchWords(words: Uint32Array, detail: number): Omit<Launch, 'signature'> {
  const [kernel, dimensions, argumentCount] = words.subarray(detail, detail + 3)
  let at = detail + 3
  const sizes = () => Array.from({ length: dimensions }, () => words[at++] + words[at++] * 2 ** 32)
  const argument = (): LaunchArgument => {
    const tag = words[at++]
    const number = words[at++]
    if (tag === ArgumentTag.memory) return { type: 'memory', memory: number }
    if (tag === ArgumentTag.local) return { type: 'local', size: number }
    if (tag !== ArgumentTag.value) return { type: 'unset' }
    const value = words.slice(at, (at += Math.ceil(number / 4)))
    return { type: 'value', bytes: new Uint8Array(value.buffer).subarray(0, number) }
  }
  return {
    kernel,
    offset: sizes(),
    global: sizes(),
    local: sizes(),
    arguments: Array.from({ length: argumentCount }, argument),
  }
}

/** Where, counting from `detail`, a launch holds the low word of each global offset and of each argument's value. */
export function numberWordsOf(words: Uint32Array, detail: number): number[] {
  const [, dimensions, argumentCount] = words.subarray(detail, detail + 3)
  const places = Array.from({ length: dimensions }, (_, dimension) => 3 + 2 * dimension)
  for (let argument = 0, at = 3 + 6 * dimensions; argument < argumentCount; argument++, at += 2) {
    if (words[detail + at] !== ArgumentTag.value) continue
    places.push(at + 2)
    at += Math.ceil(words[detail + at + 1] / 4)
  }
  return places
}
