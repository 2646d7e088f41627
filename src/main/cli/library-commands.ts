import type { Command } from 'commander'
import { formatCount, formatNs } from '../../core/units.ts'
import { jsonOption, repetitionOption, runArgument, scopeOption } from './options.ts'
import { openLibrary, printJson, printRun } from './output.ts'
import type { ShowOptions } from './run-report.ts'
import { plain, table } from './text.ts'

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

async function list(options: { json?: boolean }, command: Command): Promise<void> {
  const runs = (await openLibrary(command)).list()
  if (options.json) {
    return printJson(runs.map(({ origin, ...run }) => ({ ...run, type: origin.type })))
  }
  if (runs.length === 0) return console.log('No runs yet. Try "queuescope run double-buffer".')
  // The Swedish form is year-month-day, and `toLocaleString` would build a formatter for each run.
  const localTime = new Intl.DateTimeFormat('sv', { dateStyle: 'short', timeStyle: 'short' })
  const rows = runs
    .toReversed()
    .map((run) => [
      String(run.id),
      run.name,
      run.status,
      run.verdict ?? '?',
      formatNs(run.spanNs),
      formatCount(run.commandCount),
      localTime.format(new Date(run.createdAt)),
      [...new Set(run.deviceNames)].join(', '),
    ])
  console.log(table(listColumns, rows))
}

export function register(program: Command): void {
  program.command('list').description('list the stored runs').addOption(jsonOption()).action(list)

  program
    .command('show')
    .description("print a run's verdict, figures and findings")
    .argument(...runArgument)
    .addOption(scopeOption())
    .addOption(repetitionOption())
    .addOption(jsonOption())
    .action(async (reference: string, options: ShowOptions, command: Command) => {
      const library = await openLibrary(command)
      await printRun(library, library.find(reference), options)
    })

  program
    .command('delete')
    .description('delete a run and give its disk space back')
    .argument(...runArgument)
    .action(async (reference: string, _, command: Command) => {
      const library = await openLibrary(command)
      const { id, name } = library.find(reference)
      library.delete(id)
      console.log(`Deleted run ${id}, ${plain(name)}.`)
    })
}
