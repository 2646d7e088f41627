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
    .description('Profile OpenCL command queues: did compute and transfer overlap, why not, and what would fix it?')
    .version(version)
    .option('--db <file>', 'the library of runs (default: $QUEUESCOPE_DB, else one in your data folder)')
    .configureHelp({ showGlobalOptions: true })
    .exitOverride()
  for (const area of areas) area.register(program)
  return program
}

/** Actions set `process.exitCode` to 1 themselves, for a run that did not complete or a failed gate. */
export async function main(): Promise<void> {
  // A reader such as `head` may stop listening early.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error
  })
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
