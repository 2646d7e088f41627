import type { Finding, RuleName, Severity } from '../../../run/summary.ts'
import { writesForCertain } from '../../graph/hazards.ts'
import { baseOf } from '../../graph/footprints.ts'
import { isVolatile, takesAs } from '../../races/kernel-evidence.ts'
import { Excuse } from '../../races/race-judge.ts'
import type { Races } from '../../races/races.ts'
import type { Segment } from '../../segments/model.ts'
import { placeIds } from '../../../trace/places.ts'
import { runId } from '../../../trace/ids.ts'
import { Access, MemoryType, none, type Trace } from '../../../trace/model.ts'
import { formatBytes, formatCount } from '../../../units.ts'
import {
  describeCommand,
  describeMemory,
  describeQueue,
  describeThread,
  nameCommand,
  sentence,
} from '../../../trace/describe.ts'
import type { Check } from './rule.ts'
import { Tally, type Words } from './tally.ts'

/** One race in words, for the rule that reports it. */
export interface RaceText {
  readonly excuse: number
  readonly first: number
  readonly second: number
  /** Such as `write #4 (queue 0) writes "a" (all 4 MiB), which kernel "k" #3 (queue 1) reads`. */
  readonly conflict: string
  /** Such as `write after read`. */
  readonly hazard: string
  /** The wait, and perhaps the flush, that would order them. */
  readonly edge: string
  readonly ranTogether: string
  /** Set when two kernels seem to signal through the memory: the one that may be spinning on it, then the other. */
  readonly signal?: readonly [string, string]
}

type RaceWords = (race: RaceText) => Pick<Finding, 'message' | 'fix'>
type RaceTally = Tally<Words & { readonly ranTogether: boolean }>

/** One finding for each two places in the program that race under `rule`. */
export function raceCheck(rule: RuleName, words: RaceWords): Check {
  const tally: RaceTally = new Tally()
  return { add: (segment, races) => tallyRaces(tally, segment, races, rule, words), result: () => tally.findings() }
}

function tallyRaces(tally: RaceTally, segment: Segment, races: Races, rule: RuleName, words: RaceWords): void {
  const { trace, graph } = segment
  const { earlier, later, excuse, length } = races
  if (length === 0) return
  const { commandOf } = graph.footprints
  const { name, call } = trace.commands
  const { site } = trace.calls
  const { memory } = trace.accesses
  const { root, type } = trace.memories
  const placeOfSite = placeIds(trace)
  const placeOf = (command: number) => name[command] * 8191 + (placeOfSite[site[call[command]]] ?? none)
  const ruleOf = (race: number): RuleName => {
    if (excuse[race] === Excuse.polled) return 'polling-only'
    // Two buffers can only share bytes by lying in the same host memory.
    const owner = root[memory[earlier[race]]]
    return type[owner] === MemoryType.host || owner !== root[memory[later[race]]] ? 'host-memory-race' : 'buffer-race'
  }
  const together = (race: number) => ranTogether(trace, commandOf[earlier[race]], commandOf[later[race]])
  const example = (race: number) => {
    const text = describeRace(segment, earlier[race], later[race], excuse[race])
    const shown = [text.first, text.second].map((command) => runId(trace, 'commands', command))
    return { rule, severity: severityOf(excuse[race]), ...words(text), shown, ranTogether: together(race) }
  }
  for (let race = 0; race < length; race++) {
    if (ruleOf(race) !== rule) continue
    const first = commandOf[earlier[race]]
    const second = commandOf[later[race]]
    // A hash, and a small one, since a map is slow on keys beyond 30 bits. Notes are hints: one of each kind will do.
    const places = (Math.imul(placeOf(first), 0x9e3779b1) + placeOf(second)) >>> 2
    const problem = tally.problem(excuse[race], excuse[race] >= Excuse.otherBytes ? 0 : places, () => example(race))
    problem.add(trace, first, second)
    if (!problem.example.ranTogether && together(race)) problem.example = example(race)
  }
}

function severityOf(excuse: number): Severity {
  if (excuse === Excuse.none) return 'error'
  return excuse < Excuse.otherBytes ? 'warning' : 'note'
}

function ranTogether({ commands }: Trace, first: number, second: number): boolean {
  return commands.startNs[first] < commands.endNs[second] && commands.startNs[second] < commands.endNs[first]
}

function describeOutcome(trace: Trace, first: number, second: number): string {
  const { startNs, queue } = trace.commands
  if (Number.isNaN(startNs[first] + startNs[second])) return 'the timestamps do not tell whether they ran together'
  const devices = [first, second].map((command) => trace.queues[queue[command]].device)
  if (devices[0] !== devices[1] && !devices.every((device) => trace.devices[device].clock.joined)) {
    return "their devices' clocks do not tell whether they ran together"
  }
  if (ranTogether(trace, first, second)) return 'they did run together'
  return startNs[second] < startNs[first] ? 'they ran in the opposite order' : 'they did not run together this time'
}

