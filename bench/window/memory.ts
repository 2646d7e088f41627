import { readdirSync, readFileSync } from 'node:fs'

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
