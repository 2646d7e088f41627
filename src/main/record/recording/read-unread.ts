import type { Origin } from '../../../core/run/model.ts'
import { LibraryError } from '../../library/store/connection.ts'
import type { RunDraft } from '../../library/store/draft.ts'
import type { Library } from '../../library/store/library.ts'
import { beingRead, conditionsOf, stoppedEarly, whyUnread } from './recover.ts'
import { RepetitionReader } from './repetition.ts'
import { readOutcome, unstoredSpool, type Spool } from './spool.ts'
import { whyLeftToItsHost } from './supervised.ts'

/** Another process may be reading it, in which case this one has only to wait. */
const longestWaitMs = 2 ** 31 - 1

async function store(draft: RunDraft, spool: Spool, origin: Origin): Promise<void> {
  const interrupted = { status: 'interrupted', error: stoppedEarly } as const
  const recorded = await new RepetitionReader(draft, spool).store(readOutcome(spool) ?? interrupted)
  const wasLast = origin.type !== 'file' && draft.repetitionCount === origin.repeat
  const { status, error } = recorded.status === 'complete' && !wasLast ? interrupted : recorded
  draft.finish(status, { error })
}

/** Stores the recording of an unread run, or notes why it cannot. This may well kill the process. */
export async function readUnread(library: Library, id: number): Promise<void> {
  let draft: RunDraft | null = null
  try {
    draft = library.adopt(id, longestWaitMs)
    const spool = draft && unstoredSpool(draft)
    if (!draft || !spool) return
    const elsewhere = whyLeftToItsHost(spool.path)
    if (elsewhere) return draft.markUnread(elsewhere)
    draft.markUnread(beingRead, conditionsOf(spool))
    await store(draft, spool, library.run(id).origin)
  } catch (error) {
    // A full disk may be mended at any moment, and shows at once if it is not.
    draft?.markUnread(whyUnread(error), error instanceof LibraryError ? '' : undefined)
  } finally {
    draft?.suspend()
  }
}
