import { copyFileSync, mkdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import { compile, readSources } from '../src/main/record/capture/build.ts'
import { byVersion, glibcNeededBy } from './elf.ts'
import { toolPath } from './tools.ts'

/** A captured program may run in an environment that is older than the system's. */
const oldestGlibc = '2.17'
/** With conda's own specs, the files would look for libraries in the compiler's folder, on every machine. */
const compiler = [toolPath('gcc'), '-specs=builtin.specs']

/** Compiles the capture library and the supervisor in `scratch`, and puts them into `folder`. */
export async function addRecorder(folder: string, scratch: string): Promise<void> {
  mkdirSync(folder)
  for (const file of Object.values(await compile(compiler, await readSources(), scratch))) {
    const needed = await glibcNeededBy(file)
    if (byVersion(needed, oldestGlibc) > 0) throw new Error(`${basename(file)} needs glibc ${needed}.`)
    copyFileSync(file, join(folder, basename(file)))
  }
}
