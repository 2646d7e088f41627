import { create } from 'zustand'
import type { RunListing } from '../../core/run/model.ts'
import { ask } from '../bridge/queries.ts'
import { isRunPage, usePage } from '../state/layout.ts'
import { refreshLibrary, useLibrary } from '../state/library.ts'
import { closeRun, showRun } from '../state/navigate.ts'
import { dismiss, notify, notifyOf } from '../state/notices.ts'
import { useView } from '../state/view.ts'
import { neighbourOf, runsMatching, useRunSearch } from './listing.ts'

interface Deletion {
  readonly ids: readonly number[]
  readonly notice: number
}

/** What is in the trash, the last deleted last. */
export const useDeleted = create<{ deleted: readonly Deletion[] }>(() => ({ deleted: [] }))

export async function restore(deletion: Deletion): Promise<void> {
  for (const run of deletion.ids) await ask('library.restore', { run })
  dismiss(deletion.notice)
  useDeleted.setState(({ deleted }) => ({ deleted: deleted.filter((other) => other !== deletion) }))
  await showRun(deletion.ids[0])
  await refreshLibrary()
}

export async function trash(runs: readonly RunListing[], name = runs[0].name): Promise<void> {
  if (runs.some(({ status }) => status === 'recording'))
    return void notify(`${name} is still being recorded. Stop it first.`)
  const ids = runs.map(({ id }) => id)
  for (const run of ids) await ask('library.trash', { run })
  const action = { name: 'Undo', run: () => void restore(deletion).catch(notifyOf) }
  const deletion: Deletion = { ids, notice: notify(`Deleted ${name}.`, { action }) }
  useDeleted.setState(({ deleted }) => ({ deleted: [...deleted, deletion] }))
  await refreshLibrary()
}

// The screen follows the library, whoever changed it: this window, another, or a command line.
useLibrary.subscribe(({ runs }, before) => {
  const { run, compared } = useView.getState()
  const left = (id: number) => before.runs.some((one) => one.id === id) && !runs.some((one) => one.id === id)
  if (compared.some(left)) useView.setState({ compared: compared.filter((id) => !left(id)) })
  if (!run) return
  const { page } = usePage.getState()
  const ended =
    ['recording', 'unread'].includes(run.status) &&
    runs.some(({ id, status, whyUnread }) => id === run.id && (status !== run.status || whyUnread !== run.whyUnread))
  if (!ended && !left(run.id)) return
  const next = ended ? run : neighbourOf(runsMatching(runs, useRunSearch.getState().typed), run.id)
  if (!isRunPage(page)) closeRun(page)
  else if (next) void showRun(next.id)
  else closeRun()
})
