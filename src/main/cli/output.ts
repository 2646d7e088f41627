import type { Command } from 'commander'
import { InputError } from '../../core/errors.ts'
import type { Run } from '../../core/run/model.ts'
import { formatPercent } from '../../core/units.ts'
import type { Library } from '../library/store/library.ts'
import type { EarlyFaults } from './two-cores.ts'
import { textFor } from './destination.ts'
import { statusLine } from './progress.ts'
import type { ShowOptions } from './run-report.ts'
import { plain } from '../../core/text.ts'

export { terminalObservers } from './progress.ts'

let opened: Library | undefined

/** The library that `--db` names, with whatever killed processes left put in order. `main` closes it. */
export async function openLibrary(command: Command, recovery?: { read?: boolean; large?: boolean }): Promise<Library> {
  const [{ Library }, { recoverRuns }] = await Promise.all([
    import('../library/store/library.ts'),
    import('../record/recording/recover.ts'),
  ])
  opened = Library.open(command.optsWithGlobals<{ db?: string }>().db)
  await recoverRuns(opened, recovery)
  return opened
}

/** The run that the user named. If its recording is unread, this tries to read it first. */
export async function namedRun(library: Library, reference: string): Promise<Run> {
  const run = library.find(reference)
  if (run.status !== 'unread') return run
  const { show, print } = statusLine()
  show(`Reading the recording of run ${run.id} (after Ctrl-C it goes on in the background)`)
  await (await import('../record/recording/recover.ts')).recoverRun(library, run.id)
  print('')
  return library.run(run.id)
}

export function closeLibrary(): void {
  opened?.close()
}

export function printJson(document: unknown): void {
  console.log(JSON.stringify(document, null, 2))
}

/** Prints what `show` does. */
export async function printRun(
  library: Library,
  run: Run,
  options: ShowOptions & { readonly json?: boolean; readonly stream?: NodeJS.WriteStream },
): Promise<void> {
  const { runDocument, runText } = await import('./run-report.ts')
  const { json, stream = process.stdout } = options
  if (json) printJson(runDocument(library, run, options))
  else stream.write(textFor(stream, () => `${runText(library, run, options)}\n`))
}

/** For a command that has made a run: prints it, sets the exit status, and derives all the rest. */
export async function printNewRun(
  library: Library,
  run: Run,
  options: Parameters<typeof printRun>[2],
  earlyFaults?: EarlyFaults,
): Promise<void> {
  if (run.status !== 'complete' && !run.imported) process.exitCode = 1
  try {
    await (await import('./two-cores.ts')).analyseOnTwoCores(library, run, earlyFaults)
    await printRun(library, run, options)
  } catch (error) {
    // Whether a region exists is known only now, and a run that ended early may not have reached it.
    if (!(error instanceof InputError)) throw error
    if (run.status === 'complete' || run.imported)
      throw new InputError(`${error.message} It is stored as run ${run.id}.`)
    console.error(`queuescope: ${plain(error.message)}`)
    await printRun(library, run, { ...options, scope: undefined })
  } finally {
    await deriveRest(library, run)
  }
}

export async function deriveRest(library: Library, run?: Run): Promise<void> {
  const { derive } = await import('../library/derive.ts')
  const { show, print } = statusLine()
  await derive(library, run, {
    onProgress(step, fraction) {
      if (fraction < 1)
        show(`The run is stored. Adding its ${step}: ${formatPercent(fraction)} (Ctrl-C leaves that for later)`)
    },
  })
  print('')
}
