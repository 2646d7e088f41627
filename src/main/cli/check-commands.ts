import { Option, type Command } from 'commander'
import type { CheckOptions } from './check.ts'
import { jsonOption, runArgument, scopeOption } from './options.ts'
import { namedRun, openLibrary, printJson } from './output.ts'

interface Options extends Omit<CheckOptions, 'accepted'> {
  readonly accept?: string
  readonly writeAccepted?: string
  readonly json?: boolean
}

async function check(reference: string, options: Options, command: Command): Promise<void> {
  const [library, { acceptAll, checkRun, checkText }, { readAccepted }] = await Promise.all([
    openLibrary(command),
    import('./check.ts'),
    import('./accepted.ts'),
  ])
  const run = await namedRun(library, reference)
  let accepted: CheckOptions['accepted']
  if (options.accept !== undefined) accepted = await readAccepted(options.accept)
  if (options.writeAccepted !== undefined) accepted = await acceptAll(library, run, options, options.writeAccepted)
  const result = checkRun(library, run, { ...options, accepted })
  if (options.json) printJson(result)
  else console.log(checkText(result))
  if (!result.passed) process.exitCode = 1
}

export function register(program: Command): void {
  program
    .command('check')
    .description('exit with 1 if a run has races or other faults, could not be checked for races, or did not complete')
    .argument(...runArgument)
    .addOption(
      new Option(
        '--fail-on <severity>',
        'the least severity that fails (default: warning for races and flushes, else error)',
      ).choices(['error', 'warning']),
    )
    .option('--allow-unchecked', 'pass a run that could not be checked for races, in whole or in part')
    .option('--accept <file>', 'fail only on findings that this file does not list')
    .addOption(
      new Option('--write-accepted <file>', 'list the findings that fail in this file, and accept them').conflicts(
        'accept',
      ),
    )
    .addOption(scopeOption())
    .addOption(jsonOption())
    .action(check)
}
