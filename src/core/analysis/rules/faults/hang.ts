import type { Finding } from '../../../run/summary.ts'
import { firstOf } from '../../../columns/table.ts'
import { findBlockages, type Blockage } from '../../graph/blockage.ts'
import { nodeOfEvent } from '../../graph/precedence.ts'
import { lastSegment, type Segment } from '../../segments/segments.ts'
import type { TraceSource } from '../../../trace/source.ts'
import type { RunStatus } from '../../../run/model.ts'
import { runId } from '../../../trace/ids.ts'
import type { Graph } from '../../graph/model.ts'
import { Access, CommandFlag, Kind, none, Role, Status, type Trace } from '../../../trace/model.ts'
import { commandsAreMissing } from '../../../trace/gaps.ts'
import { siteName } from '../../../trace/names.ts'
import { formatNs, plural } from '../../../units.ts'
import {
  describeCall,
  describeCommand,
  describeMemory,
  describeQueue,
  describeThread,
  nameCommand,
  sentence,
} from '../../../trace/describe.ts'
import { maxEvidence, type Rule } from './rule.ts'
import { forkFix } from './used-after-fork.ts'

/** A host that has waited this long with no progress is taken to hang. */
export const hangAfterNs = 10e9
/** A run that was stopped sooner than this after its last progress was only busy. */
const busyBelowNs = 0.2e9
const mostLinksTold = 4
const doings: Partial<Record<number, string>> = {
  [Role.poll]: 'was polling with',
  [Role.setCallback]: 'had a callback pending from',
}

/** Why the host of a live recording is stuck, or null if no thread is in a call. */
export function explainHang(source: TraceSource): Finding | null {
  const segment = lastSegment(source)
  const blockages = findBlockages(segment.trace, segment.graph)
  return blockages.length === 0 ? null : { ...describeHang(segment, blockages), severity: 'error' }
}

/** The chain from the thread that was blocked when the run ended to what never finished. */
export const hang: Rule = ({ header, circumstances: { status } }) => {
  if (status === 'complete' || !header.has.synchronization) return null
  const findings: Finding[] = []
  return { add: (segment) => segment.isLast && findings.push(...hangIn(segment, status)), result: () => findings }
}

function hangIn(segment: Segment, status: RunStatus): Finding[] {
  const blockages = findBlockages(segment.trace, segment.graph)
  if (blockages.length === 0) return []
  const { call, root, stalledNs } = blockages[0]
  const stopped = status === 'timed-out' || status === 'cancelled'
  // Outside OpenCL, the host may be busy with something other than waiting for the callback.
  if (segment.trace.calls.role[call] === Role.setCallback)
    return stopped && stalledNs >= busyBelowNs ? [{ ...describeHang(segment, blockages), severity: 'warning' }] : []
  // A kernel that crashes a CPU device's process also leaves the host in its wait.
  const stuck =
    root === 'user-event' ? status === 'interrupted' || stalledNs >= busyBelowNs : stopped && stalledNs >= busyBelowNs
  if (stalledNs < hangAfterNs && !stuck) return []
  const sure = stalledNs >= hangAfterNs || status === 'timed-out' || root === 'user-event'
  return [{ ...describeHang(segment, blockages), severity: sure ? 'error' : 'warning' }]
}

