import type { Layout } from '../api.ts'
import { requireKnown } from './options.ts'
import { requireWithin, shown, whole } from './values.ts'

/** One side of a rectangular transfer, with what OpenCL counts in bytes so counted. */
export interface Side {
  readonly origin: number[]
  readonly pitches: readonly number[]
}

export function triple(values: readonly number[], what: string, least: number): number[] {
  if (!Array.isArray(values) || values.length > 3)
    throw new Error(`${what} must list up to 3 numbers, not ${shown(values)}.`)
  return [0, 1, 2].map((axis) => whole(values[axis] ?? least, what, least))
}

export function regionOf(region: readonly number[], elementBytes: number): number[] {
  const [width, ...rest] = triple(region, '"region"', 1)
  return [width * elementBytes, ...rest]
}

export function sideOf(
  memory: { length: number; label: string },
  elementBytes: number,
  region: readonly number[],
  layout: Layout = {},
): Side {
  requireKnown('A side of a rectangle', layout)
  const [width, height, depth] = triple(region, '"region"', 1)
  const [x, y, z] = triple(layout.origin ?? [], '"origin"', 0)
  const rowPitch = whole(layout.rowPitch ?? width, '"rowPitch"', width)
  const slicePitch = whole(layout.slicePitch ?? rowPitch * height, '"slicePitch"', rowPitch * height)
  requireWithin(memory, x + y * rowPitch + z * slicePitch, width + (height - 1) * rowPitch + (depth - 1) * slicePitch)
  return { origin: [x * elementBytes, y, z], pitches: [rowPitch * elementBytes, slicePitch * elementBytes] }
}
