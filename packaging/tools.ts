// What packaging/install.sh installs.
import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { packageRoot } from '../src/main/paths.ts'

/** A conda environment. */
export const nodePrefix = join(packageRoot, '.tools/package-node')

export const compilerPrefix = join(packageRoot, '.tools/package-compiler')

export const toolPath = (name: 'gcc' | 'readelf' | 'strip'): string =>
  join(compilerPrefix, `bin/x86_64-conda-linux-gnu-${name}`)

/** Gives the program's standard output. */
export async function run(program: string, ...args: string[]): Promise<string> {
  const env = { ...process.env, LC_ALL: 'C' }
  return (await promisify(execFile)(program, args, { env, maxBuffer: 1 << 26 })).stdout
}
