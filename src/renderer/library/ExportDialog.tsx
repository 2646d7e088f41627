import { useState } from 'react'
import { exportFormats } from '../../core/report/formats.ts'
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
import { fileNameOf } from './transfer.ts'
import { qscopeContents } from '../../core/run/contents.ts'
import { describeScope, isNamed } from '../../core/trace/scope.ts'

type Subject = 'comparison' | 'range' | 'region' | 'run'
type Format = (typeof exportFormats)[number]

function subjectsOf({ range, scope }: View): [Subject, string][] {
  if (usePage.getState().page === 'compare') return [['comparison', 'The comparison']]
  const subjects: [Subject, string][] = [['run', 'The whole run']]
  if (isNamed(scope)) subjects.unshift(['region', `The ${describeScope(scope)}`])
  if (range) subjects.unshift(['range', `The selected ${formatNs(range.endNs - range.startNs)}`])
  return subjects
}

async function exportTo(view: View, subject: Subject, { extension, label }: Format): Promise<void> {
  const stem = subject === 'comparison' ? subject : view.run!.name.replace(/[^\p{L}\p{N}=_.-]+/gu, '-').slice(0, 80)
  const filters = [{ name: label, extensions: [extension] }]
  const path = await desktop('chooseDestination', { title: 'Export', name: `${stem}.${extension}`, filters })
  if (path === null) return
  const options = { title: `Exporting ${fileNameOf(path)}` }
  const scope = subject === 'run' ? { type: subject } : subject === 'region' ? view.scope : activeScope(view)
  const part = extension === 'qscope' ? {} : { repetition: view.trace?.repetition, scope }
  const done = await (subject === 'comparison'
    ? runJob('files.exportComparison', { path, runs: view.compared, ...useCompareChoices.getState() }, options)
    : runJob('files.exportRun', { path, run: view.run!.id, ...part }, options))
  const action = { name: 'Show in folder', run: () => void desktop('showInFolder', path) }
  const contents = /\.qscope$/i.test(path) ? ` ${qscopeContents(view.run!)}` : ''
  if (done) notify(`Exported ${fileNameOf(path)}.${contents}`, { action })
}

export function ExportDialog() {
  const view = useView()
  const subjects = subjectsOf(view)
  const [wanted, setSubject] = useState(subjects[0][0])
  const [format, setFormat] = useState<Format>(exportFormats[0])
  const whole = format.extension === 'qscope'
  const subject = whole ? 'run' : wanted

  function run() {
    closeDialog()
    void exportTo(view, subject, format)
  }

  return (
    <Dialog title="Export" className="export" onClose={closeDialog} submit={{ name: 'Export…', run }}>
      <div className="formats" role="radiogroup" aria-label="Format">
        {exportFormats
          .filter(({ comparison }) => comparison || wanted !== 'comparison')
          .map((one) => (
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
      <Field
        label="What to export"
        help={whole ? 'This format holds the whole run, with every repetition.' : undefined}
      >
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
