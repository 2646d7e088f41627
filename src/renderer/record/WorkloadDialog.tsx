import { useState } from 'react'
import type { WorkloadOrigin } from '../../core/run/model.ts'
import { defaultRepeat, defaultWarmup } from '../../core/workload/model.ts'
import { useQuery } from '../bridge/queries.ts'
import { Callout } from '../controls/Callout.tsx'
import { Dialog } from '../controls/Dialog.tsx'
import { closeDialog, openDialog } from '../state/dialog.ts'
import { useIsMeasuring } from '../state/measuring.ts'
import { CountField, DeviceField, deviceNamed, NameField, OverheadField, ParameterField } from './fields.tsx'
import { problemWith, WaitNote, workloadExtensions, WorkloadField } from './fields.tsx'
import { record } from './recording.ts'

export const isWorkloadFile = (path: string): boolean => workloadExtensions.some((end) => path.endsWith(`.${end}`))

export function defaultOrigin(workload: string): WorkloadOrigin {
  return { type: 'workload', workload, params: {}, warmup: defaultWarmup, repeat: defaultRepeat }
}

function WorkloadDialog({ start, dropped }: { start: WorkloadOrigin; dropped?: string }) {
  const [origin, setOrigin] = useState(start)
  const [name, setName] = useState('')
  const [measureOverhead, setMeasureOverhead] = useState(false)
  // Reading a module's parameters runs its top level, and a drop may be a slip of the hand.
  const [unread, setUnread] = useState(dropped?.endsWith('.cl') ? undefined : dropped)
  const change = (changed: Partial<WorkloadOrigin>) => setOrigin({ ...origin, ...changed })
  const busy = useIsMeasuring()
  const devices = useQuery('record.devices', {})
  const described = useQuery('record.describe', origin.workload === unread ? null : { workload: origin.workload })
  const parameters = described.data?.parameters ?? []
  const device = deviceNamed(devices.data, origin.device)
  const problem = described.error ?? devices.error
  const invalid = parameters.some((parameter) => problemWith(parameter, origin.params[parameter.name]))

  function run() {
    closeDialog()
    const chosen = device && !device.isDefault ? String(device.index) : devices.loading ? origin.device : undefined
    void record({ origin: { ...origin, device: chosen }, name: name.trim() || undefined, measureOverhead })
  }

  const submit = { name: 'Run', disabled: busy || problem !== undefined || invalid, run }
  return (
    <Dialog title="Run a workload" className="record" onClose={closeDialog} submit={submit}>
      <WaitNote />
      <WorkloadField
        value={origin.workload}
        help={described.loading ? 'Reading it…' : described.data?.description}
        onChange={(workload) => change({ workload, params: {} })}
      />
      {origin.workload === unread && (
        <Callout tone="note">
          <div className="toolbar">
            <span className="spacer">A workload is a program. Nothing of this file has been run yet.</span>
            <button type="button" onClick={() => setUnread(undefined)}>
              Load its parameters
            </button>
          </div>
        </Callout>
      )}
      {problem && (
        <Callout tone="error">
          <span style={{ whiteSpace: 'pre-wrap' }}>{problem}</span>
        </Callout>
      )}
      <DeviceField devices={devices.data} value={origin.device} onChange={(chosen) => change({ device: chosen })} />
      {parameters.length > 0 && (
        <div className="fields">
          {parameters.map((parameter) => (
            <ParameterField
              key={parameter.name}
              parameter={parameter}
              device={device}
              value={origin.params[parameter.name]}
              onChange={(value) => change({ params: { ...origin.params, [parameter.name]: value } })}
            />
          ))}
        </div>
      )}
      <hr />
      <div className="fields">
        <NameField value={name} onChange={setName} />
        <CountField label="Warm-ups" min={0} value={origin.warmup} onChange={(warmup) => change({ warmup })} />
        <CountField label="Repetitions" min={1} value={origin.repeat} onChange={(repeat) => change({ repeat })} />
      </div>
      <OverheadField value={measureOverhead} onChange={setMeasureOverhead} />
    </Dialog>
  )
}

export function openWorkloadDialog({ origin, dropped }: { origin?: WorkloadOrigin; dropped?: string } = {}): void {
  const start = origin ?? defaultOrigin(dropped ?? 'double-buffer')
  openDialog(<WorkloadDialog key={start.workload} start={start} dropped={dropped} />)
}
