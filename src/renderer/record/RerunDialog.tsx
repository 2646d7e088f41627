import type { Run } from '../../core/run/model.ts'
import { Callout } from '../controls/Callout.tsx'
import { Dialog } from '../controls/Dialog.tsx'
import { Facts } from '../output/Facts.tsx'
import { factsOf } from '../output/origin.ts'
import { closeDialog, openDialog } from '../state/dialog.ts'

/** Control characters and those that reorder text could make one command look like another. */
const visible = (text: string) => text.replace(/[^\P{C}\n]/gu, (mark) => `\\u{${mark.codePointAt(0)!.toString(16)}}`)

/** The focus starts on Close, so that a stray Enter runs nothing. */
export function confirmRerun({ origin, machine }: Run, proceed: () => void): void {
  function run() {
    closeDialog()
    proceed()
  }
  openDialog(
    <Dialog title="Run this on your machine?" onClose={closeDialog} submit={{ name: 'Run it', run }}>
      <Callout tone="warning">
        This run came from a file{machine && `, recorded on ${machine}`}. Rerunning it starts what is shown here, with
        your rights.
      </Callout>
      <Facts facts={factsOf(origin).map(([label, text]) => [label, visible(text)])} />
    </Dialog>,
  )
}
