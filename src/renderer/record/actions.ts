import type { Run } from '../../core/run/model.ts'
import { withChosenParameters } from '../../core/workload/parameters.ts'
import type { Action } from '../actions/registry.ts'
import { useIsMeasuring } from '../state/measuring.ts'
import { useView } from '../state/view.ts'
import { openProgramDialog } from './ProgramDialog.tsx'
import { record, type RecordingRequest, useRecording } from './recording.ts'
import { confirmRerun } from './RerunDialog.tsx'
import { stopWatching, useWatching, watch } from './watching.ts'
import { openWorkloadDialog } from './WorkloadDialog.tsx'
import { maskedValue, variablesOf } from '../../core/run/environment.ts'

/** Nothing of an imported run is started, or even loaded, until the user has seen what it is. */
function withRequest(run: Run, act: (request: RecordingRequest) => unknown): void {
  if (run.origin.type === 'file') return
  const { name } = run
  const origin = run.origin.type === 'workload' ? withChosenParameters(run.origin) : run.origin
  // An export holds no variable's value, so the user has to give those first.
  const lacksValues = origin.type === 'capture' && Object.values(variablesOf(origin)).includes(maskedValue)
  if (run.imported) confirmRerun(run, () => (lacksValues ? editAndRun : act)({ origin, name }))
  else act({ origin, name })
}

function editAndRun({ origin }: RecordingRequest): void {
  if (origin.type === 'workload') openWorkloadDialog({ origin })
  else openProgramDialog(origin)
}

export function useRecordActions(): Action[] {
  const run = useView((view) => view.run)
  const stop = useRecording(({ recording }) => recording?.stop)
  const { watched } = useWatching()
  const busy = useIsMeasuring()
  const canRerun = !busy && run !== null && run.origin.type !== 'file'
  const rerun = (act: (request: RecordingRequest) => unknown) => ({
    menu: 'Run' as const,
    enabled: canRerun,
    once: true,
    run: () => withRequest(run!, act),
  })
  return [
    { id: 'record.workload', name: 'Run a Workload…', menu: 'File', keys: ['Mod+N'], run: () => openWorkloadDialog() },
    {
      id: 'record.program',
      name: 'Capture a Program…',
      menu: 'File',
      keys: ['Mod+Shift+N'],
      run: () => openProgramDialog(),
    },
    { id: 'rerun.once', name: 'Rerun', keys: ['R', 'F5'], ...rerun((request) => record(request, run!.id)) },
    { id: 'rerun.edit', name: 'Rerun with Changes…', keys: ['Shift+R'], ...rerun(editAndRun) },
    {
      id: 'rerun.overhead',
      name: 'Rerun and Measure the Profiler’s Effect',
      ...rerun((request) => record({ ...request, measureOverhead: true })),
    },
    {
      id: 'rerun.onSave',
      name: 'Rerun on Save',
      menu: 'Run',
      keys: ['Mod+Shift+R'],
      checked: watched !== null,
      enabled: watched !== null || run?.origin.type === 'workload',
      run: () => (watched ? stopWatching() : withRequest(run!, (request) => watch(run!, request))),
    },
    { id: 'rerun.stop', name: 'Stop', menu: 'Run', keys: ['Mod+.'], enabled: Boolean(stop), run: () => stop!() },
  ]
}
