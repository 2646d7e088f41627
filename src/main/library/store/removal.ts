import { InputError } from '../../../core/errors.ts'
import type { Connection } from './connection.ts'
import { RunDraft } from './draft.ts'
import { purgeRun } from './purge.ts'
import { WorkFolder } from './work-folder.ts'

/** How long a trashed run can be restored if the window that trashed it never deletes it. */
const trashKeptMs = 3_600_000

function refuseWhileRecording(connection: Connection, id: number): void {
  // This fails on a read-only library, which must keep its recordings too, and not on a full disk.
  connection.run('DELETE FROM runs WHERE 0')
  if (!connection.get(`SELECT 1 FROM runs WHERE id = ? AND status = 'recording'`, id)) return
  const draft = RunDraft.adopt(connection, id)
  if (!draft) throw new InputError(`Run ${id} is still being recorded. Stop it first.`)
  // Its streams go now, which makes room on a full disk.
  draft.discard()
}

export function trashRun(connection: Connection, id: number): void {
  refuseWhileRecording(connection, id)
  const sql = `UPDATE runs SET state = 'trashed', state_since = ? WHERE id = ? AND state = 'listed'`
  connection.run(sql, new Date().toISOString(), id)
}

export function restoreRun(connection: Connection, id: number): void {
  connection.run(`UPDATE runs SET state = 'listed' WHERE id = ? AND state = 'trashed'`, id)
}

export function deleteRun(connection: Connection, id: number): void {
  refuseWhileRecording(connection, id)
  // Its streams go first, which makes room on a full disk. A process that is reading them finds the run gone, and ends.
  if (connection.get('SELECT 1 FROM unread WHERE run_id = ?', id)) WorkFolder.remove(connection, id)
  purgeRun(connection, id)
}

/** Completes the deletions and drops the imports of killed processes, and hands their recordings to `recover`. */
export function tidy(connection: Connection, recover: (draft: RunDraft) => void): void {
  const loose = connection.all<{ id: number; state: string }>(
    `SELECT id, state FROM runs
     WHERE status = 'recording' OR (status = 'unread' AND state = 'listed') OR state = 'deleting' OR (state = 'trashed' AND state_since < ?)`,
    new Date(Date.now() - trashKeptMs).toISOString(),
  )
  for (const { id, state } of loose) {
    connection.ifPossible(() => {
      if (state === 'deleting' || state === 'trashed') return deleteRun(connection, id)
      const draft = RunDraft.adopt(connection, id)
      try {
        if (state === 'importing') draft?.discard()
        else if (draft) recover(draft)
      } finally {
        draft?.suspend()
      }
    })
  }
}
