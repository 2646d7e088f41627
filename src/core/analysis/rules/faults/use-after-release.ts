import { firstOf } from '../../../columns/table.ts'
import type { Severity } from '../../../run/summary.ts'
import { describeCall, describeCommand, describeMemory, nameCommand, sentence } from '../../../trace/describe.ts'
import { rowOf, runId } from '../../../trace/ids.ts'
import { readLaunch } from '../../../trace/launch.ts'
import { CommandFlag, Kind, MemoryType, none, Role, type Trace } from '../../../trace/model.ts'
import { scan, type TraceSource } from '../../../trace/source.ts'
import { firstObserved } from '../../graph/observed.ts'
import { isFineGrained } from '../../races/race-judge.ts'
import { excerptWith } from '../../segments/excerpt.ts'
import type { Segment } from '../../segments/model.ts'
import { releasedObjectFindings } from './released-objects.ts'
import type { Rule } from './rule.ts'
import { Tally, type Words } from './tally.ts'

const severities: readonly Severity[] = ['error', 'warning', 'note']
const [error, warning, note] = severities.keys()

/** Memory was freed before its commands had finished, or a command or call was given something that was already released. */
export const useAfterRelease: Rule = ({ source, header }) => {
  if (!header.has.buffers || !header.has.synchronization) return null
  const early = new Tally()
  const events = new Tally()
  const late = new LateUses(source)
  return {
    add(segment) {
      tallyEarlyFrees(early, segment)
      if (source.lengths.waits > 0 && header.has.everyCall) tallyReleasedEvents(events, segment)
      if (header.has.memoryLifetimes) late.add(segment)
    },
    result: () => [
      ...early.findings(),
      ...late.tally.findings(),
      ...releasedObjectFindings(source),
      ...events.findings(),
    ],
  }
}

const callName = ({ strings, calls }: Trace, call: number) => strings[calls.name[call]]
const isReplay = (trace: Trace, command: number) =>
  callName(trace, trace.commands.call[command]) === 'clEnqueueCommandBufferKHR'

/** Such as `argument "out"`. Null if the command is no launch, or only may reach the memory through a stored pointer. */
function argumentHolding(trace: Trace, command: number, memory: number): string | null {
  const { kind, detail } = trace.commands
  if (kind[command] !== Kind.kernel || detail[command] === none) return null
  const launch = readLaunch(trace, detail[command])
  const index = launch.arguments.findIndex((argument) => argument.type === 'memory' && argument.memory === memory)
  if (index === none) return null
  const name = launch.signature.parameters[index]?.name
  return `argument ${name ? `"${name}"` : index}`
}

const certainlyUses = (trace: Trace, command: number, memory: number) =>
  trace.commands.kind[command] !== Kind.kernel || argumentHolding(trace, command, memory) !== null

/** By memory: the own call that frees it without waiting. Null if there is none. */
function freesIn({ trace, own }: Segment): Int32Array | null {
  const { role, target } = trace.calls
  let frees: Int32Array | null = null
  let call = role.indexOf(Role.free, own.firstCall)
  for (; call !== none && call < own.endCall; call = role.indexOf(Role.free, call + 1)) {
    if (target[call] === none || callName(trace, call) === 'clMemBlockingFreeINTEL') continue
    frees ??= new Int32Array(trace.memories.length).fill(none)
    frees[target[call]] = call
  }
  return frees
}

function tallyEarlyFrees(tally: Tally, segment: Segment): void {
  const frees = freesIn(segment)
  if (!frees) return
  const { trace, graph, own, span } = segment
  const { commands, accesses, memories, calls } = trace
  const observedNs = firstObserved(trace, graph)
  const unclearFromNs = graph.incomplete.reduce((first, node) => Math.min(first, observedNs[node]), Infinity)
  /** By free: its gravest pending user, and of those the latest. An unmap tells the user least. */
  const pending = new Map<number, { command: number; grade: number }>()
  for (let command = 0, access = 0; command < own.endCommand; access = commands.accessesEnd[command++]) {
    for (; access < commands.accessesEnd[command]; access++) {
      const root = memories.root[accesses.memory[access]]
      const free = frees[root]
      if (free === none || observedNs[command] <= calls.enterNs[free]) continue
      if (commands.call[command] > free || commands.status[command] < 0) continue
      const freeId = runId(trace, 'calls', free)
      const pause = trace.pauses?.findLast(({ nextCall }) => nextCall <= freeId)
      if (pause && runId(trace, 'commands', command) < pause.nextCommand) continue

      const mayHaveWaited = command < span.from.command && unclearFromNs <= calls.enterNs[free]
      // Through fine-grained memory a kernel can tell the host that it is done with it.
      const maySignal = commands.kind[command] === Kind.kernel && isFineGrained(trace, root)
      let grade = maySignal || !certainlyUses(trace, command, accesses.memory[access]) ? warning : error
      if (mayHaveWaited || !trace.has.everyCall) grade = note
      const before = pending.get(free)
      if (!before || grade < before.grade || (grade === before.grade && commands.kind[command] !== Kind.unmap))
        pending.set(free, { command, grade })
    }
  }
  for (const [free, { command, grade }] of [...pending].sort(([a], [b]) => a - b)) {
    const problem = tally.problem(grade, calls.site[free], () => earlyFreeWords(trace, free, command, grade))
    problem.add(trace, command)
    problem.occursIn(trace, free)
  }
}

