import { ChartNoAxesGantt, FolderOpen, Play, SlidersHorizontal, Terminal } from 'lucide-react'
import type { Example } from '../../protocol/files.ts'
import type { WorkloadDescription } from '../../core/workload/model.ts'
import { ActionButton } from '../actions/ActionButton.tsx'
import { useQuery } from '../bridge/queries.ts'
import { Callout } from '../controls/Callout.tsx'
import { IconButton } from '../controls/IconButton.tsx'
import { importFile } from '../library/transfer.ts'
import { deviceNamed, labelOf } from '../record/fields.tsx'
import { record } from '../record/recording.ts'
import { defaultOrigin, openWorkloadDialog } from '../record/WorkloadDialog.tsx'
import { useLaunch } from '../state/layout.ts'
import { useLibrary } from '../state/library.ts'
import { showRun } from '../state/navigate.ts'
import './first-screen.css'

function WorkloadCard({ workload: { workload, name, description } }: { workload: WorkloadDescription }) {
  const origin = defaultOrigin(workload)
  return (
    <div className="workload-card">
      <button className="card" aria-label={`Run ${name}`} onClick={() => record({ origin })}>
        <h3 className="toolbar">
          <Play size={13} />
          {name}
        </h3>
        <span className="muted">{description}</span>
      </button>
      <IconButton
        icon={SlidersHorizontal}
        label={`Options for ${name}`}
        onClick={() => openWorkloadDialog({ origin })}
      />
    </div>
  )
}

/** `h100-one-queue` is "one queue" on the H100. It is imported once, and opened from the library after that. */
function ExampleButton({ example: { name, path } }: { example: Example }) {
  const [device, ...words] = name.split('-')
  function open() {
    const known = useLibrary.getState().runs.find((run) => run.imported && run.name === name)
    return known ? showRun(known.id) : importFile(path, name)
  }
  return (
    <button title={name} onClick={open}>
      <ChartNoAxesGantt size={14} />
      <span className="clip spacer">{words.join(' ')}</span>
      <span className="muted">{device.toUpperCase()}</span>
    </button>
  )
}

export function FirstScreen() {
  const builtIns = useQuery('record.builtIns', {})
  const examples = useQuery('files.examples', {}).data ?? []
  const devices = useQuery('record.devices', {})
  const device = deviceNamed(devices.data, undefined)
  const problem = devices.error ?? builtIns.error
  const { version } = useLaunch()
  return (
    <div className="page first-screen">
      <header>
        <h1>Where does your OpenCL program’s time go?</h1>
        <p className="muted">
          See what limits its main loop, whether compute and transfer overlapped, and what a fix would gain.
        </p>
        <div className="toolbar">
          <ActionButton action="record.program" icon={Terminal} className="primary">
            Capture a program
          </ActionButton>
          <ActionButton action="record.workload" icon={Play}>
            Run your workload
          </ActionButton>
          <ActionButton action="file.import" icon={FolderOpen}>
            Import a trace
          </ActionButton>
          <span className="muted">or drop a file anywhere</span>
        </div>
      </header>
      <section aria-label="Built-in workloads">
        <div className="toolbar">
          <h2>Run a built-in workload</h2>
          {device && <span className="muted clip">on {labelOf(devices.data!, device)}</span>}
        </div>
        {problem && <Callout tone="warning">{problem}</Callout>}
        <div className="workload-cards">
          {builtIns.data?.map((workload) => (
            <WorkloadCard key={workload.workload} workload={workload} />
          ))}
        </div>
      </section>
      <section aria-label="Recorded runs">
        <div className="toolbar">
          <h2>Open a run recorded on a GPU</h2>
          <span className="muted">no OpenCL needed</span>
        </div>
        <div className="examples">
          {examples.map((example) => (
            <ExampleButton key={example.path} example={example} />
          ))}
        </div>
      </section>
      <footer className="muted">Queuescope {version}</footer>
    </div>
  )
}
