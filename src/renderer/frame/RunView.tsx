import { Download, GitCompareArrows, Pencil, RotateCw, Trash2, X } from 'lucide-react'
import type { Run } from '../../core/run/model.ts'
import { ActionButton } from '../actions/ActionButton.tsx'
import { Boundary } from '../controls/Boundary.tsx'
import { Tabs } from '../controls/Tabs.tsx'
import { statusMarks } from '../library/listing.ts'
import { OutputPanel } from '../output/OutputPanel.tsx'
import { pages, panels } from '../pages.ts'
import { stopWatching, useWatching } from '../record/watching.ts'
import { showPage, usePage } from '../state/layout.ts'
import { useView } from '../state/view.ts'
import { Verdict } from '../verdict/Verdict.tsx'
import { Dock } from './Dock.tsx'

function RunHeader({ run, page, tabbed }: { run: Run; page: string | null; tabbed: boolean }) {
  const { watched, ready } = useWatching()
  const status = run.status === 'complete' ? null : statusMarks[run.status]
  const tabs = pages.filter(({ needsRun }) => needsRun)
  return (
    <header className="run-header toolbar">
      <h1 className="clip" title={run.name}>
        {run.name}
      </h1>
      {status && <span className={`badge tone-${status.tone}`}>{status.text}</span>}
      <ActionButton action="run.rename" icon={Pencil} />
      {tabbed && <Tabs label="Pages" tabs={tabs} selected={page} onSelect={showPage} />}
      <span className="spacer" />
      {watched && ready && (
        <button aria-pressed title="Switch it off" onClick={stopWatching}>
          Reruns on save
          <X size={13} />
        </button>
      )}
      <ActionButton action="run.compare" icon={GitCompareArrows}>
        Compare
      </ActionButton>
      <ActionButton action="file.export" icon={Download}>
        Export
      </ActionButton>
      <ActionButton action="rerun.once" icon={RotateCw}>
        Rerun
      </ActionButton>
      <ActionButton action="run.delete" icon={Trash2} />
    </header>
  )
}

export function RunView({ run }: { run: Run }) {
  const id = usePage().page
  // When a run fails before its first command, as on a kernel that does not compile, the error is the whole story.
  const failedAtOnce = run.status === 'failed' && run.repetitions.every(({ commandCount }) => commandCount === 0)
  const hasTrace = useView((view) => view.trace !== null) && !failedAtOnce
  const page = pages.find((candidate) => candidate.id === id)
  const onTimeline = hasTrace && id === 'timeline'
  return (
    <div className="column">
      <RunHeader run={run} page={id} tabbed={hasTrace} />
      {onTimeline && <Verdict />}
      <div className="fill">
        <Boundary>{hasTrace ? page && <page.component /> : <OutputPanel />}</Boundary>
      </div>
      {onTimeline && <Dock panels={panels} />}
    </div>
  )
}
