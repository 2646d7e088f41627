import { execFileSync } from 'node:child_process'
import { existsSync, globSync, mkdirSync, rmdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { packageRoot } from '../../src/main/paths.ts'

const stamp = join(packageRoot, 'out/.built')
const lock = join(packageRoot, 'out/.building')
const abandonedAfterMs = 150_000

const changedAt = (path: string) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0

function isFresh() {
  const sources = globSync(['src/**', '*.config.ts', 'package.json'], { cwd: packageRoot })
  return existsSync(stamp) && sources.every((source) => changedAt(join(packageRoot, source)) <= changedAt(stamp))
}

/** Brings `out/` up to date. Test files run side by side, so one builds while the others wait. */
export async function buildOnce() {
  // A recursive mkdir returns nothing when the folder was there already.
  while (!mkdirSync(lock, { recursive: true })) {
    if (Date.now() - changedAt(lock) > abandonedAfterMs) break
    await sleep(200)
  }
  try {
    if (isFresh()) return
    const env = { ...process.env, NODE_ENV: 'production' }
    execFileSync('npx', ['electron-vite', 'build', '--logLevel', 'warn'], { cwd: packageRoot, env, encoding: 'utf8' })
    writeFileSync(stamp, '')
  } finally {
    rmdirSync(lock)
  }
}
