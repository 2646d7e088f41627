import { InputError } from './errors.ts'
import { formatCount } from './units.ts'

/** In one repetition. */
export const maxCommands = 500_000_000

/** In one repetition: host calls of every kind. */
export const maxCalls = 2_000_000_000

/** Where all of a repetition is held in memory: by a workload's runner, and by the importers, which must sort it. */
export const maxHeldCommands = 20_000_000
export const maxHeldCalls = 100_000_000

/** From this many commands, working out a run's answers takes longer than starting a thread to help. */
export const largeRunFrom = 100_000

/** In all repetitions. A larger run gets its rows for SQL only from `queuescope rows`. */
export const rowsByDefaultUpTo = 1_000_000

export function tooMany(limit: number, what: string): InputError {
  return new InputError(`This run has more than ${formatCount(limit)} ${what}, the most that Queuescope supports.`)
}
