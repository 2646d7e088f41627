import { readFileSync } from 'node:fs'
import { expect } from 'vitest'
import { patience } from './patience.ts'

export { patience }

export const eventually = <Value>(read: () => Value) => expect.poll(read, patience)

/** A zombie has ended, though nobody may be left to reap it. */
export function isRunning(pid: number): boolean {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}
