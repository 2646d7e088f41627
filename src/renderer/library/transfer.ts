import { importExtensions } from '../../core/report/formats.ts'
import { chooseFile } from '../bridge/desktop.ts'
import { runJob } from '../bridge/jobs.ts'
import { ask } from '../bridge/queries.ts'
import { showRun } from '../state/navigate.ts'

export const fileNameOf = (path: string): string => path.split(/[/\\]/).at(-1)!

export async function importFile(path: string, name?: string): Promise<void> {
  await runJob(
    'files.import',
    { path, name },
    {
      title: `Importing ${fileNameOf(path)}`,
      // Another thread finds the run's loops while the job builds its timeline. `showRun` reports any failure.
      onProgress: ({ detail }) => void (detail && ask('library.show', { run: detail.stored }).catch(() => {})),
      onResult: showRun,
    },
  )
}

export async function chooseAndImport(): Promise<void> {
  const filters = [
    { name: 'Runs and traces', extensions: importExtensions },
    { name: 'All files', extensions: ['*'] },
  ]
  const path = await chooseFile({ title: 'Import a run or trace', filters })
  if (path !== null) await importFile(path)
}

/** Opens what the command line named. */
export async function openTarget(target: string): Promise<void> {
  const found = await ask('library.resolve', { target })
  await ('file' in found ? importFile(found.file) : showRun(found.run))
}
