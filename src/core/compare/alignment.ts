import { loopScopeName } from '../analysis/phases/loops/model.ts'
import { openingIterations } from '../timeline/opening.ts'
import type { OpenRun } from '../open-run.ts'
import { stepToMatch } from '../queries/command-table.ts'
import { valueAt } from '../trace/pick.ts'
import { stretchesOf, type Scope } from '../trace/scope.ts'

/** Which moment of each compared run is drawn at time zero. */
export type Alignment =
  | { readonly type: 'start' }
  | { readonly type: 'region'; readonly name: string }
  /** The first match of a search, except in the runs for which `chosen` has a command, by run id. */
  | { readonly type: 'command'; readonly search: string; readonly chosen: Readonly<Record<number, number>> }

export interface Anchor {
  readonly originNs: number
  /** False when the run has no such region or timed command, and so is aligned at its start. */
  readonly found: boolean
  readonly command: number | null
}

/** What a chart of a compared scope shows: of a long loop, a few iterations. */
export const drawnScope = (open: OpenRun, scope: Scope): Scope =>
  (scope.type === 'phase' && scope.name === loopScopeName && openingIterations(open, scope)) || scope

export function anchorOf(open: OpenRun, run: number, scope: Scope, alignment: Alignment): Anchor {
  const atStart = (found: boolean) => ({ originNs: open.extent(scope).startNs, found, command: null })
  switch (alignment.type) {
    case 'start':
      return atStart(true)
    case 'region': {
      const found = open.namedScopes().find(({ name }) => name === alignment.name)
      const region = found && stretchesOf(open.header, found)[0]
      return region ? { originNs: region.startNs, found: true, command: null } : atStart(false)
    }
    case 'command': {
      const { search, chosen } = alignment
      if (!(run in chosen) && !search.trim()) return atStart(true)
      const command = chosen[run] ?? stepToMatch(open, search, null, 1).match?.command
      const originNs =
        command < open.source.lengths.commands ? valueAt(open.source, 'commands', 'startNs', command) : NaN
      return originNs >= 0 ? { originNs, found: true, command } : atStart(false)
    }
  }
}
