import { ascending, descending, max } from 'd3'
import { ChartNoAxesColumn, PanelRight } from 'lucide-react'
import { useState } from 'react'
import { create } from 'zustand'
import { groupings, type Group, type Grouping, type Statistics } from '../../core/queries/statistics-model.ts'
import { groupColumns, groupingTitles, limitColumns, type GroupColumn } from '../../core/queries/statistics-table.ts'
import { noValue } from '../../core/queries/text-table.ts'
import type { InkName } from '../../core/timeline/model.ts'
import { commandInkName } from '../../core/timeline/palette.ts'
import { Kind } from '../../core/trace/model.ts'
import type { Scope } from '../../core/trace/scope.ts'
import { formatBandwidth, formatBytes, formatCount, plural } from '../../core/units.ts'
import { useQuery } from '../bridge/queries.ts'
import { Empty, Loaded } from '../controls/Empty.tsx'
import { Tabs } from '../controls/Tabs.tsx'
import { HistogramPlot } from '../plots/HistogramPlot.tsx'
import { useSize } from '../plots/use-size.ts'
import { XYPlot } from '../plots/XYPlot.tsx'
import { showPanel } from '../state/layout.ts'
import { useActiveScope, useView } from '../state/view.ts'
import { BuildFacts, KernelLimits, MemoryFacts } from './GroupFacts.tsx'
import { CommandLink, SortHeader, Swatch, usePalette, type Sort } from './parts.tsx'
import { scopeWords } from './words.ts'

type PlotName = 'durations' | 'bandwidth'

interface Choices {
  readonly by: Grouping
  readonly plot: PlotName
  /** Whether the pane beside the table is shown even where it takes the place of some columns. */
  readonly paneWanted: boolean
}

const useChoices = create<Choices>(() => ({ by: 'kernel', plot: 'durations', paneWanted: false }))

/** More rows would make the panel slow to draw. Sorting reaches the rest. */
const maxRows = 200

/** Iterations and ranks have panels of their own. */
const groupingTabs = groupings
  .filter((id) => id !== 'iteration' && id !== 'rank')
  .map((id) => ({ id, title: groupingTitles[id].many }))
const plotTabs = [
  { id: 'durations', title: 'Durations' },
  { id: 'bandwidth', title: 'Bandwidth by size' },
] as const

const inks: Partial<Record<Grouping, InkName>> = { kernel: 'compute', build: 'build', region: 'region' }

function inkOf(by: Grouping, { direction }: Group): InkName {
  return by === 'transfer' ? commandInkName(Kind.copy, direction) : (inks[by] ?? 'enqueue')
}

function listCommands(search: string): void {
  useView.setState({ search })
  showPanel('commands')
}

function measuresOf({ by, groups }: Statistics): GroupColumn[] {
  return groupColumns[by].filter(
    (column) => !limitColumns.includes(column) && groups.some((group) => column.text(group) !== noValue),
  )
}

/** The first columns, as many as fit beside the pane. The widths are in pixels, and follow panels.css. */
function fittingBesidePane(measures: readonly GroupColumn[], groups: readonly Group[], width: number): GroupColumn[] {
  const [nameWidth, letterWidth, padding] = [130, width < 1200 ? 6.5 : 7, 10]
  const widthOf = ({ title, text, numeric }: GroupColumn) => {
    const letters = Math.max(title.length, max(groups, (group) => text(group).length) ?? 0)
    return Math.min(Math.max(letters * letterWidth + padding, numeric ? 0.05 * width : 80), 0.2 * width)
  }
  let left = width - Math.min(Math.max(0.32 * width, 280), 560) - nameWidth
  return measures.filter((column, at) => (left -= widthOf(column)) >= 0 || at === 0)
}

export function StatisticsPanel() {
  const trace = useView((view) => view.trace)
  const scope = useActiveScope()
  const by = useChoices((choices) => choices.by)
  const question = JSON.stringify([trace, scope, by])
  const [exactFor, setExactFor] = useState<string>()
  const answer = useQuery('commands.statistics', trace && { trace, scope, by, exact: exactFor === question }, {
    keep: true,
  })
  const [box, { width }] = useSize<HTMLDivElement>()
  const paneWanted = useChoices((choices) => choices.paneWanted)
  const measures = answer.data ? measuresOf(answer.data) : []
  const fitting = fittingBesidePane(measures, answer.data?.groups ?? [], width)
  const crowded = fitting.length < measures.length
  const showsPane = paneWanted || !crowded
  return (
    <div ref={box} className="statistics" aria-busy={answer.loading}>
      <header className="toolbar">
        <Tabs label="Group by" tabs={groupingTabs} selected={by} onSelect={(id) => useChoices.setState({ by: id })} />
        <span className="muted clip statistics-scope">in {scopeWords(scope)}</span>
        {answer.data?.exact === false && (
          <span className="muted">
            Medians are within 1%.{' '}
            <button className="link" onClick={() => setExactFor(question)}>
              Make exact
            </button>
          </span>
        )}
        {crowded && (
          <button
            className="quiet"
            title="The panel is too narrow for both this and all the columns"
            aria-pressed={paneWanted}
            onClick={() => useChoices.setState({ paneWanted: !paneWanted })}
          >
            <PanelRight size={14} /> {by === 'build' || by === 'memory' ? 'More' : 'Plot'}
          </button>
        )}
      </header>
      <Loaded answer={answer}>
        {(statistics) => (
          <Groups key={statistics.by} {...{ statistics, scope, showsPane }} measures={showsPane ? fitting : measures} />
        )}
      </Loaded>
    </div>
  )
}

