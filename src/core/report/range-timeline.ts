import { buildTimeline } from '../timeline/build.ts'
import type { TimeRange } from '../timeline/model.ts'
import type { Timeline } from '../timeline/timeline.ts'
import type { Trace } from '../trace/model.ts'
import { commandsInScope } from '../trace/scope.ts'

/**
 * The timeline of only what touches the range: the report of a short stretch of a long run then keeps full detail,
 * and its lanes are those in use. The other commands keep their rows, and so all keep their ids.
 */
export function rangeTimeline(trace: Trace, { startNs, endNs }: TimeRange): Timeline {
  const { commands, calls } = trace
  const inScope = commandsInScope(trace, { type: 'range', startNs, endNs })
  const onlyInScope = (times: Float64Array) => times.map((time, command) => (inScope[command] ? time : NaN))
  // On no queue, they do not count as a lane's untimed commands.
  const queue = commands.queue.map((own, command) => (inScope[command] ? own : trace.queues.length))
  const { exitNs } = calls
  return buildTimeline({
    ...trace,
    commands: { ...commands, queue, startNs: onlyInScope(commands.startNs), endNs: onlyInScope(commands.endNs) },
    calls: { ...calls, enterNs: calls.enterNs.map((at, call) => (at < endNs && !(exitNs[call] < startNs) ? at : NaN)) },
    regions: trace.regions.filter((region) => region.startNs < endNs && region.endNs > startNs),
  })
}
