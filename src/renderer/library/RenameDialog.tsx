import { useState } from 'react'
import { messageOf } from '../../core/errors.ts'
import type { RunListing } from '../../core/run/model.ts'
import { ask } from '../bridge/queries.ts'
import { Callout } from '../controls/Callout.tsx'
import { Dialog } from '../controls/Dialog.tsx'
import { Field } from '../controls/Field.tsx'
import { closeDialog } from '../state/dialog.ts'
import { refreshLibrary } from '../state/library.ts'
import { reloadRun } from '../state/navigate.ts'

export function RenameDialog({ run }: { run: RunListing }) {
  const [name, setName] = useState(run.name)
  const [notes, setNotes] = useState(run.notes)
  const [error, setError] = useState<string>()

  async function save() {
    try {
      if (name !== run.name) await ask('library.rename', { run: run.id, name: name.trim() })
      if (notes !== run.notes) await ask('library.setNotes', { run: run.id, notes })
      closeDialog()
      await Promise.all([reloadRun(), refreshLibrary()])
    } catch (failure) {
      setError(messageOf(failure))
    }
  }

  return (
    <Dialog title="Name and notes" onClose={closeDialog} submit={{ name: 'Save', disabled: !name.trim(), run: save }}>
      <Field label="Name">
        <input
          data-focus
          maxLength={200}
          value={name}
          onFocus={(event) => event.target.select()}
          onChange={(event) => setName(event.target.value)}
        />
      </Field>
      <Field label="Notes" help="The list’s search finds them.">
        <textarea rows={5} maxLength={100_000} value={notes} onChange={(event) => setNotes(event.target.value)} />
      </Field>
      {error && <Callout tone="error">{error}</Callout>}
    </Dialog>
  )
}
