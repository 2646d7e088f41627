import { Access, CommandFlag, none, type Trace } from '../../trace/model.ts'
import { baseOf, coversObject } from './footprints.ts'
import { Hazard, type Footprints } from './model.ts'

export const writesForCertain = (mode: number): boolean => (mode & (Access.write | Access.guessed)) === Access.write

export type HazardOf = (earlier: number, later: number) => number

/** Gives the `Hazard` bits of two accesses that share a range. */
export function hazardsIn(trace: Trace, { commandOf }: Footprints): HazardOf {
  const { mode, memory, begin, end, stride } = trace.accesses
  const { flags } = trace.commands

  /** Whether a kernel's access may have missed the other's bytes. */
  function mayMiss(access: number, other: number): boolean {
    if (!(mode[access] & Access.somewhere)) return false
    if (flags[commandOf[access]] & CommandFlag.offsetLaunch) return true
    if (mode[other] & Access.somewhere) return false
    const shift = memory[other] === memory[access] ? 0 : baseOf(trace, other) - baseOf(trace, access)
    const hasGaps = stride[other] !== none && !(memory[other] === memory[access] && coversObject(trace, other))
    return hasGaps || begin[other] + shift > begin[access] || end[other] + shift < end[access]
  }

  return (earlier, later) => {
    const first = mode[earlier]
    const second = mode[later]
    let hazard = 0
    if (first & Access.write && second & Access.read) hazard |= Hazard.readAfterWrite
    if (first & Access.read && second & Access.write) hazard |= Hazard.writeAfterRead
    if (first & Access.write && second & Access.write) hazard |= Hazard.writeAfterWrite
    if (!writesForCertain(first) && !writesForCertain(second)) hazard |= Hazard.guessed
    return mayMiss(earlier, later) || mayMiss(later, earlier) ? hazard | Hazard.partial : hazard
  }
}
