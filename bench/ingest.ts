// Reading a recording of tiny commands: ingest alone, and into a library. Each is measured in a process of its own.
// Usage: node bench/ingest.ts [--commands N]
// The recording takes about 200 bytes a command in the temporary folder.
import { execFileSync } from 'node:child_process'
import { mkdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { formatCount } from '../src/core/units.ts'
import { Library } from '../src/main/library/store/library.ts'
import { captureTools } from '../src/main/record/capture/build.ts'
import { openInjection } from '../src/main/record/capture/environment.ts'
import { Ingest } from '../src/main/record/ingest/ingest.ts'
import { RepetitionReader } from '../src/main/record/recording/repetition.ts'
import { buildProgram, scratchFolder } from './support/scratch.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { commands: { type: 'string', default: '10000000' } },
})

/** Each gives the number of commands that it read. */
const ways: Record<string, (streams: string, libraryPath: string) => Promise<number>> = {
  async 'ingest alone'(streams) {
    const ingest = new Ingest(streams, { write() {}, amend() {}, publish() {} })
    ingest.drain().publish()
    return ingest.builder.lengths.commands
  },
  async 'into a library, with the verdict'(path, libraryPath) {
    const library = Library.open(libraryPath)
    const origin = { type: 'capture', command: ['tiny-commands'], cwd: path, environment: {}, repeat: 1 } as const
    const draft = library.beginRun({ name: 'tiny-commands', origin })
    const reader = new RepetitionReader(draft, { path, repetition: 0, warmup: false })
    const { commandCount } = await reader.store({ status: 'complete' })
    draft.finish('complete')
    library.close()
    console.log(`library: ${(statSync(libraryPath).size / commandCount).toFixed(1)} bytes a command`)
    return commandCount
  },
}

async function measure(way: string, scratch: string): Promise<void> {
  const before = process.cpuUsage()
  const commands = await ways[way](join(scratch, 'streams'), join(scratch, 'library.db'))
  const { user, system } = process.cpuUsage(before)
  const each = ((user + system) / commands).toFixed(2)
  const peakMiB = process.resourceUsage().maxRSS >> 10
  console.log(`${way}: ${formatCount(commands)} commands, ${each} µs of CPU each, peak ${peakMiB} MiB`)
}

async function recordAndMeasure(): Promise<void> {
  const scratch = scratchFolder()
  const [program, streams] = [join(scratch, 'tiny-commands'), join(scratch, 'streams')]
  buildProgram('tiny-commands', program)
  mkdirSync(streams)
  const injection = await openInjection((await captureTools()).library)
  execFileSync(program, [values.commands], { env: injection.environment(process.env, streams) })
  await injection.close()
  for (const way of Object.keys(ways)) {
    execFileSync(process.execPath, [import.meta.filename, way, scratch], { stdio: 'inherit' })
  }
}

await (positionals.length > 0 ? measure(positionals[0], positionals[1]) : recordAndMeasure())
