import type { Finding } from '../analysis/summary.ts'
import { racesOf } from '../graph/races.ts'
import { canFindRaces, raceFindings, raceWords } from './race-findings.ts'
import type { Rule } from './rule.ts'

const unchecked: Finding = {
  rule: 'buffer-race',
  severity: 'note',
  message: 'So many commands share parts of the same memory that only the nearest pairs were checked for races.',
  fix: 'Record a shorter run to have every pair checked.',
  count: 1,
  commands: [],
  costNs: 0,
}

/** Two commands touch the same device memory, one writes, and nothing orders them. */
export const bufferRace: Rule = (context) => {
  const findings = raceFindings(context, 'buffer-race', (race) =>
    raceWords(race, race.hazard === 'write after read' ? '; or write to a second buffer' : ''),
  )
  const { trace, graph } = context
  return canFindRaces(trace) && !racesOf(trace, graph).complete ? [...findings, unchecked] : findings
}
