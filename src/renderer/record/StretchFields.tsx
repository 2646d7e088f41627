import type { CaptureOrigin, TimingMode } from '../../core/run/model.ts'
import { Field } from '../controls/Field.tsx'

export type Stretch = Pick<CaptureOrigin, 'timing' | 'delayS' | 'durationS' | 'paused'>

interface SecondsProps {
  readonly label: string
  readonly placeholder: string
  readonly disabled?: boolean
  readonly value: number | undefined
  readonly onChange: (value: number | undefined) => void
}

function SecondsField({ label, value, onChange, ...input }: SecondsProps) {
  return (
    <Field label={label}>
      <input
        type="number"
        min={0}
        step="any"
        defaultValue={value}
        onChange={(event) => onChange(event.target.valueAsNumber || undefined)}
        {...input}
      />
    </Field>
  )
}

/** What part of a program to record, and how much of that to time. */
export function StretchFields({ value, onChange }: { value: Stretch; onChange: (value: Stretch) => void }) {
  const change = (part: Stretch) => onChange({ ...value, ...part })
  return (
    <>
      <div className="fields">
        <Field label="What to time">
          <select value={value.timing ?? 'auto'} onChange={(e) => change({ timing: e.target.value as TimingMode })}>
            <option value="auto">As much as is cheap</option>
            <option value="all">Every command</option>
          </select>
        </Field>
        <SecondsField
          label="Delay in seconds"
          placeholder="None"
          disabled={value.paused}
          value={value.delayS}
          onChange={(delayS) => change({ delayS })}
        />
        <SecondsField
          label="Duration in seconds"
          placeholder="To the end"
          value={value.durationS}
          onChange={(durationS) => change({ durationS })}
        />
      </div>
      <label className="choice">
        <input
          type="checkbox"
          checked={value.paused ?? false}
          onChange={(e) => change({ paused: e.target.checked || undefined })}
        />
        Start paused <span className="muted">and record when you press Resume</span>
      </label>
    </>
  )
}
