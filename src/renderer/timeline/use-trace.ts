import { useEffect, useMemo, useRef, useState } from 'react'
import type { TraceRef } from '../../protocol/protocol.ts'
import { messageOf } from '../../core/errors.ts'
import {
  isCommand,
  type FrameRequest,
  type TimelineInfo,
  type TimelineSource,
  type TimeRange,
} from '../../core/timeline/model.ts'
import type { Scope } from '../../core/trace/scope.ts'
import { ask, useQuery } from '../bridge/queries.ts'
import type { Chart } from './chart.ts'

/** Which commands stand out. */
export type Highlight =
  | { readonly type: 'search'; readonly search: string }
  | { readonly type: 'commands'; readonly commands: readonly number[] }
  | { readonly type: 'critical-path'; readonly scope: Scope }

function frameOf(trace: TraceRef, request: FrameRequest, highlight: Highlight | null) {
  switch (highlight?.type) {
    case 'search':
      return ask('timeline.frameOfSearch', { trace, request, search: highlight.search })
    case 'commands':
      return ask('timeline.frameOfCommands', { trace, request, commands: highlight.commands })
    case 'critical-path':
      return ask('timeline.frameOfCriticalPath', { trace, request, scope: highlight.scope })
    case undefined:
      return ask('timeline.frame', { trace, request })
  }
}

interface Opened {
  readonly key: string
  readonly info?: TimelineInfo
  readonly asOfMs?: number
  readonly error?: string
}

/** A recording may grow faster than it is indexed, so each answer is awaited and then the newest asked for. */
function useInfo({ run, repetition, asOfMs }: TraceRef): Opened {
  const live = asOfMs !== undefined
  const key = `${run} ${repetition} ${live}`
  // It takes an analysis, for which the chart does not wait.
  const slowestRank = useQuery('timeline.slowestRank', live ? null : { trace: { run, repetition } }).data ?? undefined
  const [opened, setOpened] = useState<Opened>({ key })
  const asking = useRef({ key, turn: Promise.resolve() })
  useEffect(() => {
    if (asking.current.key !== key) asking.current = { key, turn: Promise.resolve() }
    const queue = asking.current
    let superseded = false
    queue.turn = queue.turn.then(async () => {
      if (superseded) return
      const answer = await ask('timeline.info', { trace: { run, repetition, asOfMs }, slowestRank }).then(
        (info) => ({ info, asOfMs }),
        (error) => ({ error: messageOf(error) }),
      )
      // A warm-up that has just ended is no longer in the library.
      if (asking.current === queue && (!live || 'info' in answer)) setOpened({ key, ...answer })
    })
    return () => void (superseded = true)
  }, [key, run, repetition, asOfMs, live, slowestRank])
  return opened.key === key ? opened : { key }
}

/** Feeds a chart with a stored or live trace. */
export function useTrace(chart: Chart | null, trace: TraceRef, highlight: Highlight | null): Opened {
  const opened = useInfo(trace)
  const { key, asOfMs, info = null } = opened
  const { run, repetition } = trace
  const highlightKey = JSON.stringify(highlight)
  const source = useMemo(
    (): TimelineSource => ({
      frame: (request) => frameOf({ run, repetition, asOfMs }, request, JSON.parse(highlightKey)),
      step: (request) => ask('timeline.step', { trace: { run, repetition, asOfMs }, request }),
    }),
    [run, repetition, asOfMs, highlightKey],
  )
  const shownKey = useRef<string>(null)
  useEffect(() => {
    chart?.setData(info, info && source, shownKey.current === key)
    shownKey.current = info && key
  }, [chart, key, info, source])
  return opened
}

/** Lights up the selected command's links. What the user picked in the chart stays picked while it is that command's. */
export function useSelection(chart: Chart | null, trace: TraceRef, command: number | null): void {
  const { data: links = null, loading } = useQuery('timeline.links', command === null ? null : { trace, command }, {
    keep: true,
  })
  useEffect(() => {
    if (!chart || loading) return
    const { selected, links: before } = chart.state
    const belongs = (to: typeof links) =>
      selected !== null &&
      (selected.lane === to?.call?.lane
        ? selected.id === to.call.id
        : isCommand(selected) && selected.id === to?.command)
    if (!links) chart.update({ links, selected: belongs(before) ? null : selected })
    else if (selected && belongs(links)) {
      // A device's lane may hold only the end of a command.
      const whole = isCommand(selected) && links.slice ? { ...links.slice, lane: selected.lane } : selected
      chart.update({ links, selected: whole })
    } else
      chart.update({
        links,
        selected: links.slice ?? links.call,
        focusedBand: (links.slice ?? links.call)?.lane ?? null,
      })
  }, [chart, links, loading])
}

/** Fits the view to a scope, until the user moves it. Null is the default scope, whose extent the index knows. */
export function useFocus(chart: Chart | null, trace: TraceRef, scope: Scope | null): TimeRange | null {
  const { data: focus = null } = useQuery('timeline.extent', scope && { trace, scope }, { keep: true })
  useEffect(() => chart?.update({ focus }), [chart, focus])
  return focus
}
