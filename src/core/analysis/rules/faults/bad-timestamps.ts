import { runId } from '../../../trace/ids.ts'
import { ownsCommand, type Segment } from '../../segments/model.ts'
import type { Finding } from '../../../run/summary.ts'
import { rowsWhere, sortRows } from '../../../columns/order.ts'
import { firstOf } from '../../../columns/table.ts'
import type { Clock, TraceHeader } from '../../../trace/header.ts'
import { isWork, none, Timing, type Trace } from '../../../trace/model.ts'
import { deviceLabel } from '../../../trace/names.ts'
import { formatNs, plural } from '../../../units.ts'
import { describeQueue, nameCommand, sentence } from '../../../trace/describe.ts'
import type { Check, Rule } from './rule.ts'
import { Problem, Tally } from './tally.ts'

// Markers and barriers time nothing, so their stamps are never judged.

const rule = 'bad-timestamps'
/** Less than this is within the resolution of a driver's timer. */
const resolutionNs = 1000
/** An impossible time shorter than this hardly moves a figure. */
const harmlessNs = 20_000

const untimedBecause: Readonly<Record<number, string>> = {
  [Timing.unprofiled]: 'no START or END',
  [Timing.zero]: 'a START or END of zero',
  [Timing.inverted]: 'an END before the START',
  [Timing.absurd]: 'times far outside the run',
  [Timing.placeholder]: 'placeholders instead of times',
}

function untimed(): Check {
  const tally = new Tally<{ reason: number; first: string }>()
  const add = ({ trace, own }: Segment) => {
    const { kind, timing } = trace.commands
    for (let command = own.firstCommand; command < own.endCommand; command++) {
      const reason = timing[command]
      if (reason === Timing.timed || !(reason in untimedBecause) || !isWork(kind[command])) continue
      tally.problem(reason, 0, () => ({ reason, first: nameCommand(trace, command) })).add(trace, command)
    }
  }
  const result = () =>
    tally.problems().map((problem) => {
      const { reason, first } = problem.example
      return problem.finding({
        rule,
        severity: 'warning',
        message:
          problem.count === 1
            ? sentence(`${first} has ${untimedBecause[reason]}, so it counts in no total.`)
            : `${plural(problem.count, 'command')}, starting with ${first}, have ${untimedBecause[reason]}, so they count in no total.`,
        fix:
          reason === Timing.unprofiled
            ? 'The queue had no CL_QUEUE_PROFILING_ENABLE, or the driver refused it. Host calls and races are still reported; for times, use a device or driver that profiles.'
            : "The fault is the driver's, not the program's: try a newer one. The raw values are kept, and a CSV export shows them.",
      })
    })
  return { add, result }
}

/** The repeats of one impossibility, with the worst as their example. */
class Impossibility extends Problem<{ byNs: number; shown: number[]; names: string[]; queue: string }> {
  constructor() {
    super({ byNs: 0, shown: [], names: [], queue: '' })
  }

  found(trace: Trace, byNs: number, first: number, second = none): void {
    this.add(trace, first, second)
    if (byNs <= this.example.byNs) return
    const commands = second === none ? [first] : [first, second]
    this.example = {
      byNs,
      shown: commands.map((command) => runId(trace, 'commands', command)),
      names: commands.map((command) => nameCommand(trace, command)),
      queue: describeQueue(trace, trace.commands.queue[first]),
    }
  }

  findings(mayWarn: boolean, message: (example: this['example']) => string, fix: string): Finding[] {
    if (this.count === 0) return []
    const { byNs, shown } = this.example
    const severity = mayWarn && byNs >= harmlessNs ? 'warning' : 'note'
    return [this.finding({ rule, severity, message: sentence(message(this.example)), fix, shown })]
  }
}

function togetherInOrder({ queues }: TraceHeader): Check {
  const inOrder = Uint8Array.from(queues, ({ order }) => Number(order === 'in-order'))
  const pairs = new Impossibility()
  const add = (segment: Segment) => {
    const { kind, queue, startNs, endNs, length } = segment.trace.commands
    const work = rowsWhere(length, (c) => inOrder[queue[c]] === 1 && isWork(kind[c]) && endNs[c] > startNs[c])
    /** Goes on until `found` returns true, and tells whether it did. */
    const survey = (commands: Uint32Array, found: (byNs: number, other: number, command: number) => boolean | void) => {
      const endsLast = new Int32Array(inOrder.length).fill(none)
      for (let i = 0; i < commands.length; i++) {
        const command = commands[i]
        const other = endsLast[queue[command]]
        const untilNs = other === none ? 0 : endNs[other]
        if (startNs[command] < untilNs && found(Math.min(untilNs, endNs[command]) - startNs[command], other, command))
          return true
        if (endNs[command] > untilNs) endsLast[queue[command]] = command
      }
      return false
    }
    // Two threads may reach a queue in another order than their calls were noted in, so suspects are sorted by time.
    if (!survey(work, () => true)) return
    survey(sortRows(work, startNs), (byNs, other, command) => {
      if (ownsCommand(segment, command)) pairs.found(segment.trace, byNs, other, command)
    })
  }
  const result = () =>
    pairs.findings(
      true,
      ({ byNs, names, queue }) =>
        `${plural(pairs.count, 'pair')} of commands on an in-order queue ${pairs.count === 1 ? 'seems' : 'seem'} to run together, by up to ${formatNs(byNs)} (${names.join(' and ')} on ${queue}), which never counts as overlap.`,
      "Trust no overlap of that size. The driver stamps loosely, or the tool that wrote the trace moved each command towards host time; record the program with Queuescope to see the device's own values.",
    )
  return { add, result }
}

