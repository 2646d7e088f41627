import { ownsCommand, type Segment } from '../../segments/model.ts'
import { runId } from '../../../trace/ids.ts'
import { firstCommandSincePause } from '../../../trace/pauses.ts'
import { firstOf } from '../../../columns/table.ts'
import { hazardsIn, type HazardOf } from '../../graph/hazards.ts'
import { coversObject } from '../../graph/footprints.ts'
import { Hazard } from '../../graph/model.ts'
import { isFineGrained } from '../../races/race-judge.ts'
import { shareBytes } from '../../graph/rectangles.ts'
import { Access, Kind, MemoryType, none, type Trace } from '../../../trace/model.ts'
import { describeCommand, describeMemory, nameCommand, sentence } from '../../../trace/describe.ts'
import type { Rule } from './rule.ts'
import { Tally, uncheckedNote } from './tally.ts'

const Grade = { certain: 0, guessedWrite: 1, otherBytes: 2, innocent: 3 } as const

/** Of a buffer's open mappings, a use is held against this many: one is enough to report it. */
const mostCompared = 8

function gradeOf(trace: Trace, hazardOf: HazardOf, map: number, use: number): number {
  const { mode, memory } = trace.accesses
  const { offset, size, type } = trace.memories
  if (!((mode[map] | mode[use]) & Access.write)) return Grade.innocent
  // A mapping makes its whole object count as mapped, but not a sibling that lies beside it.
  const [mapped, used] = [memory[map], memory[use]]
  if (offset[mapped] >= offset[used] + size[used] || offset[used] >= offset[mapped] + size[mapped])
    return Grade.innocent
  // SVM is mapped by the region, not as one object.
  const meets = shareBytes(trace, map, use)
  if (!meets && type[mapped] === MemoryType.svm) return Grade.innocent
  const hazard = hazardOf(map, use)
  if (hazard & Hazard.guessed) return Grade.guessedWrite
  const sameBytes = coversObject(trace, map) || !(hazard & Hazard.partial)
  return sameBytes && meets ? Grade.certain : Grade.otherBytes
}

/** Whether the device leaves the bytes alone: there are none, they are freed, or they are a transfer's host side. */
function isNoUse({ accesses, commands, memories }: Trace, command: number, access: number): boolean {
  const kind = commands.kind[command]
  if (accesses.begin[access] === accesses.end[access]) return true
  if (memories.type[accesses.memory[access]] !== MemoryType.svm) return false
  // Reading or writing a buffer notes that first and the host pointer second. An SVM copy has no buffer.
  const first = memories.type[accesses.memory[firstOf(commands.accessesEnd, command)]]
  return kind === Kind.other || (kind !== Kind.kernel && (first === MemoryType.buffer || first === MemoryType.image))
}

/** A command used memory between its map and its unmap, against the rights that the map gave the host. */
export const mappedBufferUse: Rule = ({ header }) => {
  if (!header.has.buffers) return null
  const tally = new Tally()
  let complete = true
  return {
    add(segment) {
      tallyUses(tally, segment)
      complete &&= !segment.leftOut.maps
    },
    result: () => (complete ? tally.findings() : [...tally.findings(), unchecked]),
  }
}

const unchecked = uncheckedNote(
  'mapped-buffer-use',
  'So many mappings were open at once that uses of memory were checked against only the oldest and the newest.',
  'Unmap each mapping once the host is done with it, or record a shorter run.',
)

function tallyUses(tally: Tally, segment: Segment): void {
  const { trace, graph } = segment
  const { kind, accessesEnd, detail, name, status } = trace.commands
  if (!kind.includes(Kind.map)) return
  const { mode, memory } = trace.accesses
  const { root, type } = trace.memories
  const hazardOf = hazardsIn(trace, graph.footprints)
  /** By root: the accesses of its open maps, by command. */
  const open: (Map<number, number> | undefined)[] = Array.from({ length: root.length })

  function judge(command: number, use: number, maps: Map<number, number>): void {
    let worst = { map: none, use, grade: Grade.innocent as number }
    let compared = 0
    // The program may have unmapped it in a pause.
    const firstId = firstCommandSincePause(trace, runId(trace, 'commands', command))
    for (const [mapper, map] of maps) {
      if (runId(trace, 'commands', mapper) < firstId) continue
      const grade = gradeOf(trace, hazardOf, map, use)
      if (grade < worst.grade) worst = { map, use, grade }
      if (grade === Grade.certain || ++compared === mostCompared) break
    }
    if (worst.map === none) return
    const mapping = graph.footprints.commandOf[worst.map]
    const severity = worst.grade === Grade.certain && trace.has.everyCall ? 'error' : 'warning'
    tally
      .problem(worst.grade, name[command], () => ({
        rule: 'mapped-buffer-use',
        severity,
        ...words(trace, worst, mapping, command),
      }))
      .add(trace, mapping, command)
  }

  for (const command of graph.order) {
    if (command >= graph.commandCount || status[command] < 0) continue
    for (let access = firstOf(accessesEnd, command); access < accessesEnd[command]; access++) {
      const object = root[memory[access]]
      if (type[object] === MemoryType.host || isFineGrained(trace, object)) continue
      if (mode[access] & Access.map) (open[object] ??= new Map()).set(command, access)
      else if (mode[access] & Access.unmap) open[object]?.delete(detail[command])
      else if (open[object]?.size && ownsCommand(segment, command) && !isNoUse(trace, command, access))
        judge(command, access, open[object])
    }
  }
}

function words(
  trace: Trace,
  { map, use, grade }: Record<'map' | 'use' | 'grade', number>,
  mapper: number,
  user: number,
) {
  const { mode, memory } = trace.accesses
  const forWriting = mode[map] & Access.write
  let verb = mode[use] & Access.write ? 'writes' : 'reads'
  if (mode[use] & Access.guessed) verb = forWriting ? 'uses' : 'may write'
  const mapped = memory[map] === memory[use] ? 'it' : describeMemory(trace, memory[map])
  const remarks = [
    '',
    ', unless the kernel only reads that argument',
    '; their bytes may differ, but the whole object counts as mapped',
  ]
  const otherFixes = [
    '',
    ' If the kernel only reads the buffer, declare the argument const.',
    ' To map one part while the device works on another, use separate buffers or disjoint sub-buffers.',
  ]
  return {
    message: sentence(
      `${describeCommand(trace, user, { memory: false })} ${verb} ${describeMemory(trace, memory[use])} while ${describeCommand(trace, mapper, { memory: false })} still has ${mapped} mapped for ${forWriting ? 'writing' : 'reading'}${remarks[grade]}.`,
    ),
    fix: `Enqueue the unmap first, and make ${nameCommand(trace, user)} follow it, in the same in-order queue or by its event.${otherFixes[grade]}`,
  }
}
