import type { Command } from 'commander'
import { InputError } from '../../core/errors.ts'
import { bestChange, gainAmong } from '../../core/analysis/predict/gains.ts'
import { changeTitles } from '../../core/analysis/predict/model.ts'
import { formatNs } from '../../core/units.ts'
import { jsonOption, repetitionOption, runArgument, scopeOption } from './options.ts'
import { namedRun, openLibrary, printJson } from './output.ts'
import type { ShowOptions } from './run-report.ts'
import { colors } from './colors.ts'
import { table, terminalWidth, wrap } from './text.ts'

const bullet = (mark: string, text: string) => `  ${mark}${wrap(text, ' '.repeat(6)).slice(2 + mark.length)}`

interface PredictOptions extends ShowOptions {
  readonly json?: boolean
  readonly output?: string
}

async function predict(reference: string, options: PredictOptions, command: Command): Promise<void> {
  const [{ openRun }, { traceGantt }] = await Promise.all([
    import('../library/open.ts'),
    import('../../core/timeline/gantt.ts'),
  ])
  const library = await openLibrary(command)
  const run = await namedRun(library, reference)
  const repetition = options.repetition ?? run.shown
  if (repetition === null) throw new InputError(`Run ${run.id} recorded nothing, so there is nothing to predict from.`)
  const open = openRun(library, run, repetition)
  const scope = open.scope(options.scope)
  const predictor = open.predictor(scope)
  const prediction = predictor.prediction()
  if (options.output !== undefined) {
    const { exportPrediction } = await import('../library/formats/export.ts')
    await exportPrediction(library, run, options.output, { repetition, scope })
  }
  if (options.json) return printJson(prediction)

  const { match, reliable, outlook, changes, assumptions } = prediction
  const best = bestChange(changes)
  const columns = [{ title: 'Change' }, { title: 'Span', numeric: true }, { title: 'Gain' }, { title: '' }]
  const rows = changes.map((one) => [
    one.change,
    formatNs(one.mainPhaseNs ?? one.spanNs),
    gainAmong(one, changes),
    changeTitles[one.change],
  ])
  const sections = [
    reliable ? wrap(match) : colors.yellow(wrap(match)),
    colors.bold(wrap(outlook)),
    changes.length > 0 && table(columns, rows),
    best &&
      `Predicted, not measured:\n${traceGantt(predictor.trace(best.change), predictor.drawnRows, terminalWidth())}`,
    best && ['To get it:', ...best.steps.map((step, i) => bullet(`${i + 1}.`, step))].join('\n'),
    assumptions.length > 0 && colors.dim(['Assumptions:', ...assumptions.map((text) => bullet('-', text))].join('\n')),
  ]
  console.log(sections.filter(Boolean).join('\n\n'))
}

export function register(program: Command): void {
  program
    .command('predict')
    .description('predict what each fix would gain')
    .argument(...runArgument)
    .addOption(scopeOption())
    .addOption(repetitionOption())
    .addOption(jsonOption())
    .option('-o, --output <file>', 'also write a report: .html .pdf .svg .png .md')
    .action(predict)
}
