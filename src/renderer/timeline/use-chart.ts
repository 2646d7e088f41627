import { useCallback, useEffect, useRef, useState } from 'react'
import type { Viewport } from '../../core/timeline/viewport.ts'
import { useActions } from '../actions/registry.ts'
import { chartActions } from './actions.ts'
import { Chart, type ChartOptions } from './chart.ts'

export type ChartListeners = Pick<ChartOptions, 'onSelect' | 'onRange' | 'onError'>

/** Mounts a chart in the element that gets `mount` as its ref. */
export function useChart(viewport: Viewport | undefined, listeners: ChartListeners) {
  const [chart, setChart] = useState<Chart | null>(null)
  const latest = useRef(listeners)
  useEffect(() => void (latest.current = listeners))
  const mount = useCallback(
    (element: HTMLElement | null) => {
      if (!element) return
      const made = new Chart(element, {
        viewport,
        bindKeys: false,
        onSelect: (slice) => latest.current.onSelect?.(slice),
        onRange: (range) => latest.current.onRange?.(range),
        onError: (error) => latest.current.onError?.(error),
      })
      setChart(made)
      return () => made.destroy()
    },
    [viewport],
  )
  return { chart, mount }
}

/** Puts the chart's actions in the menus, the palette and help, and gives them their keys. */
export function useChartActions(chart: Chart | null): void {
  const actions = chartActions.map(({ id, run, ...rest }) => ({
    ...rest,
    id: `timeline.${id}`,
    menu: 'Timeline' as const,
    run: run && (() => chart && run(chart)),
  }))
  useActions(chart ? actions : [])
}
