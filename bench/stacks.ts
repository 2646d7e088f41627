// What the depth of a call's stack adds to the cost of recording it.
// Usage: node bench/stacks.ts
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { captureTools } from '../src/main/record/capture/build.ts'
import { openInjection } from '../src/main/record/capture/environment.ts'
import { buildProgram, scratchFolder } from './support/scratch.ts'

const scratch = scratchFolder()
const program = join(scratch, 'deep-calls')
buildProgram('deep-calls', program)
const injection = await openInjection((await captureTools()).library)

function measure(frames: number) {
  const spool = mkdtempSync(join(scratch, 'spool-'))
  const [bare, recorded] = [process.env, injection.environment(process.env, spool)].map((env) =>
    Number(execFileSync(program, [`${frames}`], { env, encoding: 'utf8' })),
  )
  rmSync(spool, { recursive: true })
  return { 'frames below main': frames, 'bare ns': bare.toFixed(1), 'added ns': (recorded - bare).toFixed(1) }
}

console.table([1, 10, 20, 40].map(measure))
await injection.close()
