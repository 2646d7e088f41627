import { useEffect, useId, useState } from 'react'
import { create } from 'zustand'
import type { TraceRef } from '../../protocol/protocol.ts'
import { isCommand, type TimelineInfo, type TimelineSource } from '../../core/timeline/model.ts'
import type { Viewport } from '../../core/timeline/viewport.ts'
import type { Scope } from '../../core/trace/scope.ts'
import { notifyOf } from '../state/notices.ts'
import type { Chart } from './chart.ts'
import { ChartBox } from './ChartBox.tsx'
import { useChart, useChartActions, type ChartListeners } from './use-chart.ts'
import { useFocus, useSelection, useTrace } from './use-trace.ts'

interface StackedProps {
  /** Charts that share one zoom and pan together. */
  readonly viewport?: Viewport
  /** The trace's time at the shared axis's zero. By default, the start of its focus. */
  readonly offsetNs?: number
  /** Devices show only their overlap strips, and rows are lower. */
  readonly compact?: boolean
  readonly overview?: boolean
}

/** Of several charts on a page, the keys go to the one that last had the pointer or the focus. */
const useKeyOwner = create<{ charts: readonly string[] }>(() => ({ charts: [] }))

function useStacked({ viewport, compact = false, overview = false }: StackedProps, listeners: ChartListeners = {}) {
  const id = useId()
  const { chart, mount } = useChart(viewport, { onError: notifyOf, ...listeners })
  useChartActions(useKeyOwner(({ charts }) => charts[0] === id) ? chart : null)
  useEffect(() => {
    if (!chart) return
    const others = () => useKeyOwner.getState().charts.filter((other) => other !== id)
    const take = () => useKeyOwner.setState({ charts: [id, ...others()] })
    for (const type of ['pointerenter', 'focus']) chart.element.addEventListener(type, take)
    useKeyOwner.setState({ charts: [...others(), id] })
    return () => useKeyOwner.setState({ charts: others() })
  }, [chart, id])
  useEffect(() => {
    chart?.lanes.arrange({ compact })
    chart?.update({ overview })
  }, [chart, compact, overview])
  return { chart, mount }
}

function useOffset(chart: Chart | null, offsetNs = 0): void {
  useEffect(() => chart?.update({ offsetNs }), [chart, offsetNs])
}

interface TimelineChartProps extends StackedProps {
  readonly trace: TraceRef
  /** What the view fits at first, if not the default scope. */
  readonly scope?: Scope
  /** Without this, the chart keeps its own selection. */
  readonly selected?: number | null
  onSelect?(command: number | null): void
}

/** A stored trace's chart, to stack with others. It fills its box, and leaves the shown run's state alone. */
export function TimelineChart({ trace, scope, selected, onSelect, ...stacked }: TimelineChartProps) {
  const [picked, pick] = useState<number | null>(null)
  const { chart, mount } = useStacked(stacked, {
    onSelect(slice) {
      const command = slice && isCommand(slice) ? slice.id : null
      pick(command)
      onSelect?.(command)
    },
  })
  const { info, error } = useTrace(chart, trace, null)
  const focus = useFocus(chart, trace, scope ?? null)
  useOffset(chart, stacked.offsetNs ?? (focus ?? info?.focus)?.startNs)
  useSelection(chart, trace, selected === undefined ? picked : selected)
  return <ChartBox mount={mount} info={info} error={error} />
}

interface SourceChartProps extends StackedProps {
  readonly info: TimelineInfo | undefined
  /** A new object makes the chart load afresh. */
  readonly source: TimelineSource
  readonly error?: string
}

/** The same for a trace that is not in the library, such as a predicted one. */
export function SourceChart({ info, source, error, ...stacked }: SourceChartProps) {
  const { chart, mount } = useStacked(stacked)
  useEffect(() => chart?.setData(info ?? null, info ? source : null), [chart, info, source])
  useOffset(chart, stacked.offsetNs ?? info?.focus.startNs)
  return <ChartBox mount={mount} info={info} error={error} />
}