function describeHang({ trace, graph, leftOut }: Segment, blockages: readonly Blockage[]): Omit<Finding, 'severity'> {
  const blockage = blockages[0]
  const { call, chain, sinceNs, behind } = blockage
  const who = trace.threads.length > 1 ? describeThread(trace, trace.calls.thread[call]) : 'the host'
  const doing = doings[trace.calls.role[call]] ?? 'was blocked in'
  const time = trace.endNs > sinceNs ? ` for ${formatNs(trace.endNs - sinceNs)}` : ''
  const { cause, fix, others = [] } = describeRoot(trace, graph, blockage)
  const { process } = trace.threads[trace.calls.thread[call]]
  const isForked = trace.processes[process].forkedFrom !== undefined && ['unfinished', 'driver'].includes(blockage.root)
  const callback = describeCallback(trace, graph, blockage)
  const waiting =
    behind > 0
      ? `; ${leftOut.unfinished ? 'at least ' : ''}${plural(behind, 'command waits', 'commands wait')} behind it`
      : ''
  const threads =
    blockages.length > 1 ? `; ${plural(blockages.length - 1, 'other thread is', 'other threads are')} blocked too` : ''
  const commands = new Set([...chain.toReversed().filter((node) => node < graph.commandCount), ...others])
  return {
    rule: 'hang',
    message: sentence(
      `${who} ${doing} ${describeCall(trace, call)}${time}${describeChain(trace, graph, chain)}${cause}${waiting}${threads}.${callback?.message ?? ''}${isForked ? describeFork(trace, chain) : ''}`,
    ),
    fix: isForked ? forkFix : (callback?.fix ?? fix),
    count: blockages.length,
    commands: [...commands].slice(0, maxEvidence).map((command) => runId(trace, 'commands', command)),
    costNs: blockage.stalledNs,
  }
}

function describeFork({ commands, queues }: Trace, chain: readonly number[]): string {
  return chain.some((node) => queues[commands.queue[node]]?.order === 'unknown')
    ? " The queue came from before a fork, which the driver's threads do not survive."
    : " The process is a fork of one that had already used OpenCL, and the driver's threads do not survive that."
}

/** What a callback that has not run, or has not returned, may have to do with it. */
function describeCallback(trace: Trace, graph: Graph, { callback, chain }: Blockage) {
  if (!callback) return null
  if (trace.calls.role[callback.call] === Role.callback) {
    const event = describeNode(trace, graph, nodeOfEvent(graph.commandCount, trace.calls.target[callback.call]))
    return {
      message: ` The callback of ${event} has not returned, and may be holding up the driver's thread.`,
      fix: 'Return from a callback at once: hand slow work, locks and blocking OpenCL calls to a thread of your own.',
    }
  }
  const pending = ` The callback from ${describeCall(trace, callback.call)} has not run: it is pending`
  const links = describeChain(trace, graph, callback.chain)
  if (callback.chain.at(-1) === chain.at(-1)) {
    return {
      message: `${pending}${links}.`,
      fix: 'If that callback is meant to set the user event, each waits for the other: set it elsewhere. Otherwise call clSetUserEventStatus on every path.',
    }
  }
  const { cause, fix } = describeRoot(trace, graph, callback)
  return {
    message: `${pending}${links}${cause}.`,
    fix: `If that callback is what sets the user event, let it run. ${fix}`,
  }
}

function describeNode(trace: Trace, graph: Graph, node: number): string {
  if (node < graph.commandCount) return describeCommand(trace, node, { queue: true })
  const event = node - graph.commandCount
  const creator = trace.userEvents.createdBy[event]
  if (creator === none) return 'an event from a call that was not recorded'
  const site = siteName(trace, creator)
  return `user event ${runId(trace, 'userEvents', event)}${site ? ` (created at ${site})` : ''}`
}

/** Tells the ends of the chain and where it changes queue. */
function describeChain(trace: Trace, graph: Graph, chain: readonly number[]): string {
  const queueOf = (link: number) => trace.commands.queue[chain[link]]
  const links = chain.filter(
    (_, link) =>
      queueOf(link) !== queueOf(link - 1) || queueOf(link) !== queueOf(link + 1) || link === chain.length - 1,
  )
  const skips = links.length > mostLinksTold
  const told = skips ? [links[0], ...links.slice(1 - mostLinksTold)] : links
  return told
    .map((node, i) => {
      const joint = i === 0 ? ' on' : `, which waits ${skips && i === 1 ? 'through other commands ' : ''}for`
      return `${joint} ${describeNode(trace, graph, node)}`
    })
    .join('')
}

