import { Option, type Command } from 'commander'
import { groupings, type Grouping, type Statistics } from '../../core/queries/statistics-model.ts'
import { jsonOption, rangeOption, repetitionOption, runArgument, scopeOption } from './options.ts'
import { namedRun, openLibrary, printJson } from './output.ts'
import type { ScopeFlags } from './scope.ts'
import { commandId, type Numbered } from '../../core/trace/command-ids.ts'

interface StatsFlags extends ScopeFlags {
  readonly by: Grouping
  readonly repetition?: number
  readonly json?: boolean
  readonly csv?: boolean
}

/** What is printed names a command by its id. */
function withIds(numbered: Numbered, statistics: Statistics): Statistics {
  const idOf = (row: number | null) => (row === null ? null : commandId(numbered, row))
  return { ...statistics, groups: statistics.groups.map((group) => ({ ...group, longest: idOf(group.longest) })) }
}

async function stats(reference: string, flags: StatsFlags, command: Command): Promise<void> {
  const [library, { openRun }, { statisticsCsv, statisticsDocument, statisticsText }] = await Promise.all([
    openLibrary(command),
    import('../library/open.ts'),
    import('./stats-report.ts'),
  ])
  const run = await namedRun(library, reference)
  const repetition = flags.repetition ?? run.shown
  const open = repetition === null ? null : openRun(library, run, repetition)
  const { chosenScope } = await import('./scope.ts')
  const scope = open && chosenScope(open, flags)
  const statistics = scope
    ? withIds(open.header, open.statistics(scope, flags.by))
    : { by: flags.by, groups: [], omitted: 0, exact: true }
  if (flags.json) printJson(statisticsDocument(run, statistics))
  else process.stdout.write(flags.csv ? statisticsCsv(statistics) : `${statisticsText(run, scope, statistics)}\n`)
}

export function register(program: Command): void {
  program
    .command('stats')
    .description('print a table of where the time or the memory went, the costliest first')
    .argument(...runArgument)
    .addOption(new Option('--by <what>', 'what a row stands for').choices(groupings).default('kernel'))
    .addOption(scopeOption())
    .addOption(rangeOption())
    .addOption(repetitionOption())
    .addOption(jsonOption())
    .addOption(new Option('--csv', 'print CSV').conflicts('json'))
    .action(stats)
}
