import type { ChangeName } from '../../../../core/analysis/predict/model.ts'
import { InputError } from '../../../../core/errors.ts'
import { comparisonReport } from '../../../../core/report/comparison-report.ts'
import type { ReportFormat } from '../../../../core/report/formats.ts'
import { markdownOf } from '../../../../core/report/markdown.ts'
import type { Report, Subject } from '../../../../core/report/model.ts'
import { predictionReport } from '../../../../core/report/prediction-report.ts'
import { runReport } from '../../../../core/report/run-report.ts'
import type { Run } from '../../../../core/run/model.ts'
import { defaultScope, type Scope } from '../../../../core/trace/scope.ts'
import { comparedScope, compareWithBaseline } from '../../compare/stored.ts'
import type { Library } from '../../store/library.ts'
import { openRun } from '../../open.ts'

function subjectOf(library: Library, run: Run, repetition: number, chosen: Scope | string | undefined): Subject {
  const open = openRun(library, run, repetition)
  const scope = typeof chosen === 'string' ? open.scope(chosen) : (chosen ?? defaultScope(open.header))
  const summary = open.summary(scope)
  return { run, repetition, open, scope, summary }
}

export const storedRunReport = (library: Library, run: Run, repetition: number, scope: Scope | undefined): Report =>
  runReport(subjectOf(library, run, repetition, scope))

export const storedPredictionReport = (
  library: Library,
  run: Run,
  repetition: number,
  scope: Scope | undefined,
  change: ChangeName | 'replay' | undefined,
): Report => predictionReport(subjectOf(library, run, repetition, scope), change)

export function storedComparisonReport(
  library: Library,
  runs: readonly Run[],
  scope: string | undefined,
  alignedAtNs: readonly number[] | undefined,
): Report {
  const subjects = runs.map((run) => {
    if (run.shown === null) throw new InputError(`Run ${run.id} recorded nothing, so there is nothing to compare.`)
    return subjectOf(library, run, run.shown, comparedScope(library, runs, scope))
  })
  return comparisonReport(subjects, compareWithBaseline(library, runs, scope), alignedAtNs)
}

export async function render(report: Report, format: ReportFormat): Promise<string | Uint8Array> {
  if (format === 'md') return markdownOf(report)
  if (format === 'html') return (await import('./web-page.ts')).webPageOf(report)
  const { pdfOf, pngOf, svgOf } = await import('./drawn.ts')
  return { pdf: pdfOf, png: pngOf, svg: svgOf }[format](report)
}