function describeBytes(trace: Trace, earlier: number, later: number): string {
  const { memory, begin, end, stride } = trace.accesses
  const { type, root, offset, size } = trace.memories
  const shift = baseOf(trace, earlier) - baseOf(trace, later)
  const from = Math.max(begin[later], begin[earlier] + shift)
  const to = Math.min(end[later], end[earlier] + shift)
  const object = memory[later]
  const within = stride[earlier] !== none || stride[later] !== none ? 'a rectangle within ' : ''
  if (type[object] === MemoryType.host)
    return `${within}${formatBytes(to - from)} of host memory at 0x${from.toString(16)}`

  const name = describeMemory(trace, object)
  const range = `bytes ${formatCount(from - offset[object])} to ${formatCount(to - offset[object])}`
  const extent = !within && to - from >= size[object] ? `all ${formatBytes(to - from)}` : `${within}${range}`
  if (memory[earlier] === object) return `${name} (${extent})`
  const relation = root[memory[earlier]] === root[object] ? 'shared with' : 'in host memory shared with'
  const other = type[memory[earlier]] === MemoryType.host ? 'a transfer' : describeMemory(trace, memory[earlier])
  return `${name} (${extent}, ${relation} ${other})`
}

function describeRace({ trace, graph }: Segment, earlier: number, later: number, excuse: number): RaceText {
  const { mode } = trace.accesses
  const { queue, call } = trace.commands
  const [first, second] = [earlier, later].map((access) => graph.footprints.commandOf[access])
  const threads = [first, second].map((command) => trace.calls.thread[call[command]])
  const name = (command: number, thread: number) =>
    describeCommand(trace, command, { queue: true, memory: false }) +
    (threads[0] === threads[1] ? '' : ` from ${describeThread(trace, thread)}`)

  // A guessed write is spoken of only when the race rests on it.
  const certain = writesForCertain(mode[earlier]) || writesForCertain(mode[later])
  const writes = (access: number) => (certain ? writesForCertain(mode[access]) : (mode[access] & Access.write) !== 0)
  const verb = (access: number) => {
    if (writes(access)) return certain ? 'writes' : 'may write'
    return mode[access] & Access.guessed ? 'uses' : 'reads'
  }
  const isFlagTo = (access: number) =>
    takesAs(trace, graph.footprints.commandOf[access], trace.accesses.memory[access], isVolatile)
  const signals =
    excuse !== Excuse.selfOrdered &&
    mode[earlier] & mode[later] & Access.somewhere &&
    (isFlagTo(earlier) || isFlagTo(later))
  const laterSpins = isFlagTo(later) && (!isFlagTo(earlier) || !(mode[later] & Access.write))
  const [spinner, setter] = laterSpins ? [second, first] : [first, second]
  const flush = queue[first] === queue[second] ? '' : `, and call clFlush on ${describeQueue(trace, queue[first])}`
  return {
    excuse,
    first,
    second,
    conflict: `${name(second, threads[1])} ${verb(later)} ${describeBytes(trace, earlier, later)}, which ${name(first, threads[0])} ${verb(earlier)}`,
    hazard:
      excuse === Excuse.noWrite
        ? 'if either writes'
        : `${writes(later) ? 'write' : 'read'} after ${writes(earlier) ? 'write' : 'read'}`,
    edge: `put the event of ${nameCommand(trace, first)} in the wait list of ${nameCommand(trace, second)}${flush}`,
    ranTogether: describeOutcome(trace, first, second),
    signal: signals ? [nameCommand(trace, spinner), nameCommand(trace, setter)] : undefined,
  }
}

/** For each excuse: what would make the race harmless, and what to do in that case. */
const excuses: Readonly<Record<number, readonly [string, string]>> = {
  [Excuse.threads]: [
    "the program's own locks do",
    'A lock is enough only if the first thread waits for its command before it unlocks.',
  ],
  [Excuse.guessedWrite]: [
    'the kernel only reads that argument',
    'If the kernel only reads it, declare the argument const or create the buffer with CL_MEM_READ_ONLY.',
  ],
  [Excuse.fewItems]: [
    'the two kernels keep to different parts of it',
    'If their parts differ, give each a sub-buffer: OpenCL does not promise that two kernels can share one object.',
  ],
  [Excuse.otherBytes]: [
    'they work on different parts of the buffer, which a trace cannot show',
    'If their parts differ, nothing is needed; sub-buffers would make that plain to every driver.',
  ],
  [Excuse.noWrite]: [
    'both only read it, as seems likely',
    'If both only read it, declare the arguments const or create the buffer with CL_MEM_READ_ONLY.',
  ],
  [Excuse.selfOrdered]: [
    'the kernels order themselves, by atomics or a pipe',
    'If they are meant to run together, note that OpenCL never promises it.',
  ],
  [Excuse.unrecorded]: ['a call that was not recorded does', 'If an unrecorded call orders them, nothing is needed.'],
  [Excuse.threadLife]: [
    'a thread was started or joined between them, as seems likely',
    'If a thread is started or joined between them, nothing is needed.',
  ],
}

export function raceWords({ excuse, conflict, hazard, edge, ranTogether }: RaceText, otherFix = '') {
  const [condition, advice] = excuses[excuse] ?? []
  const fault = condition ? `: a race (${hazard}) unless ${condition}` : ` (${hazard})`
  return {
    message: sentence(`${conflict}, and nothing in OpenCL orders them${fault}; ${ranTogether}.`),
    fix: sentence(`${edge}${otherFix}.${advice ? ` ${advice}` : ''}`),
  }
}
