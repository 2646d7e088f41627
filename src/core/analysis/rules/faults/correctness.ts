import { apiError } from './api-error.ts'
import { badTimestamps } from './bad-timestamps.ts'
import { blockingWriteOnly } from './blocking-write-only.ts'
import { bufferRace } from './buffer-race.ts'
import { eventLeak } from './event-leak.ts'
import { hang } from './hang.ts'
import { hostMemoryRace } from './host-memory-race.ts'
import { mappedBufferUse } from './mapped-buffer-use.ts'
import { mappedPointerUse } from './mapped-pointer.ts'
import { missingFlush } from './missing-flush.ts'
import { pollingOnly } from './polling-only.ts'
import type { Rule } from './rule.ts'
import { sharedKernel } from './shared-kernel.ts'
import { unfinishedWork } from './unfinished-work.ts'

/** The rules on faults, as opposed to lost time. They need nothing but the graph. */
export const correctnessRules: readonly Rule[] = [
  hang,
  apiError,
  bufferRace,
  hostMemoryRace,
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
