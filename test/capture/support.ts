import { execFileSync } from 'node:child_process'
import { existsSync, globSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { afterAll } from 'vitest'
import { Timing } from '../../src/core/trace/model.ts'
import { captureProgram } from '../../src/main/record/capture/capture.ts'
import { scratchLibrary } from '../store/support.ts'
import { repositoryRoot } from '../support/cli.ts'
import { temporaryFolder } from '../support/scratch.ts'
import { stoppingWhen } from '../support/stopping.ts'
import { openRun } from '../../src/main/library/open.ts'
import { wholeTrace } from '../../src/core/trace/source.ts'

export const sourceOf = (name) => join(import.meta.dirname, 'programs', name.includes('.') ? name : `${name}.c`)

/** Returns `compile(name, flags?, output?)`, which builds a program of `programs/` once and gives its path. */
export function programs() {
  const folder = temporaryFolder(afterAll, 'queuescope prógrams-')
  return (name, flags = ['-g'], output = name) => {
    const path = join(folder, output)
    const options = ['-O1', '-pthread', sourceOf(name), '-o', path, '-Wl,--as-needed', ...flags, '-l:libOpenCL.so.1']
    if (!existsSync(path)) execFileSync('cc', options)
    return path
  }
}

/** The environment for a driver that charges `priceUs` for each profiled event, on a clock that no load disturbs. */
export function pricedDriver(compile, priceUs) {
  const layer = compile('priced-layer', ['-shared', '-fPIC'])
  // LD_PRELOAD cannot name a path with a space in it.
  const preloaded = { LD_LIBRARY_PATH: dirname(layer), LD_PRELOAD: basename(layer) }
  return { ...preloaded, OPENCL_LAYERS: layer, EVENT_PRICE_US: String(priceUs) }
}

/** The environment for a driver with some of the habits that habits-layer.c lists. */
export const habits = (compile, chosen) => ({ OPENCL_LAYERS: compile('habits-layer', ['-shared', '-fPIC']), ...chosen })

/** With the `nvtx` package, and NVTX's headers beside it. scripts/test installs them. */
export const python = join(repositoryRoot, '.tools/nvtx/bin/python')

function cudaLoaderFolder() {
  const [folder] = globSync(join(repositoryRoot, '.tools/cuda-opencl/targets/*/lib'))
  if (!folder)
    throw new Error("The CUDA toolkit's loader is missing from .tools/cuda-opencl; scripts/test installs it.")
  return folder
}

/** Each gives the loader's file, and the environment in which programs find it. */
export const loaders = {
  'ocl-icd': () => ({
    path: execFileSync('cc', ['-print-file-name=libOpenCL.so.1'], { encoding: 'utf8' }).trim(),
    environment: {},
  }),
  'the CUDA loader': () => ({
    path: join(cudaLoaderFolder(), 'libOpenCL.so.1'),
    environment: { LD_LIBRARY_PATH: cudaLoaderFolder() },
  }),
}

export async function capture(
  command,
  {
    environment = {},
    repeat = 1,
    cwd = tmpdir(),
    stopWhen = undefined,
    // What automatic timing skips depends on the machine's speed, unless the clock is that of `pricedDriver`.
    timing = 'EVENT_PRICE_US' in environment ? undefined : 'all',
    observers = {},
    ...options
  } = {},
) {
  const library = scratchLibrary()
  if (stopWhen) observers = stoppingWhen(library, stopWhen)
  const run = await captureProgram(
    library,
    { type: 'capture', command, cwd, environment, repeat, timing },
    options,
    observers,
  )
  if (run.shown === null) return { run }
  return { run, trace: wholeTrace(library.source(run.id, run.shown)), summary: openRun(library, run).summary() }
}

export const timedCount = ({ commands }) => commands.timing.filter((timing) => timing === Timing.timed).length

export const namesOf = (trace, table) => Array.from(trace[table].name, (name) => trace.strings[name])

export const rulesOf = ({ findings }, ...severities) =>
  findings.filter(({ severity }) => severities.includes(severity)).map(({ rule }) => rule)
