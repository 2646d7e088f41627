import { create } from 'zustand'
import type { Interval } from '../../core/analysis/figures/figures.ts'
import type { Outline } from '../../protocol/library.ts'
import type { TraceRef } from '../../protocol/protocol.ts'
import type { Run } from '../../core/run/model.ts'
import { type Scope, wholeRun } from '../../core/trace/scope.ts'

/** What the user is looking at. Every view reads it, and any may change it. */
export interface View {
  /** Null on the first screen and during a recording. */
  readonly run: Run | null
  /** Null when there is nothing to draw. */
  readonly trace: TraceRef | null
  readonly outline: Outline | null
  /** The whole run or a region. A `range` takes precedence; see `useActiveScope`. */
  readonly scope: Scope
  readonly range: Interval | null
  /** A command. */
  readonly selected: number | null
  /** A host call that enqueued no command. It counts only while no command is selected. */
  readonly selectedCall: number | null
  /** Null until the timeline has fitted it to the scope. */
  readonly viewport: Interval | null
  /** The commands that are a finding's evidence, led by those that it names. A search takes their place while it lasts. */
  readonly highlighted: readonly number[]
  /** Each new object asks the timeline to bring these commands into view, or this time with `margin` times its length on each side. */
  readonly reveal:
    { readonly commands: readonly number[] } | { readonly during: Interval; readonly margin: number } | null
  readonly search: string
  /** Runs on the Compare page, the baseline first. */
  readonly compared: readonly number[]
}

/** What belongs to one trace, and goes when another is shown. */
export const unmarked = {
  range: null,
  selected: null,
  selectedCall: null,
  viewport: null,
  highlighted: [],
  reveal: null,
} as const

export const nothingShown = { ...unmarked, run: null, trace: null, outline: null, scope: wholeRun } as const

export const useView = create<View>(() => ({ ...nothingShown, search: '', compared: [] }))

export const hasRanks = ({ outline }: View): boolean => outline?.devices.some(({ rank }) => rank !== undefined) ?? false

export function activeScope({ range, scope }: Pick<View, 'range' | 'scope'>): Scope {
  return range ? { type: 'range', startNs: range.startNs, endNs: range.endNs } : scope
}

export function useActiveScope(): Scope {
  return activeScope({ range: useView((view) => view.range), scope: useView((view) => view.scope) })
}

export function revealCommands(commands: readonly number[]): void {
  useView.setState({ reveal: { commands } })
}

/** For state that belongs to one run. Another repetition of the same run does not count. */
export function onLeavingRun(listener: () => void): void {
  useView.subscribe(({ run }, before) => {
    if (run?.id !== before.run?.id) listener()
  })
}

onLeavingRun(() => useView.setState({ search: '' }))
