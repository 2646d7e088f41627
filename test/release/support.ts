import { execFileSync, spawnSync } from 'node:child_process'
import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { shapedTrace } from '../../bench/support/shapes.ts'
import { exportRun } from '../../src/main/library/formats/export.ts'
import { addTraces, scratchLibrary } from '../store/support.ts'
import { cliEntry } from '../support/cli.ts'
import { patience } from '../support/waiting.ts'

/** A workload of many tiny commands that needs no kernel. */
export const floodSource = `export const params = { commands: 6000 }
export default async (cl, { commands }) => {
  const queue = cl.queue('main')
  const buffer = cl.buffer('x', Float32Array, 16)
  const host = new Float32Array(16)
  for (let i = 1; i <= commands; i++) {
    queue.write(buffer, host)
    if (i % 500 === 0) await queue.finish()
  }
}
`

export async function largeCsv(folder, commands) {
  const library = scratchLibrary()
  const path = join(folder, 'large.csv')
  await exportRun(library, addTraces(library, 'large', shapedTrace('dense', commands)), path)
  return path
}

export function integrityOf(db) {
  const sql = 'PRAGMA integrity_check; PRAGMA foreign_key_check'
  return execFileSync('sqlite3', ['-cmd', '.timeout 60000', db, sql], { encoding: 'utf8' }).trim()
}

/** The living processes that inherited this `NAME=VALUE`. */
export function processesMarked(variable) {
  return globSync('/proc/[0-9]*/environ').filter((path) => {
    try {
      return readFileSync(path, 'utf8').split('\0').includes(variable)
    } catch {
      // It ended meanwhile, or is somebody else's.
      return false
    }
  })
}

export const isRoot = process.getuid() === 0

/** The command line behind another program, such as one that takes its rights away. */
export const runUnder = (prefix, { db }, ...args) =>
  spawnSync(prefix[0], [...prefix.slice(1), process.execPath, cliEntry, '--db', db, ...args], {
    ...patience,
    encoding: 'utf8',
  })

/** Root obeys file modes once it lacks these capabilities. */
export const unprivileged = isRoot ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] : ['env']
