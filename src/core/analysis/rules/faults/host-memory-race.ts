import { raceCheck, raceWords } from './race-findings.ts'
import type { Rule } from './rule.ts'

/** Two commands touch the same host memory, one writes, and nothing orders them. */
export const hostMemoryRace: Rule = () =>
  raceCheck('host-memory-race', (race) =>
    raceWords(race, race.hazard === 'read after write' ? '' : '; or give each its own host memory'),
  )
