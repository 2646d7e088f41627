import { mean, rootMeanSquare } from 'simple-statistics'
import type { Loop } from './model.ts'

/** Iterations a second at which programs pace themselves: frame rates, and timers with round periods. */
const usualRates = [
  23.976, 29.97, 59.94, 1, 2, 4, 5, 10, 12, 15, 20, 24, 25, 30, 40, 48, 50, 60, 72, 75, 90, 100, 120, 144, 200, 240,
  250, 500, 1000,
]
const rateTolerance = 0.005
const fewestBeats = 24
/** Without a clock, the time of n iterations strays √n times as far as that of one. With one, hardly further. */
const mostBeatsAtOnce = 32
const mostStray = 2

/**
 * The iterations a second to which a loop holds itself by a clock, or null. Sleep is not recorded, so this takes two
 * signs: the rate is a usual one, and a late iteration is made up for by the next, so that the delays do not add up.
 */
export function pacedRate({ groups }: Loop): number | null {
  // A player begins late, and hurries to catch up.
  const startsNs = groups.startNs.slice(groups.startNs.length / 4)
  if (startsNs.length < fewestBeats) return null
  const timesOf = (beats: number) => startsNs.slice(beats).map((ns, from) => ns - startsNs[from])
  const half = Math.floor(startsNs.length / 2)
  const beatNs = mean(timesOf(half)) / half
  const missOf = (rate: number) => Math.abs((rate * beatNs) / (1e9 * groups.size) - 1)
  const [rate] = usualRates.toSorted((a, b) => missOf(a) - missOf(b))
  if (!(missOf(rate) <= rateTolerance)) return null
  const strayNs = (beats: number) => rootMeanSquare(timesOf(beats).map((ns) => ns - (1e9 * groups.size * beats) / rate))
  const stretches = Array.from({ length: Math.min(half, mostBeatsAtOnce) }, (_, at) => strayNs(at + 1))
  return Math.max(...stretches) < mostStray * stretches[0] ? Math.round(rate) : null
}
