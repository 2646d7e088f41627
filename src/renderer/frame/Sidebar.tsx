import { CircleHelp, Command, FolderOpen, Play, Terminal } from 'lucide-react'
import { useMemo } from 'react'
import { ActionButton } from '../actions/ActionButton.tsx'
import { runsMatching, useRunSearch } from '../library/listing.ts'
import { RunList } from '../library/RunList.tsx'
import { pages } from '../pages.ts'
import { showPage, usePage } from '../state/layout.ts'
import { useLibrary } from '../state/library.ts'
import { closeRun } from '../state/navigate.ts'
import { Logo } from './Logo.tsx'

export function Sidebar({ width }: { width: number }) {
  const { runs, version } = useLibrary()
  const { page } = usePage()
  const { typed } = useRunSearch()
  const found = useMemo(() => runsMatching(runs, typed), [runs, typed])
  return (
    <aside className="sidebar" style={{ width }}>
      <header className="toolbar">
        <button className="quiet brand" title="First screen" onClick={() => closeRun()}>
          <Logo size={18} />
          Queuescope
        </button>
        <span className="spacer" />
        <ActionButton action="help.palette" icon={Command} />
        <ActionButton action="help.keys" icon={CircleHelp} />
      </header>
      <div className="sidebar-new">
        <ActionButton action="record.workload" icon={Play}>
          Workload
        </ActionButton>
        <ActionButton action="record.program" icon={Terminal}>
          Program
        </ActionButton>
        <ActionButton action="file.import" icon={FolderOpen}>
          Import
        </ActionButton>
      </div>
      <input
        id="run-search"
        type="search"
        aria-label="Search runs"
        placeholder="Search runs"
        value={typed}
        onChange={(event) => useRunSearch.setState({ typed: event.target.value })}
        onKeyDown={(event) => event.key === 'ArrowDown' && document.getElementById('run-list')?.focus()}
      />
      <div className="fill">
        {found.length > 0 ? (
          <RunList runs={found} />
        ) : (
          version !== null && (
            <p className="empty">{runs.length > 0 ? 'No run matches.' : 'Your runs will be kept here.'}</p>
          )
        )}
      </div>
      <nav aria-label="Tools">
        {pages
          .filter(({ needsRun }) => !needsRun)
          .map(({ id, title, icon: Icon }) => (
            <button key={id} className="quiet" aria-pressed={page === id} onClick={() => showPage(id)}>
              {Icon && <Icon size={15} />}
              {title}
            </button>
          ))}
      </nav>
    </aside>
  )
}
