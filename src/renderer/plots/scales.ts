import { extent, range, scaleLinear, scaleLog, type ScaleContinuousNumeric } from 'd3'

export interface Axis {
  readonly title?: string
  format(value: number): string
  /** Logarithmic, with ticks at powers of this base. */
  readonly log?: 2 | 10
  /** A linear axis starts at zero unless this is set. */
  readonly tight?: boolean
  /** Instead of round numbers. */
  readonly ticks?: readonly number[]
}

export interface Ruler {
  readonly scale: ScaleContinuousNumeric<number, number>
  readonly ticks: readonly { readonly value: number; readonly label: string }[]
}

const padding = 0.04

function thin(values: readonly number[], most: number): number[] {
  const step = Math.ceil(values.length / most)
  return values.filter((_, index) => index % step === 0)
}

function logTicks([low, high]: number[], base: number, most: number): number[] {
  const exponents = range(Math.floor(Math.log(low) / Math.log(base)), Math.log(high) / Math.log(base) + 1)
  const within = (multiples: number[]) =>
    exponents
      .flatMap((exponent) => multiples.map((times) => times * base ** exponent))
      .filter((tick) => tick >= low && tick <= high)
  const powers = within([1])
  if (powers.length >= 3 || (base === 2 && powers.length > 0)) return thin(powers, most)
  const finer = within([1, 2, 5])
  return thin(finer.length >= 3 ? finer : scaleLinear([low, high], [0, 1]).ticks(most), most)
}

/** A scale that holds `values` between two pixel positions, and ticks at least `spacing` pixels apart. */
export function rulerOf(
  axis: Axis,
  values: readonly number[],
  pixels: readonly [number, number],
  spacing: number,
): Ruler {
  const [least = 1, most = 1] = extent(values.filter((value) => Number.isFinite(value) && (!axis.log || value > 0)))
  const count = Math.max(2, Math.floor(Math.abs(pixels[1] - pixels[0]) / spacing))
  let scale
  if (axis.log) {
    const margin = most > least ? (most / least) ** padding : 1.5
    scale = scaleLog([least / margin, most * margin], pixels)
  } else {
    const margin = padding * (axis.tight && most > least ? 2 * (most - least) : most || 1)
    scale = scaleLinear([axis.tight ? least - margin : 0, most + margin], pixels)
  }
  const round = axis.log ? logTicks(scale.domain(), axis.log, count) : scale.ticks(count)
  const ticks = (axis.ticks ? thin(axis.ticks, count) : round).map((value) => ({ value, label: axis.format(value) }))
  // A format rounds, so close ticks can read alike.
  return { scale, ticks: ticks.filter((tick, index) => tick.label !== ticks[index - 1]?.label) }
}
