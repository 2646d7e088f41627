import { readFileSync } from 'node:fs'
import { expect } from 'vitest'

/** The limit only catches hangs. */
export const eventually = <Value>(read: () => Value) => expect.poll(read, { timeout: 90_000 })

/** A zombie has ended, though nobody may be left to reap it. */
export function isRunning(pid: number): boolean {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}
