import { resolve } from 'node:path'
import { setImmediate as nextTurn } from 'node:timers/promises'
import type { libraryCalls, Outline } from '../../../protocol/library.ts'
import { largeRunFrom } from '../../../core/limits.ts'
import type { OpenRun } from '../../../core/open-run.ts'
import { openingIterations } from '../../../core/timeline/opening.ts'
import { defaultScope } from '../../../core/trace/scope.ts'
import { isFile } from '../../paths.ts'
import { yieldTheCores } from '../background.ts'
import type { Handlers } from '../context.ts'
import type { RunListing } from '../../../core/run/model.ts'
import type { Library } from '../../library/store/library.ts'
import { timeOriginOf } from '../../../core/timeline/origin.ts'

function outlineOf(open: OpenRun, repetition: number): Outline {
  const trace = open.header
  const scope = defaultScope(trace)
  // The timeline does not wait for a summary that is yet to be worked out.
  const opening = openingIterations(open, scope, open.hasSummary(scope) ? open.summary(scope).slowestRank : null)
  return {
    repetition,
    originNs: timeOriginOf(open),
    idGaps: trace.idGaps,
    devices: trace.devices,
    namedScopes: open.namedScopes(),
    defaultScope: scope,
    opening: opening && open.extent(opening),
    notes: trace.notes,
  }
}

/** The window edits and repeats its owner's commands, so it gets them whole. */
function rerunnable<Listed extends RunListing>(library: Library, run: Listed): Listed {
  return run.origin.type === 'capture' ? { ...run, origin: library.unmaskedOrigin(run.id) } : run
}

const trashed = new Set<number>()

export const handlers: Handlers<typeof libraryCalls> = {
  list({ known }, { library }) {
    const version = library.changeCount()
    return { version, runs: version === known ? null : library.list().map((run) => rerunnable(library, run)) }
  },
  show({ run: id, repetition }, { library, open }) {
    const run = rerunnable(library, library.run(id))
    const shown = repetition ?? run.shown
    return { run, outline: shown === null ? null : outlineOf(open({ run: id, repetition: shown }), shown) }
  },
  async resolve({ target }, { library }) {
    if (!isFile(target)) return { run: library.find(target).id }
    // Otherwise each double click on a file would add its run once more.
    const { storedCopyOf } = await import('../../library/formats/qscope/stored-copy.ts')
    const run = await storedCopyOf(library, target)
    return run === undefined ? { file: resolve(target) } : { run }
  },
  rename: ({ run, name }, { library }) => library.rename(run, name),
  setNotes: ({ run, notes }, { library }) => library.setNotes(run, notes),
  trash({ run }, { library }) {
    library.trash(run)
    trashed.add(run)
  },
  restore({ run }, { library }) {
    library.restore(run)
    trashed.delete(run)
  },
  emptyTrash(_, context) {
    for (const run of trashed) context.library.delete(run)
    trashed.clear()
  },
  async tidy(_, { library, signal }) {
    yieldTheCores()
    const { recoverRuns } = await import('../../record/recording/recover.ts')
    await recoverRuns(library, { large: true })
    const { judgeAgain } = await import('../../library/verdicts.ts')
    for (const run of library.list()) {
      if (run.verdict !== null || run.commandCount >= largeRunFrom) continue
      judgeAgain(library, run)
      await nextTurn(undefined, { signal })
    }
    const { derive } = await import('../../library/derive.ts')
    const newest = library.list().at(0)
    await derive(library, newest && library.run(newest.id), { signal })
  },
  async derive({ run, through }, { library, signal }) {
    const { derive } = await import('../../library/derive.ts')
    await derive(library, library.run(run), { through, signal })
  },
}
