import type { Finding } from '../../../run/summary.ts'
import { sentence } from '../../../trace/describe.ts'
import { raceCheck, raceWords, type RaceText } from './race-findings.ts'
import type { Rule } from './rule.ts'
import { uncheckedNote } from './tally.ts'

const unchecked = uncheckedNote(
  'buffer-race',
  'So many commands share parts of the same memory, or are in flight at once, that only the nearest pairs were checked for races.',
  'Record a shorter run to have every pair checked.',
)

function words(race: RaceText): Pick<Finding, 'message' | 'fix'> {
  if (!race.signal) return raceWords(race, race.hazard === 'write after read' ? '; or write to a second buffer' : '')
  // The usual fix, a wait for the earlier kernel, would make a spinning kernel wait for ever.
  const [spinner, setter] = race.signal
  return {
    message: sentence(
      `${race.conflict}, through a volatile pointer, and nothing orders them (${race.hazard}); ${race.ranTogether}, but OpenCL promises neither that two kernels run together nor that one sees the other's writes.`,
    ),
    fix: `If ${spinner} loops until ${setter} sets a flag, it may never end: split it at the loop, and make its second half wait for the event of ${setter}. If both only update a counter, order them with an event, or give each its own.`,
  }
}

/** Two commands touch the same device memory, one writes, and nothing orders them. */
export const bufferRace: Rule = () => {
  const check = raceCheck('buffer-race', words)
  let complete = true
  return {
    add(segment, races) {
      check.add(segment, races)
      complete &&= races.complete
    },
    result: () => (complete ? check.result() : [...check.result(), unchecked]),
  }
}
