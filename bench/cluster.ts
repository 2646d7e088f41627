// Importing a job and writing it as Parquet, each through the command line. The ranks are copies of one real recording
// of tiny commands, four to a host, so that all of them run at the same time.
// Usage: node bench/cluster.ts [--ranks N] [--commands N]
// It runs the built command, and needs GNU time. The recordings take about 200 bytes a command in the temporary
// folder: 5 GB at the default size.
import { execFileSync } from 'node:child_process'
import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { formatCount } from '../src/core/units.ts'
import { Library } from '../src/main/library/store/library.ts'
import { manifestFile } from '../src/main/record/capture/into.ts'
import { streamExtension } from '../src/main/record/stream/format.ts'
import { measure, queuescopeOn } from './support/measure.ts'
import { buildProgram, scratchFolder } from './support/scratch.ts'

const { values } = parseArgs({
  options: { ranks: { type: 'string', default: '256' }, commands: { type: 'string', default: '100000' } },
})
const ranks = Number(values.ranks)
const scratch = scratchFolder()
const [program, original, job] = ['tiny-commands', 'original', 'job'].map((name) => join(scratch, name))
const library = Library.open(join(scratch, 'library.db'))
const queuescope = queuescopeOn(library.path)

/** The new value has the old one's length, so that nothing moves. */
function overwrite(stream: Buffer, key: string, old: string, value: string): void {
  stream.write(value.padStart(old.length, '0').slice(-old.length), stream.indexOf(`${key}\0${old}\0`) + key.length + 1)
}

function makeJob(): void {
  buildProgram('tiny-commands', program)
  const env = { ...process.env, PMI_RANK: '00000', PMI_SIZE: values.ranks }
  const capture = ['capture', '--timing', 'all', '--into', original, '--', program, values.commands]
  execFileSync(queuescope[0], [...queuescope.slice(1), ...capture], { env })
  const recorded = join(original, readdirSync(original)[0])
  const streamName = readdirSync(recorded).find((name) => name.endsWith(streamExtension))!
  const manifest = JSON.parse(readFileSync(join(recorded, manifestFile), 'utf8')) as object
  mkdirSync(job)
  for (let rank = 0; rank < ranks; rank++) {
    const folder = join(job, `rank-${rank}`)
    cpSync(recorded, folder, { recursive: true, filter: (path) => !path.endsWith(streamExtension) })
    const stream = readFileSync(join(recorded, streamName))
    overwrite(stream, 'PMI_RANK', env.PMI_RANK, String(rank))
    overwrite(stream, 'host', hostname(), String(rank >> 2))
    writeFileSync(join(folder, streamName), stream)
    writeFileSync(join(folder, manifestFile), JSON.stringify({ ...manifest, rank }))
  }
}

/** The program adds some that warm up. */
const commandCount = () => library.list()[0].commandCount

async function report(title: string, ...command: string[]): Promise<void> {
  const { seconds, cpuSeconds, peakMiB } = await measure([...queuescope, ...command])
  const rate = `${formatCount(Math.round(commandCount() / seconds))} commands a second`
  console.log(`${title}: ${seconds.toFixed(1)} s, ${cpuSeconds.toFixed(1)} s of CPU, ${rate}, peak ${peakMiB} MiB`)
}

makeJob()
const importedFromMs = performance.now()
const watch = setInterval(() => {
  if (library.list().length === 0) return
  console.log(`stored and listed with its verdict: ${((performance.now() - importedFromMs) / 1000).toFixed(1)} s`)
  clearInterval(watch)
}, 250)
await report('import, with the answer', 'import', job)
const commands = commandCount()
console.log(`${ranks} ranks, ${formatCount(commands)} commands`)
const parquet = join(scratch, 'job.parquet')
await report('Parquet', 'export', 'last', '-o', parquet)
console.log(`Parquet file: ${(statSync(parquet).size / commands).toFixed(1)} bytes a command`)
