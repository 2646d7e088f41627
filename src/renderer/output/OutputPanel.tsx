import { CircleCheck, CircleX } from 'lucide-react'
import { overheadSentence } from '../../core/compare/overhead.ts'
import type { Check, Run } from '../../core/run/model.ts'
import type { DeviceInfo } from '../../core/trace/header.ts'
import { deviceLabel } from '../../core/trace/names.ts'
import { Callout } from '../controls/Callout.tsx'
import { useView } from '../state/view.ts'
import { Facts } from './Facts.tsx'
import { factsOf } from './origin.ts'

function CheckLine({ check: { name, passed, mayFail, detail } }: { check: Check }) {
  const outcome = passed ? 'passed' : mayFail ? 'did not match, as this variant allows' : 'failed'
  return (
    <div className={`check toolbar tone-${passed ? 'good' : mayFail ? 'warning' : 'error'}`}>
      {passed ? <CircleCheck size={15} /> : <CircleX size={15} />}
      <span>
        Check “{name}” {outcome}. <span className="muted">{detail}</span>
      </span>
    </div>
  )
}

function Source({ name, text }: { name: string; text: string }) {
  const lines = text.trimEnd().split('\n')
  return (
    <details>
      <summary>{name}</summary>
      <pre className="block source">
        <span className="muted num" aria-hidden>
          {lines.map((_, index) => index + 1).join('\n')}
        </span>
        <span>{text}</span>
      </pre>
    </details>
  )
}

const describeDevice = ({ platform, driver }: DeviceInfo, device: number, devices: readonly DeviceInfo[]) =>
  [deviceLabel({ devices }, device), platform, driver && `driver ${driver}`].filter(Boolean).join(', ')

function Results({ run }: { run: Run }) {
  return (
    <div>
      {run.error && (
        <Callout tone={run.status === 'cancelled' ? 'note' : 'error'}>
          <pre>{run.error}</pre>
        </Callout>
      )}
      {run.status === 'recording' && <Callout tone="note">This run is still being recorded.</Callout>}
      {run.overhead && <Callout tone="note">{overheadSentence(run.overhead)}</Callout>}
      {run.checks?.map((check, index) => (
        <CheckLine key={index} check={check} />
      ))}
      {run.output ? <pre className="block">{run.output}</pre> : <p className="muted">No output was recorded.</p>}
      {Object.entries(run.sources ?? {}).map(([name, text]) => (
        <Source key={name} name={name} text={text} />
      ))}
    </div>
  )
}

/** Says that something in the panel needs a look. */
export function OutputBadge() {
  const run = useView((view) => view.run)
  const mismatch = run?.checks?.some(({ passed }) => !passed)
  const failed = run?.error !== undefined && run.status !== 'cancelled'
  return (failed || mismatch) && <span className={`dot tone-${failed ? 'error' : 'warning'}`} aria-hidden />
}

export function OutputPanel() {
  const run = useView((view) => view.run)
  const devices = useView((view) => view.outline?.devices) ?? []
  if (!run) return null
  return (
    <div className="output">
      <Results run={run} />
      <Facts
        facts={[
          ['Notes', run.notes],
          ...factsOf(run.origin),
          [devices.length > 1 ? 'Devices' : 'Device', devices.map(describeDevice).join('\n')],
          ['Machine', run.machine],
          ['Exit status', run.exitCode?.toString()],
          ['Date', new Date(run.createdAt).toLocaleString()],
        ]}
      />
    </div>
  )
}
