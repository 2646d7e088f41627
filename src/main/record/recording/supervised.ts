import { existsSync, readFileSync } from 'node:fs'
import { hostname } from 'node:os'
import { basename, join } from 'node:path'

/** A file in a spool that holds the process id and the host of its supervisor, until the recording is over. */
export const supervisorMark = 'supervisor'

function readMark(spoolFolder: string): { pid: number; host: string } {
  const [pid, host = hostname()] = readFileSync(join(spoolFolder, supervisorMark), 'utf8').split(' ')
  return { pid: Number(pid), host }
}

/** A captured program outlives the Queuescope that started it, and goes on writing its streams. */
export function isStillSupervised(spoolFolder: string): boolean {
  try {
    // The id may have been reused.
    const [program, ...options] = readFileSync(`/proc/${readMark(spoolFolder).pid}/cmdline`, 'utf8').split('\0')
    return program.endsWith('supervisor') && options.some((option) => basename(option) === basename(spoolFolder))
  } catch {
    return false
  }
}

/** Only the host that runs a program can tell whether it has ended. Gives the reason to leave its recording alone. */
export function whyLeftToItsHost(spoolFolder: string): string | undefined {
  const mark = join(spoolFolder, supervisorMark)
  const host = existsSync(mark) ? readMark(spoolFolder).host : hostname()
  if (host === hostname()) return undefined
  return `Its program may still be running on ${host}. Show the run there or, if the program has ended, remove ${mark}.`
}
