import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { temporaryFolder } from '../../test/support/scratch.ts'

/** An empty folder that goes when the process exits. */
export const scratchFolder = (): string => temporaryFolder((remove) => process.on('exit', remove), 'queuescope-bench-')

/** Compiles `bench/programs/NAME.c` to `program`, and returns that path. */
export function buildProgram(name: string, program: string): string {
  const source = join(import.meta.dirname, `../programs/${name}.c`)
  execFileSync('cc', ['-O2', source, '-o', program, '-l:libOpenCL.so.1'])
  return program
}
