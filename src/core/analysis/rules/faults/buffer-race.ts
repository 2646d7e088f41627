import type { Finding } from '../../../run/summary.ts'
import { racesOf } from '../../graph/races.ts'
import { sentence } from '../../../trace/describe.ts'
import { canFindRaces, raceFindings, raceWords, type RaceText } from './race-findings.ts'
import type { Rule } from './rule.ts'

const unchecked: Finding = {
  rule: 'buffer-race',
  severity: 'note',
  message: 'So many commands share parts of the same memory that only the nearest pairs were checked for races.',
  fix: 'Record a shorter run to have every pair checked.',
  count: 1,
  commands: [],
  costNs: 0,
  unchecked: true,
}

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
export const bufferRace: Rule = (context) => {
  const findings = raceFindings(context, 'buffer-race', words)
  const { trace, graph } = context
  return canFindRaces(trace) && !racesOf(trace, graph).complete ? [...findings, unchecked] : findings
}
