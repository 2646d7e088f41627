import type { Circumstances, Finding } from '../../../run/summary.ts'
import type { TraceSource } from '../../../trace/source.ts'
import { RaceSearch } from '../../races/races.ts'
import type { SegmentSizes } from '../../segments/plan.ts'
import { runPass, type Segment, type SegmentAnalysis } from '../../segments/segments.ts'
import { aliasedArguments } from './aliased-arguments.ts'
import { apiError } from './api-error.ts'
import { badTimestamps } from './bad-timestamps.ts'
import { blockingWriteOnly } from './blocking-write-only.ts'
import { bufferRace } from './buffer-race.ts'
import { commandBufferRace } from './command-buffer-race.ts'
import { eventLeak } from './event-leak.ts'
import { hang } from './hang.ts'
import { hostMemoryRace } from './host-memory-race.ts'
import { mappedBufferUse } from './mapped-buffer-use.ts'
import { mappedPointerUse } from './mapped-pointer.ts'
import { missingFlush } from './missing-flush.ts'
import { pollingOnly } from './polling-only.ts'
import type { Check, Rule } from './rule.ts'
import { sharedKernel } from './shared-kernel.ts'
import { unfinishedWork } from './unfinished-work.ts'
import { useAfterRelease } from './use-after-release.ts'
import { usedAfterFork } from './used-after-fork.ts'

/** The rules on faults, as opposed to lost time. */
const rules: readonly Rule[] = [
  hang,
  useAfterRelease,
  aliasedArguments,
  usedAfterFork,
  apiError,
  bufferRace,
  hostMemoryRace,
  commandBufferRace,
  mappedBufferUse,
  mappedPointerUse,
  missingFlush,
  sharedKernel,
  unfinishedWork,
  badTimestamps,
  pollingOnly,
  blockingWriteOnly,
  eventLeak,
]

/** The faults of a whole run, which are the same in every scope. */
export class Faults implements SegmentAnalysis<Finding[]> {
  readonly #checks: readonly Check[]
  readonly #races: RaceSearch

  constructor(source: TraceSource, circumstances: Circumstances) {
    this.#checks = rules.flatMap((rule) => rule({ source, header: source.header, circumstances }) ?? [])
    this.#races = new RaceSearch(source)
  }

  add(segment: Segment): void {
    const races = this.#races.in(segment)
    for (const check of this.#checks) check.add(segment, races)
  }

  result(): Finding[] {
    return this.#checks.flatMap((check) => check.result())
  }
}

export function findFaults(source: TraceSource, circumstances: Circumstances, sizes?: SegmentSizes): Finding[] {
  return runPass(source, [new Faults(source, circumstances)], sizes)[0]
}
