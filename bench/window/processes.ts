import { readdirSync, readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'

const sampleMs = 250

function read(path: string): string {
  try {
    return readFileSync(path, 'utf8')
  } catch {
    // The process has exited.
    return ''
  }
}

function treeOf(root: number): number[] {
  const parents = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => [Number(pid), Number(/\) \S (\d+)/.exec(read(`/proc/${pid}/stat`))?.[1])])
  const tree = [root]
  for (const pid of tree) tree.push(...parents.filter(([, parent]) => parent === pid).map(([child]) => child))
  return tree
}

/** Samples a process and its descendants until the result is called, which gives their peak proportional set in MiB. */
export function watchMemory(root: number): () => number {
  const pssKiB = (pid: number) => Number(/^Pss:\s+(\d+)/m.exec(read(`/proc/${pid}/smaps_rollup`))?.[1] ?? 0)
  let peak = 0
  const sample = () =>
    (peak = Math.max(
      peak,
      treeOf(root).reduce((sum, pid) => sum + pssKiB(pid), 0),
    ))
  const timer = setInterval(sample, sampleMs)
  return () => {
    clearInterval(timer)
    return Math.round(sample() / 1024)
  }
}

/** The processor time that a process and its living descendants have used. Linux counts it in hundredths of a second. */
export function processorMs(root: number): number {
  const ticksOf = (pid: number) => {
    const [user = 0, system = 0] = read(`/proc/${pid}/stat`).split(') ')[1]?.split(' ').slice(11, 13).map(Number) ?? []
    return user + system
  }
  return 10 * treeOf(root).reduce((sum, pid) => sum + ticksOf(pid), 0)
}

/** Until a process and its descendants have all but stopped using the CPU. */
export async function untilIdle(root: number): Promise<void> {
  for (let before = -Infinity; processorMs(root) - before > 100; await sleep(1000)) before = processorMs(root)
}
