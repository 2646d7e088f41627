import { addingClick } from '../actions/keys.ts'
import type { Action } from '../actions/registry.ts'
import { openDialog } from '../state/dialog.ts'
import { isRunPage, usePage } from '../state/layout.ts'
import { useLibrary } from '../state/library.ts'
import { compareRuns } from '../state/navigate.ts'
import { useView } from '../state/view.ts'
import { restore, trash, useDeleted } from './deleting.ts'
import { ExportDialog } from './ExportDialog.tsx'
import { neighbourOf } from './listing.ts'
import { RenameDialog } from './RenameDialog.tsx'
import { chooseAndImport } from './transfer.ts'

export function useLibraryActions(): Action[] {
  const { page } = usePage()
  const { runs } = useLibrary()
  const last = useDeleted().deleted.at(-1)
  const open = useView((view) => view.run)
  const comparing = useView((view) => view.compared.length > 1) && page === 'compare'
  const run = isRunPage(page) ? open : null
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
      keys: ['Shift+C'],
      gesture: addingClick,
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
      keys: ['Mod+Backspace'],
      gesture: 'Delete in the list',
      once: true,
      enabled: run !== null && run.status !== 'recording',
      run: () => trash([run!]),
    },
    {
      id: 'run.restore',
      name: 'Undo Delete',
      menu: 'Edit',
      keys: ['Mod+Shift+T'],
      enabled: last !== undefined,
      run: () => restore(last!),
    },
  ]
}
