import { execFile } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { link, mkdir, mkdtemp, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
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
/** In the install folder of the .deb and the portable archive, which bring the tools compiled. */
export const compiledFolderName = 'recorder'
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

const exist = ({ library, supervisor }: CaptureTools) => existsSync(library) && existsSync(supervisor)

export async function readSources(): Promise<Record<string, string>> {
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

/** `command` is the compiler and its own options. Leaves the sources and object files in `folder` too. */
export async function compile(
  command: readonly string[],
  sources: Record<string, string>,
  folder: string,
): Promise<CaptureTools> {
  for (const [name, text] of Object.entries(sources)) await writeFile(join(folder, name), text)
  const { library, supervisor } = toolsIn('.')
  const names = Object.keys(sources).filter((name) => name.endsWith('.c'))
  const librarySources = names.filter((name) => !isOfSupervisor(name))
  const [compiler, ...flags] = [...command, ...commonFlags]
  const run = (...options: string[]) => promisify(execFile)(compiler, [...flags, ...options], { cwd: folder })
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
  return toolsIn(folder)
}

/** A process that has been building for this long was probably killed. */
const longestBuildMs = 30_000

const unlessThere = (error: NodeJS.ErrnoException): false => {
  if (error.code !== 'EEXIST') throw error
  return false
}

/** The ranks of a job all come at once, and one build will do. Making a folder is atomic even where there are no locks. */
async function waitForTurn(mark: string, isBuilt: () => boolean): Promise<void> {
  const untilMs = Date.now() + longestBuildMs
  while (!isBuilt() && Date.now() < untilMs && (await mkdir(mark).catch(unlessThere)) === false) {
    const since = await stat(mark).catch(() => undefined)
    if (since && Date.now() - since.mtimeMs > longestBuildMs) return
    await setTimeout(100)
  }
}

/** Compiles on first use. Several processes may do so at once: each builds aside and links its result into place. */
export async function captureTools(cache = cacheFolder): Promise<CaptureTools> {
  if (process.platform !== 'linux') {
    throw new InputError('Capturing a program works only on Linux. Workloads and imports do not depend on it.')
  }
  const packaged = toolsIn(join(packageRoot, compiledFolderName))
  if (exist(packaged)) return packaged

  const sources = await readSources()
  // A home folder may be shared by machines with different C libraries.
  const { glibcVersionRuntime } = (process.report.getReport() as { header: { glibcVersionRuntime?: string } }).header
  if (!glibcVersionRuntime)
    throw new InputError('Capturing a program needs the GNU C library, which this system lacks.')
  const identity = JSON.stringify([sources, commonFlags, libraryFlags, process.arch, glibcVersionRuntime])
  const folder = join(cache, `capture-${createHash('sha256').update(identity).digest('hex').slice(0, 16)}`)
  const tools = toolsIn(folder)
  const isBuilt = () => exist(tools)
  if (isBuilt()) return tools

  const compiler = await findCompiler()
  const turn = join(folder, 'building')
  let aside: string | undefined
  try {
    await mkdir(folder, { recursive: true })
    await waitForTurn(turn, isBuilt)
    if (isBuilt()) return tools
    aside = await mkdtemp(join(folder, 'build-'))
    const built = await compile([compiler], sources, aside)
    // Replacing a file would crash the programs that have it mapped on other hosts of an NFS folder.
    await link(built.supervisor, tools.supervisor).catch(unlessThere)
    await link(built.library, tools.library).catch(unlessThere)
    return tools
  } catch (error) {
    throw new InputError(`The capture library could not be built in ${cache}: ${messageOf(error)}`)
  } finally {
    if (aside) await rm(aside, { recursive: true, force: true })
    if (aside || isBuilt()) await rm(turn, { recursive: true, force: true })
  }
}
