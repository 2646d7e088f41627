import { DatabaseZap } from 'lucide-react'
import { Boundary } from '../controls/Boundary.tsx'
import { Empty } from '../controls/Empty.tsx'
import { Splitter } from '../controls/Splitter.tsx'
import { pages } from '../pages.ts'
import { useRecording } from '../record/recording.ts'
import { RecordingView } from '../record/RecordingView.tsx'
import { useDialog } from '../state/dialog.ts'
import { usePage, useSettings } from '../state/layout.ts'
import { useLibrary } from '../state/library.ts'
import { useView } from '../state/view.ts'
import { DropTarget } from './DropTarget.tsx'
import { FirstScreen } from './FirstScreen.tsx'
import { JobBars, Notices } from './Messages.tsx'
import { RunView } from './RunView.tsx'
import { Sidebar } from './Sidebar.tsx'
import { WindowActions } from './WindowActions.tsx'
import './frame.css'

function Content() {
  const id = usePage().page
  const run = useView((view) => view.run)
  const recording = useRecording((state) => state.recording !== null)
  const libraryError = useLibrary((library) => library.error)
  const page = pages.find((candidate) => candidate.id === id)
  if (libraryError !== null) {
    return (
      <Empty icon={DatabaseZap} tone="error" title="The library of runs cannot be opened">
        {libraryError}
      </Empty>
    )
  }
  if (page && !page.needsRun) return <page.component />
  if (id !== null && run) return <RunView run={run} />
  return id !== null && recording ? <RecordingView /> : <FirstScreen />
}

function SizedSidebar() {
  const open = useSettings((settings) => settings.sidebarOpen)
  const width = useSettings((settings) => settings.sidebarWidth)
  const resize = (sidebarWidth: number) => useSettings.setState({ sidebarWidth })
  if (!open) return null
  return (
    <>
      <Sidebar width={width} />
      <Splitter label="Width of the list of runs" pane="left" size={width} min={200} max={440} onResize={resize} />
    </>
  )
}

function Main() {
  const { page } = usePage()
  return (
    <main>
      <div className="fill">
        <Boundary key={page}>
          <Content />
        </Boundary>
      </div>
      <JobBars />
    </main>
  )
}

const OpenDialog = () => useDialog().dialog

export function Window() {
  return (
    <div className="window">
      <WindowActions />
      <SizedSidebar />
      <Main />
      <Notices />
      <DropTarget />
      <OpenDialog />
    </div>
  )
}
