import type { Command } from 'commander'
import { InputError } from '../../core/errors.ts'
import { closeLibrary, openLibrary } from './output.ts'

async function open(target: string | undefined, _options: unknown, command: Command): Promise<void> {
  const { runWindow } = await import('../desktop/launch.ts')
  const { isFile } = await import('../paths.ts')
  // A mistyped name is better refused here than in a window that took a second to open.
  if (target !== undefined && !isFile(target)) {
    target = String((await openLibrary(command)).find(target).id)
    closeLibrary()
  }
  process.exitCode = await runWindow({ target, library: command.optsWithGlobals<{ db?: string }>().db })
}

/** The default command would take a mistyped one, and what follows it, for its own arguments. */
function refuseUnknownCommand(program: Command, chosen: Command): void {
  const [word] = program.args
  if (chosen.name() !== 'open' || word === undefined || word === 'open' || word.startsWith('-')) return
  throw new InputError(`unknown command '${word}'. "queuescope --help" lists the commands.`)
}

export function register(program: Command): void {
  program.hook('preSubcommand', refuseUnknownCommand)
  program
    .command('open', { isDefault: true })
    .description('open the window (the default)')
    .argument('[run|file]', 'a run to show, or a file to import')
    .action(open)
}
