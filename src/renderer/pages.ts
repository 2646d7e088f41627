import { Gauge, GitCompareArrows, SlidersHorizontal, type LucideIcon } from 'lucide-react'
import type { ComponentType } from 'react'
import { ComparePage } from './compare/ComparePage.tsx'
import { DevicePage } from './device/DevicePage.tsx'
import { FindingsBadge, FindingsPanel } from './findings/FindingsPanel.tsx'
import { LoopPanel } from './loops/LoopPanel.tsx'
import { OutputBadge, OutputPanel } from './output/OutputPanel.tsx'
import { CommandsPanel } from './panels/CommandsPanel.tsx'
import { DetailsPanel } from './panels/DetailsPanel.tsx'
import { StatisticsPanel } from './panels/StatisticsPanel.tsx'
import { RanksPanel } from './ranks/RanksPanel.tsx'
import { hasRanks, type View } from './state/view.ts'
import { Timeline } from './timeline/Timeline.tsx'
import { TunePage } from './tune/TunePage.tsx'
import { WhatIfPage } from './what-if/WhatIfPage.tsx'

export interface Page {
  readonly id: string
  readonly title: string
  readonly component: ComponentType
  /** It is about the shown run, and is a tab above it. The others are listed under the runs. */
  readonly needsRun: boolean
  readonly icon?: LucideIcon
}

export interface Panel {
  readonly id: string
  readonly title: string
  readonly component: ComponentType
  /** Follows the title in its tab. */
  readonly badge?: ComponentType
  /** Without it, every run has the panel. */
  readonly suits?: (view: View) => boolean
}

/** `timeline` is drawn between the verdict and the panels. Any other page has the whole area. */
export const pages: readonly Page[] = [
  { id: 'timeline', title: 'Timeline', component: Timeline, needsRun: true },
  { id: 'what-if', title: 'What if', component: WhatIfPage, needsRun: true },
  { id: 'compare', title: 'Compare', component: ComparePage, needsRun: false, icon: GitCompareArrows },
  { id: 'tune', title: 'Tune', component: TunePage, needsRun: false, icon: SlidersHorizontal },
  { id: 'device', title: 'Device', component: DevicePage, needsRun: false, icon: Gauge },
]

/** Under the timeline. */
export const panels: readonly Panel[] = [
  { id: 'findings', title: 'Findings', component: FindingsPanel, badge: FindingsBadge },
  { id: 'loop', title: 'Loop', component: LoopPanel },
  { id: 'ranks', title: 'Ranks', component: RanksPanel, suits: hasRanks },
  { id: 'details', title: 'Details', component: DetailsPanel },
  { id: 'commands', title: 'Commands', component: CommandsPanel },
  { id: 'statistics', title: 'Statistics', component: StatisticsPanel },
  { id: 'output', title: 'Output', component: OutputPanel, badge: OutputBadge },
]
