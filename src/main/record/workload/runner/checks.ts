import type { Check } from '../../../../core/run/model.ts'
import { formatCount } from '../../../../core/units.ts'
import type { CheckOptions } from '../api.ts'
import { hostMemoryOf } from './memory.ts'
import { requireKnown } from './options.ts'
import { named, shown } from './values.ts'

type Value = number | bigint
type Expected = ArrayLike<Value> | ((index: number) => Value)

const bytesOf = (view: ArrayBufferView) => Buffer.from(view.buffer, view.byteOffset, view.byteLength)

/** Null when every element is as expected. */
function mismatch(actual: unknown, expected: Expected, tolerance: number): string | null {
  const memory = hostMemoryOf(actual)
  if (typeof expected !== 'function' && expected?.length !== memory.length) {
    return `it has ${memory.length} elements where ${expected?.length ?? shown(expected)} were expected`
  }
  const expectedAt = typeof expected === 'function' ? expected : (index: number) => expected[index]
  const rounded = memory.type === Float32Array ? Math.fround : Number
  const close = (got: Value, wanted: Value) => {
    if (typeof got === 'bigint' && tolerance === 0) return String(got) === String(wanted)
    const [a, b] = [Number(got), rounded(Number(wanted))]
    return Object.is(a, b) || (Number.isFinite(b) && Math.abs(a - b) <= tolerance * Math.max(1, Math.abs(b)))
  }
  let count = 0
  let first = ''
  for (const [from, piece] of memory.pieces()) {
    if (expected instanceof memory.type && bytesOf(piece).equals(bytesOf(expected.subarray(from, from + piece.length))))
      continue
    for (let index = 0; index < piece.length; index++) {
      const wanted = expectedAt(from + index)
      const got = piece[index]
      const near = typeof got === 'number' && typeof wanted === 'number' && Math.abs(got - wanted) <= tolerance
      if (near || close(got, wanted)) continue
      if (count++ === 0) first = `element ${from + index} is ${got}, not ${wanted}`
    }
  }
  return count === 0 ? null : `${first} (${formatCount(count)} of ${formatCount(memory.length)} differ)`
}

/** The two forms of `cl.check`. */
export function checkOf(name: string, actual: unknown, third?: Expected | CheckOptions, fourth?: CheckOptions): Check {
  named(name, 'check')
  const options = typeof actual === 'boolean' ? (third as CheckOptions) : fourth
  requireKnown('cl.check', options)
  const { mayFail = false, tolerance = 0 } = options ?? {}
  if (typeof actual === 'boolean') return { name, passed: actual, mayFail }
  const detail = mismatch(actual, third as Expected, tolerance)
  return { name, passed: detail === null, mayFail, ...(detail !== null && { detail }) }
}
