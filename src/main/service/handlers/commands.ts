import type { commandCalls } from '../../../protocol/commands.ts'
import { InputError } from '../../../core/errors.ts'
import { callDetails } from '../../../core/queries/call-details.ts'
import { commandPage, positionInListing, stepToMatch } from '../../../core/queries/command-table.ts'
import { commandDetails, eventLink } from '../../../core/queries/details.ts'
import { relationsOf } from '../../../core/queries/relations.ts'
import { matchCommands } from '../../../core/queries/search.ts'
import { none } from '../../../core/trace/model.ts'
import type { Handlers } from '../context.ts'
import type { OpenRun } from '../../../core/open-run.ts'

function having(open: OpenRun, command: number | null): OpenRun {
  if (command !== null && command >= open.source.lengths.commands)
    throw new InputError(`This run has no command #${command}.`)
  return open
}

export const handlers: Handlers<typeof commandCalls> = {
  details({ trace: ref, command }, { open, library }) {
    const { source } = having(open(ref), command)
    return commandDetails(source, command, library.run(ref.run).sources)
  },
  callDetails({ trace: ref, call }, { open, library }) {
    const { source } = open(ref)
    if (call >= source.lengths.calls) throw new InputError('This run has no such call.')
    return callDetails(source, call, library.run(ref.run).sources)
  },
  titles({ trace, commands }, { open }) {
    const run = open(trace)
    return commands.map((command) => eventLink(having(run, command).source, command))
  },
  relations({ trace: ref, command }, context) {
    const open = having(context.open(ref), command)
    const { sentence, command: holder } = open.whyHere(command)
    return { ...relationsOf(open.around(command), command), why: sentence, holder: holder === none ? null : holder }
  },
  page: ({ trace, listing, offset, count }, { open }) => commandPage(open(trace), listing, offset, count),
  position: ({ trace, listing, command }, { open }) => positionInListing(open(trace), listing, command),
  countMatches: ({ trace, search }, { open }) => matchCommands(open(trace), search).count,
  stepToMatch: ({ trace, search, from, step }, { open }) => stepToMatch(having(open(trace), from), search, from, step),
  statistics: ({ trace, scope, by, exact }, { open }) => open(trace).statistics(scope, by, Boolean(exact)),
  wall: ({ trace }, { open }) => open(trace).wall(),
  memory: ({ trace }, { open }) => open(trace).memory(),
}
