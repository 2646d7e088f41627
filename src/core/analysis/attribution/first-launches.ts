import { readLaunch } from '../../trace/launch.ts'
import { Kind, none, type Trace } from '../../trace/model.ts'

const leastCompilationNs = 20_000_000
const timesLonger = 5

/**
 * By command: how much longer a kernel's first launch took than any later one. PoCL compiles a kernel between that
 * launch's START and END, which can dwarf all the real work of a run. `work` is a CPU device's, by START.
 */
export function compilingLaunches(trace: Trace, work: Uint32Array): Map<number, number> {
  const { kind, name, detail, startNs, endNs } = trace.commands
  const durationOf = (command: number) => endNs[command] - startNs[command]
  const sizeOf = (command: number) => (detail[command] === none ? '' : readLaunch(trace, detail[command]).global.join())
  const kernels = new Map<number, { first: number; longestLater: number }>()
  for (let i = 0; i < work.length; i++) {
    const command = work[i]
    if (kind[command] !== Kind.kernel) continue
    const kernel = kernels.get(name[command])
    if (!kernel) kernels.set(name[command], { first: command, longestLater: none })
    else if (kernel.longestLater === none || durationOf(command) > durationOf(kernel.longestLater)) {
      kernel.longestLater = command
    }
  }
  const excess = new Map<number, number>()
  for (const { first, longestLater } of kernels.values()) {
    if (longestLater === none || durationOf(first) < timesLonger * durationOf(longestLater)) continue
    const excessNs = durationOf(first) - durationOf(longestLater)
    if (excessNs >= leastCompilationNs && sizeOf(first) === sizeOf(longestLater)) excess.set(first, excessNs)
  }
  return excess
}
