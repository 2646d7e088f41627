import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, extname, join, resolve } from 'node:path'
import { InputError } from '../../../core/errors.ts'
import { isFile, packageRoot } from '../../paths.ts'

export const builtInFolder = join(packageRoot, 'native-kernels')

export const builtInNames = ['double-buffer', 'ping-pong', 'spin-wait', 'shared-input', 'row-cache', 'pipeline']

export interface Located {
  /** A built-in name or an absolute path. */
  readonly workload: string
  readonly name: string
  readonly module: string
  /** The user's kernel file, when that is all they gave. */
  readonly kernel?: string
}

export const workloadFileIn = (folder: string): string | undefined =>
  ['ts', 'js'].map((type) => join(folder, `workload.${type}`)).find(isFile)

/** Takes a built-in name, a module, a folder with a `workload.ts`, or a kernel file for the built-in `pipeline`. */
export function locateWorkload(given: string): Located {
  if (builtInNames.includes(given)) return { workload: given, name: given, module: join(builtInFolder, `${given}.ts`) }
  const path = resolve(given)
  const file = isFile(path) ? path : workloadFileIn(path)
  if (!file) {
    throw new InputError(`There is no workload "${given}". Give a path, or one of: ${builtInNames.join(', ')}.`)
  }
  const stem = basename(file, extname(file))
  const name = stem === 'workload' ? basename(resolve(file, '..')) : stem
  if (file.endsWith('.cl')) return { ...locateWorkload('pipeline'), workload: file, name, kernel: file }
  if (/\.m?[jt]s$/.test(file)) return { workload: file, name, module: realpathSync(file) }
  throw new InputError(
    `${basename(file)} is not a workload, which is a .ts, .js or .cl file. ` +
      'Use `queuescope capture` for a program and `queuescope import` for a trace.',
  )
}

export const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory()

/** With their headers, and without the hidden files that editors make. */
export const kernelsIn = (folder: string): string[] =>
  (isFolder(folder) ? readdirSync(folder) : [])
    .filter((name) => /^[^.].*\.(cl|h)$/.test(name))
    .map((name) => join(folder, name))

/** Which kernels a module builds is known only once it runs, so all those beside it count. */
export const filesOf = ({ module, kernel }: Located): string[] =>
  kernel ? [kernel] : [module, ...kernelsIn(dirname(module))]
