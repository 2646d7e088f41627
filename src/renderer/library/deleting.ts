import { create } from 'zustand'
import type { RunListing } from '../../core/run/model.ts'
import { ask } from '../bridge/queries.ts'
import { isRunPage, usePage } from '../state/layout.ts'
import { refreshLibrary, useLibrary } from '../state/library.ts'
import { closeRun, showRun } from '../state/navigate.ts'
import { dismiss, notify, notifyOf } from '../state/notices.ts'
import { useView } from '../state/view.ts'
import { neighbourOf, runsMatching, useRunSearch } from './listing.ts'

/** Runs in the trash, the last deleted last. */
export const useDeleted = create<{ deleted: readonly { id: number; notice: number }[] }>(() => ({ deleted: [] }))

export async function restore(id: number): Promise<void> {
  await ask('library.restore', { run: id })
  const { deleted } = useDeleted.getState()
  for (const entry of deleted) if (entry.id === id) dismiss(entry.notice)
  useDeleted.setState({ deleted: deleted.filter((entry) => entry.id !== id) })
  await showRun(id)
  await refreshLibrary()
}

export async function trash({ id, name }: RunListing): Promise<void> {
  await ask('library.trash', { run: id })
  const notice = notify(`Deleted ${name}.`, { action: { name: 'Undo', run: () => void restore(id).catch(notifyOf) } })
  useDeleted.setState(({ deleted }) => ({ deleted: [...deleted, { id, notice }] }))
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
