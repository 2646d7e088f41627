import { spawnSync } from 'node:child_process'

let found: string | undefined

/** Plain Node wherever one is at hand, since Electron's allocator dies on large buffers; else Electron itself. */
export function nodeBinary(): string {
  if (process.env.QUEUESCOPE_NODE) return process.env.QUEUESCOPE_NODE
  if (!process.versions.electron) return process.execPath
  const ifRecentEnough = 'process.features.typescript && module.constructor.registerHooks ? process.execPath : ""'
  const ask = () =>
    spawnSync('node', ['-p', ifRecentEnough], { encoding: 'utf8', timeout: 5000, windowsHide: true }).stdout?.trim()
  return (found ??= ask() || process.execPath)
}
