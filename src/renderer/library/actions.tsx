import { create } from 'zustand'
import type { RunListing } from '../../core/run/model.ts'
import type { Action } from '../actions/registry.ts'
import { ask } from '../bridge/queries.ts'
import { openDialog } from '../state/dialog.ts'
import { usePage } from '../state/layout.ts'
import { refreshLibrary, useLibrary } from '../state/library.ts'
import { closeRun, compareRuns, showRun } from '../state/navigate.ts'
import { dismiss, notify, notifyOf } from '../state/notices.ts'
import { useView } from '../state/view.ts'
import { ExportDialog } from './ExportDialog.tsx'
import { RenameDialog } from './RenameDialog.tsx'
import { chooseAndImport } from './transfer.ts'

/** Runs in the trash, the last deleted last. */
const useDeleted = create<{ deleted: readonly { id: number; notice: number }[] }>(() => ({ deleted: [] }))

/** The run before this one, else the one after it. */
function neighbourOf(runs: readonly RunListing[], id: number): RunListing | undefined {
  return runs.find((run) => run.id < id) ?? runs.findLast((run) => run.id > id)
}

async function restore(id: number): Promise<void> {
  await ask('library.restore', { run: id })
  const { deleted } = useDeleted.getState()
  for (const entry of deleted) if (entry.id === id) dismiss(entry.notice)
  useDeleted.setState({ deleted: deleted.filter((entry) => entry.id !== id) })
  await Promise.all([showRun(id), refreshLibrary()])
}

async function trash({ id, name }: RunListing): Promise<void> {
  const next = neighbourOf(useLibrary.getState().runs, id)
  await ask('library.trash', { run: id })
  const notice = notify(`Deleted ${name}.`, { action: { name: 'Undo', run: () => void restore(id).catch(notifyOf) } })
  useDeleted.setState(({ deleted }) => ({ deleted: [...deleted, { id, notice }] }))
  if (next) await showRun(next.id)
  else closeRun()
  await refreshLibrary()
}

export function useLibraryActions(): Action[] {
  const { page } = usePage()
  const { runs } = useLibrary()
  const last = useDeleted().deleted.at(-1)
  const open = useView((view) => view.run)
  const comparing = useView((view) => view.compared.length > 1) && page === 'compare'
  // A run that stays open behind another page is not what the user means.
  const run = page === 'timeline' || page === 'what-if' ? open : null
  const neighbour = run && neighbourOf(runs, run.id)
  return [
    { id: 'file.import', name: 'Import…', menu: 'File', keys: ['Mod+O'], gesture: 'Drop a file', run: chooseAndImport },
    {
      id: 'file.export',
      name: 'Export…',
      menu: 'File',
      keys: ['Mod+E'],
      enabled: comparing || run !== null,
      run: () => openDialog(<ExportDialog />),
    },
    {
      id: 'run.compare',
      name: 'Compare with the Previous Run',
      menu: 'Run',
      keys: ['C'],
      gesture: 'Ctrl+click any run',
      enabled: Boolean(neighbour),
      run: () => compareRuns([neighbour!.id, run!.id].toSorted((a, b) => a - b)),
    },
    {
      id: 'run.rename',
      name: 'Name and Notes…',
      menu: 'Edit',
      keys: ['F2'],
      enabled: run !== null,
      run: () => openDialog(<RenameDialog run={run!} />),
    },
    {
      id: 'run.delete',
      name: 'Delete Run',
      menu: 'Edit',
      keys: ['Delete', 'Mod+Backspace'],
      enabled: run !== null && run.status !== 'recording',
      run: () => trash(run!),
    },
    {
      id: 'run.restore',
      name: 'Undo Delete',
      menu: 'Edit',
      keys: ['Mod+Shift+T'],
      enabled: last !== undefined,
      run: () => restore(last!.id),
    },
  ]
}
