import { inspect } from 'node:util'
import type { Elements, ElementType } from '../api.ts'

// Workloads run without a type check, so what they pass is checked before it can reach the driver.

/** A value, briefly, for an error message. */
export function shown(value: unknown): string {
  if (value instanceof Promise) return 'a promise (is an await missing?)'
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    return inspect(value, { depth: 0, maxArrayLength: 4, maxStringLength: 40 })
  }
  return Object.hasOwn(value, 'toString') ? 'an object' : `a value of type ${value.constructor?.name}`
}

export function whole(value: unknown, what: string, least = 0): number {
  if (Number.isSafeInteger(value) && (value as number) >= least) return value as number
  throw new Error(`${what} must be a whole number of at least ${least}, not ${shown(value)}.`)
}

export function named(name: unknown, what: string): string {
  if (typeof name === 'string' && name !== '') return name
  throw new Error(`${what} takes a name first, not ${shown(name)}.`)
}

export function elementBytes(type: ElementType): number {
  if (type?.BYTES_PER_ELEMENT > 0) return type.BYTES_PER_ELEMENT
  throw new Error(`The element type must be a typed array class such as Float32Array, not ${shown(type)}.`)
}

export function oneOf<Key extends string | number, Value>(
  choices: Readonly<Record<Key, Value>>,
  key: Key,
  what: string,
): Value {
  if (Object.hasOwn(choices, key)) return choices[key]
  throw new Error(`${what} must be one of ${Object.keys(choices).join(', ')}, not ${shown(key)}.`)
}

/** Checks that `length` elements from `offset` lie in a memory. */
export function requireWithin(memory: { length: number; label: string }, offset: number, length: number): void {
  if (whole(offset, 'An offset') + whole(length, 'A length') <= memory.length) return
  throw new Error(
    `${length} elements from offset ${offset} do not fit in ${memory.label}, which holds ${memory.length}.`,
  )
}

export const isElements = (value: unknown): value is Elements =>
  ArrayBuffer.isView(value) && !(value instanceof DataView)

/** A typed array of this type with these values. */
export function arrayOf<Array extends Elements>(type: ElementType<Array>, values: ArrayLike<Array[number]>): Array {
  if (values instanceof type) return values
  const array = new type(values.length)
  for (let index = 0; index < values.length; index++) array[index] = values[index]
  return array
}
