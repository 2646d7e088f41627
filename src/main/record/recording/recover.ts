import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { messageOf } from '../../../core/errors.ts'
import { codeFingerprint } from '../../fingerprint.ts'
import { LibraryError } from '../../library/store/connection.ts'
import type { RunDraft, Unread } from '../../library/store/draft.ts'
import type { Library } from '../../library/store/library.ts'
import { entryPath } from '../../paths.ts'
import { nodeBinary } from '../../node-binary.ts'
import { filesOf, unstoredSpool, type Spool } from './spool.ts'
import { isStillSupervised } from './supervised.ts'

// A recording whose writer died, or could not read it, has the status `unread`. Reading it may take minutes, or kill
// the reader as it killed the writer, so that happens in a process of its own (`entries/recoverer.ts`).

export const beingRead = 'It is being read now.'
export const stoppedEarly = 'Queuescope was stopped before the recording ended. What it held is kept.'

export function whyUnread(error: unknown): string {
  return error instanceof LibraryError ? error.message : `Reading failed (${messageOf(error).replace(/\.$/, '')}).`
}

/** This much is read in about a second, so a command may wait for it. */
const smallBytes = 64 << 20
const longestWaitMs = 15_000
const firstRetryMs = 60_000
const longestRetryMs = 86_400_000

/** Changes with whatever might let a failed attempt succeed: the code, the user, the limits and the files. */
export function conditionsOf(spool: Spool): string {
  const limits = existsSync('/proc/self/limits') && readFileSync('/proc/self/limits', 'utf8')
  const files = filesOf(spool).map(({ ctimeMs }) => ctimeMs)
  const facts = [
    codeFingerprint(),
    process.getuid?.(),
    limits,
    process.constrainedMemory(),
    process.env.NODE_OPTIONS,
    files,
  ]
  // Every command imports this file, and few get here.
  const { createHash } = process.getBuiltinModule('node:crypto')
  return createHash('sha256').update(JSON.stringify(facts)).digest('hex')
}

function isDue({ attempts, attemptedAt, conditions }: Unread, spool: Spool): boolean {
  const delayMs = Math.min(firstRetryMs * 2 ** (attempts - 1), longestRetryMs)
  return conditions !== conditionsOf(spool) || Date.now() - Date.parse(attemptedAt) > delayMs
}

/** Puts the run of a dead writer in order without reading it. Returns the size of its recording, if that is due. */
function survey(draft: RunDraft): number | undefined {
  try {
    const spool = unstoredSpool(draft)
    if (!spool) return void draft.finish('interrupted', { error: stoppedEarly })
    if (isStillSupervised(spool.path)) return
    const { unread } = draft
    if (!unread) draft.markUnread('Queuescope ended before it had read the recording.')
    else if (unread.reason === beingRead) draft.markUnread('The process that read it died, perhaps for lack of memory.')
    if (!unread || isDue(unread, spool)) return filesOf(spool).reduce((sum, { size }) => sum + size, 0)
  } catch (error) {
    if (error instanceof LibraryError) throw error
    const reason = whyUnread(error)
    if (draft.unread?.reason !== reason) draft.markUnread(reason)
  }
}

function noteDeath(library: Library, id: number, how: string): void {
  library.tidy((draft) => {
    const spool = draft.id === id ? unstoredSpool(draft) : undefined
    if (spool) draft.markUnread(`The process that read it ${how}, perhaps for lack of memory.`, conditionsOf(spool))
  })
}

/** The reader outlives this process if need be. `ended` never rejects. */
function startReader(library: Library, id: number): { ended: Promise<string | undefined>; letGo: () => void } {
  const child = spawn(nodeBinary(), [entryPath('recoverer'), library.path, String(id)], {
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    stdio: 'ignore',
    detached: true,
    windowsHide: true,
  })
  const ended = once(child, 'exit').then(
    ([status, signal]) => (signal ? `was ended by ${signal}` : status ? `exited with status ${status}` : undefined),
    (error) => `could not start (${messageOf(error)})`,
  )
  return { ended, letGo: () => child.unref() }
}

/** Tries to read an unread run now, however large it is, and however the last attempt went. */
export async function recoverRun(library: Library, id: number): Promise<void> {
  const death = await startReader(library, id).ended
  if (death) noteDeath(library, id, death)
}

/**
 * Lists what killed processes left, and has the small recordings among it read. With `large`, it also starts on a large
 * one in the background, which would disturb a measurement. Nearly free when there is nothing to do.
 */
export async function recoverRuns(library: Library, { read = true, large = false } = {}): Promise<void> {
  const due: { id: number; bytes: number }[] = []
  library.tidy((draft) => {
    const bytes = survey(draft)
    if (bytes !== undefined && read && (large || bytes <= smallBytes)) due.push({ id: draft.id, bytes })
  })
  if (due.length === 0) return
  const timeUp = setTimeout(longestWaitMs, null, { ref: false })
  for (const { id, bytes } of due.sort((a, b) => a.bytes - b.bytes)) {
    const { ended, letGo } = startReader(library, id)
    const death = bytes <= smallBytes ? await Promise.race([ended, timeUp]) : null
    if (death === null) return letGo()
    if (death) noteDeath(library, id, death)
  }
}
