// What capture adds to a program's time per command and to its memory, beside the program profiling itself (the floor)
// and, if given, Intel's intercept layer. Uses a GPU if there is one.
// Usage: node bench/capture.ts [--peer CLILOADER] [--commands N] [--rounds N] [--program BUILT] [time|memory]...
// --program takes bench/programs/tiny-commands.c already built, for a machine without OpenCL headers.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { median, quantile } from 'simple-statistics'
import { formatCount } from '../src/core/units.ts'
import { captureTools } from '../src/main/record/capture/build.ts'
import { captureProgram } from '../src/main/record/capture/capture.ts'
import { openInjection } from '../src/main/record/capture/environment.ts'
import { createControl } from '../src/main/record/stream/control.ts'
import { Library } from '../src/main/library/store/library.ts'
import { buildProgram, scratchFolder } from './support/scratch.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    peer: { type: 'string' },
    commands: { type: 'string' },
    rounds: { type: 'string', default: '11' },
    program: { type: 'string' },
  },
})

const scratch = scratchFolder()
const program = values.program ? resolve(values.program) : join(scratch, 'tiny-commands')
const injection = await openInjection((await captureTools()).library)

/** Each runs the program with an empty folder to write in, and gives what it printed. */
type Way = (count: string, folder: string) => string | Promise<string>

const run = (file: string, args: string[], env = process.env) =>
  execFileSync(file, args, { env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] })

const ways: Record<string, Way> = {
  bare: (count) => run(program, [count]),
  floor: (count) => run(program, [count, 'floor']),
  'recorder alone'(count, folder) {
    createControl(folder, 'auto', 'on')
    return run(program, [count], injection.environment(process.env, folder))
  },
  // As users run it, with ingest taking its share of the cores.
  async capture(count, folder) {
    const library = Library.open(join(folder, 'library.db'))
    const origin = { type: 'capture', command: [program, count], cwd: folder, environment: {}, repeat: 1 } as const
    const { output = '', commandCount } = await captureProgram(library, origin)
    library.close()
    if (commandCount < Number(count)) throw new Error(`Only ${commandCount} commands were captured.`)
    return output
  },
}
const { peer } = values
if (peer)
  ways.peer = (count, folder) => run(peer, ['-cdt', '-ccl', program, count], { ...process.env, CLI_DumpDir: folder })

async function measure(way: Way, count: string) {
  const folder = mkdtempSync(join(scratch, 'run-'))
  const [, ns, peakKiB, device] = /^result (\d+) (\d+) (.*)/m.exec(await way(count, folder))!
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
  const bytes = files.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0)
  rmSync(folder, { recursive: true })
  return { us: Number(ns) / 1000, peakMiB: Number(peakKiB) / 1024, device, bytes }
}

async function time(count = '200000') {
  const samples = new Map(Object.keys(ways).map((name) => [name, [] as Awaited<ReturnType<typeof measure>>[]]))
  for (let round = 0; round < Number(values.rounds); round++) {
    for (const [name, way] of Object.entries(ways)) samples.get(name)!.push(await measure(way, count))
  }
  const timesOf = (name: string) => samples.get(name)!.map(({ us }) => us)
  const overFloor = (name: string) => median(timesOf(name)) - median(timesOf('floor'))
  console.log(`${samples.get('bare')![0].device}: ${formatCount(Number(count))} commands, ${values.rounds} rounds`)
  console.table(
    [...samples].map(([name, [{ bytes }]]) => ({
      name,
      'µs a command': median(timesOf(name)).toFixed(2),
      quartiles: [0.25, 0.75].map((share) => quantile(timesOf(name), share).toFixed(2)).join(' to '),
      'over the floor': overFloor(name).toFixed(2),
      ...(peer && { "of the peer's": (overFloor(name) / overFloor('peer')).toFixed(2) }),
      'bytes a command': Math.round(bytes / Number(count)),
    })),
  )
}

async function memory(count = '10000000') {
  // Each set of build options is compiled once, and the compiler's memory would swamp the recorder's.
  for (const name of ['bare', 'recorder alone']) await measure(ways[name], '1000')
  const [bare, recorded] = [await measure(ways.bare, count), await measure(ways['recorder alone'], count)]
  const peaks = `${bare.peakMiB.toFixed(1)} MiB bare, ${recorded.peakMiB.toFixed(1)} MiB recorded`
  console.log(`${bare.device}: peak memory over ${formatCount(Number(count))} commands: ${peaks}`)
}

try {
  if (!values.program) buildProgram('tiny-commands', program)
  for (const [name, part] of Object.entries({ time, memory })) {
    if (positionals.length === 0 || positionals.includes(name)) await part(values.commands)
  }
} finally {
  await injection.close()
}
