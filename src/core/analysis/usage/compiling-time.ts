import { valueAt } from '../../trace/pick.ts'
import type { TraceSource } from '../../trace/source.ts'
import type { Outline } from '../phases/phases.ts'

/** The time in which one process's driver was compiling kernels at their first launch. */
export class CompilingTime {
  /** In the order of time, and apart from each other. */
  readonly #stretches: { fromNs: number; toNs: number }[] = []
  #next = 0

  constructor(source: TraceSource, { devices }: Outline, process: number) {
    const all = devices.flatMap((device) => [
      ...(device?.lateStarts ?? []).map(({ command, readyNs, startNs }) => ({
        command,
        fromNs: readyNs,
        toNs: startNs,
      })),
      ...(device?.compilingLaunches ?? []).map(({ command, excessNs }) => {
        const fromNs = valueAt(source, 'commands', 'startNs', command)
        return { command, fromNs, toNs: fromNs + excessNs }
      }),
    ])
    const processOf = (command: number) => source.header.queues[valueAt(source, 'commands', 'queue', command)].process
    const own = all.filter(({ command }) => processOf(command) === process)
    for (const { fromNs, toNs } of own.sort((a, b) => a.fromNs - b.fromNs)) {
      const last = this.#stretches.at(-1)
      if (last && fromNs <= last.toNs) last.toNs = Math.max(last.toNs, toNs)
      else this.#stretches.push({ fromNs, toNs })
    }
  }

  /** How much of it lies between two times. Each question must be about a later time than the one before. */
  within(fromNs: number, toNs: number): number {
    const stretches = this.#stretches
    while (this.#next < stretches.length && stretches[this.#next].toNs <= fromNs) this.#next++
    let ns = 0
    for (let at = this.#next; at < stretches.length && stretches[at].fromNs < toNs; at++) {
      ns += Math.min(stretches[at].toNs, toNs) - Math.max(stretches[at].fromNs, fromNs)
    }
    return ns
  }
}
