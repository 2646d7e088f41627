import type { compareCalls } from '../../../protocol/compare.ts'
import { anchorOf, drawnScope } from '../../../core/compare/alignment.ts'
import { analyseInPairs } from '../analyse-in-pairs.ts'
import { comparedScope, compareWithBaseline } from '../../library/compare/stored.ts'
import type { Handlers } from '../context.ts'
import { commandId } from '../../../core/trace/command-ids.ts'

export const handlers: Handlers<typeof compareCalls> = {
  async runs({ runs: ids, scope }, { library }) {
    const runs = ids.map((id) => library.run(id))
    await analyseInPairs(library, runs, scope)
    return compareWithBaseline(library, runs, scope)
  },
  stack: ({ runs, scope, alignment }, { library, open }) => {
    const name = comparedScope(
      library,
      runs.map((id) => library.run(id)),
      scope,
    )
    return runs.map((run) => {
      const repetition = library.run(run).shown
      if (repetition === null) return null
      const ref = { run, repetition }
      const opened = open(ref)
      const { devices, queues, threads } = opened.header
      const namedScopes = opened.namedScopes()
      const lanes = devices.length + queues.length + threads.length + Math.min(1, namedScopes.length)
      const compared = opened.scope(name)
      const used = opened.figures(compared).filter(({ spanNs }) => spanNs > 0)
      const verdicts = [...new Set(used.map(({ verdict }) => verdict))]
      const chosen = drawnScope(opened, compared)
      const anchor = anchorOf(opened, run, chosen, alignment)
      const id = anchor.command === null ? null : commandId(opened.header, anchor.command)
      return { ...anchor, commandId: id, trace: ref, scope: chosen, verdicts, lanes, namedScopes }
    })
  },
}