function earlyFreeWords(trace: Trace, free: number, command: number, grade: number): Words {
  const memory = describeMemory(trace, trace.calls.target[free])
  const user = describeCommand(trace, command, { queue: true, memory: false })
  const instead = callName(trace, free) === 'clSVMFree' ? 'clEnqueueSVMFree' : 'clMemBlockingFreeINTEL'
  const doubt = grade === note ? ' A wait that is not in the recording may have come first.' : ''
  return {
    rule: 'use-after-release',
    severity: severities[grade],
    message: `${describeCall(trace, free)} frees ${memory} while ${user} ${grade === error ? 'still needs' : 'may still need'} it: nothing had waited for that command, and the free does not.${doubt}`,
    fix: `Wait for ${nameCommand(trace, command)} first, with clFinish or clWaitForEvents, or free the memory with ${instead}.`,
    shown: [runId(trace, 'commands', command)],
  }
}

/** No error, since the event lives on until its command has finished, and the program may know that it has not. */
function tallyReleasedEvents(tally: Tally, { trace, own }: Segment): void {
  const { flags, name } = trace.commands
  const words = (command: number): Words => ({
    rule: 'use-after-release',
    severity: 'warning',
    message: sentence(
      `${describeCommand(trace, command, { queue: true })} has an event in its wait list that the program had already released. The driver may delete that event as soon as it has completed.`,
    ),
    fix: 'Call clReleaseEvent only after the last enqueue that waits for the event.',
    shown: [runId(trace, 'commands', command)],
  })
  for (let command = own.firstCommand; command < own.endCommand; command++) {
    if (flags[command] & CommandFlag.waitsForReleased)
      tally.problem(0, name[command], words.bind(null, command)).add(trace, command)
  }
}

/** Commands that were enqueued after the last release of a memory that they use. */
class LateUses {
  readonly tally = new Tally()
  readonly #source: TraceSource
  #lastChildReleases: Map<number, number> | undefined

  constructor(source: TraceSource) {
    this.#source = source
  }

  add({ trace, own }: Segment): void {
    const { commands, accesses, memories, ids } = trace
    const { releasedAfter, root, type } = memories
    const lastCall = ids.calls[commands.call[own.endCommand - 1]]
    const isGoneAt = (memory: number, call: number) => releasedAfter[memory] !== 0 && call >= releasedAfter[memory] - 1
    if (!releasedAfter.some((_, memory) => isGoneAt(memory, lastCall))) return
    let access = firstOf(commands.accessesEnd, own.firstCommand)
    for (let command = own.firstCommand; command < own.endCommand; access = commands.accessesEnd[command++]) {
      const call = ids.calls[commands.call[command]]
      for (; access < commands.accessesEnd[command]; access++) {
        const named = accesses.memory[access]
        // A buffer outlives its release for its sub-buffers, but SVM does not for a buffer that was made over it.
        const memory = type[root[named]] === MemoryType.svm && isGoneAt(root[named], call) ? root[named] : named
        if (!isGoneAt(memory, call)) continue
        // A command buffer holds its memory objects.
        const isHeld = () => isReplay(trace, command) || this.#hasChildAt(ids.memories[memory], call)
        if (type[memory] !== MemoryType.svm && isHeld()) continue
        this.#count(trace, command, named, memory)
        break
      }
    }
  }

  #count(trace: Trace, command: number, named: number, memory: number): void {
    const release = trace.memories.releasedAfter[memory] - 2
    const inPause = trace.pauses?.some(({ nextCall }) => nextCall === release + 1) ?? false
    // An enqueued free happens later, and its callback may keep the memory.
    const isEnqueued = () => this.#source.load('calls', ['role'], release, release + 1).role[0] === Role.enqueue
    const mayBeLater = trace.memories.type[memory] === MemoryType.svm && !inPause && isEnqueued()
    let grade = mayBeLater || !certainlyUses(trace, command, named) ? warning : error
    // An unrecorded call may have made a new object with the same handle.
    if (!trace.has.everyCall) grade = note
    const words = (): Words => {
      const calls = inPause ? null : excerptWith(this.#source, { calls: [release] })
      const by = calls ? describeCall(calls, rowOf(calls, 'calls', release)) : 'a call during a pause'
      const argument = argumentHolding(trace, command, named)
      const user = describeCommand(trace, command, { queue: true, memory: false })
      const uses = argument ? `has, as its ${argument},` : grade === error ? 'uses' : 'may use'
      return {
        rule: 'use-after-release',
        severity: severities[grade],
        message: sentence(`${user} ${uses} ${describeMemory(trace, memory)}, which ${by} had already released.`),
        fix: `Release it only after the last command that uses it ${trace.memories.type[memory] === MemoryType.svm ? 'has finished' : 'has been enqueued'}${argument ? ', or set the argument again: a kernel does not keep its arguments alive' : ''}.`,
        shown: [runId(trace, 'commands', command)],
      }
    }
    this.tally.problem(grade, trace.commands.name[command], words).add(trace, command)
  }

  /** A sub-buffer or image keeps its parent alive, and the program can ask it for that parent. */
  #hasChildAt(memoryId: number, call: number): boolean {
    if (!this.#lastChildReleases) {
      const last = (this.#lastChildReleases = new Map<number, number>())
      for (const { root, releasedAfter, first } of scan(this.#source, 'memories', ['root', 'releasedAfter'])) {
        root.forEach((parent, row) => {
          if (parent !== first + row) last.set(parent, Math.max(last.get(parent) ?? 0, releasedAfter[row] || Infinity))
        })
      }
    }
    return call < (this.#lastChildReleases.get(memoryId) ?? 0) - 1
  }
}
