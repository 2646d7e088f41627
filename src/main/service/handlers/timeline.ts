import { extentOf } from '../../../core/analysis/figures/figures.ts'
import type { timelineCalls } from '../../../protocol/timeline.ts'
import { lastAnswer } from '../../../core/queries/last-answer.ts'
import { pickRows } from '../../../core/queries/pick.ts'
import { matchCommands } from '../../../core/queries/search.ts'
import { Emphasis } from '../../../core/timeline/emphasis.ts'
import { linksOf, placesOf, scopeOfRegion } from '../../../core/timeline/links.ts'
import type { FrameRequest } from '../../../core/timeline/model.ts'
import type { Timeline } from '../../../core/timeline/timeline.ts'
import { none, Role, type Trace } from '../../../core/trace/model.ts'
import type { Handlers } from '../context.ts'

function emphasizedFrame(timeline: Timeline, request: FrameRequest, emphasis: Emphasis) {
  return emphasis.apply(timeline.info, timeline.frame(request))
}

const emphasisOfSearch = lastAnswer(
  (trace: Trace, search: string) => new Emphasis(trace, matchCommands(trace, search).mask),
)
const emphasisOfCommands = lastAnswer((trace: Trace, commands: readonly number[]) => Emphasis.of(trace, commands))
const emphasisOfPath = new WeakMap<Uint32Array, Emphasis>()

export const handlers: Handlers<typeof timelineCalls> = {
  info: ({ trace }, { open }) => open(trace).timeline().info,

  frame: ({ trace, request }, { open }) => open(trace).timeline().frame(request),

  step: ({ trace, request }, { open }) => open(trace).timeline().step(request),

  frameOfSearch({ trace, request, search }, { open }) {
    const opened = open(trace)
    return emphasizedFrame(opened.timeline(), request, emphasisOfSearch(opened.trace, search))
  },

  frameOfCommands({ trace, request, commands }, { open }) {
    const opened = open(trace)
    return emphasizedFrame(opened.timeline(), request, emphasisOfCommands(opened.trace, commands))
  },

  frameOfCriticalPath({ trace, request, scope }, { open }) {
    const opened = open(trace)
    const path = opened.analysis(scope).criticalPath
    if (!emphasisOfPath.has(path)) emphasisOfPath.set(path, Emphasis.of(opened.trace, path))
    return emphasizedFrame(opened.timeline(), request, emphasisOfPath.get(path)!)
  },

  links({ trace: ref, command }, { open }) {
    const { trace } = open(ref)
    return command < trace.commands.length ? linksOf(trace, command) : null
  },

  places: ({ trace, commands }, { open }) => placesOf(open(trace).trace, commands),

  commandOfCall({ trace, call }, { open }) {
    const { role, target } = pickRows(open(trace).trace.calls, ['role', 'target'], [call])
    return role[0] === Role.enqueue && target[0] !== none ? target[0] : null
  },

  extent({ trace, scope }, { open }) {
    const extent = extentOf(open(trace).trace, scope)
    return extent.endNs > extent.startNs ? extent : null
  },

  scopeOfRegion: ({ trace, region }, { open }) => scopeOfRegion(open(trace).trace, region),
}
