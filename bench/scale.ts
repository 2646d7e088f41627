// From the start of `capture` to the prompt, beside the bare program: time, peak memory and the library's size.
// Usage: node bench/scale.ts [--commands N]... [--timing auto|all] [--keep FOLDER] [tiny|mixed|streaming]...
// It runs the built command, and needs GNU time. With --keep the libraries stay, for `bench/window.ts --db`.
import { spawnSync } from 'node:child_process'
import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { formatCount } from '../src/core/units.ts'
import { packageRoot } from '../src/main/paths.ts'
import { buildProgram, scratchFolder } from './support/scratch.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    commands: { type: 'string', multiple: true, default: ['10000000'] },
    timing: { type: 'string' },
    keep: { type: 'string' },
  },
})
const folder = scratchFolder()
const [tiny, irregular] = ['tiny-commands', 'irregular'].map((name) => buildProgram(name, join(folder, name)))
const shapes: Record<string, string[]> = {
  tiny: [tiny],
  mixed: [irregular, 'mixed'],
  streaming: [irregular, 'streaming'],
}

/** The peak is that of the largest process, which under capture is Queuescope's own. */
function measure(command: string[]) {
  const report = join(folder, 'time')
  const { status, stderr } = spawnSync('time', ['-f', '%e %U %S %M', '-o', report, ...command], { encoding: 'utf8' })
  if (status !== 0) throw new Error(`${command.join(' ')} failed: ${stderr}`)
  const [seconds, user, system, peakKiB] = readFileSync(report, 'utf8').split(' ').map(Number)
  return { seconds, cpuSeconds: user + system, peakMiB: Math.round(peakKiB / 1024) }
}

function captured(db: string, program: string[]) {
  const timing = values.timing ? ['--timing', values.timing] : []
  const command = [join(packageRoot, 'bin/queuescope.js'), '--db', db, 'capture', ...timing]
  return measure([...command, '--', ...program])
}

for (const shape of positionals.length > 0 ? positionals : Object.keys(shapes)) {
  // The driver's and the recorder's compilers run once, before anything is timed.
  captured(join(folder, 'warm-up.db'), [...shapes[shape], '10000'])
  for (const count of values.commands) {
    const db = join(values.keep ?? folder, `${shape}-${count}.db`)
    const bare = measure([...shapes[shape], count])
    const { seconds, cpuSeconds, peakMiB } = captured(db, [...shapes[shape], count])
    console.log(
      `${shape}, ${formatCount(Number(count))} commands: bare ${bare.seconds} s (CPU ${bare.cpuSeconds.toFixed(0)} s),`,
      `to the prompt ${seconds} s (CPU ${cpuSeconds.toFixed(0)} s), ${(seconds / bare.seconds).toFixed(2)} times;`,
      `peak ${peakMiB} MiB; ${(statSync(db).size / Number(count)).toFixed(1)} bytes a command`,
    )
  }
}