interface GroupsProps {
  readonly statistics: Statistics
  readonly scope: Scope
  readonly measures: readonly GroupColumn[]
  readonly showsPane: boolean
}

function Groups({ statistics, scope, measures, showsPane }: GroupsProps) {
  const { by, groups, omitted } = statistics
  const [sort, setSort] = useState<Sort<string>>({ column: by === 'memory' ? 'Peak' : 'Total', descending: true })
  const [chosen, setChosen] = useState<number>(0)
  const titles = groupingTitles[by]
  if (groups.length === 0) {
    return <Empty icon={ChartNoAxesColumn} title={`${titles.nothing} in ${scopeWords(scope)}`} />
  }

  const choose = (index: number) => {
    setChosen(index)
    // Why a build failed is only in the pane.
    if (groups[index].log) useChoices.setState({ paneWanted: true })
  }
  const sorted = groupColumns[by].find(({ title }) => title === sort.column)
  const keyOf = (index: number) => (sorted ? sorted.key(groups[index]) : groups[index].name.toLowerCase())
  const order = [...groups.keys()].sort((a, b) => (sort.descending ? descending : ascending)(keyOf(a), keyOf(b)))
  const current = groups[chosen] ?? groups[0]
  const largestShare = max(groups, (group) => group.share) || 1
  const unlisted = omitted + Math.max(0, groups.length - maxRows)
  return (
    <>
      <div className="statistics-table">
        <table className="data" role="grid" aria-label={titles.many}>
          <thead>
            <tr>
              <SortHeader column="name" title={titles.one} sort={sort} onSort={setSort} />
              {measures.map(({ title, numeric }) => (
                <SortHeader
                  key={title}
                  column={title}
                  title={title}
                  numeric={numeric}
                  largestFirst={numeric}
                  sort={sort}
                  onSort={setSort}
                />
              ))}
            </tr>
          </thead>
          <tbody>
            {order.slice(0, maxRows).map((index) => {
              const group = groups[index]
              return (
                <tr key={index} tabIndex={0} aria-selected={group === current} onFocus={() => choose(index)}>
                  <td
                    className="clip share"
                    title={group.name}
                    style={{ backgroundSize: `${(100 * group.share) / largestShare}% 2px` }}
                  >
                    <Swatch ink={inkOf(by, group)} />
                    {group.name}
                  </td>
                  {measures.map(({ title, text, numeric }) => (
                    <td
                      key={title}
                      className={numeric ? 'num' : 'clip words'}
                      title={numeric ? undefined : text(group)}
                    >
                      <CommandLink command={title === 'Max' ? group.longest : null}>{text(group)}</CommandLink>
                    </td>
                  ))}
                </tr>
              )
            })}
          </tbody>
        </table>
        {unlisted > 0 && <p className="muted">and {formatCount(unlisted)} more</p>}
      </div>
      {showsPane && <Pane statistics={statistics} group={current} />}
    </>
  )
}

function Pane({ statistics, group }: { statistics: Statistics; group: Group }) {
  if (statistics.by === 'build') return <BuildFacts build={group} />
  return statistics.by === 'memory' ? <MemoryFacts /> : <GroupPlot statistics={statistics} group={group} />
}

function GroupPlot({ statistics: { by, groups }, group }: { statistics: Statistics; group: Group }) {
  const palette = usePalette()
  const sized = groups.filter(({ bySize }) => bySize.length > 0)
  const plot = useChoices((choices) => (sized.length > 0 ? choices.plot : 'durations'))
  const { search } = group
  const listBin = (fromNs: number, toNs: number) => {
    const last = toNs === group.histogram.edgesNs.at(-1)
    listCommands(`${search} >=${fromNs > 1 ? Math.ceil(fromNs) : 0}ns ${last ? '<=' : '<'}${Math.ceil(toNs)}ns`)
  }
  return (
    <section className="statistics-plot">
      <header className="toolbar">
        {sized.length > 0 ? (
          <Tabs label="Plot" tabs={plotTabs} selected={plot} onSelect={(id) => useChoices.setState({ plot: id })} />
        ) : (
          <span className="muted clip">Durations of {group.name}</span>
        )}
        <span className="spacer" />
        {search && (
          <button className="link" onClick={() => listCommands(search)}>
            List commands
          </button>
        )}
      </header>
      {group.limits && <KernelLimits kernel={group} />}
      {plot === 'bandwidth' ? (
        <XYPlot
          label="Bandwidth against size"
          x={{ format: formatBytes, log: 2 }}
          y={{ format: (bandwidth) => (bandwidth ? formatBandwidth(bandwidth) : '0') }}
          series={sized.map((each) => ({
            name: each.name,
            color: palette[inkOf(by, each)],
            points: each.bySize.map(({ bytes, bandwidth, count }) => ({
              x: bytes,
              y: bandwidth,
              tip: `${each.name}: ${formatBandwidth(bandwidth)}\n${plural(count, 'transfer')} of about ${formatBytes(bytes)}`,
            })),
          }))}
        />
      ) : group.medianNs === null ? (
        <Empty title="None of these was timed" />
      ) : (
        <HistogramPlot
          label={`Durations of ${group.name}`}
          histogram={group.histogram}
          color={palette[inkOf(by, group)]}
          medianNs={group.medianNs}
          onPick={search ? listBin : undefined}
        />
      )}
    </section>
  )
}
