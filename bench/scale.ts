// From the start of `capture` to the prompt, beside the bare program: time, peak memory and the library's size.
// Usage: node bench/scale.ts [--commands N]... [--timing auto|all] [--keep FOLDER] [tiny|mixed|streaming]...
// It runs the built command, and needs GNU time. With --keep the libraries stay, for `bench/window.ts --db`.
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { formatCount } from '../src/core/units.ts'
import { measure, queuescopeOn } from './support/measure.ts'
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

function captured(db: string, program: string[]) {
  const timing = values.timing ? ['--timing', values.timing] : []
  const command = [...queuescopeOn(db), 'capture', ...timing]
  return measure([...command, '--', ...program])
}

for (const shape of positionals.length > 0 ? positionals : Object.keys(shapes)) {
  // The driver's and the recorder's compilers run once, before anything is timed.
  await captured(join(folder, 'warm-up.db'), [...shapes[shape], '10000'])
  for (const count of values.commands) {
    const db = join(values.keep ?? folder, `${shape}-${count}.db`)
    const bare = await measure([...shapes[shape], count])
    const { seconds, cpuSeconds, peakMiB } = await captured(db, [...shapes[shape], count])
    console.log(
      `${shape}, ${formatCount(Number(count))} commands: bare ${bare.seconds} s (CPU ${bare.cpuSeconds.toFixed(0)} s),`,
      `to the prompt ${seconds} s (CPU ${cpuSeconds.toFixed(0)} s), ${(seconds / bare.seconds).toFixed(2)} times;`,
      `peak ${peakMiB} MiB; ${(statSync(db).size / Number(count)).toFixed(1)} bytes a command`,
    )
  }
}
