import { readFileSync } from 'node:fs'
import { basename, join } from 'node:path'

/** A file in a spool that holds the process id of its supervisor, until the recording is over. */
export const supervisorMark = 'supervisor'

/** A captured program outlives the Queuescope that started it, and goes on writing its streams. */
export function isStillSupervised(spoolFolder: string): boolean {
  try {
    const pid = Number(readFileSync(join(spoolFolder, supervisorMark), 'utf8'))
    // The id may have been reused.
    const [program, ...options] = readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0')
    return program.endsWith('supervisor') && options.some((option) => basename(option) === basename(spoolFolder))
  } catch {
    return false
  }
}
