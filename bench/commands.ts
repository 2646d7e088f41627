// Each command of the built command line, as a user waits for it. Run "npm run build" first.
// Usage: node bench/commands.ts [--commands N] [--shape S] [--only WORD] [small|large|library|repetitions|capture|device]...
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { dirname, join } from 'node:path'
import { parseArgs } from 'node:util'
import { median } from 'simple-statistics'
import { exportFormats } from '../src/core/report/formats.ts'
import { formatCount } from '../src/core/units.ts'
import { exportRun } from '../src/main/library/formats/export.ts'
import { packageRoot } from '../src/main/paths.ts'
import { scratchLibrary } from './support/runs.ts'
import { buildProgram } from './support/scratch.ts'
import { shapedTrace, type ShapeName } from './support/shapes.ts'
import { addRun } from '../test/support/add-run.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    commands: { type: 'string', default: '1000000' },
    shape: { type: 'string', default: 'dense' },
    only: { type: 'string', default: '' },
  },
})
const origin = { type: 'file', fileName: 'synthetic', format: 'qscope' } as const
const seconds = (ms: number) => `${(ms / 1000).toFixed(2)} s`.padStart(8)

/** When the command first printed something that matches each pattern, and when it exited. */
async function timed(db: string, line: string, patterns = [/./]): Promise<number[]> {
  const startMs = performance.now()
  const child = spawn(process.execPath, [join(packageRoot, 'bin/queuescope.js'), '--db', db, ...line.split(' ')], {
    cwd: dirname(db),
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  const seenMs: number[] = []
  let output = ''
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      output += chunk
      patterns.forEach((pattern, i) => pattern.test(output) && (seenMs[i] ??= performance.now() - startMs))
    })
  }
  const [status] = await once(child, 'close')
  if (status !== 0) throw new Error(`"${line}" exited with ${status}: ${output}`)
  return [...seenMs, performance.now() - startMs]
}

/** Prints the first time, when nothing is cached, and the median of `again` more. */
async function report(db: string, line: string, again = 0): Promise<void> {
  const [answerMs, exitMs] = await timed(db, line)
  const laterMs: number[] = []
  while (laterMs.length < again) laterMs.push((await timed(db, line))[1])
  console.log(`  ${line.padEnd(48)}${seconds(answerMs)}${seconds(exitMs)}${again ? seconds(median(laterMs)) : ''}`)
}

const heading = (title: string) => console.log(`${title.padEnd(50)}  answer    exit   again`)
const chosen = (lines: string[]) => lines.filter((line) => line.includes(values.only))

async function onRunOf(commands: number, again: number): Promise<void> {
  const source = scratchLibrary()
  const run = addRun(source, { name: values.shape, origin }, [
    { trace: shapedTrace(values.shape as ShapeName, commands) },
  ])
  await exportRun(source, run, join(dirname(source.path), 'given.qscope'))
  const db = join(dirname(source.path), 'timed.db')
  heading(`A run of ${formatCount(commands)} commands (${values.shape})`)
  await report(db, 'import given.qscope')
  const exports = exportFormats.map(({ extension }) => `export 1 -o run.${extension}`)
  for (const line of chosen(['list', 'show 1', 'show 1 --json', 'check 1', 'predict 1', 'compare 1 1', ...exports])) {
    await report(db, line, again)
  }
  await report(db, 'delete 1')
}

const parts = {
  small: () => onRunOf(36, 3),
  large: () => onRunOf(Number(values.commands), 0),

  async library() {
    const library = scratchLibrary()
    const trace = shapedTrace('dense', 36)
    const repetitions = Array.from({ length: 5 }, () => ({ trace }))
    for (let i = 0; i < 1000; i++) addRun(library, { name: `run-${i}`, origin }, repetitions)
    library.writeCommandRows().toArray()
    library.close()
    heading('A library of 1,000 runs')
    for (const line of chosen(['--help', 'list', 'list --json', 'show run-500', 'show last --json'])) {
      await report(library.path, line, 9)
    }
  },

  async repetitions() {
    const trace = shapedTrace('dense', 36)
    for (const length of [1000, 10_000]) {
      const library = scratchLibrary()
      addRun(
        library,
        { name: 'repeated', origin },
        Array.from({ length }, () => ({ trace })),
      )
      library.close()
      heading(`A run of ${formatCount(length)} repetitions`)
      await report(library.path, 'check 1')
    }
  },

  async capture() {
    const { path } = scratchLibrary()
    buildProgram('tiny-commands', join(dirname(path), 'tiny'))
    // The first capture on a machine compiles the capture library.
    await timed(path, 'capture -- ./tiny 1000')
    // The program's buffered output arrives when it exits.
    const patterns = [/^result /m, /^Run \d+: /m]
    const [endedMs, verdictMs, exitMs] = await timed(path, `capture -- ./tiny ${values.commands}`, patterns)
    console.log(`A capture of ${formatCount(Number(values.commands))} commands, which took ${seconds(endedMs).trim()}`)
    console.log(`  from the program's exit to the verdict ${seconds(verdictMs - endedMs)}`)
    console.log(`  and to the prompt                      ${seconds(exitMs - endedMs)}`)
  },

  async device() {
    const { path } = scratchLibrary()
    heading('On the default device')
    await report(path, 'new mine')
    const lines = [
      'devices',
      'workloads',
      'run mine',
      'run double-buffer',
      'calibrate',
      'tune pipeline --param queues=1,3',
    ]
    for (const line of chosen(lines)) await report(path, line)
  },
}

for (const [name, part] of Object.entries(parts)) {
  if (positionals.length === 0 || positionals.includes(name)) await part()
}
