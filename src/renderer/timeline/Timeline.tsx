import { Funnel, Maximize2, Route, Undo2, X, ZoomIn, ZoomOut } from 'lucide-react'
import { useEffect, useSyncExternalStore } from 'react'
import { create } from 'zustand'
import type { TraceRef } from '../../protocol/protocol.ts'
import { maxMarkedCommands } from '../../protocol/timeline.ts'
import { plural } from '../../core/units.ts'
import { runAction, useActions } from '../actions/registry.ts'
import { IconButton } from '../controls/IconButton.tsx'
import { SearchBox } from '../panels/SearchBox.tsx'
import { notifyOf } from '../state/notices.ts'
import { onLeavingRun, useView } from '../state/view.ts'
import { ChartBox } from './ChartBox.tsx'
import { followView, selectInView, viewport } from './shown-run.ts'
import { useChart, useChartActions } from './use-chart.ts'
import { useFocus, useSelection, useTrace, type Highlight } from './use-trace.ts'

const useSwitches = create(() => ({ criticalPath: false, filtered: false }))

onLeavingRun(() => useSwitches.setState({ filtered: false }))

const flip = (name: 'criticalPath' | 'filtered') => useSwitches.setState((switches) => ({ [name]: !switches[name] }))

function useHighlight(live: boolean): Highlight | null {
  const highlighted = useView((view) => view.highlighted)
  const search = useView((view) => view.search.trim())
  const scope = useView((view) => view.scope)
  const criticalPath = useSwitches((switches) => switches.criticalPath)
  if (search) return { type: 'search', search }
  if (highlighted.length > 0) return { type: 'commands', commands: highlighted.slice(0, maxMarkedCommands) }
  return criticalPath && !live ? { type: 'critical-path', scope } : null
}

function Toolbar({ highlight, live }: { readonly highlight: Highlight | null; readonly live: boolean }) {
  const { criticalPath, filtered } = useSwitches()
  const run = useView((view) => view.trace?.run)
  const evidenceCount = useView((view) => view.highlighted.length)
  const canUndo = useSyncExternalStore(
    (changed) => viewport.subscribe(changed),
    () => viewport.canUndo,
  )
  const showPath = () => {
    const hidden = highlight !== null && highlight.type !== 'critical-path'
    useSwitches.setState({ criticalPath: hidden || !criticalPath })
    if (hidden) useView.setState({ highlighted: [], search: '' })
  }
  const onPath = highlight?.type === 'critical-path'
  const group = { menu: 'Timeline', group: 'highlight' } as const
  useActions([
    {
      ...group,
      id: 'timeline.criticalPath',
      name: 'Show Critical Path',
      keys: ['K'],
      enabled: !live,
      checked: onPath,
      run: showPath,
    },
    {
      ...group,
      id: 'timeline.filter',
      name: 'Hide What Is Not Highlighted',
      keys: ['H'],
      checked: filtered,
      run: () => flip('filtered'),
    },
  ])
  const act = (id: string) => () => runAction(`timeline.${id}`)
  return (
    <div className="toolbar timeline-toolbar">
      <SearchBox key={run} />
      <button
        type="button"
        className="quiet"
        title="The chain of commands that set the span (K)"
        aria-pressed={onPath}
        disabled={live}
        onClick={showPath}
      >
        <Route size={14} /> Critical path
      </button>
      {evidenceCount > 0 && (
        <button
          type="button"
          className="quiet"
          title="Stop highlighting (Esc)"
          aria-pressed={highlight?.type === 'commands'}
          onClick={() => useView.setState({ highlighted: [] })}
        >
          Evidence: {plural(evidenceCount, 'command')} <X size={13} />
        </button>
      )}
      {highlight && (
        <button
          type="button"
          className="quiet"
          title="Hide what is not highlighted (H)"
          aria-pressed={filtered}
          onClick={act('filter')}
        >
          <Funnel size={14} /> Hide the rest
        </button>
      )}
      <span className="spacer" />
      <IconButton icon={Undo2} label="Undo zoom (Z)" disabled={!canUndo} onClick={act('undoZoom')} />
      <IconButton icon={ZoomOut} label="Zoom out (S)" onClick={act('zoomOut')} />
      <IconButton icon={ZoomIn} label="Zoom in (W, or Ctrl+wheel)" onClick={act('zoomIn')} />
      <IconButton icon={Maximize2} label="Fit the scope" onClick={() => viewport.jump(null)} />
    </div>
  )
}

function ShownTimeline({ trace }: { readonly trace: TraceRef }) {
  const live = trace.asOfMs !== undefined
  const highlight = useHighlight(live)
  const filtered = useSwitches((switches) => switches.filtered)
  const otherScope = useView(({ scope, outline }) =>
    !outline || JSON.stringify(scope) === JSON.stringify(outline.defaultScope) ? null : scope,
  )
  const { chart, mount } = useChart(viewport, {
    onSelect: (slice) => selectInView(trace, slice).catch(notifyOf),
    onRange: (range) => useView.setState({ range }),
    onError: (error) => live || notifyOf(error),
  })
  const { info, error } = useTrace(chart, trace, highlight)
  const drawn = info ? chart : null
  useChartActions(chart)
  useFocus(chart, trace, otherScope)
  useSelection(
    chart,
    trace,
    useView((view) => view.selected),
  )
  const originNs = useView((view) => view.outline?.originNs ?? null)
  useEffect(() => chart?.update({ filtered, originNs }), [chart, filtered, originNs])
  useEffect(() => (drawn ? followView(drawn) : undefined), [drawn])
  return (
    <div className="timeline">
      <Toolbar highlight={highlight} live={live} />
      <ChartBox mount={mount} info={info} error={error} />
    </div>
  )
}

/** The shown run's timeline. */
export function Timeline() {
  const trace = useView((view) => view.trace)
  return trace && <ShownTimeline trace={trace} />
}
