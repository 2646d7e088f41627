import { extname } from 'node:path'
import type { ChangeName } from '../../../core/analysis/predict/model.ts'
import { InputError } from '../../../core/errors.ts'
import { exportFormats, reportFormats, type ExportFormat } from '../../../core/report/formats.ts'
import type { Run } from '../../../core/run/model.ts'
import { wholeRun, type Scope } from '../../../core/trace/scope.ts'
import type { Library } from '../store/library.ts'
import { writeWhole, type Content } from './write-whole.ts'
import { openRun } from '../open.ts'

export interface ExportOptions {
  /** The shown one by default. Only CSV and Parquet take `all`; a .qscope file holds all anyway. */
  readonly repetition?: number | 'all'
  /** By default, reports cover the measured region and the other formats the whole run. */
  readonly scope?: Scope
  readonly signal?: AbortSignal
}

export interface PredictionOptions extends ExportOptions {
  /** The change to draw and explain: the best one by default, or none for `replay`. */
  readonly change?: ChangeName | 'replay'
}

export interface ComparisonOptions {
  /** `run`, or a region's name. */
  readonly scope?: string
  /** For each run, the time that lines up with the others'. By default, the start of its span. */
  readonly alignedAtNs?: readonly number[]
  readonly signal?: AbortSignal
}

function formatAmong<Format extends ExportFormat>(path: string, formats: readonly { extension: Format }[]): Format {
  const format = formats.find(({ extension }) => `.${extension}` === extname(path).toLowerCase())
  if (format) return format.extension
  const endings = formats.map(({ extension }) => `.${extension}`).join(' ')
  throw new InputError(`Cannot export to ${path}. Its extension picks the format, and must be one of: ${endings}`)
}

function chosenRepetition(run: Run, repetition: ExportOptions['repetition']): number {
  if (repetition === 'all') throw new InputError('Only .csv, .parquet and .qscope files can hold all repetitions.')
  const chosen = repetition ?? run.shown
  if (chosen === null) throw new InputError(`Run ${run.id} recorded nothing, so only a .qscope file can hold it.`)
  return chosen
}

async function contentOf(library: Library, run: Run, format: ExportFormat, options: ExportOptions): Promise<Content> {
  const { repetition, scope } = options
  switch (format) {
    case 'qscope':
      if ((scope && scope.type !== 'run') || typeof repetition === 'number') {
        throw new InputError('A .qscope file holds a whole run. For a part of one, choose another format.')
      }
      return (await import('./qscope/export.ts')).qscopeOf(library, run)
    case 'csv':
    case 'parquet': {
      const all = repetition === 'all' && run.shown !== null
      const indices = all ? run.repetitions.map(({ index }) => index) : [chosenRepetition(run, repetition)]
      const parts = indices.map((index) => ({ repetition: index, open: () => openRun(library, run, index) }))
      if (format === 'parquet') return (await import('./parquet/write.ts')).writeParquet(run, parts, scope ?? wholeRun)
      return (await import('./csv/write.ts')).writeCsv(parts, scope ?? wholeRun)
    }
    case 'json': {
      const open = openRun(library, run, chosenRepetition(run, repetition))
      return (await import('./chrome/write.ts')).writeChromeTrace(open, scope ?? wholeRun, run.name)
    }
    default: {
      const { render, storedRunReport } = await import('./report/stored.ts')
      return render(storedRunReport(library, run, chosenRepetition(run, repetition), scope), format)
    }
  }
}

/** The extension picks the format. If it fails or is cancelled, a file that was at `path` is left as it was. */
export async function exportRun(library: Library, run: Run, path: string, options: ExportOptions = {}): Promise<void> {
  await writeWhole(path, await contentOf(library, run, formatAmong(path, exportFormats), options), options.signal)
}

export async function exportPrediction(
  library: Library,
  run: Run,
  path: string,
  { repetition, scope, change, signal }: PredictionOptions = {},
): Promise<void> {
  const format = formatAmong(path, reportFormats)
  const { render, storedPredictionReport } = await import('./report/stored.ts')
  const report = storedPredictionReport(library, run, chosenRepetition(run, repetition), scope, change)
  await writeWhole(path, await render(report, format), signal)
}

/** The first run is the baseline. */
export async function exportComparison(
  library: Library,
  runs: readonly Run[],
  path: string,
  { scope, alignedAtNs, signal }: ComparisonOptions = {},
): Promise<void> {
  const format = formatAmong(path, reportFormats)
  if (runs.length < 2) throw new InputError('A comparison needs two runs or more.')
  const { render, storedComparisonReport } = await import('./report/stored.ts')
  await writeWhole(path, await render(storedComparisonReport(library, runs, scope, alignedAtNs), format), signal)
}
