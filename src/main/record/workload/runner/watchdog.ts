import { Socket } from 'node:net'
import { formatBytes } from '../../../../core/units.ts'
import { lifelineDescriptor } from '../protocol.ts'
import { writePublished } from './records.ts'
import { locked, Slot, type Shared } from './shared.ts'
import { isOver, saveEverything, sweep } from './times.ts'

const tickMs = 50
/** Unfinished commands polled in a tick, at the front of those outstanding and again further on. */
const patience = 256

/**
 * The runner's second thread, which works while the workload loops or sits in the driver. It keeps the stream current,
 * and ends the process when the owner closes the lifeline or dies, or before the machine runs out of memory.
 */
export function watch(shared: Shared): void {
  const stop = (): void => {
    try {
      saveEverything(shared)
    } finally {
      process.kill(process.pid, 'SIGKILL')
    }
  }
  const lifeline = new Socket({ fd: lifelineDescriptor }).on('error', stop).on('end', stop).resume()

  const memoryLimit = Number(process.env.QUEUESCOPE_MEMORY_MB) * 2 ** 20 || process.availableMemory() * 0.9
  const ownLimit = process.platform !== 'darwin' || process.env.QUEUESCOPE_MEMORY_MB
  const progress = { repetition: 0, settledBelow: 0, roaming: 0, oldBelow: 0 }

  const ticking = setInterval(() => {
    // What macOS calls available leaves out most of what it can free.
    if (ownLimit && process.memoryUsage.rss() > memoryLimit) {
      clearInterval(ticking)
      lifeline.write(`The workload ran out of memory: it was stopped at ${formatBytes(memoryLimit)}.`, stop)
      return
    }
    locked(shared, Slot.fileLock, () => writePublished(shared))
    const repetition = Atomics.load(shared.control, Slot.repetition)
    if (repetition !== progress.repetition)
      Object.assign(progress, { repetition, settledBelow: 0, roaming: 0, oldBelow: 0 })

    // Commands younger than a tick are left alone: most are about to be waited for.
    while (progress.settledBelow < progress.oldBelow && isOver(shared.noted[progress.settledBelow]))
      progress.settledBelow++
    const front = sweep(shared, progress.settledBelow, progress.oldBelow, patience)
    const roamed = sweep(shared, Math.max(front, progress.roaming), progress.oldBelow, patience * 16)
    progress.roaming = roamed < progress.oldBelow ? roamed : 0
    progress.oldBelow = Atomics.load(shared.control, Slot.commandCount)
  }, tickMs)
}
