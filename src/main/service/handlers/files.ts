import { readdir } from 'node:fs/promises'
import { extname, join } from 'node:path'
import type { filesCalls } from '../../../protocol/files.ts'
import { importExtensions } from '../../../core/report/formats.ts'
import { formatPercent } from '../../../core/units.ts'
import { packageRoot } from '../../paths.ts'
import type { Handlers } from '../context.ts'
import { collectNow } from '../garbage.ts'

const examplesFolder = join(packageRoot, 'examples')

/** Without a GPU, painting the progress takes a core from the import. */
const progressEveryMs = 200

// The readers and writers are heavy, and listing the examples needs neither.
export const handlers: Handlers<typeof filesCalls> = {
  async examples() {
    const names = (await readdir(examplesFolder)).filter((name) => importExtensions.includes(extname(name).slice(1)))
    // Whole runs come first: only they have buffers and host calls, and so every finding and prediction.
    const isWhole = (name: string) => Number(extname(name) === '.qscope')
    // Most programs are loops, so those lead.
    const isLoop = (name: string) => Number(name.includes('-loop'))
    return names
      .toSorted((a, b) => isWhole(b) - isWhole(a) || isLoop(b) - isLoop(a) || a.localeCompare(b))
      .map((fileName) => ({ name: fileName.split('.')[0], path: join(examplesFolder, fileName) }))
  },
  async import({ path, name }, { library, signal, progress }) {
    const { importPath } = await import('../../record/capture/import-job.ts')
    let nextMs = 0
    const onProgress = (fraction: number) => {
      if (performance.now() < nextMs) return
      nextMs = performance.now() + progressEveryMs
      progress({ message: formatPercent(fraction), fraction })
    }
    const run = await importPath(library, path, { name, signal, onProgress })
    progress({ message: formatPercent(1), fraction: 1, detail: { stored: run.id } })
    // The window shows the run once it can draw it. The rest follows when the service is idle.
    const { derive } = await import('../../library/derive.ts')
    collectNow()
    await derive(library, run, { through: 'timeline' })
    return run.id
  },
  async exportRun({ path, run, repetition, scope }, { library, signal }) {
    const { exportRun } = await import('../../library/formats/export.ts')
    await exportRun(library, library.run(run), path, { repetition, scope, signal })
    return true as const
  },
  async exportPrediction({ path, run, ...options }, { library, signal }) {
    const { exportPrediction } = await import('../../library/formats/export.ts')
    await exportPrediction(library, library.run(run), path, { ...options, signal })
    return true as const
  },
  async exportComparison({ path, runs, scope, alignment }, { library, signal }) {
    const { exportComparison } = await import('../../library/formats/export.ts')
    const stored = runs.map((id) => library.run(id))
    const { alignedTimes } = await import('../../library/compare/stored.ts')
    const alignedAtNs = alignedTimes(library, stored, alignment, scope)
    await exportComparison(library, stored, path, { scope, alignedAtNs, signal })
    return true as const
  },
}
