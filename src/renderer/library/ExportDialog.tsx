import { useState } from 'react'
import { exportFormats, reportFormats } from '../../core/report/formats.ts'
import { formatNs } from '../../core/units.ts'
import { desktop } from '../bridge/desktop.ts'
import { runJob } from '../bridge/jobs.ts'
import { useCompareChoices } from '../compare/choices.ts'
import { Dialog } from '../controls/Dialog.tsx'
import { Field } from '../controls/Field.tsx'
import { closeDialog } from '../state/dialog.ts'
import { usePage } from '../state/layout.ts'
import { notify } from '../state/notices.ts'
import { activeScope, useView, type View } from '../state/view.ts'
import { useChoice } from '../what-if/state.ts'
import { fileNameOf } from './transfer.ts'
import { qscopeContents } from '../../core/run/contents.ts'
import { describeScope, isNamed } from '../../core/trace/scope.ts'

type Subject = 'comparison' | 'prediction' | 'range' | 'region' | 'run'
type Format = (typeof exportFormats)[number]

function subjectsOf({ range, scope }: View): [Subject, string][] {
  if (usePage.getState().page === 'compare') return [['comparison', 'The comparison']]
  const subjects: [Subject, string][] = [['run', 'The whole run']]
  if (isNamed(scope)) subjects.unshift(['region', `The ${describeScope(scope)}`])
  if (range) subjects.unshift(['range', `The selected ${formatNs(range.endNs - range.startNs)}`])
  if (usePage.getState().page === 'what-if') subjects.unshift(['prediction', 'The prediction and its steps'])
  return subjects
}

function write(view: View, subject: Subject, path: string): Promise<unknown> {
  const options = { title: `Exporting ${fileNameOf(path)}` }
  if (subject === 'comparison')
    return runJob('files.exportComparison', { path, runs: view.compared, ...useCompareChoices.getState() }, options)
  const whole = { path, run: view.run!.id }
  if (/\.qscope$/i.test(path)) return runJob('files.exportRun', whole, options)
  const scope = subject === 'run' ? { type: subject } : subject === 'range' ? activeScope(view) : view.scope
  const part = { ...whole, repetition: view.trace?.repetition, scope }
  if (subject !== 'prediction') return runJob('files.exportRun', part, options)
  return runJob('files.exportPrediction', { ...part, change: useChoice.getState().choice ?? undefined }, options)
}

async function exportTo(view: View, subject: Subject, { extension, label }: Format): Promise<void> {
  const stem = subject === 'comparison' ? subject : view.run!.name.replace(/[^\p{L}\p{N}=_.-]+/gu, '-').slice(0, 80)
  const name = `${stem}${subject === 'prediction' ? '-what-if' : ''}.${extension}`
  const path = await desktop('chooseDestination', {
    title: 'Export',
    name,
    filters: [{ name: label, extensions: [extension] }],
  })
  if (path === null) return
  const done = await write(view, subject, path)
  const action = { name: 'Show in folder', run: () => void desktop('showInFolder', path) }
  const contents = /\.qscope$/i.test(path) ? ` ${qscopeContents(view.run!)}` : ''
  if (done) notify(`Exported ${fileNameOf(path)}.${contents}`, { action })
}

export function ExportDialog() {
  const view = useView()
  const subjects = subjectsOf(view)
  const [wanted, setSubject] = useState(subjects[0][0])
  const [chosen, setFormat] = useState<Format>(exportFormats[0])
  const formats: readonly Format[] = wanted === 'comparison' || wanted === 'prediction' ? reportFormats : exportFormats
  const format = formats.includes(chosen) ? chosen : formats[0]
  const whole = format.extension === 'qscope'
  const subject = whole ? 'run' : wanted

  function run() {
    closeDialog()
    void exportTo(view, subject, format)
  }

  return (
    <Dialog title="Export" className="export" onClose={closeDialog} submit={{ name: 'Export…', run }}>
      <div className="formats" role="radiogroup" aria-label="Format" aria-describedby="format-help">
        {formats.map((one) => (
          <label key={one.extension} className="choice card">
            <input
              type="radio"
              name="format"
              data-focus={one === format || undefined}
              checked={one === format}
              onChange={() => setFormat(one)}
            />
            <span className="spacer">{one.label}</span>
            <code className="muted">.{one.extension}</code>
          </label>
        ))}
      </div>
      <p id="format-help" className="muted format-help">
        {format.help}
      </p>
      <Field label="What to export">
        <select value={subject} disabled={whole} onChange={(event) => setSubject(event.target.value as Subject)}>
          {subjects.map(([id, name]) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
      </Field>
    </Dialog>
  )
}
