import { Play } from 'lucide-react'
import type { SyntheticEvent } from 'react'
import { gridOf, suggestedValues } from '../../core/tune/grid.ts'
import { plural } from '../../core/units.ts'
import type { ParameterDescription } from '../../core/workload/model.ts'
import { defaultOf, shortValue } from '../../core/workload/parameters.ts'
import { runJob } from '../bridge/jobs.ts'
import { useQuery } from '../bridge/queries.ts'
import { Callout } from '../controls/Callout.tsx'
import { Field } from '../controls/Field.tsx'
import { measuring, useIsMeasuring } from '../state/measuring.ts'
import { attempt } from '../record/attempt.ts'
import { CountField, DeviceField, deviceNamed, problemWith, WorkloadField } from '../record/fields.tsx'
import { useTune } from './state.ts'

const set = useTune.setState

export function TuneForm() {
  const { workload, device: choice, lists, repeat, timeoutS } = useTune()
  const devices = useQuery('record.devices', {})
  const described = useQuery('record.describe', { workload })
  const device = deviceNamed(devices.data, choice)
  const busy = useIsMeasuring()

  const parameters = described.data?.parameters ?? []
  const textOf = (parameter: ParameterDescription) =>
    lists[parameter.name] ?? (suggestedValues(parameter) ?? [defaultOf(parameter, device)]).map(shortValue).join(', ')
  // A default that the user has not touched may hold commas of its own, as a path can.
  const valuesOf = (parameter: ParameterDescription) =>
    parameter.name in lists || suggestedValues(parameter)
      ? textOf(parameter)
          .split(',')
          .map((value) => value.trim())
      : [textOf(parameter)]
  const grid = Object.fromEntries(parameters.map((parameter) => [parameter.name, valuesOf(parameter)]))
  const problemOf = (parameter: ParameterDescription) =>
    grid[parameter.name].map((value) => problemWith(parameter, value)).find(Boolean)
  const planned =
    described.data && !parameters.some(problemOf) ? attempt(() => gridOf(described.data!, grid, device)) : {}
  const problem = described.error ?? devices.error ?? planned.error

  async function start(event: SyntheticEvent) {
    event.preventDefault()
    const request = { workload, device: choice, grid, repeat, timeoutS }
    const tuning = await measuring('tuning', () =>
      runJob('tuning.tune', request, { title: `Tuning ${described.data?.name}` }),
    )
    if (tuning) set({ tuning })
  }

  return (
    <form className="tune-form" onSubmit={start}>
      <div className="tune-fields">
        <WorkloadField
          value={workload}
          help={described.loading ? 'Reading it…' : described.data?.description}
          onChange={(chosen) => set({ workload: chosen, lists: {} })}
        />
        <DeviceField
          maxLength={16}
          devices={devices.data}
          value={choice}
          onChange={(chosen) => set({ device: chosen })}
        />
        <h3>Values to try, between commas</h3>
        {parameters.map((parameter) => (
          <Field key={parameter.name} label={parameter.name} help={parameter.help} error={problemOf(parameter)}>
            <input
              value={textOf(parameter)}
              onChange={({ target }) => set({ lists: { ...lists, [parameter.name]: target.value } })}
            />
          </Field>
        ))}
        <div className="tune-counts">
          <CountField
            label="Repetitions"
            min={1}
            value={repeat}
            onChange={(count) => set({ repeat: count || repeat })}
          />
          <CountField
            label="Time-out (s)"
            min={1}
            value={timeoutS}
            onChange={(count) => set({ timeoutS: count || timeoutS })}
          />
        </div>
      </div>
      <footer>
        {problem && (
          <Callout tone={planned.error ? 'note' : 'error'}>
            <span style={{ whiteSpace: 'pre-wrap' }}>{problem}</span>
          </Callout>
        )}
        <button className="primary" disabled={busy || !planned.value || !device}>
          <Play size={14} /> {planned.value ? `Tune ${plural(planned.value.points.length, 'setting')}` : 'Tune'}
        </button>
      </footer>
    </form>
  )
}
