import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { packageRoot } from '../../src/main/paths.ts'
import { scratchFolder } from './scratch.ts'

/** The built command, started as a user starts it. */
export const queuescopeOn = (db: string): string[] => [join(packageRoot, 'bin/queuescope.js'), '--db', db]

/** Runs a command under GNU time. The peak is that of the largest process, which under capture is Queuescope's own. */
export async function measure(command: readonly string[]) {
  const report = join(scratchFolder(), 'time')
  await promisify(execFile)('time', ['-f', '%e %U %S %M', '-o', report, ...command], { maxBuffer: 1 << 30 })
  const [seconds, user, system, peakKiB] = readFileSync(report, 'utf8').split(' ').map(Number)
  return { seconds, cpuSeconds: user + system, peakMiB: Math.round(peakKiB / 1024) }
}
