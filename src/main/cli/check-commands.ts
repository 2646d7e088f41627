import { Option, type Command } from 'commander'
import type { CheckOptions } from './check.ts'
import { jsonOption, runArgument, scopeOption } from './options.ts'
import { namedRun, openLibrary, printJson } from './output.ts'

async function check(reference: string, options: CheckOptions & { json?: boolean }, command: Command): Promise<void> {
  const [library, { checkRun, checkText }] = await Promise.all([openLibrary(command), import('./check.ts')])
  const result = checkRun(library, await namedRun(library, reference), options)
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
    .addOption(scopeOption())
    .addOption(jsonOption())
    .action(check)
}
