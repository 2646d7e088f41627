import { readFileSync } from 'node:fs'
import { expect } from 'vitest'

/** Only catches hangs. A synchronous child process needs it too, since it keeps the test's own limit from firing. */
export const patience = { timeout: 150_000 }

export const eventually = <Value>(read: () => Value) => expect.poll(read, patience)

/** A zombie has ended, though nobody may be left to reap it. */
export function isRunning(pid: number): boolean {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}
