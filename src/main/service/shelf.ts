import { liveRun, type TraceRef } from '../../protocol/protocol.ts'
import type { Trace } from '../../core/trace/model.ts'
import { Library } from '../library/store/library.ts'
import { collectSoon } from './garbage.ts'
import { OpenRun } from '../../core/open-run.ts'
import { memoryCache } from '../../core/byte-cache.ts'
import { openRun } from '../library/open.ts'

/** Traces that are off screen stay open up to this many commands in all, so that going back is instant. */
const spareCommands = 1_500_000

/** One thread's connection to the library, and the traces that it has open. */
export class Shelf {
  #library: Library | undefined
  /** Least recently used first. */
  readonly #open = new Map<string, { readonly run: number; readonly open: OpenRun }>()
  #retained: readonly number[] = []
  #live: OpenRun | undefined
  #snapshots = 0

  get library(): Library {
    return (this.#library ??= Library.open())
  }

  open({ run, repetition }: TraceRef): OpenRun {
    if (run === liveRun) {
      if (!this.#live) throw new Error('Nothing has been recorded yet.')
      return this.#live
    }
    const key = `${run}/${repetition}`
    const known = this.#open.get(key)
    const open = known?.open ?? openRun(this.library, this.library.run(run), repetition)
    this.#open.delete(key)
    this.#open.set(key, { run, open })
    if (!known) this.#evict([run, ...this.#retained])
    return open
  }

  setLive(trace: Trace): TraceRef {
    const ref = { run: liveRun, repetition: 0, snapshot: ++this.#snapshots }
    this.#live = new OpenRun(trace, memoryCache(), () => ({ status: 'recording', calibrations: [] }))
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
    for (const [key, { run, open }] of [...this.#open].reverse()) {
      if (wanted.delete(run)) continue
      if (spare + open.source.lengths.commands > spareCommands) this.#open.delete(key)
      else spare += open.source.lengths.commands
    }
    if (this.#open.size < before) collectSoon()
  }
}
