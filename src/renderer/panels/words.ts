import type { CallFacts } from '../../core/queries/details.ts'
import { Timing } from '../../core/trace/model.ts'
import type { Scope } from '../../core/trace/scope.ts'
import { commandId } from '../../core/trace/command-ids.ts'
import { formatNs } from '../../core/units.ts'
import type { Fact } from '../controls/FactList.tsx'
import { useView } from '../state/view.ts'

/** Why a command is untimed: a word for a table, and a sentence. */
export const untimedReasons: Readonly<Record<number, readonly [string, string]>> = {
  [Timing.unfinished]: ['unfinished', 'It had not finished when the recording ended, so the driver gave no times.'],
  [Timing.failed]: ['failed', 'It failed, so the driver gave no times.'],
  [Timing.unprofiled]: ['untimed', 'The driver gave no START and END for it.'],
  [Timing.zero]: ['untimed', 'The driver gave zero for its START or END.'],
  [Timing.inverted]: ['untimed', 'The driver gave an END before its START.'],
  [Timing.absurd]: ['untimed', 'The driver gave times far outside the run.'],
  [Timing.placeholder]: ['untimed', 'The driver gave placeholders instead of times.'],
  [Timing.skipped]: [
    'not timed',
    'It ran, but timing it would have slowed the program. --timing all times every command.',
  ],
}

/** The id by which the user knows a command of the shown run. */
export const shownId = (command: number): number => commandId(useView.getState().outline ?? {}, command)

/** A moment of the shown run as its axis has it, to the nanosecond. Rounded, neighbouring starts would read alike. */
export function formatMoment(traceNs: number): string {
  const ns = traceNs - (useView.getState().outline?.originNs ?? 0)
  const [whole, fraction] = (Math.abs(ns) / 1e6).toLocaleString('en-US', { minimumFractionDigits: 6 }).split('.')
  return `${ns < 0 ? '−' : ''}${whole}.${fraction.slice(0, 3)}\u2009${fraction.slice(3)} ms`
}

export const callFacts = ({ site, thread, enterNs, durationNs }: CallFacts): Fact[] => [
  ['Took', Number.isNaN(durationNs) ? 'never returned' : formatNs(durationNs)],
  ['At', !Number.isNaN(enterNs) && formatMoment(enterNs)],
  ['Thread', thread],
  ['From', site],
]

/** To follow "in". */
export function scopeWords(scope: Scope): string {
  if (scope.type === 'region') return `region “${scope.name}”`
  return scope.type === 'phase' ? `the ${scope.name}` : scope.type === 'range' ? 'the selected range' : 'the whole run'
}