function beforeAwaited(): Check {
  const early = new Impossibility()
  const add = ({ trace, own }: Segment) => {
    const { kind, queue, waitsEnd, startNs, endNs } = trace.commands
    const { event } = trace.waits
    for (let command = own.firstCommand; command < own.endCommand; command++) {
      for (let w = firstOf(waitsEnd, command); w < waitsEnd[command]; w++) {
        const awaited = event[w]
        if (awaited < 0 || !(endNs[awaited] - startNs[command] >= resolutionNs)) continue
        const [from, to] = [trace.queues[queue[awaited]], trace.queues[queue[command]]]
        const comparable = from.device === to.device && (from !== to || from.order !== 'in-order')
        if (comparable && isWork(kind[awaited]) && isWork(kind[command]))
          early.found(trace, endNs[awaited] - startNs[command], awaited, command)
      }
    }
  }
  const result = () =>
    early.findings(
      true,
      ({ byNs, names: [first, second] }) =>
        `${second} seems to start ${formatNs(byNs)} before the end of ${first}, which it waits for, so some overlap may be false.`,
      "Trust no overlap of that size: the driver's START includes time spent waiting or preparing.",
    )
  return { add, result }
}

function beforeSubmitted(): Check {
  const early = new Impossibility()
  const add = ({ trace, own }: Segment) => {
    const { kind, submitNs, startNs } = trace.commands
    for (let command = own.firstCommand; command < own.endCommand; command++) {
      const byNs = submitNs[command] - startNs[command]
      if (byNs >= resolutionNs && isWork(kind[command])) early.found(trace, byNs, command)
    }
  }
  const result = () =>
    early.findings(
      false,
      () =>
        `the driver stamped START before SUBMIT on ${plural(early.count, 'command')}, by up to ${formatNs(early.example.byNs)}; durations and overlap stand, but waiting times may be off by as much.`,
      'Nothing in the program. The driver reads two clocks that disagree.',
    )
  return { add, result }
}

/** What fitting one device's clock to the host's has shown. */
function ofClock(name: string, clock: Clock): Finding[] {
  const found = (severity: Finding['severity'], message: string, fix: string): Finding[] => [
    { rule, severity, message, fix, count: 1, commands: [], costNs: 0 },
  ]
  const ownTiming = "Nothing here. Any timing code of the program's own that reads CL_PROFILING values on this device"
  const { rescaled, wraps, shiftNs, lateNs } = clock
  return [
    rescaled &&
      found(
        'note',
        `Measured against the host clock, ${name} counts in ticks of ${Number(clock.rate.toPrecision(4))} ns instead of nanoseconds, so its times have been multiplied by that.`,
        `${ownTiming} is off by the same factor.`,
      ),
    wraps &&
      found(
        'note',
        `The timestamps of ${name} have only 32 bits and start again every 4.29 s, so the host clock was used to tell which period each belongs to.`,
        `${ownTiming} must allow for that.`,
      ),
    shiftNs &&
      found(
        'note',
        `${name} stamps START and END on another clock than QUEUED, so they have been moved ${formatNs(Math.abs(shiftNs))} ${shiftNs < 0 ? 'earlier' : 'later'} to lie between the enqueues and the host's waits. Durations and overlap stand; waiting times may be off by ${formatNs(clock.errorNs)}.`,
        `${ownTiming} must not compare START or END with QUEUED or SUBMIT.`,
      ),
    lateNs &&
      found(
        'warning',
        `On ${name}, a command seems to end ${formatNs(lateNs)} after the host's wait for it returned, and no offset between the clocks explains that, so gaps and waiting times may be off by as much.`,
        "The fault is the driver's, not the program's: try a newer one. The raw values are kept, and a CSV export shows them.",
      ),
  ].flatMap((findings) => findings || [])
}

const oddClocks = ({ devices }: TraceHeader) =>
  devices.flatMap(({ clock }, device) => ofClock(deviceLabel({ devices }, device), clock))

/** The driver's times are missing, inverted, mis-scaled or impossible. */
export const badTimestamps: Rule = ({ header }) => {
  const checks = [untimed(), togetherInOrder(header), beforeAwaited(), beforeSubmitted()]
  return {
    add: (segment, races) => checks.forEach((check) => check.add(segment, races)),
    result: () => [...checks.flatMap((check) => check.result()), ...oddClocks(header)],
  }
}
