import { Access, CommandFlag, type Trace } from '../../trace/model.ts'
import { coversObject } from './footprints.ts'

/**
 * Races are sought among neighbours, so a doubtful access between two certain ones hides their race. The search is
 * therefore repeated in views that leave doubtful accesses out. Each gives an access's mode in it, or 0.
 */
export const views: readonly ((mode: number, whole: boolean) => number)[] = [
  (mode) => mode,
  (mode) => (mode & Access.somewhere ? 0 : mode),
  (mode, whole) => (whole ? (mode & Access.guessed ? Access.read : mode) : 0),
  (mode, whole) => (whole ? mode : 0),
]

/** Whether an access of this command takes in all of its memory object, as far as can be told. */
export const isWhole = (trace: Trace, command: number, access: number): boolean =>
  !(trace.commands.flags[command] & CommandFlag.offsetLaunch) && coversObject(trace, access)
