import type { ParameterValue } from '../../core/run/model.ts'
import { deviceLabel } from '../../core/trace/names.ts'
import { baseName } from '../../core/trace/titles.ts'
import type { DeviceListing, ParameterDescription } from '../../core/workload/model.ts'
import { defaultOf, valueFor } from '../../core/workload/parameters.ts'
import { chooseFile } from '../bridge/desktop.ts'
import { useQuery } from '../bridge/queries.ts'
import { Callout } from '../controls/Callout.tsx'
import { Field } from '../controls/Field.tsx'
import { useMeasuring, waitSentence } from '../state/measuring.ts'
import { attempt } from './attempt.ts'
import './record.css'

export const workloadExtensions = ['ts', 'mts', 'js', 'mjs', 'cl']

interface Controlled<Value> {
  readonly value: Value
  readonly onChange: (value: Value) => void
}

/** Picks a built-in workload or a file. */
export function WorkloadField({ value, onChange, help }: Controlled<string> & { help?: string }) {
  const builtIns = useQuery('record.builtIns', {}).data ?? []
  const names = builtIns.map(({ workload }) => workload)

  async function browse() {
    const filters = [{ name: 'Workloads and kernels', extensions: workloadExtensions }]
    const path = await chooseFile({ title: 'Choose a workload', filters })
    if (path !== null) onChange(path)
  }

  return (
    <Field
      label="Workload"
      help={help}
      beside={
        <button type="button" onClick={browse}>
          Choose a file…
        </button>
      }
    >
      <select data-focus title={value} value={value} onChange={(event) => onChange(event.target.value)}>
        {[...new Set([...names, value])].map((name) => (
          <option key={name} value={name}>
            {name === baseName(name) ? name : `${baseName(name)} (${name})`}
          </option>
        ))}
      </select>
    </Field>
  )
}

/** The device that an origin's `device` means, else the default one. */
export function deviceNamed(devices: readonly DeviceListing[] | undefined, name: string | undefined) {
  const named = devices?.find((device) => String(device.index) === name || device.name === name)
  return named ?? devices?.find((device) => device.isDefault)
}

/** Devices of one make differ at the end of their names, which a narrow list would cut off. */
function cutInTheMiddle(label: string, maxLength: number): string {
  const kept = Math.floor(maxLength / 2)
  return label.length > maxLength ? `${label.slice(0, kept - 1)}…${label.slice(-kept)}`.toWellFormed() : label
}

export const labelOf = (devices: readonly DeviceListing[], device: DeviceListing): string =>
  deviceLabel({ devices }, devices.indexOf(device))

export function DeviceField({
  devices = [],
  maxLength = 64,
  value,
  onChange,
}: Controlled<string | undefined> & { devices?: readonly DeviceListing[]; maxLength?: number }) {
  const chosen = deviceNamed(devices, value)
  return (
    <Field label="Device">
      <select
        title={chosen && labelOf(devices, chosen)}
        value={chosen?.index}
        onChange={(event) => onChange(event.target.value)}
      >
        {devices.map((device) => (
          <option key={device.index} value={device.index}>
            {cutInTheMiddle(labelOf(devices, device), maxLength)} ({device.type.toUpperCase()})
          </option>
        ))}
      </select>
    </Field>
  )
}

export function problemWith(parameter: ParameterDescription, value: ParameterValue | undefined): string | undefined {
  return value === undefined ? undefined : attempt(() => valueFor(parameter, value)).error
}

/** While `value` is undefined, it shows the default for the device. */
export function ParameterField({
  parameter,
  device,
  value,
  onChange,
}: {
  parameter: ParameterDescription
  device?: DeviceListing
  value?: ParameterValue
  onChange: (text: string) => void
}) {
  const choices = typeof parameter.default === 'boolean' ? ['true', 'false'] : parameter.choices
  const control = {
    value: String(value ?? defaultOf(parameter, device)),
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  }
  return (
    <Field label={parameter.name} help={parameter.help} error={problemWith(parameter, value)}>
      {choices ? (
        <select {...control}>
          {choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <input {...control} />
      )}
    </Field>
  )
}

/** The browser keeps the form from being sent with anything but a whole number. */
export function CountField({
  label,
  min,
  help,
  value,
  onChange,
}: Controlled<number> & { label: string; min: number; help?: string }) {
  return (
    <Field label={label} help={help}>
      <input type="number" required min={min} defaultValue={value} onChange={(e) => onChange(e.target.valueAsNumber)} />
    </Field>
  )
}

export function NameField({ value, onChange }: Controlled<string>) {
  return (
    <Field label="Name of the run">
      <input placeholder="Automatic" maxLength={200} value={value} onChange={(event) => onChange(event.target.value)} />
    </Field>
  )
}

export function OverheadField({ value, onChange }: Controlled<boolean>) {
  return (
    <label className="choice">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.target.checked)} />
      Measure the profiler’s effect <span className="muted">by also running without it</span>
    </label>
  )
}

/** Says why a dialog cannot be sent yet. */
export function WaitNote() {
  const { active } = useMeasuring()
  return active && <Callout tone="note">{waitSentence(active)}</Callout>
}
