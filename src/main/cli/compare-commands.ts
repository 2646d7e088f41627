import { InvalidArgumentError, type Command } from 'commander'
import { jsonOption, runArgument, scopeOption } from './options.ts'
import { namedRun, openLibrary, printJson } from './output.ts'

interface CompareOptions {
  readonly json?: boolean
  readonly output?: string
  readonly scope?: string
  readonly failIfSlower?: number
}

function percentage(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)%?$/.test(text)) return Number.parseFloat(text)
  throw new InvalidArgumentError('Give a percentage of 0 or more, such as 5.')
}

async function compare(baseline: string, other: string, options: CompareOptions, command: Command): Promise<void> {
  const [library, { compareStored }, { analyseInPairs }, { gateOf }, { comparisonText }] = await Promise.all([
    openLibrary(command),
    import('../library/compare/stored.ts'),
    import('../service/analyse-in-pairs.ts'),
    import('../../core/compare/gate.ts'),
    import('./comparison-text.ts'),
  ])
  const [first, second] = [await namedRun(library, baseline), await namedRun(library, other)]
  const { scope, output, failIfSlower } = options
  await analyseInPairs(library, [first, second], scope)
  const comparison = compareStored(library, first, second, scope)
  const gate = failIfSlower === undefined ? undefined : gateOf(comparison, failIfSlower)
  if (output !== undefined) {
    const { exportComparison } = await import('../library/formats/export.ts')
    await exportComparison(library, [first, second], output, { scope })
  }
  if (options.json) printJson({ ...comparison, gate })
  else console.log(comparisonText(comparison))
  if (!gate) return
  // On standard error, so that a log shows it even when the JSON goes to a file.
  console.error(options.json ? gate.message : `\n${gate.message}`)
  if (!gate.passed) process.exitCode = 1
}

export function register(program: Command): void {
  program
    .command('compare')
    .description('say whether the second run is faster or slower than the first, and why')
    .argument('<baseline>', runArgument[1])
    .argument('<run>', 'the run to compare with it')
    .addOption(scopeOption())
    .addOption(jsonOption())
    .option('-o, --output <file>', 'also write a report: .html .pdf .svg .png .md')
    .option('--fail-if-slower <percent>', 'exit with 1 unless a slowdown of more than this is ruled out', percentage)
    .action(compare)
}
