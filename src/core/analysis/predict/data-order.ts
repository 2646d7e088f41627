import { firstOf } from '../../columns/table.ts'
import { Kind, none } from '../../trace/model.ts'
import type { SegmentFacts } from '../attribution/device-work.ts'
import type { Plan } from './plan.ts'
import type { Require } from './prerequisites.ts'

/** Orders commands by the memory that they share, with or without a second buffer for each that is overwritten. */
export class DataOrder {
  readonly #segment: SegmentFacts
  /** By dependency: 1 if a second buffer frees it. Null if no buffer is doubled. */
  readonly #freed: Uint8Array | null
  readonly #require: Require
  /** By memory and offset: the command that overwrote it last. */
  readonly #lastOverwrite = new Map<string, { command: number; access: number }>()
  /** By command: the later one that no longer waits for it, since it gets the other buffer. */
  readonly #freedFor: Int32Array

  constructor(segment: SegmentFacts, plan: Plan, doublesBuffers: boolean, require: Require) {
    this.#segment = segment
    this.#freed = doublesBuffers ? plan.reuses : null
    this.#require = require
    this.#freedFor = new Int32Array(segment.trace.commands.length).fill(none)
  }

  add(command: number): void {
    const { dependencies } = this.#segment.flow
    if (!dependencies) return
    const { kind, detail, status } = this.#segment.trace.commands
    if (kind[command] === Kind.unmap) this.#require(detail[command], command)
    for (let d = firstOf(dependencies.end, command); d < dependencies.end[command]; d++) {
      // In a run that hung, a command may have raced past one that never finished.
      if (status[dependencies.on[d]] > 0) continue
      if (this.#freed?.[d]) {
        this.#freedFor[dependencies.on[d]] = command
        this.#requireOneRoundBack(command, dependencies.laterAccess[d])
      } else this.#require(dependencies.on[d], command)
    }
  }

  /** Whether `command`, which was added last, waited for `earlier` only to overwrite a buffer that now has a twin. */
  isFreedFrom(earlier: number, command: number): boolean {
    return this.#freedFor[earlier] === command
  }

  /** With two buffers, a command waits for what the one that last overwrote the same bytes waited for. */
  #requireOneRoundBack(command: number, access: number): void {
    const { trace, flow } = this.#segment
    const { end, on, laterAccess } = flow.dependencies!
    const key = `${trace.accesses.memory[access]} ${trace.accesses.begin[access]}`
    const previous = this.#lastOverwrite.get(key)
    if (previous?.command === command) return
    this.#lastOverwrite.set(key, { command, access })
    if (!previous) return
    for (let d = firstOf(end, previous.command); d < end[previous.command]; d++) {
      if (laterAccess[d] === previous.access && trace.commands.status[on[d]] <= 0) this.#require(on[d], command)
    }
  }
}
