import { readFileSync, watch, type FSWatcher } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { isFile } from '../../paths.ts'
import { filesOf, isFolder, kernelsIn, locateWorkload } from './built-ins.ts'

/** A quoted name of a kernel, header or module, as in `cl.build`, `#include` and `import`. */
const quotedSource = /["'`]([^"'`\n\0]{1,250}\.(?:cl|clh|h|hpp|inc|m?[jt]s))["'`]/g

/** Null if it is not there yet, or an editor is replacing it. */
function textOf(path: string): string | null {
  try {
    return isFile(path) ? readFileSync(path, 'utf8') : null
  } catch {
    return null
  }
}

/** The text of these files, and of all that they name in turn. */
function readSources(roots: readonly string[], workloadFolder: string): Map<string, string | null> {
  const texts = new Map<string, string | null>()
  const paths = new Set(roots)
  for (const path of paths) {
    const text = textOf(path)
    texts.set(path, text)
    // Any module names its kernels from the workload's folder.
    const folders = /[jt]s$/.test(path) ? [dirname(path), workloadFolder] : [dirname(path)]
    for (const [, name] of text?.matchAll(quotedSource) ?? []) {
      for (const named of folders.map((folder) => resolve(folder, name))) {
        if (name.includes('node_modules')) continue
        for (const file of name.includes('${') ? kernelsIn(dirname(named)) : [named]) paths.add(file)
      }
    }
  }
  return texts
}

/**
 * Tells of each change to the text of a workload, its kernels or their headers, which it looks for anew every time.
 * `built` names the files that a run used, from the workload's folder, since a name may be computed.
 */
export function watchWorkload(
  workload: string,
  built: readonly string[],
  signal: AbortSignal,
  onChange: () => void,
): void {
  const located = locateWorkload(workload)
  const folder = dirname(located.kernel ?? located.module)
  const watchers = new Map<string, FSWatcher>()
  let texts = scan()
  let timer: NodeJS.Timeout | undefined

  function scan() {
    const roots = [...filesOf(located), ...built.map((name) => resolve(folder, name))]
    const found = readSources(roots, folder)
    // Many editors save by replacing the file, which only a watch on its folder outlives.
    for (const parent of found.keys().map((path) => dirname(path))) {
      if (watchers.has(parent) || !isFolder(parent)) continue
      // On Windows a watch ends with an error when its folder is removed.
      const watcher = watch(parent, { signal }, onEvent).on('error', () => {
        watchers.delete(parent)
        onEvent()
      })
      watchers.set(parent, watcher)
    }
    return found
  }

  // A program may write its output beside its sources, so events are taken in batches.
  function onEvent() {
    timer ??= setTimeout(() => {
      timer = undefined
      if (signal.aborted) return
      const before = texts
      texts = scan()
      if (!isDeepStrictEqual(before, texts)) onChange()
    }, 100)
  }
}
