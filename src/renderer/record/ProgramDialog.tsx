import { useState } from 'react'
import { quote } from 'shell-quote'
import type { CaptureOrigin } from '../../core/run/model.ts'
import { chooseFile } from '../bridge/desktop.ts'
import { Dialog } from '../controls/Dialog.tsx'
import { Field } from '../controls/Field.tsx'
import { formatEnvironment } from '../output/origin.ts'
import { closeDialog, openDialog } from '../state/dialog.ts'
import { useLaunch } from '../state/layout.ts'
import { useLibrary } from '../state/library.ts'
import { useIsMeasuring } from '../state/measuring.ts'
import { attempt } from './attempt.ts'
import { argumentsFrom, environmentFrom } from './command-line.ts'
import { CountField, NameField, OverheadField, WaitNote } from './fields.tsx'
import { record } from './recording.ts'
import { StretchFields, type Stretch } from './StretchFields.tsx'

/** What was last sent, so that a mistyped path costs no retyping. */
let lastSent: CaptureOrigin | undefined

function Browse({ title, folder, onChoose }: { title: string; folder?: boolean; onChoose: (path: string) => void }) {
  const browse = () => chooseFile({ title, folder }).then((path) => path !== null && onChoose(path))
  return (
    <button type="button" aria-label={title} onClick={browse}>
      Browse…
    </button>
  )
}

function ProgramDialog({ start }: { start: CaptureOrigin }) {
  const [executable, setExecutable] = useState(start.command[0])
  const [argumentText, setArgumentText] = useState(quote(start.command.slice(1)))
  const [cwd, setCwd] = useState(start.cwd)
  const [variableText, setVariableText] = useState(formatEnvironment(start.environment))
  const [repeat, setRepeat] = useState(start.repeat)
  const [stretch, setStretch] = useState<Stretch>(start)
  const [name, setName] = useState('')
  const [measureOverhead, setMeasureOverhead] = useState(false)
  const busy = useIsMeasuring()
  const words = attempt(() => argumentsFrom(argumentText))
  const variables = attempt(() => environmentFrom(variableText))

  function run() {
    closeDialog()
    const command = [executable.trim(), ...words.value!]
    const { timing, paused, durationS } = stretch
    const delayS = paused ? undefined : stretch.delayS
    lastSent = {
      type: 'capture',
      command,
      cwd,
      environment: variables.value!,
      repeat,
      timing,
      delayS,
      durationS,
      paused,
    }
    void record({ origin: lastSent, name: name.trim() || undefined, measureOverhead })
  }

  const submit = {
    name: 'Capture',
    disabled: busy || !executable.trim() || !cwd || !words.value || !variables.value,
    run,
  }
  return (
    <Dialog title="Capture a program" className="record" onClose={closeDialog} submit={submit}>
      <WaitNote />
      <Field
        label="Executable"
        help="Any program that uses OpenCL, unmodified, or a launcher such as python3, a script or mpirun."
        beside={<Browse title="Choose the program" onChoose={setExecutable} />}
      >
        <input data-focus className="code" value={executable} onChange={(event) => setExecutable(event.target.value)} />
      </Field>
      <Field label="Arguments" help="Quote them as in a shell. Nothing is expanded." error={words.error}>
        <input className="code" value={argumentText} onChange={(event) => setArgumentText(event.target.value)} />
      </Field>
      <Field label="Working folder" beside={<Browse title="Choose the folder" folder onChoose={setCwd} />}>
        <input className="code" value={cwd} onChange={(event) => setCwd(event.target.value)} />
      </Field>
      <Field label="Environment" help="NAME=value, one a line. Exports never hold the values." error={variables.error}>
        <textarea className="code" rows={2} value={variableText} onChange={(e) => setVariableText(e.target.value)} />
      </Field>
      <hr />
      <div className="fields">
        <NameField value={name} onChange={setName} />
        <CountField label="Repetitions" min={1} help="A comparison needs five." value={repeat} onChange={setRepeat} />
      </div>
      <StretchFields value={stretch} onChange={setStretch} />
      <OverheadField value={measureOverhead} onChange={setMeasureOverhead} />
    </Dialog>
  )
}

/** By default it starts from the last capture made here. */
export function openProgramDialog(origin?: CaptureOrigin): void {
  const local = useLibrary.getState().runs.flatMap((run) => (run.imported ? [] : [run.origin]))
  const blank = {
    type: 'capture',
    command: [''],
    cwd: useLaunch.getState().folder,
    environment: {},
    repeat: 1,
  } as const
  openDialog(
    <ProgramDialog
      key={origin?.command.join()}
      start={origin ?? lastSent ?? local.find((one) => one.type === 'capture') ?? blank}
    />,
  )
}
