import { statSync } from 'node:fs'
import { findPackageJSON } from 'node:module'
import { dirname, join, relative, sep } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import envPaths from 'env-paths'

const userFolders = envPaths('queuescope', { suffix: '' })

/** The install folder, which may be read-only. A URL drops Windows' prefix `\\?\`, with which Node runs no script. */
export const packageRoot = dirname(fileURLToPath(pathToFileURL(findPackageJSON(import.meta.url)!)))

/** For what can be made again, such as the compiled capture library. */
export const cacheFolder = userFolders.cache

export const libraryInDataFolder = join(userFolders.data, 'library.db')

export const defaultLibraryPath = (): string => process.env.QUEUESCOPE_DB || libraryInDataFolder

/** The script of a file in `src/main/entries`. Node runs the source as it is, so it needs no build. */
export function entryPath(name: string): string {
  return join(packageRoot, import.meta.url.endsWith('.ts') ? `src/main/entries/${name}.ts` : `out/main/${name}.js`)
}

/** A file's name from a folder, as a run keeps it: with forward slashes on every system. */
export const nameFrom = (folder: string, path: string): string => relative(folder, path).replaceAll(sep, '/')

export const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() ?? false
