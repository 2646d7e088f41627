import { SearchX } from 'lucide-react'
import { useEffect, useEffectEvent, useRef, type KeyboardEvent } from 'react'
import { create } from 'zustand'
import type { TraceRef } from '../../protocol/protocol.ts'
import type { CommandRow, Listing } from '../../core/queries/command-table.ts'
import type { SortColumn } from '../../core/queries/sort-keys.ts'
import { cell } from '../../core/queries/text-table.ts'
import { commandInkName } from '../../core/timeline/palette.ts'
import { kindNames } from '../../core/trace/model.ts'
import { wholeRun } from '../../core/trace/scope.ts'
import { formatBandwidth, formatBytes, formatNs, plural } from '../../core/units.ts'
import { ask, useQuery } from '../bridge/queries.ts'
import { Empty, Loaded } from '../controls/Empty.tsx'
import { useSize } from '../plots/use-size.ts'
import { showPanel } from '../state/layout.ts'
import { notifyOf } from '../state/notices.ts'
import { useActiveScope, useView } from '../state/view.ts'
import { goToCommand, SortHeader, Swatch, type Sort } from './parts.tsx'
import { useVirtualRows } from './use-virtual-rows.ts'
import { formatMoment, scopeWords, shownId, untimedReasons } from './words.ts'

const rowHeight = 24
/** Rows are fetched in stretches that start at a multiple of this, with as many to spare on each side. */
const pageRows = 25

interface Column {
  readonly title: string
  readonly numeric?: boolean
  readonly largestFirst?: boolean
  text(row: CommandRow): string
}

const measure = { numeric: true, largestFirst: true }

const columns: Record<SortColumn, Column> = {
  id: { title: '#', numeric: true, text: (row) => String(shownId(row.id)) },
  name: { title: 'Name', text: (row) => row.name },
  kind: { title: 'Kind', text: (row) => kindNames[row.kind] },
  queue: { title: 'Queue', text: (row) => row.queue },
  start: { title: 'Start', numeric: true, text: (row) => cell(row.startNs, formatMoment) },
  duration: {
    ...measure,
    title: 'Duration',
    text: (row) => untimedReasons[row.timing]?.[0] ?? formatNs(row.durationNs),
  },
  wait: { ...measure, title: 'Waited', text: (row) => cell(row.waitNs, formatNs) },
  bytes: { ...measure, title: 'Size', text: (row) => cell(row.bytes, formatBytes) },
  bandwidth: { ...measure, title: 'Bandwidth', text: (row) => cell(row.bandwidth, formatBandwidth) },
}
const columnList = Object.entries(columns) as [SortColumn, Column][]

/** It outlives the panel, which is unmounted when another is shown. */
const useSort = create<Sort<SortColumn>>(() => ({ column: 'id', descending: false }))

/** The evidence beside which the user asked to see the other commands. Any other evidence is listed alone. */
const useWidened = create<{ evidence: readonly number[] | null }>(() => ({ evidence: null }))

function showAll(): void {
  useWidened.setState({ evidence: useView.getState().highlighted })
  useView.setState({ search: '', range: null, scope: wholeRun })
}

export function CommandsPanel() {
  const trace = useView((view) => view.trace)
  const search = useView((view) => view.search).trim()
  const scope = useActiveScope()
  const evidence = useView((view) => view.highlighted)
  const widened = useWidened((state) => state.evidence === evidence)
  const sort = useSort()
  // The evidence of a race or a hang may lie outside the scope.
  const listing: Listing =
    evidence.length > 0 && !search && !widened
      ? { ...sort, search, scope: wholeRun, among: evidence }
      : { ...sort, search, scope }
  return trace && <CommandTable key={`${trace.run} ${trace.repetition}`} trace={trace} listing={listing} />
}

const whereOf = ({ scope, among }: Listing): string =>
  among ? ' in the evidence' : scope.type === 'run' ? '' : ` in ${scopeWords(scope)}`

/** Says what the table leaves out, and offers the ways to list more or less. */
function ListingFooter({ listing, total }: { listing: Listing; total: number }) {
  const evidence = useView((view) => view.highlighted)
  const { search, among } = listing
  const where = whereOf(listing)
  const offersEvidence = evidence.length > 0 && !among
  function listEvidence() {
    useWidened.setState({ evidence: null })
    useView.setState({ search: '' })
  }
  if (!search && !where && !offersEvidence) return null
  return (
    <footer className="toolbar muted">
      <span role="status">
        {plural(total, 'command')}
        {where}
        {search && ` that ${total === 1 ? 'matches' : 'match'} the search`}
      </span>
      {among ? (
        <button className="link" onClick={() => useWidened.setState({ evidence })}>
          Show the others too
        </button>
      ) : (
        (search || where) && (
          <button className="link" onClick={showAll}>
            Show all
          </button>
        )
      )}
      {offersEvidence && (
        <button className="link" onClick={listEvidence}>
          Show only the evidence
        </button>
      )}
    </footer>
  )
}

