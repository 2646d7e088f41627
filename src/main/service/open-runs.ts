import type { TraceRef } from '../../protocol/protocol.ts'
import { Library } from '../library/store/library.ts'
import { collectSoon } from './garbage.ts'
import type { OpenRun } from '../../core/open-run.ts'
import { openRun } from '../library/open.ts'

/** Traces that are off screen stay open up to this many commands in all, so that going back is instant. */
const spareCommands = 1_500_000

interface Entry {
  readonly run: number
  readonly open: OpenRun
  /** When it was opened, if the run was still recording then. */
  readonly asOfMs?: number
}

/** One thread's connection to the library, and the traces that it has open. */
export class OpenRuns {
  readonly #libraryPath: string | undefined
  #library: Library | undefined
  /** Least recently used first. */
  readonly #open = new Map<string, Entry>()
  #retained: readonly number[] = []

  constructor(libraryPath?: string) {
    this.#libraryPath = libraryPath
  }

  get library(): Library {
    return (this.#library ??= Library.open(this.#libraryPath))
  }

  open({ run, repetition, asOfMs = Infinity }: TraceRef): OpenRun {
    const key = `${run}/${repetition}`
    const known = this.#open.get(key)
    this.#open.delete(key)
    const entry = known && asOfMs <= (known.asOfMs ?? Infinity) ? known : this.#openAnew(run, repetition)
    this.#open.set(key, entry)
    if (entry !== known) this.#evict([run, ...this.#retained])
    return entry.open
  }

  retain(runs: readonly number[]): void {
    this.#retained = runs
    this.#evict(runs)
  }

  #openAnew(id: number, repetition: number): Entry {
    const nowMs = Date.now()
    const run = this.library.run(id)
    const open = openRun(this.library, run, repetition)
    return { run: id, open, asOfMs: run.status === 'recording' ? nowMs : undefined }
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
