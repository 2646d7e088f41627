import { spawnSync } from 'node:child_process'
import { cliEntry } from '../support/cli.ts'
import { patience } from '../support/waiting.ts'

export const isRoot = process.getuid() === 0

/** The command line behind another program, such as one that takes its rights away. */
export const runUnder = (prefix, { db }, ...args) =>
  spawnSync(prefix[0], [...prefix.slice(1), process.execPath, cliEntry, '--db', db, ...args], {
    ...patience,
    encoding: 'utf8',
  })

/** Root obeys file modes once it lacks these capabilities. */
export const unprivileged = isRoot ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] : ['env']
