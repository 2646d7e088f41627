import { Command } from 'cmdk'
import { Check } from 'lucide-react'
import { useState } from 'react'
import { Modal } from '../controls/Dialog.tsx'
import { runsMatching, useRunTitles } from '../library/listing.ts'
import { closeDialog } from '../state/dialog.ts'
import { useLibrary } from '../state/library.ts'
import { showRun } from '../state/navigate.ts'
import { hasEveryWord } from '../words.ts'
import { Keys } from './ActionButton.tsx'
import { isRunnable, runAction, useActionList } from './registry.ts'
import './actions.css'

const mostRuns = 8

function choose(act: () => unknown): void {
  closeDialog()
  // The dialog gives the focus back as it closes, which must not undo what the action does with it.
  setTimeout(act)
}

export function Palette() {
  const [text, setText] = useState('')
  const { actions } = useActionList()
  const { runs } = useLibrary()
  const titles = useRunTitles()
  const byMenu = [...Map.groupBy(actions, ({ menu }) => menu).values()].flat()
  const found = byMenu.filter((action) => isRunnable(action) && hasEveryWord(`${action.menu} ${action.name}`, text))
  const foundRuns = text ? runsMatching(runs, text).slice(0, mostRuns) : []
  return (
    <Modal className="palette" aria-label="Command palette" closedby="any" onClose={closeDialog}>
      <Command label="Command palette" shouldFilter={false} loop>
        <Command.Input data-focus placeholder="Type an action or a run’s name" value={text} onValueChange={setText} />
        <Command.List>
          <Command.Empty>Nothing matches.</Command.Empty>
          {found.map(({ id, menu, name, keys, checked }) => (
            <Command.Item key={id} value={id} onSelect={() => choose(() => runAction(id))}>
              <span className="muted">{menu}</span>
              {name}
              {checked && <Check size={14} />}
              <span className="spacer" />
              <Keys keys={keys} />
            </Command.Item>
          ))}
          {foundRuns.map(({ id }) => (
            <Command.Item key={id} value={`run ${id}`} onSelect={() => choose(() => showRun(id))}>
              <span className="muted">Run {id}</span>
              <span className="clip">{titles.get(id)}</span>
            </Command.Item>
          ))}
        </Command.List>
      </Command>
    </Modal>
  )
}
