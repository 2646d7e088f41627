import { firstOf } from '../../../columns/table.ts'
import type { Severity } from '../../../run/summary.ts'
import { describeCommand, describeMemory, sentence } from '../../../trace/describe.ts'
import { runId } from '../../../trace/ids.ts'
import { readLaunch, type Launch } from '../../../trace/launch.ts'
import { Access, Kind, MemoryType, none, type Trace } from '../../../trace/model.ts'
import type { Segment } from '../../segments/model.ts'
import type { Rule } from './rule.ts'
import { Tally, type Words } from './tally.ts'

const severities: readonly Severity[] = ['error', 'warning', 'note']
const [error, warning, note] = severities.keys()

interface MemoryArgument {
  readonly name: string
  readonly memory: number
  /** By the parameter's declaration. */
  readonly declared: string | undefined
  /** Its row of `accesses`, which also allows for the memory's flags. */
  readonly access: number
}

interface Alias {
  readonly grade: number
  readonly first: MemoryArgument
  readonly second: MemoryArgument
}

/** One launch got the same bytes in two arguments, in a way that OpenCL leaves undefined. One buffer twice is legal. */
export const aliasedArguments: Rule = ({ header }) => {
  if (!header.has.buffers) return null
  const tally = new Tally()
  return { add: (segment) => tallyAliases(tally, segment), result: () => tally.findings() }
}

const isImageOrPipe = (type: number) => type === MemoryType.image || type === MemoryType.pipe

function tallyAliases(tally: Tally, { trace, own }: Segment): void {
  const { commands, accesses, memories } = trace
  const canAlias = new Uint8Array(memories.length)
  memories.root.forEach((root, memory) => {
    if (memories.type[root] === MemoryType.svm) return
    if (root !== memory || isImageOrPipe(memories.type[memory])) canAlias[root] = 1
  })
  if (!canAlias.includes(1)) return
  const lastUser = new Int32Array(memories.length).fill(none)
  const byLaunch = new Map<number, Alias | undefined>()
  for (let command = own.firstCommand; command < own.endCommand; command++) {
    const launch = commands.detail[command]
    if (commands.kind[command] !== Kind.kernel || launch === none) continue
    let repeats = false
    for (let access = firstOf(commands.accessesEnd, command); access < commands.accessesEnd[command]; access++) {
      const root = memories.root[accesses.memory[access]]
      if (canAlias[root] && lastUser[root] === command) repeats = true
      lastUser[root] = command
    }
    if (!repeats) continue
    if (!byLaunch.has(launch)) byLaunch.set(launch, gravestAlias(trace, command, readLaunch(trace, launch)))
    const alias = byLaunch.get(launch)
    if (alias)
      tally.problem(alias.grade, commands.name[command], () => words(trace, command, alias)).add(trace, command)
  }
}

function gravestAlias(trace: Trace, command: number, launch: Launch): Alias | undefined {
  const { accessesEnd } = trace.commands
  const firstAccess = firstOf(accessesEnd, command)
  const used = trace.accesses.memory.subarray(firstAccess, accessesEnd[command])
  const given: MemoryArgument[] = []
  let gravest: Alias | undefined
  // The accesses are in the order of the arguments.
  let place = none
  launch.arguments.forEach((argument, index) => {
    const next = argument.type === 'memory' ? used.indexOf(argument.memory, place + 1) : none
    if (next === none) return
    place = next
    const parameter = launch.signature.parameters[index]
    const name = parameter?.name ? `"${parameter.name}"` : String(index)
    const second = { name, memory: used[place], declared: parameter?.access, access: firstAccess + place }
    for (const first of given) {
      const grade = gradeOf(trace, first, second)
      if (grade < (gravest?.grade ?? Infinity)) gravest = { grade, first, second }
    }
    given.push(second)
  })
  return gravest
}

/** Infinity if the two may be passed together. */
function gradeOf({ memories, accesses }: Trace, a: MemoryArgument, b: MemoryArgument): number {
  if (a.memory === b.memory) {
    const declared = [a.declared, b.declared]
    const readAndWritten = declared.includes('read') && declared.includes('write')
    return readAndWritten && isImageOrPipe(memories.type[a.memory]) ? error : Infinity
  }
  const { begin, end, mode, stride } = accesses
  const root = memories.root[a.memory]
  if (root !== memories.root[b.memory] || memories.type[root] === MemoryType.svm) return Infinity
  if (begin[a.access] >= end[b.access] || begin[b.access] >= end[a.access]) return Infinity
  const writes = [mode[a.access], mode[b.access]].filter((one) => one & Access.write)
  if (writes.length === 0) return Infinity
  // Two images with padded rows may lie between each other.
  const mayInterleave = stride[a.access] !== none && stride[b.access] !== none
  return mayInterleave || writes.every((one) => one & Access.guessed) ? note : warning
}

function words(trace: Trace, command: number, { grade, first, second }: Alias): Words {
  const kernel = describeCommand(trace, command)
  const [one, other] = [first, second].map(({ memory }) => describeMemory(trace, memory))
  const [reader, writer] = first.declared === 'read' ? [first, second] : [second, first]
  const isPipe = trace.memories.type[first.memory] === MemoryType.pipe
  const said =
    grade === error
      ? {
          message: `${kernel} has ${one} both as its read_only argument ${reader.name} and as its write_only argument ${writer.name}, which OpenCL leaves undefined.`,
          fix: isPipe
            ? 'Write to a second pipe.'
            : 'Write to a second image, and swap the two between launches. If each work-item touches only its own pixel, one read_write argument will do.',
        }
      : {
          message: `${kernel} has ${one} as its argument ${first.name} and ${other} as its argument ${second.name}. They ${grade === note ? 'may share bytes that it writes' : 'share bytes, and it writes one of them'}, which OpenCL leaves undefined for two memory objects.`,
          fix: 'Pass one object with offsets, or objects that do not overlap. Declare const what the kernel only reads.',
        }
  return {
    rule: 'aliased-arguments',
    severity: severities[grade],
    message: sentence(said.message),
    fix: said.fix,
    shown: [runId(trace, 'commands', command)],
  }
}
