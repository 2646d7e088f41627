import type { TraceBuilder } from '../../../core/trace/builder.ts'
import type { Build, KernelLimits } from '../../../core/trace/header.ts'
import { none } from '../../../core/trace/model.ts'
import { wholeNumberOf } from '../stream/record.ts'
import type { ThreadState } from './threads.ts'

type Pairs = Partial<Record<string, string>>

/** One process's builds, and what the driver tells of their kernels. What repeats is kept once. */
export class Builds {
  readonly #builder: TraceBuilder
  readonly #builds = new Map<string, number>()
  readonly #limits = new Set<string>()

  constructor(builder: TraceBuilder) {
    this.#builder = builder
  }

  returned(thread: ThreadState, call: number): void {
    const { calls } = this.#builder.tables
    if (thread.build !== none) calls.unpin(thread.build)
    calls.pin((thread.build = call))
  }

  describe(thread: ThreadState, { code = '', options = '', kernels = '', log }: Pairs): void {
    if (thread.build === none) return
    const { builds, tables } = this.#builder
    const { columns } = tables.calls
    const at = tables.calls.edit(thread.build)
    const build: Build = { code, options, kernels: kernels.split(';').filter(Boolean), ...(log && { log }) }
    // A log may name a temporary file, which differs each time.
    const key = JSON.stringify([columns.name[at], columns.status[at], code, options, kernels])
    if (!this.#builds.has(key)) this.#builds.set(key, builds.push(build) - 1)
    columns.target[at] = this.#builds.get(key)!
    tables.calls.unpin(thread.build)
    thread.build = none
  }

  noteLimits(device: string, pairs: Pairs): void {
    const limits: KernelLimits = {
      kernel: pairs.kernel ?? '',
      device,
      maxWorkGroupSize: wholeNumberOf(pairs.maxWorkGroupSize),
      preferredMultiple: wholeNumberOf(pairs.preferredMultiple),
      localBytes: wholeNumberOf(pairs.localBytes),
      privateBytes: wholeNumberOf(pairs.privateBytes),
    }
    const key = JSON.stringify(limits)
    if (limits.maxWorkGroupSize === 0 || this.#limits.has(key)) return
    this.#limits.add(key)
    this.#builder.kernelLimits.push(limits)
  }
}
