import type { Finding } from '../../../run/summary.ts'
import { rowsWhere, sortRows } from '../../../columns/order.ts'
import { firstOf } from '../../../columns/table.ts'
import { isWork, none, Timing, type Clock, type Trace } from '../../../trace/model.ts'
import { deviceLabel } from '../../../trace/names.ts'
import { formatNs, plural } from '../../../units.ts'
import { describeQueue, nameCommand, sentence } from '../../../trace/describe.ts'
import type { Rule } from './rule.ts'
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

function untimed(trace: Trace): Finding[] {
  const { kind, timing, length } = trace.commands
  const tally = new Tally<number>()
  for (let command = 0; command < length; command++) {
    if (!(timing[command] in untimedBecause) || !isWork(kind[command])) continue
    tally.problem(timing[command], 0, command).add(command)
  }
  return tally.problems().map((problem) => {
    const reason = timing[problem.example]
    const first = nameCommand(trace, problem.example)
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
}

/** The repeats of one impossibility, with the worst as their example. */
class Impossibility extends Problem<{ first: number; second: number; byNs: number }> {
  constructor() {
    super({ first: none, second: none, byNs: 0 })
  }

  found(byNs: number, first: number, second = none): void {
    this.add(first, second)
    if (byNs > this.example.byNs) this.example = { first, second, byNs }
  }

  findings(mayWarn: boolean, message: () => string, fix: string): Finding[] {
    if (this.count === 0) return []
    const { first, second, byNs } = this.example
    const severity = mayWarn && byNs >= harmlessNs ? 'warning' : 'note'
    const shown = second === none ? [first] : [first, second]
    return [this.finding({ rule, severity, message: sentence(message()), fix }, shown)]
  }
}

function togetherInOrder(trace: Trace): Finding[] {
  const { kind, queue, startNs, endNs, length } = trace.commands
  const inOrder = Uint8Array.from(trace.queues, ({ order }) => Number(order === 'in-order'))
  const work = rowsWhere(length, (c) => inOrder[queue[c]] === 1 && isWork(kind[c]) && endNs[c] > startNs[c])
  const survey = (commands: Uint32Array) => {
    const pairs = new Impossibility()
    const endsLast = new Int32Array(inOrder.length).fill(none)
    for (let i = 0; i < commands.length; i++) {
      const command = commands[i]
      const other = endsLast[queue[command]]
      const untilNs = other === none ? 0 : endNs[other]
      if (startNs[command] < untilNs) pairs.found(Math.min(untilNs, endNs[command]) - startNs[command], other, command)
      if (endNs[command] > untilNs) endsLast[queue[command]] = command
    }
    return pairs
  }
  // Two threads may reach a queue in another order than their calls were noted in, so suspects are sorted by time.
  if (survey(work).count === 0) return []
  const pairs = survey(sortRows(work, startNs))
  const { first, second, byNs } = pairs.example
  return pairs.findings(
    true,
    () =>
      `${plural(pairs.count, 'pair')} of commands on an in-order queue ${pairs.count === 1 ? 'seems' : 'seem'} to run together, by up to ${formatNs(byNs)} (${nameCommand(trace, first)} and ${nameCommand(trace, second)} on ${describeQueue(trace, queue[first])}), which never counts as overlap.`,
    "Trust no overlap of that size. The driver stamps loosely, or the tool that wrote the trace moved each command towards host time; record the program with Queuescope to see the device's own values.",
  )
}

function beforeAwaited(trace: Trace): Finding[] {
  const { kind, queue, waitsEnd, startNs, endNs, length } = trace.commands
  const { event } = trace.waits
  const early = new Impossibility()
  for (let command = 0; command < length; command++) {
    for (let w = firstOf(waitsEnd, command); w < waitsEnd[command]; w++) {
      const awaited = event[w]
      if (awaited < 0 || !(endNs[awaited] - startNs[command] >= resolutionNs)) continue
      const [from, to] = [trace.queues[queue[awaited]], trace.queues[queue[command]]]
      const comparable = from.device === to.device && (from !== to || from.order !== 'in-order')
      if (comparable && isWork(kind[awaited]) && isWork(kind[command]))
        early.found(endNs[awaited] - startNs[command], awaited, command)
    }
  }
  const { first, second, byNs } = early.example
  return early.findings(
    true,
    () =>
      `${nameCommand(trace, second)} seems to start ${formatNs(byNs)} before the end of ${nameCommand(trace, first)}, which it waits for, so some overlap may be false.`,
    "Trust no overlap of that size: the driver's START includes time spent waiting or preparing.",
  )
}

function beforeSubmitted(trace: Trace): Finding[] {
  const { kind, submitNs, startNs, length } = trace.commands
  const early = new Impossibility()
  for (let command = 0; command < length; command++) {
    const byNs = submitNs[command] - startNs[command]
    if (byNs >= resolutionNs && isWork(kind[command])) early.found(byNs, command)
  }
  return early.findings(
    false,
    () =>
      `the driver stamped START before SUBMIT on ${plural(early.count, 'command')}, by up to ${formatNs(early.example.byNs)}; durations and overlap stand, but waiting times may be off by as much.`,
    'Nothing in the program. The driver reads two clocks that disagree.',
  )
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

const oddClocks = ({ devices }: Trace) =>
  devices.flatMap(({ clock }, device) => ofClock(deviceLabel({ devices }, device), clock))

/** The driver's times are missing, inverted, mis-scaled or impossible. */
export const badTimestamps: Rule = ({ trace }) =>
  [untimed, togetherInOrder, beforeAwaited, beforeSubmitted, oddClocks].flatMap((check) => check(trace))
