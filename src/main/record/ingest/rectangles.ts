import { ImageType } from '../opencl/constants.ts'
import type { Triple } from '../stream/record.ts'

// A region is its width, rows and slices. The width is in bytes, except for an image's own, which is in pixels.

/** Row and slice pitch in bytes; 0 means tightly packed. */
export type Pitch = readonly [number, number]

export interface ImageLayout {
  readonly elementSize: number
  readonly extent: Triple
  readonly pitch: Pitch
  /** An array of 1D images. Each is a row of a region, but OpenCL calls the distance between two a slice pitch. */
  readonly rowsAreSlices: boolean
}

export const volumeOf = ([width, rows, slices]: Triple): number => width * rows * slices

export function withDefaults([rowBytes, rows]: Triple, pitch: Pitch): Pitch {
  const rowPitch = pitch[0] || rowBytes
  return [rowPitch, pitch[1] || rowPitch * rows]
}

/** From a region's first byte to just past its last. */
export function reachOf(region: Triple, pitch: Pitch): number {
  if (volumeOf(region) === 0) return 0
  const [rowPitch, slicePitch] = withDefaults(region, pitch)
  return (region[2] - 1) * slicePitch + (region[1] - 1) * rowPitch + region[0]
}

export const inBytes = ({ elementSize }: ImageLayout, [x, y, z]: Triple): Triple => [x * elementSize, y, z]

/** The pitch that the program gave for an image's pixels, as the pitch of a region. */
export const pitchOfPixels = (rowsAreSlices: boolean, pitch: Pitch): Pitch =>
  rowsAreSlices ? [pitch[1] || pitch[0], 0] : pitch

export function imageLayout(elementSize: number, extent: Triple, given: Pitch, type: number): ImageLayout {
  const rowsAreSlices = type === ImageType.array1d
  const pitch = withDefaults([extent[0] * elementSize, extent[1], extent[2]], pitchOfPixels(rowsAreSlices, given))
  return { elementSize, extent, pitch, rowsAreSlices }
}
