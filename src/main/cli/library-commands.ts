import type { Command } from 'commander'
import { InputError } from '../../core/errors.ts'
import type { RunListing } from '../../core/run/model.ts'
import { formatCount, formatNs, formatPercent, plural } from '../../core/units.ts'
import { jsonOption, rangeOption, repetitionOption, runArgument, scopeOption } from './options.ts'
import { namedRun, openLibrary, printJson, printRun } from './output.ts'
import { statusLine } from './progress.ts'
import type { ShowOptions } from './run-report.ts'
import { table, wrap } from './text.ts'
import { plain } from '../../core/text.ts'
import { entriesOf, tuningOf, tuningTitle } from '../../core/run/entries.ts'

const listColumns = [
  { title: 'Id', numeric: true },
  { title: 'Name' },
  { title: 'Status' },
  { title: 'Verdict' },
  { title: 'Span', numeric: true },
  { title: 'Commands', numeric: true },
  { title: 'Recorded' },
  { title: 'Device' },
]

function runCells(run: RunListing): string[] {
  const isEmpty = run.status === 'unread' && run.shown === null
  const figures = isEmpty ? ['', ''] : [formatNs(run.spanNs), formatCount(run.commandCount)]
  return [String(run.id), `${tuningOf(run) ? '  ' : ''}${run.name}`, run.status, run.verdict ?? '?', ...figures]
}

/** Such as `2..5`. `runs` are its runs, the oldest first. */
const tuningIds = (runs: readonly RunListing[]): string => [...new Set([runs[0].id, runs.at(-1)!.id])].join('..')

function tuningCells(runs: readonly RunListing[]): string[] {
  return [tuningIds(runs), tuningTitle(runs[0]), plural(runs.length, 'run'), '', '', '']
}

/** Such as `2027-01-04 09:30`. */
const localTime = (date: Date): string =>
  new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ')

async function list(options: { json?: boolean; all?: boolean }, command: Command): Promise<void> {
  const library = await openLibrary(command, { large: true })
  let runs = library.list()
  const isStale = (run: RunListing) => run.verdict === null
  if (runs.some(isStale)) runs = (await import('../library/verdicts.ts')).withFreshVerdicts(library, runs)
  if (options.json) {
    return printJson(runs.map((run) => ({ ...run, origin: undefined, type: run.origin.type, tuning: tuningOf(run) })))
  }
  if (runs.length === 0) return console.log('No runs yet. Try "queuescope run double-buffer".')
  const entries = entriesOf(runs.toReversed(), () => options.all === true)
  const rows = entries.map(({ id, runs: held }) => [
    ...(typeof id === 'string' ? tuningCells(held) : runCells(held[0])),
    localTime(new Date(held[0].createdAt)),
    [...new Set(held.flatMap(({ deviceNames }) => deviceNames))].join(', '),
  ])
  const notes = runs
    .toReversed()
    .flatMap(({ id, whyUnread }) =>
      whyUnread
        ? [`Run ${id} is kept, but not stored yet. ${whyUnread} "queuescope show ${id}" tries to read it.`]
        : [],
    )
  if (!options.all && runs.some(tuningOf)) notes.push('"queuescope list --all" also lists the runs of each tuning.')
  if (runs.some(isStale))
    notes.push(
      '? marks a run that another version of Queuescope judged. "show" judges it again, and each "list" does a few.',
    )
  console.log([table(listColumns, rows), ...notes.map((note) => wrap(plain(note)))].join('\n\n'))
}

async function show(reference: string, options: ShowOptions, command: Command): Promise<void> {
  const library = await openLibrary(command)
  const run = await namedRun(library, reference)
  await printRun(library, run, options)
  if (run.verdict === null) (await import('../library/verdicts.ts')).judgeAgain(library, run)
}

async function writeRows(reference: string, _: unknown, command: Command): Promise<void> {
  const library = await openLibrary(command)
  const { id, status, repetitions } = await namedRun(library, reference)
  if (status === 'recording' || status === 'unread') throw new InputError(`Run ${id} is not stored whole yet.`)
  const progress = statusLine()
  for (const share of library.writeRowsOf(id))
    progress.show(`Writing rows: ${formatPercent(share)} (Ctrl-C keeps those so far)`)
  progress.print('')
  const count = repetitions.reduce((sum, { commandCount }) => sum + commandCount, 0)
  console.log(`The "commands" view has the ${plural(count, 'row')} of run ${id}.`)
}

async function deleteEntry(reference: string, _: unknown, command: Command): Promise<void> {
  const library = await openLibrary(command, { read: false })
  const entries = reference.includes('..') ? entriesOf(library.list().toReversed(), () => false) : []
  const tuning = entries.find(({ runs }) => tuningIds(runs) === reference)
  for (const { id, name } of tuning?.runs ?? [library.find(reference)]) {
    library.delete(id)
    console.log(`Deleted run ${id}, ${plain(name)}.`)
  }
}

export function register(program: Command): void {
  program
    .command('list')
    .description('list the stored runs and tunings')
    .option('--all', "list each tuning's runs under it")
    .addOption(jsonOption())
    .action(list)

  program
    .command('show')
    .description("print a run's verdict, figures and findings")
    .argument(...runArgument)
    .addOption(scopeOption())
    .addOption(rangeOption())
    .addOption(repetitionOption())
    .addOption(jsonOption())
    .action(show)

  program
    .command('rows')
    .description('write the SQL rows of a run that is too large to get them by default')
    .argument(...runArgument)
    .action(writeRows)

  program
    .command('delete')
    .description('delete a run or a tuning, and give its disk space back')
    .argument('<run>', 'an id, a name or "last"; or a tuning\'s ids as "list" shows them, such as 2..5')
    .action(deleteEntry)
}
