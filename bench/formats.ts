// Each import and export of a large run, in a process of its own: node bench/formats.ts [--commands N] [--shape S] [CASE]...
import { execFileSync } from 'node:child_process'
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { exportFormats } from '../src/core/report/formats.ts'
import { exportComparison, exportRun } from '../src/main/library/formats/export.ts'
import { importFile } from '../src/main/library/formats/import.ts'
import { writeWhole } from '../src/main/library/formats/write-whole.ts'
import { Library } from '../src/main/library/store/library.ts'
import { scratchFolder } from './support/scratch.ts'
import { shapedTrace, type shapeNames } from './support/shapes.ts'
import { openRun } from '../src/main/library/open.ts'
import { addRun } from '../test/support/add-run.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    commands: { type: 'string', default: '1000000' },
    shape: { type: 'string', default: 'dense' },
    within: { type: 'string' },
  },
})
const count = Number(values.commands)

const cases = [
  ...exportFormats.map(({ extension }) => `export-${extension}`),
  'compare-html',
  'compare-pdf',
  ...['csv', 'json', 'qscope', 'intercept', 'generic'].map((format) => `import-${format}`),
]

const fileOf = (folder: string, name: string) => join(folder, name.replace(/^(import|export)/, 'run').replace('-', '.'))

/** What other tools write for the command `i`: the intercept layer a call and a command, the other one slice. */
const foreignEvents: Record<string, (i: number) => string> = {
  intercept: (i) => {
    const name = ['clEnqueueWriteBuffer', 'work', 'clEnqueueReadBuffer'][i % 3]
    const call = i % 3 === 1 ? 'clEnqueueNDRangeKernel( work )' : name
    const times = (delay: number) => `"ts":${(i * 7.123 + delay).toFixed(3)},"dur":${(3 + (i % 997) / 331).toFixed(3)}`
    return (
      (i === 0 ? '{"ph":"M","name":"clintercept_start_time","pid":955,"tid":0},\n' : '') +
      `{"ph":"X","pid":955,"tid":955,"name":"${call}",${times(0)},"args":{"id":${i}}},\n` +
      `{"ph":"X","pid":955,"tid":${(i % 3) + 1}.1,"name":"${name}",${times(9)},"args":{"id":${i}}}`
    )
  },
  generic: (i) =>
    `{"ph":"X","pid":1,"tid":${i % 4},"cat":"opencl","name":"command ${i % 16}",` +
    `"ts":${(i * 7.123).toFixed(3)},"dur":${(9 + (i % 997) / 61).toFixed(3)}}`,
}

function* foreignTrace(eventsOf: (i: number) => string): Generator<Uint8Array> {
  for (let first = 0; first < count; first += 10_000) {
    const events = Array.from({ length: Math.min(10_000, count - first) }, (_, i) => eventsOf(first + i))
    yield Buffer.from(`${first === 0 ? '[' : ','}\n${events.join(',\n')}`)
  }
  yield Buffer.from('\n]\n')
}

/** In the child. Times count from the start of the process. */
async function runCase(folder: string, name: string): Promise<void> {
  const library = Library.open(join(folder, 'library.db'))
  const path = fileOf(folder, name)
  let readMs = NaN
  if (name.startsWith('export')) await exportRun(library, library.run(1), path)
  else if (name.startsWith('compare')) await exportComparison(library, [library.run(1), library.run(2)], path)
  else await importFile(library, path, { onProgress: (done) => done < 1 && (readMs = performance.now()) })
  const seconds = (ms: number) => `${(ms / 1000).toFixed(2)} s`
  const figures = [
    seconds(performance.now()),
    seconds((process.cpuUsage().user + process.cpuUsage().system) / 1000),
    `${Math.round(process.resourceUsage().maxRSS / 1024)} MiB`,
    `${(statSync(path).size / 1e6).toFixed(2)} MB`,
    readMs ? seconds(readMs) : '',
  ]
  console.log(name.padEnd(18) + figures.map((figure) => figure.padStart(12)).join(''))
  library.close()
}

/** As after a recording: the runs are stored, and their verdicts have been shown. */
async function prepare(folder: string, chosen: readonly string[]): Promise<void> {
  const library = Library.open(join(folder, 'library.db'))
  const formats = chosen.map((name) => name.split('-')[1])
  const runs = chosen.some((name) => name.startsWith('compare')) ? 2 : Number(formats.some((f) => !foreignEvents[f]))
  for (let seed = 1; seed <= runs; seed++) {
    const trace = shapedTrace(values.shape as (typeof shapeNames)[number], count, seed)
    const origin = { type: 'file', fileName: values.shape, format: 'generated' } as const
    openRun(library, addRun(library, { name: `${values.shape} ${seed}`, origin }, [{ trace }])).summary()
  }
  for (const [at, name] of chosen.entries()) {
    const [path, foreign] = [fileOf(folder, name), foreignEvents[formats[at]]]
    if (foreign) await writeWhole(path, foreignTrace(foreign))
    else if (name.startsWith('import') && !chosen.includes(`export-${formats[at]}`))
      await exportRun(library, library.run(1), path)
  }
  library.close()
}

if (values.within && positionals[0] === 'prepare') await prepare(values.within, positionals.slice(1))
else if (values.within) await runCase(values.within, positionals[0])
else {
  const chosen = cases.filter((name) => positionals.length === 0 || positionals.some((word) => name.includes(word)))
  if (chosen.length === 0) throw new Error(`The cases are: ${cases.join(' ')}`)
  const folder = scratchFolder()
  const inChild = (...words: string[]) => {
    const settings = ['--within', folder, '--commands', values.commands, '--shape', values.shape]
    execFileSync(process.execPath, [...process.execArgv, import.meta.filename, ...settings, ...words], {
      stdio: 'inherit',
    })
  }
  inChild('prepare', ...chosen)
  console.log(
    'case'.padEnd(18) + ['time', 'CPU time', 'memory', 'file', 'parsed at'].map((title) => title.padStart(12)).join(''),
  )
  for (const name of chosen) inChild(name)
}