function describeRoot(
  trace: Trace,
  graph: Graph,
  { root, chain }: Pick<Blockage, 'root' | 'chain'>,
): { cause: string; fix: string; others?: number[] } {
  const last = chain.at(-1) ?? none
  switch (root) {
    case 'user-event':
      return {
        cause: ', which nobody has set',
        fix: 'Call clSetUserEventStatus on every path, errors included, before this wait or from another thread.',
      }
    case 'unflushed': {
      const queue = describeQueue(trace, trace.commands.queue[last])
      return {
        cause: `, and nobody has flushed ${queue}`,
        fix: `Call clFlush on ${queue} before waiting: a wait flushes only its own queue, and a poll flushes none.`,
      }
    }
    case 'running':
    case 'unfinished':
      return describeUnfinished(trace, graph, last)
    case 'driver':
      if (commandsAreMissing(trace)) {
        return {
          cause: ', perhaps on a command that was not recorded',
          fix: 'Every recorded command that it waits for has finished, so look at those of the unrecorded extension.',
        }
      }
      return {
        cause: ', with no unfinished command to wait for',
        fix: 'The time is spent inside the driver. Attach a debugger to see where, or try another driver.',
      }
  }
}

/** Without an event nothing tells whether a command has finished, so any of an unbroken series may be the stuck one. */
function describeSkipped(trace: Trace, first: number) {
  const { queue, flags, status, length } = trace.commands
  const later: number[] = []
  for (let command = first + 1; command < length; command++) {
    if (queue[command] !== queue[first] || status[command] <= 0) continue
    later.push(command)
    if (!(flags[command] & CommandFlag.skipped)) break
  }
  const last = later.at(-1)
  const among = last === undefined ? '' : `, or for a later command of that queue up to ${nameCommand(trace, last)}`
  return {
    cause: `${among}; it was not timed, so only the commands before it are known to have finished`,
    fix: "Capture again with --timing all to learn which command is stuck. Then check that kernel's loops, and that all work-items of a group reach each barrier.",
    others: later.slice(-1),
  }
}

function describeUnfinished(trace: Trace, graph: Graph, command: number) {
  if (trace.commands.flags[command] & CommandFlag.skipped) return describeSkipped(trace, command)
  const status = trace.commands.status[command]
  let cause = ', which was never seen to finish'
  if (status === Status.running) cause = ', which started and has not ended'
  else if (status !== Status.unseen) cause = ', which is ready and has not been seen to start'
  if (command >= graph.commandCount || trace.commands.kind[command] !== Kind.kernel) {
    return { cause, fix: 'Look for a kernel that keeps the device busy or has faulted; otherwise the driver is stuck.' }
  }
  const partner = pendingPartner(trace, graph, command)
  if (!partner)
    return {
      cause,
      fix: "Check the kernel's loops, and that all work-items of a group reach each barrier. If it is only slow, give it more time.",
    }
  return {
    cause,
    fix: `If it loops until ${nameCommand(trace, partner.command)} changes ${describeMemory(trace, partner.memory)}, end it there and order the two with an event: OpenCL never promises that two commands run together. Otherwise check its loops and barriers.`,
    others: [partner.command],
  }
}

/** Another unfinished command that writes, or may write, what this kernel uses. */
function pendingPartner({ commands, accesses }: Trace, { footprints }: Graph, kernel: number) {
  const spaces = new Set(footprints.space.subarray(firstOf(commands.accessesEnd, kernel), commands.accessesEnd[kernel]))
  const access = footprints.commandOf.findIndex(
    (command, row) =>
      commands.status[command] > 0 &&
      commands.name[command] !== commands.name[kernel] &&
      (accesses.mode[row] & Access.write) !== 0 &&
      spaces.has(footprints.space[row]),
  )
  return access === none ? null : { command: footprints.commandOf[access], memory: accesses.memory[access] }
}
