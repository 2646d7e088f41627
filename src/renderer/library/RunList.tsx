import { useVirtualizer } from '@tanstack/react-virtual'
import { SlidersHorizontal, StickyNote } from 'lucide-react'
import { type KeyboardEvent, useEffect, useMemo, useRef, useState } from 'react'
import type { RunListing } from '../../core/run/model.ts'
import { formatNs, plural } from '../../core/units.ts'
import { Spinner } from '../controls/Empty.tsx'
import { follow, useRecording } from '../record/recording.ts'
import { isRunPage, usePage } from '../state/layout.ts'
import { compareRuns, showRun, useOpening } from '../state/navigate.ts'
import { notifyOf } from '../state/notices.ts'
import { useView } from '../state/view.ts'
import { showTuning, useTune } from '../tune/state.ts'
import { trash } from './deleting.ts'
import { markOf, shortDate, useRunSearch, useRunTitles } from './listing.ts'
import { entriesOf, tuningOf, tuningTitle, type Entry } from '../../core/run/entries.ts'

const rowHeight = 46

/** Adds a run to the comparison or takes it out. Away from the Compare page, it starts one with the shown run. */
function toggleCompared(id: number): void {
  const { compared, run } = useView.getState()
  const others = usePage.getState().page === 'compare' ? compared : run && run.id !== id ? [run.id] : []
  compareRuns(others.includes(id) ? others.filter((other) => other !== id) : [...others, id])
}

function RunRow({ run, title, place }: { run: RunListing; title: string; place: number }) {
  const { text, tone } = markOf(run)
  const span = run.spanNs > 0 && formatNs(run.spanNs)
  const isOpening = useOpening((opening) => opening.run === run.id)
  // A setting needs the whole line, and its tuning has the date.
  const isSetting = tuningOf(run) !== undefined
  return (
    <>
      <div className="toolbar">
        <span className="run-name clip" dir={title !== run.name || title.includes('=') ? 'rtl' : undefined}>
          {/* Names that end in parameters or arguments differ there, so they are cut at the start. */}
          <bdi dir="ltr">{title}</bdi>
        </span>
        {run.notes && <StickyNote size={12} className="muted" aria-label="Has notes" />}
        <span className="spacer" />
        {place >= 0 && <span className="badge tone-note">{place === 0 ? 'Baseline' : 'Compared'}</span>}
        {place < 0 && span && !isSetting && <span className="num muted">{span}</span>}
      </div>
      <div className="toolbar run-facts">
        <span className={`dot tone-${tone}`} />
        <span className="clip spacer">{text}</span>
        {isOpening && (
          <span className="run-opening" role="img" aria-label="Opening">
            <Spinner size={12} />
          </span>
        )}
        <span className="num">
          #{run.id} · {(isSetting && span) || shortDate(run.createdAt)}
        </span>
      </div>
    </>
  )
}

function TuningRow({ runs }: Pick<Entry, 'runs'>) {
  return (
    <>
      <div className="toolbar">
        <span className="run-name clip">{tuningTitle(runs[0])}</span>
      </div>
      <div className="toolbar run-facts">
        <SlidersHorizontal size={11} />
        <span className="clip spacer">{plural(runs.length, 'run')}</span>
        <span className="num">{shortDate(runs[0].createdAt)}</span>
      </div>
    </>
  )
}

