import { minRepetitions, ratioOf, verdictOf } from './interval.ts'
import type { RunDetails } from '../run/model.ts'
import { formatNs, formatPercent } from '../units.ts'
import { medianTime } from '../run/median.ts'

/** From this slowdown on, the gaps on a timeline are partly the profiler's. */
const largeSlowdown = 0.1

/** What profiling did to the wall time, and whether that is large. */
export function overheadSentence({ profiledNs, unprofiledNs }: NonNullable<RunDetails['overhead']>): string {
  const compared = ratioOf(unprofiledNs, profiledNs)
  if (!compared) return "The profiler's effect could not be measured: no repetition completed both with and without it."
  const times = `${formatNs(medianTime(profiledNs))} with it, ${formatNs(medianTime(unprofiledNs))} without`
  if (!compared.interval)
    return `Profiling: ${times}. Telling its effect from noise takes ${minRepetitions} repetitions.`
  const slowdown = compared.ratio - 1
  if (verdictOf(compared) !== 'slower') {
    const most = compared.interval[1] - 1
    const bound = most >= 0.005 ? ` A slowdown of up to ${formatPercent(most)} could hide in the noise.` : ''
    return `Profiling caused no measurable slowdown: ${times}.${bound}`
  }
  const measured = `Profiling slowed the work by ${slowdown < 0.01 ? 'under 1%' : formatPercent(slowdown)}: ${times}.`
  if (slowdown < largeSlowdown) return measured
  return `${measured} That is large: the gaps between commands are shorter in an unprofiled run than shown here.`
}
