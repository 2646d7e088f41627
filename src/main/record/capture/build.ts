import { execFile } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import which from 'which'
import { InputError, messageOf } from '../../../core/errors.ts'
import { cacheFolder, packageRoot } from '../../paths.ts'
import { generatedSources } from './generate.ts'

/** Paths of the compiled parts of `native-capture`. */
export interface CaptureTools {
  readonly library: string
  readonly supervisor: string
}

const sourceFolder = join(packageRoot, 'native-capture')
const isOfSupervisor = (name: string) => name.startsWith('supervisor')
/** More gain little, since one file takes a third of the time. */
const mostCompilers = 4
const commonFlags = ['-std=gnu11', '-D_GNU_SOURCE', '-O2']
// Hidden and symbolic, so that the program's symbols and the library's never stand in for each other. It is never
// unloaded, since its thread runs on. Its thread-local variables keep the default model: as a layer it is loaded late,
// when there may be no room for the faster one.
const libraryFlags = ['-shared', '-fPIC', '-fvisibility=hidden', '-Wl,-Bsymbolic', '-Wl,-z,nodelete']
const systemLibraries = ['-pthread', '-ldl', '-static-libgcc']

const toolsIn = (folder: string): CaptureTools => ({
  library: join(folder, 'libqueuescope-capture.so'),
  supervisor: join(folder, 'queuescope-supervisor'),
})

async function readSources(): Promise<Record<string, string>> {
  const sources = generatedSources()
  for (const name of (await readdir(sourceFolder)).sort()) {
    sources[name] = await readFile(join(sourceFolder, name), 'utf8')
  }
  return sources
}

async function findCompiler(): Promise<string> {
  for (const name of [process.env.CC, 'cc', 'gcc', 'clang']) {
    const found = name && (await which(name, { nothrow: true }))
    if (found) return found
  }
  throw new InputError(
    'Capture needs a C compiler, once, and none of cc, gcc and clang was found. Install one (on Debian and Ubuntu: ' +
      'apt install gcc libc6-dev), or name it in CC. Workloads and imports need no compiler.',
  )
}

async function compile(compiler: string, sources: Record<string, string>, folder: string): Promise<void> {
  for (const [name, text] of Object.entries(sources)) await writeFile(join(folder, name), text)
  const { library, supervisor } = toolsIn('.')
  const names = Object.keys(sources).filter((name) => name.endsWith('.c'))
  const librarySources = names.filter((name) => !isOfSupervisor(name))
  const run = (...options: string[]) => promisify(execFile)(compiler, [...commonFlags, ...options], { cwd: folder })
  const jobs = [
    ...librarySources.map((name) => [...libraryFlags, '-c', name]),
    ['-o', supervisor, ...names.filter(isOfSupervisor)],
  ].values()
  const work = async () => {
    for (const job of jobs) await run(...job)
  }
  await Promise.all(Array.from({ length: Math.min(availableParallelism(), mostCompilers) }, work))
  const objects = librarySources.map((name) => name.replace(/c$/, 'o'))
  await run(...libraryFlags, '-o', library, ...objects, ...systemLibraries)
}

/** Compiles on first use. Several processes may do so at once: each builds aside and moves its result into place. */
export async function captureTools(cache = cacheFolder): Promise<CaptureTools> {
  if (process.platform !== 'linux') {
    throw new InputError('Capturing a program works only on Linux. Workloads and imports do not depend on it.')
  }
  const sources = await readSources()
  // A home folder may be shared by machines with different C libraries.
  const { glibcVersionRuntime } = (process.report.getReport() as { header: { glibcVersionRuntime?: string } }).header
  if (!glibcVersionRuntime)
    throw new InputError('Capturing a program needs the GNU C library, which this system lacks.')
  const identity = JSON.stringify([sources, commonFlags, libraryFlags, process.arch, glibcVersionRuntime])
  const folder = join(cache, `capture-${createHash('sha256').update(identity).digest('hex').slice(0, 16)}`)
  const tools = toolsIn(folder)
  const isBuilt = () => existsSync(tools.library) && existsSync(tools.supervisor)
  if (isBuilt()) return tools

  const compiler = await findCompiler()
  let aside: string | undefined
  try {
    await mkdir(folder, { recursive: true })
    aside = await mkdtemp(join(folder, 'build-'))
    await compile(compiler, sources, aside)
    await rename(toolsIn(aside).supervisor, tools.supervisor)
    await rename(toolsIn(aside).library, tools.library)
    return tools
  } catch (error) {
    throw new InputError(`The capture library could not be built in ${cache}: ${messageOf(error)}`)
  } finally {
    if (aside) await rm(aside, { recursive: true, force: true })
  }
}