export function RunList({ runs }: { runs: readonly RunListing[] }) {
  const scroller = useRef<HTMLDivElement>(null)
  const titles = useRunTitles()
  const recorded = useRecording(({ recording }) => recording?.runId)
  const shownRun = useView((view) => view.run?.id) ?? recorded
  const onTunePage = usePage(({ page }) => page === 'tune')
  const shownTuning = useTune(({ tuning }) => (onTunePage ? tuning?.id : undefined))
  const shown = shownTuning ?? shownRun
  const searching = useRunSearch(({ typed }) => typed.trim() !== '')
  const compared = useView((view) => view.compared)
  const comparing = usePage(({ page }) => page === 'compare')
  const entries = useMemo(() => {
    const inUse = runs.filter(({ id }) => id === shown || (comparing && compared.includes(id))).map(tuningOf)
    return entriesOf(runs, (tuning) => searching || tuning === shown || inUse.includes(tuning))
  }, [runs, shown, comparing, compared, searching])
  // Where the keyboard is. It follows the shown run, and leaves it only until the next one is shown.
  const [moved, setMoved] = useState<{ from?: Entry['id']; to: Entry['id'] }>()
  const cursorId = moved && moved.from === shown ? moved.to : shown
  const onRunPage = usePage(({ page }) => isRunPage(page))
  const cursor = entries.findIndex(({ id }) => id === cursorId)
  // oxlint-disable-next-line react/incompatible-library -- only the React Compiler minds, and it is not used
  const rows = useVirtualizer({
    count: entries.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 4,
  })
  useEffect(() => {
    if (cursor >= 0) rows.scrollToIndex(cursor)
  }, [cursor, rows])

  function activate(id: Entry['id'], compare: boolean) {
    setMoved(compare ? { from: shown, to: id } : undefined)
    if (typeof id === 'string') showTuning(id).catch(notifyOf)
    else if (compare) toggleCompared(id)
    else if (id === useRecording.getState().recording?.runId) follow()
    else void showRun(id)
  }

  function deleteAtCursor() {
    const { id, runs: held } = entries[cursor]
    const next = entries.slice(cursor + 1).find((entry) => !held.includes(entry.runs[0])) ?? entries[cursor - 1]
    // Behind another page, the shown run closes and no other takes its place.
    if (next) setMoved({ from: cursorId === shown && !onRunPage ? undefined : shown, to: next.id })
    trash(held, typeof id === 'string' ? tuningTitle(held[0]) : undefined).catch(notifyOf)
  }

  function onKeyDown(event: KeyboardEvent) {
    const places = { ArrowUp: cursor - 1, ArrowDown: cursor + 1, PageUp: cursor - 10, PageDown: cursor + 10 }
    const place = { ...places, Home: 0, End: entries.length }[event.key]
    if (place !== undefined) setMoved({ from: shown, to: entries[Math.max(0, Math.min(entries.length - 1, place))].id })
    else if (cursor >= 0 && (event.key === 'Enter' || event.key === ' '))
      activate(entries[cursor].id, event.key === ' ')
    else if (cursor >= 0 && event.key === 'Delete' && !event.repeat) deleteAtCursor()
    else return
    event.preventDefault()
  }

  return (
    <div
      ref={scroller}
      id="run-list"
      role="listbox"
      aria-label="Runs"
      aria-activedescendant={cursor >= 0 ? `run-${cursorId}` : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map(({ index, start }) => {
          const { id, runs: held } = entries[index]
          const [run] = held
          const isTuning = typeof id === 'string'
          const place = comparing && !isTuning ? compared.indexOf(id) : -1
          return (
            <div
              key={id}
              id={`run-${id}`}
              className="run-row"
              role="option"
              aria-selected={comparing ? place >= 0 : (onRunPage || isTuning) && id === shown}
              aria-setsize={entries.length}
              data-held={!isTuning && tuningOf(run) !== undefined}
              aria-posinset={index + 1}
              data-cursor={index === cursor}
              title={
                isTuning ? undefined : [titles.get(run.id), ...run.deviceNames, run.notes].filter(Boolean).join('\n')
              }
              style={{ top: start, height: rowHeight }}
              onClick={(event) => activate(id, event.ctrlKey || event.metaKey)}
            >
              {isTuning ? (
                <TuningRow runs={held} />
              ) : (
                <RunRow run={run} title={titles.get(id) ?? run.name} place={place} />
              )}
            </div>
          )
        })}
      </div>
    </div>
  )
}
