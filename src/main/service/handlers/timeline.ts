import type { OpenRun } from '../../../core/open-run.ts'
import { matchCommands } from '../../../core/queries/search.ts'
import { Emphasis } from '../../../core/timeline/emphasis.ts'
import { linksOf, placesOf, scopeOfRegion } from '../../../core/timeline/links.ts'
import type { Frame, FrameRequest } from '../../../core/timeline/model.ts'
import { slowestRankFirst } from '../../../core/timeline/slowest-first.ts'
import { CommandSet } from '../../../core/trace/command-set.ts'
import { commandOfCall } from '../../../core/trace/pick.ts'
import type { timelineCalls } from '../../../protocol/timeline.ts'
import type { Handlers } from '../context.ts'

/** `key` names the set, which is asked for only when it changes. */
function emphasizedFrame(run: OpenRun, request: FrameRequest, key: unknown, set: () => CommandSet): Frame {
  const timeline = run.timeline()
  return run.kept('emphasis', key, () => new Emphasis(run, timeline.info, set())).apply(timeline.frame(request))
}

/** That of the default scope, so that the lanes stay in place when the scope changes. Only a job is analysed for it. */
export const slowestRankOf = (run: OpenRun): number | null =>
  run.header.devices.some(({ rank }) => rank !== undefined) ? (run.summary().slowestRank ?? null) : null

export const handlers: Handlers<typeof timelineCalls> = {
  info: ({ trace, slowestRank }, { open }) => slowestRankFirst(open(trace), slowestRank).info,

  slowestRank: ({ trace }, { open }) => slowestRankOf(open(trace)),

  frame: ({ trace, request }, { open }) => open(trace).timeline().frame(request),

  step: ({ trace, request }, { open }) => open(trace).timeline().step(request),

  frameOfSearch({ trace, request, search }, { open }) {
    const run = open(trace)
    return emphasizedFrame(run, request, { search }, () => matchCommands(run, search))
  },

  frameOfCommands({ trace, request, commands }, { open }) {
    const run = open(trace)
    return emphasizedFrame(run, request, { commands }, () => CommandSet.of(run.source.lengths.commands, commands))
  },

  frameOfCriticalPath({ trace, request, scope }, { open }) {
    const run = open(trace)
    const path = () => CommandSet.of(run.source.lengths.commands, run.criticalPath(scope))
    return emphasizedFrame(run, request, { criticalPathOf: scope }, path)
  },

  links({ trace, command }, { open }) {
    const run = open(trace)
    return command < run.source.lengths.commands ? linksOf(run, run.timeline().info, command) : null
  },

  places: ({ trace, commands }, { open }) => placesOf(open(trace).source, open(trace).timeline().info, commands),

  commandOfCall: ({ trace, call }, { open }) => commandOfCall(open(trace).source, call),

  extent({ trace, scope }, { open }) {
    const extent = open(trace).extent(scope)
    return extent.endNs > extent.startNs ? extent : null
  },

  scopeOfRegion: ({ trace, region }, { open }) => scopeOfRegion(open(trace), region),
}
