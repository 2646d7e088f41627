import type { Finding } from '../../../run/summary.ts'
import { valueAt } from '../../../trace/pick.ts'
import { contentsOf } from '../../../trace/replays.ts'
import { columnNames, scan, type TraceSource } from '../../../trace/source.ts'
import { canFindRaces, RaceSearch } from '../../races/races.ts'
import { segmentsOf } from '../../segments/segments.ts'
import { raceCheck, raceWords, type RaceText } from './race-findings.ts'
import type { Rule } from './rule.ts'
import { uncheckedNote } from './tally.ts'

/** Each costs a search of its own. */
const mostSearched = 4096
const mostFindings = 12

const unchecked = uncheckedNote(
  'buffer-race',
  'The program replays so many different command buffers on out-of-order queues that not all were checked for races within them.',
  'Record a shorter run to have every one checked.',
)

/** Two commands of one command buffer conflict, and no sync point or barrier orders them. */
export const commandBufferRace: Rule = ({ source, header }) =>
  source.lengths.replays > 0 && canFindRaces(header) ? { add() {}, result: () => racesWithin(source) } : null

function racesWithin(source: TraceSource): Finding[] {
  /** A bit for each row of `recorded` at which a buffer that has been looked at begins. */
  const seen = new Uint8Array((source.lengths.recorded >> 3) + 1)
  const searched = new Set<string>()
  const findings: Finding[] = []
  for (const { command, firstRecorded, endRecorded, first, length } of scan(
    source,
    'replays',
    columnNames('replays'),
  )) {
    for (let row = 0; row < length && findings.length < mostFindings; row++) {
      const start = firstRecorded[row]
      if (endRecorded[row] - start < 2 || seen[start >> 3] & (1 << (start & 7))) continue
      if (valueAt(source, 'commands', 'status', command[row]) < 0) continue
      seen[start >> 3] |= 1 << (start & 7)
      if (source.header.queues[valueAt(source, 'commands', 'queue', command[row])].order !== 'out-of-order') continue
      const contents = contentsOf(source, first + row)
      const key = shapeOf(contents)
      if (searched.has(key)) continue
      if (searched.size === mostSearched) return [...findings, unchecked]
      searched.add(key)
      findings.push(...search(contents, command[row]))
    }
  }
  return findings
}

/** A program may record the same commands anew in every iteration. */
function shapeOf(contents: TraceSource): string {
  const { commands, waits, accesses } = contents.lengths
  const tables = [
    contents.load('commands', ['name', 'waitsEnd', 'accessesEnd'], 0, commands),
    contents.load('waits', ['event'], 0, waits),
    contents.load('accesses', ['mode', 'memory', 'begin', 'end'], 0, accesses),
  ]
  return tables.map((table) => Object.values(table).join(';')).join('/')
}

function search(contents: TraceSource, replay: number): Finding[] {
  const words = (race: RaceText) =>
    raceWords({
      ...race,
      conflict: `within command buffer #${replay}, whose own commands are numbered from 0, ${race.conflict}`,
      edge: `put the sync point of its command #${race.first} in the wait list of #${race.second}, or record a barrier between them`,
      ranTogether: 'the driver times only the whole replay',
    })
  const checks = [raceCheck('buffer-race', words), raceCheck('host-memory-race', words)]
  const races = new RaceSearch(contents)
  let complete = true
  for (const segment of segmentsOf(contents)) {
    const found = races.in(segment)
    complete &&= found.complete
    for (const check of checks) check.add(segment, found)
  }
  const findings = checks.flatMap((check) => check.result()).map((finding) => ({ ...finding, commands: [replay] }))
  return complete ? findings : [...findings, unchecked]
}
