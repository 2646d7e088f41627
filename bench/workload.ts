// Tiny commands from a workload, beside a C program that profiles the same commands itself. Both are timed from the
// first enqueue to the last timestamp collected, after a warm-up. Uses a GPU if there is one. Linux only.
// Usage: node bench/workload.ts [--commands N] [--rounds N] [--program BUILT]
// --program takes bench/programs/tiny-commands.c already built, for a machine without OpenCL headers.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { median, quantile, sum } from 'simple-statistics'
import { formatCount } from '../src/core/units.ts'
import { Library } from '../src/main/library/store/library.ts'
import { builtInFolder } from '../src/main/record/workload/built-ins.ts'
import { runWorkload } from '../src/main/record/workload/run.ts'
import { buildProgram, scratchFolder } from './support/scratch.ts'

const { values } = parseArgs({
  options: {
    commands: { type: 'string', default: '200000' },
    rounds: { type: 'string', default: '7' },
    program: { type: 'string' },
  },
})
const commands = Number(values.commands)
const scratch = scratchFolder()
const program = values.program ? resolve(values.program) : join(scratch, 'tiny-commands')

interface Sample {
  readonly device: string
  readonly usPerCommand: number
  /** From starting the process to its end, or to the stored run. */
  readonly endToEndS: number
}

function inC(): Sample {
  const start = performance.now()
  const [, ns, device] = /^result (\d+) \d+ (.*)/m.exec(
    execFileSync(program, [values.commands, 'floor'], { encoding: 'utf8' }),
  )!
  return { device, usPerCommand: Number(ns) / 1000, endToEndS: (performance.now() - start) / 1000 }
}

// As users run it, with ingest taking its share of the cores.
async function asWorkload(warmup: number): Promise<Sample> {
  const library = Library.open(join(mkdtempSync(join(scratch, 'run-')), 'library.db'))
  const workload = join(builtInFolder, 'calibration/tiny-commands.ts')
  const start = performance.now()
  const run = await runWorkload(library, {
    type: 'workload',
    workload,
    params: { commands, pinned: false },
    warmup,
    repeat: 1,
  })
  const endToEndS = (performance.now() - start) / 1000
  library.close()
  if (run.status !== 'complete' || run.commandCount !== commands) throw new Error(`${run.status}: ${run.error}`)
  return { device: run.deviceNames[0], usPerCommand: run.repetitions[0].wallNs! / 1000 / commands, endToEndS }
}

if (!values.program) buildProgram('tiny-commands', program)
/** Of this process and the children that have ended, which Linux counts in hundredths. */
function processorS(): number {
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1)!.split(' ')
  return sum(fields.slice(11, 15).map(Number)) / 100
}

const ways = { C: inC, workload: () => asWorkload(1), 'workload, no warm-up': () => asWorkload(0) }
const samples = new Map(Object.keys(ways).map((name) => [name, [] as (Sample & { processorS: number })[]]))
for (let round = 0; round < Number(values.rounds); round++) {
  for (const [name, way] of Object.entries(ways)) {
    const beforeS = processorS()
    samples.get(name)!.push({ ...(await way()), processorS: processorS() - beforeS })
  }
}
const devices = new Set([...samples.values()].map(([{ device }]) => device.trim()))
if (devices.size > 1) throw new Error(`The two sides ran on different devices: ${[...devices].join(', ')}`)

const timesOf = (name: string) => samples.get(name)!.map(({ usPerCommand }) => usPerCommand)
console.log(`${[...devices][0]}: ${formatCount(commands)} commands, ${values.rounds} rounds`)
console.table(
  [...samples].map(([name, taken]) => ({
    name,
    'µs a command': median(timesOf(name)).toFixed(2),
    quartiles: [0.25, 0.75].map((share) => quantile(timesOf(name), share).toFixed(2)).join(' to '),
    'times C': (median(timesOf(name)) / median(timesOf('C'))).toFixed(2),
    'end to end, s': median(taken.map(({ endToEndS }) => endToEndS)).toFixed(2),
    'processor time, s': median(taken.map((sample) => sample.processorS)).toFixed(2),
  })),
)
