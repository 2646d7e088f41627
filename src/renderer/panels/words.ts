import { Timing } from '../../core/trace/model.ts'
import type { Scope } from '../../core/trace/scope.ts'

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

/** A moment, to the nanosecond. Rounded, the starts of neighbouring commands would read alike. */
export function formatMoment(ns: number): string {
  const [whole, fraction] = (ns / 1e6).toLocaleString('en-US', { minimumFractionDigits: 6 }).split('.')
  return `${whole}.${fraction.slice(0, 3)}\u2009${fraction.slice(3)} ms`
}

/** To follow "in". */
export function scopeWords(scope: Scope): string {
  if (scope.type === 'region') return `region “${scope.name}”`
  return scope.type === 'phase' ? `the ${scope.name}` : scope.type === 'range' ? 'the selected range' : 'the whole run'
}
