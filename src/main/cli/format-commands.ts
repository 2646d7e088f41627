import type { Command } from 'commander'
import { InputError } from '../../core/errors.ts'
import { exportFormats } from '../../core/report/formats.ts'
import type { Run } from '../../core/run/model.ts'
import type { Scope } from '../../core/trace/scope.ts'
import { formatPercent } from '../../core/units.ts'
import type { Library } from '../library/store/library.ts'
import { jsonOption, nameOption, rangeOption, repetitionIndex, runArgument, scopeOption } from './options.ts'
import { namedRun, openLibrary, printNewRun, terminalObservers } from './output.ts'
import type { TerminalObservers } from './progress.ts'
import type { ScopeFlags } from './scope.ts'
import { qscopeContents } from '../../core/run/contents.ts'
import { plain } from '../../core/text.ts'

interface ExportFlags extends ScopeFlags {
  readonly output: string
  readonly repetition?: number | 'all'
}

const parseRepetition = (text: string) => (text === 'all' ? text : repetitionIndex(text))

/** Gives undefined, and the exit status 1, if the user stops the work. */
async function untilStopped<Result>(work: (observers: TerminalObservers) => Promise<Result>) {
  const observers = terminalObservers()
  try {
    return await work(observers)
  } catch (error) {
    if (!observers.signal.aborted) throw error
    process.exitCode = 1
  } finally {
    observers.close()
    if (process.exitCode === 1) console.error('Stopped. Nothing was changed.')
  }
}

async function importCommand(
  file: string,
  options: { name?: string; scope?: string; json?: boolean },
  command: Command,
) {
  const [library, { importPath }] = await Promise.all([openLibrary(command), import('../record/capture/import-job.ts')])
  const run = await untilStopped(({ signal, status }) =>
    importPath(library, file, {
      name: options.name,
      signal,
      onProgress: (fraction) => status(`Importing: ${formatPercent(fraction)}`),
    }),
  )
  if (run) await printNewRun(library, run, options)
}

async function scopeOf(library: Library, run: Run, flags: ExportFlags): Promise<Scope | undefined> {
  const repetition = typeof flags.repetition === 'number' ? flags.repetition : run.shown
  if (repetition === null || (flags.scope === undefined && !flags.range)) return undefined
  if (flags.range && flags.repetition === 'all') throw new InputError('A range belongs to one repetition.')
  const [{ openRun }, { chosenScope }] = await Promise.all([import('../library/open.ts'), import('./scope.ts')])
  return chosenScope(openRun(library, run, repetition), flags)
}

async function exportCommand(reference: string, flags: ExportFlags, command: Command) {
  const [library, { exportRun }] = await Promise.all([openLibrary(command), import('../library/formats/export.ts')])
  const run = await namedRun(library, reference)
  const scope = await scopeOf(library, run, flags)
  await untilStopped(async ({ signal }) => {
    await exportRun(library, run, flags.output, { repetition: flags.repetition, scope, signal })
    console.log(`Wrote ${plain(flags.output)}.${/\.qscope$/i.test(flags.output) ? ` ${qscopeContents(run)}` : ''}`)
  })
}

export function register(program: Command): void {
  program
    .command('import')
    .description("add a .qscope file, a CSV file, a Chrome trace or a job's recordings to the library")
    .argument('<file>', 'it may be gzipped, or the folder of "capture --into"')
    .addOption(nameOption())
    .addOption(scopeOption())
    .addOption(jsonOption())
    .action(importCommand)

  program
    .command('export')
    .description('write a run as a report, a picture or data')
    .argument(...runArgument)
    .requiredOption(
      '-o, --output <file>',
      `by extension: ${exportFormats.map((item) => `.${item.extension}`).join(' ')}`,
    )
    .addOption(scopeOption())
    .addOption(rangeOption())
    .option(
      '--repetition <n>',
      'from 1, or "all" for CSV and Parquet (default: the one with the median span)',
      parseRepetition,
    )
    .action(exportCommand)
}
