import { constants, setPriority } from 'node:os'

/** Lets all else go before this job's thread. Only Linux gives each thread a priority of its own. */
export function yieldTheCores(): void {
  if (process.platform === 'linux') setPriority(constants.priority.PRIORITY_LOW)
}