function CommandTable({ trace, listing }: { trace: TraceRef; listing: Listing }) {
  const selected = useView((view) => view.selected)
  const [box, { height }] = useSize<HTMLDivElement>()
  const visible = Math.max(1, Math.floor(height / rowHeight) - 1)
  const total = useQuery('commands.page', { trace, listing, offset: 0, count: 1 }, { keep: true }).data?.total ?? 0
  const { first, scrollTo, reveal, onWheel, scrollbar, travel } = useVirtualRows(total, visible, rowHeight)
  const offset = Math.max(0, Math.floor(first / pageRows) - 1) * pageRows
  const page = useQuery(
    'commands.page',
    { trace, listing, offset, count: (Math.ceil(visible / pageRows) + 3) * pageRows },
    { keep: true },
  )

  // A new order starts at its top. A command selected elsewhere comes into view.
  const toTop = useEffectEvent(() => scrollTo(0))
  const order = JSON.stringify(listing)
  useEffect(() => toTop(), [order])
  const follow = useEffectEvent(async (command: number, signal: AbortSignal) => {
    const position = await ask('commands.position', { trace, listing, command }, signal)
    if (position !== null) reveal(position)
  })
  const ready = total > 0 && height > 0
  useEffect(() => {
    if (selected === null || !ready) return
    const controller = new AbortController()
    follow(selected, controller.signal).catch((error) => controller.signal.aborted || notifyOf(error))
    return () => controller.abort()
  }, [selected, ready, listing.among])

  const moves = useRef(Promise.resolve())
  async function move(by: number) {
    const { selected: command } = useView.getState()
    const from = command === null ? null : await ask('commands.position', { trace, listing, command })
    const to = Math.max(0, Math.min(total - 1, from === null && Math.abs(by) < total ? first : (from ?? 0) + by))
    const [row] = (await ask('commands.page', { trace, listing, offset: to, count: 1 })).rows
    if (row) goToCommand(row.id)
  }

  function onKeyDown(event: KeyboardEvent) {
    const steps: Partial<Record<string, number>> = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -visible,
      PageDown: visible,
      Home: -total,
      End: total,
    }
    const by = steps[event.key]
    if (by !== undefined) moves.current = moves.current.then(() => move(by)).catch(notifyOf)
    else if (event.key === 'Enter' && event.target === event.currentTarget) showPanel('details')
    else return
    event.preventDefault()
    event.stopPropagation()
  }

  return (
    <div className="commands">
      <div ref={box} className="commands-box" onWheel={onWheel}>
        <Loaded answer={page}>
          {({ offset: fetched, rows, total: listed }) => {
            if (listed === 0)
              return (
                <Empty
                  icon={SearchX}
                  title={`No commands${whereOf(listing)}${listing.search && ' match the search'}`}
                />
              )
            // While a far stretch is on its way, the last one stays up, faded.
            const stale = first < fetched || Math.min(first + visible, listed) > fetched + rows.length
            const from = stale ? 0 : first - fetched
            return (
              <table
                className="data"
                role="grid"
                aria-label="Commands"
                aria-rowcount={total + 1}
                aria-busy={stale}
                tabIndex={0}
                onKeyDown={onKeyDown}
              >
                <thead>
                  <tr>
                    {columnList.map(([name, column]) => (
                      <SortHeader key={name} {...column} column={name} sort={listing} onSort={useSort.setState} />
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {rows.slice(from, from + visible + 1).map((row, index) => (
                    <tr
                      key={row.id}
                      aria-rowindex={first + index + 2}
                      aria-selected={row.id === selected}
                      onClick={() => goToCommand(row.id)}
                      onDoubleClick={() => showPanel('details')}
                    >
                      {columnList.map(([name, { numeric, text }]) => (
                        <td
                          key={name}
                          className={`${numeric ? 'num' : 'clip'} column-${name}`}
                          title={numeric ? undefined : text(row)}
                        >
                          {name === 'name' && <Swatch ink={commandInkName(row.kind, row.direction)} />}
                          {text(row)}
                        </td>
                      ))}
                    </tr>
                  ))}
                </tbody>
              </table>
            )
          }}
        </Loaded>
        <div {...scrollbar} className="commands-scrollbar" tabIndex={-1} onWheel={(event) => event.stopPropagation()}>
          <div style={{ height: `calc(100% + ${travel}px)` }} />
        </div>
      </div>
      <ListingFooter listing={listing} total={total} />
    </div>
  )
}
