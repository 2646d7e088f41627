import { setTimeout } from 'node:timers/promises'
import type { commandCalls } from '../../../protocol/commands.ts'
import { whyHere } from '../../../core/analysis/attribution/explain.ts'
import { InputError } from '../../../core/errors.ts'
import { commandPage, positionInListing, stepToMatch } from '../../../core/queries/command-table.ts'
import { commandDetails } from '../../../core/queries/details.ts'
import { relationsOf } from '../../../core/queries/relations.ts'
import { matchCommands } from '../../../core/queries/search.ts'
import { none } from '../../../core/trace/model.ts'
import type { Handlers } from '../context.ts'
import type { OpenRun } from '../../../core/open-run.ts'

const columnsFor = {
  search: ['name', 'kind', 'queue'],
  sort: ['startNs', 'endNs', 'bytes', 'name', 'kind', 'queue'],
} as const
const pauseMs = 5

function having(open: OpenRun, command: number | null): OpenRun {
  if (command !== null && command >= open.trace.commands.length)
    throw new InputError(`This run has no command #${command}.`)
  return open
}

export const handlers: Handlers<typeof commandCalls> = {
  async prepare({ trace, use }, { open }) {
    const { commands } = open(trace).trace
    for (const column of columnsFor[use]) {
      void commands[column]
      // A search or a page that has come meanwhile goes first.
      await setTimeout(pauseMs)
    }
  },
  details({ trace: ref, command }, { open, library }) {
    const { trace } = having(open(ref), command)
    return commandDetails(trace, command, library.run(ref.run).sources)
  },
  relations({ trace: ref, scope, command }, context) {
    const open = having(context.open(ref), command)
    const { graph, holds } = open.analysis(scope)
    const { sentence, command: holder } = whyHere(holds, command)
    return { ...relationsOf(open.trace, graph, command), why: sentence, holder: holder === none ? null : holder }
  },
  page: ({ trace, listing, offset, count }, { open }) => commandPage(open(trace).trace, listing, offset, count),
  position: ({ trace, listing, command }, { open }) => positionInListing(open(trace).trace, listing, command),
  countMatches: ({ trace, search }, { open }) => matchCommands(open(trace).trace, search).count,
  stepToMatch: ({ trace, search, from, step }, { open }) =>
    stepToMatch(having(open(trace), from).trace, search, from, step),
  statistics: ({ trace, scope, by, exact }, { open }) => open(trace).statistics(scope, by, Boolean(exact)),
}
