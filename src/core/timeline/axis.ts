import { tickStep } from 'd3'
import type { TimeRange } from './model.ts'
import { formatNs } from '../units.ts'

const units = ['ns', 'µs', 'ms', 's']

export interface Axis {
  /** Far into a run, labels count from this time, which is written once. */
  readonly base: string | null
  readonly ticks: readonly { readonly ns: number; readonly label: string }[]
}

/** With every digit down to `stepNs`, in groups of three: `1.204 350 s`. */
export function formatInstant(ns: number, stepNs = 1, magnitudeNs = Math.abs(ns)): string {
  const unit = Math.min(Math.floor(Math.log10(Math.max(magnitudeNs, 1)) / 3), units.length - 1)
  const decimals = Math.max(unit * 3 - Math.floor(Math.log10(Math.max(stepNs, 1))), 0)
  const digits = (Math.abs(ns) / 1000 ** unit).toFixed(decimals)
  const grouped = digits.replace(/\.\d+/, (fraction) => fraction.replace(/\d{3}(?=\d)/g, '$& '))
  return `${ns < 0 ? '−' : ''}${grouped} ${units[unit]}`
}

/** The two ends of a range as the axis has them, with the digits that tell them apart: `263.2 ms` and `266.2 ms`. */
export function formatEnds({ startNs, endNs }: TimeRange, originNs: number): [from: string, to: string] {
  const ends = [startNs - originNs, endNs - originNs]
  const magnitudeNs = Math.max(...ends.map(Math.abs))
  const [from, to] = ends.map((ns) => (ns === 0 ? '0' : formatInstant(ns, (endNs - startNs) / 100, magnitudeNs)))
  return [from, ends[0] === 0 ? formatNs(ends[1]) : to]
}

/** `originNs` is labelled zero. */
export function axisOf(view: TimeRange, originNs: number, width: number): Axis {
  const [firstNs, lastNs] = [view.startNs - originNs, view.endNs - originNs]
  const stepNs = Math.max(tickStep(0, lastNs - firstNs, Math.max(width / 110, 2)), 1)
  const roundNs = 1000 ** Math.ceil(Math.log10(stepNs * 20) / 3)
  const baseNs = Math.abs(firstNs) > stepNs * 2000 ? Math.floor(firstNs / roundNs) * roundNs : 0
  const magnitudeNs = Math.max(Math.abs(firstNs - baseNs), Math.abs(lastNs - baseNs))
  const ticks = []
  for (let ns = Math.ceil(firstNs / stepNs) * stepNs; ns <= lastNs; ns += stepNs) {
    const text = ns === baseNs ? '0' : formatInstant(ns - baseNs, stepNs, magnitudeNs)
    ticks.push({ ns: ns + originNs, label: baseNs === 0 ? text : `+${text}` })
  }
  return { base: baseNs === 0 ? null : formatInstant(baseNs, roundNs), ticks }
}
