import { type Analysis, analyze } from '../../core/analysis/summarize.ts'
import type { Circumstances } from '../../core/run/summary.ts'
import { liveRun, type TraceRef } from '../../protocol/protocol.ts'
import type { Trace } from '../../core/trace/model.ts'
import { Library } from '../library/store/library.ts'
import type { OpenTrace } from './context.ts'
import { collectSoon } from './garbage.ts'

/** Traces that are off screen stay open up to this many commands in all, so that going back is instant. */
const spareCommands = 1_500_000

function openTrace(ref: TraceRef, trace: Trace, circumstances: () => Circumstances): OpenTrace {
  let last: { key: string; analysis: Analysis } | null = null
  return {
    ref,
    trace,
    live: ref.run === liveRun,
    circumstances,
    analysis(scope) {
      const key = JSON.stringify(scope)
      if (last?.key !== key) {
        // The old one may go before the new one is built.
        last = null
        last = { key, analysis: analyze(trace, scope, circumstances()) }
      }
      return last.analysis
    },
  }
}

/** One thread's connection to the library, and the traces that it has open. */
export class Shelf {
  #library: Library | undefined
  /** Least recently used first. */
  readonly #open = new Map<string, OpenTrace>()
  #retained: readonly number[] = []
  #live: OpenTrace | undefined

  get library(): Library {
    return (this.#library ??= Library.open())
  }

  open({ run, repetition }: TraceRef): OpenTrace {
    if (run === liveRun) {
      if (!this.#live) throw new Error('Nothing has been recorded yet.')
      return this.#live
    }
    const key = `${run}/${repetition}`
    const known = this.#open.get(key)
    const circumstances = () => this.library.circumstances(run, repetition)
    const open = known ?? openTrace({ run, repetition }, this.library.loadTrace(run, repetition), circumstances)
    this.#open.delete(key)
    this.#open.set(key, open)
    if (!known) this.#evict([run, ...this.#retained])
    return open
  }

  setLive(trace: Trace): TraceRef {
    const ref = { run: liveRun, repetition: 0, snapshot: (this.#live?.ref.snapshot ?? 0) + 1 }
    this.#live = openTrace(ref, trace, () => ({ status: 'recording', calibrations: [] }))
    return ref
  }

  retain(runs: readonly number[]): void {
    this.#retained = runs
    this.#evict(runs)
  }

  /** Keeps the last used repetition of each of these runs, and whatever else fits. */
  #evict(runs: readonly number[]): void {
    const wanted = new Set(runs)
    let spare = 0
    const before = this.#open.size
    for (const [key, { ref, trace }] of [...this.#open].reverse()) {
      if (wanted.delete(ref.run)) continue
      if (spare + trace.commands.length > spareCommands) this.#open.delete(key)
      else spare += trace.commands.length
    }
    if (this.#open.size < before) collectSoon()
  }
}
