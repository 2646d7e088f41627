import type { Finding } from '../../../run/summary.ts'
import { firstObserved } from '../../graph/observed.ts'
import { excerptOf } from '../../segments/excerpt.ts'
import { ownsCommand, type Segment } from '../../segments/model.ts'
import { rowOf } from '../../../trace/ids.ts'
import { isWork, Kind, none, Role, Status } from '../../../trace/model.ts'
import { firstCommandSincePause } from '../../../trace/pauses.ts'
import { scan, type TraceSource } from '../../../trace/source.ts'
import { formatCount, plural } from '../../../units.ts'
import { describeCommand, describeQueue } from '../../../trace/describe.ts'
import type { Rule } from './rule.ts'
import { Problem } from './tally.ts'

/** The program exited by itself while the device still had work. Where a run was cut short, that is no news. */
export const unfinishedWork: Rule = ({ source, header, circumstances }) => {
  // A damaged recording also counts as failed, and lacks the last events' fate.
  const exited = circumstances.status === 'complete' || (circumstances.status === 'failed' && header.has.eventLifetimes)
  if (!exited || !header.has.synchronization || header.pauses?.some(({ resumed }) => !resumed)) return null
  /** A bit for each command of the run that no segment so far has shown to have finished. */
  let open: Uint8Array | undefined
  /** By queue: its commands up to this id have finished, also those that no segment carried. */
  const finishedUpTo = new Int32Array(header.queues.length).fill(none)

  function add(segment: Segment): void {
    const { trace, graph, own } = segment
    const { kind, status, queue } = trace.commands
    const ids = trace.ids.commands
    const isOpen = (command: number) => status[command] > Status.complete && isWork(kind[command])
    if (!open && !status.some((code, command) => code > Status.complete && isOpen(command))) return
    open ??= new Uint8Array((source.lengths.commands >> 3) + 1)
    const observedNs = firstObserved(trace, graph)
    for (let command = 0; command < own.endCommand; command++) {
      const id = ids[command]
      if (observedNs[command] < Infinity) {
        open[id >> 3] &= ~(1 << (id & 7))
        if (graph.inOrder[queue[command]]) finishedUpTo[queue[command]] = Math.max(finishedUpTo[queue[command]], id)
      } else if (ownsCommand(segment, command) && isOpen(command)) open[id >> 3] |= 1 << (id & 7)
    }
    const { role, target, exitNs } = trace.calls
    for (let call = own.firstCall; call < own.endCall; call++) {
      if (
        role[call] !== Role.finish ||
        target[call] === none ||
        trace.calls.status[call] !== 0 ||
        Number.isNaN(exitNs[call])
      )
        continue
      finishedUpTo[target[call]] = Math.max(finishedUpTo[target[call]], ids[own.firstCommand - 1] ?? none)
    }
  }
  const isUnfinished = (id: number, queue: number) =>
    (open![id >> 3] & (1 << (id & 7))) !== 0 && id > finishedUpTo[queue] && id >= firstCommandSincePause(header)
  return { add, result: () => (open ? findings(source, isUnfinished) : []) }
}

function findings(source: TraceSource, isUnfinished: (id: number, queue: number) => boolean): Finding[] {
  const problem = new Problem(none)
  const queues = new Set<number>()
  for (const { kind, queue, first } of scan(source, 'commands', ['kind', 'queue'])) {
    for (let row = 0; row < kind.length; row++) {
      if (!isUnfinished(first + row, queue[row])) continue
      problem.add(null, first + row)
      queues.add(queue[row])
      // Programs unmap on their way out, and lose nothing if that never runs.
      if (problem.example === none && kind[row] !== Kind.unmap) problem.example = first + row
    }
  }
  const id = problem.example
  if (id === none) return []

  const { trace } = excerptOf(source, { call: 0, command: id }, { call: 0, command: id + 1 })
  const first = rowOf(trace, 'commands', id)
  const share = `${formatCount(problem.count)} of its ${plural(source.lengths.commands, 'command')}`
  const place =
    queues.size === 1
      ? describeQueue(trace, trace.commands.queue[first])
      : `each of the ${queues.size} queues that hold them`
  return [
    problem.finding({
      rule: 'unfinished-work',
      severity: 'warning',
      message: `The program ended without waiting for ${share}, which ${problem.count === 1 ? 'was' : 'were'} never seen to finish, such as ${describeCommand(trace, first, { queue: true })}. The figures leave that work out, and so does any time that the program measured itself.`,
      fix: `Call clFinish on ${place} before the program stops its timer, frees host memory or exits. Releasing a queue only flushes it.`,
      shown: [id],
    }),
  ]
}
