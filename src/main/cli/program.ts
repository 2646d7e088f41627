import { Command, CommanderError } from 'commander'
import { InputError } from '../../core/errors.ts'
import { version } from '../version.ts'
import * as captureCommands from './capture-commands.ts'
import * as checkCommands from './check-commands.ts'
import * as compareCommands from './compare-commands.ts'
import * as formatCommands from './format-commands.ts'
import * as libraryCommands from './library-commands.ts'
import * as openCommands from './open-commands.ts'
import { closeLibrary } from './output.ts'
import * as predictCommands from './predict-commands.ts'
import * as statsCommands from './stats-commands.ts'
import * as tuneCommands from './tune-commands.ts'
import * as workloadCommands from './workload-commands.ts'
import { plain } from '../../core/text.ts'

/** In the order of the help. */
const areas = [
  openCommands,
  workloadCommands,
  captureCommands,
  formatCommands,
  libraryCommands,
  statsCommands,
  checkCommands,
  compareCommands,
  predictCommands,
  tuneCommands,
]

function createProgram(): Command {
  const program = new Command('queuescope')
    .description(
      'Profile OpenCL programs: where did the time go, what limits the main loop, and what would a fix gain?',
    )
    .version(version)
    .option('--db <file>', 'the library of runs (default: $QUEUESCOPE_DB, else one in your data folder)')
    .configureHelp({ showGlobalOptions: true })
    .exitOverride()
  for (const area of areas) area.register(program)
  return program
}

/** A reader such as `head` may stop listening early, and a terminal may be closed. The work goes on all the same. */
function outliveReaders(): void {
  process.stderr.on('error', () => {})
  let failure: Error | undefined
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') failure ??= error
  })
  // Only here can no action set the status any more.
  process.on('exit', () => {
    if (!failure) return
    console.error(`queuescope: The output could not be written: ${failure.message}`)
    process.exitCode = 2
  })
}

/** Actions set `process.exitCode` to 1 themselves, for a run that did not complete or a failed gate. */
export async function main(): Promise<void> {
  outliveReaders()
  try {
    await createProgram().parseAsync()
  } catch (error) {
    if (error instanceof InputError) console.error(`queuescope: ${plain(error.message)}`)
    else if (!(error instanceof CommanderError)) throw error
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2
  } finally {
    closeLibrary()
  }
}
