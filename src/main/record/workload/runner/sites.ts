import type { Site } from '../../../../core/trace/header.ts'
import { RecordType } from '../../stream/format.ts'
import { workloadFiles } from './load.ts'
import type { Notes } from './notes.ts'

/** A stack trace costs about 4 µs, more than a small command, so a measured repetition takes few. */
const allowance = { warmup: 20_000, measured: 500 }

const framesOf = (_: Error, frames: NodeJS.CallSite[]) => frames

/** In half the time of `util.getCallSites`, which works out the name and place of every frame. */
function callStack(): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error
  const holder = { stack: [] }
  Error.prepareStackTrace = framesOf
  Error.stackTraceLimit = 10
  Error.captureStackTrace(holder, callStack)
  const frames = holder.stack
  Error.prepareStackTrace = prepareStackTrace
  Error.stackTraceLimit = stackTraceLimit
  return frames
}

/** The calls that one thread made in the first repetition, and their sites. */
interface Trail {
  readonly calls: number[]
  readonly sites: number[]
}

export interface Walk {
  readonly trail: Trail
  /** Infinity once the thread has left its trail. */
  step: number
}

/**
 * Where the workload makes its calls. The first repetition, normally a warm-up, takes stack traces. Later ones reuse
 * them for as long as a thread makes the same calls on the same queues in the same order.
 */
export class Sites {
  /** How many more stack traces this repetition may take. */
  remaining = 0
  private first = true
  private readonly numbers = new Map<string, number>()
  private readonly sites: Site[] = []
  private readonly trails: Trail[] = []
  private readonly notes: Notes

  constructor(notes: Notes) {
    this.notes = notes
  }

  beginRepetition(warmup: boolean): void {
    this.remaining = this.first ? allowance[warmup ? 'warmup' : 'measured'] : 0
    this.notes.cautious = this.first && warmup
    this.first = false
    this.sites.forEach((_, index) => this.describe(index + 1))
  }

  walk(thread: number): Walk {
    return { trail: (this.trails[thread] ??= { calls: [], sites: [] }), step: 0 }
  }

  /** `call` tells calls apart: their function and queue. Returns 0 for no site. */
  next(walk: Walk, call: number): number {
    const { calls, sites } = walk.trail
    if (walk.step < calls.length) {
      if (calls[walk.step] === call) return sites[walk.step++]
      walk.step = Infinity
    }
    if (this.remaining === 0) return 0
    if (--this.remaining === 0) this.notes.cautious = false
    calls.push(call)
    sites.push(this.here())
    return sites[walk.step++]
  }

  private here(): number {
    const frame = callStack().find((each) => workloadFiles.has(each.getFileName()!))
    if (!frame) return 0
    const [url, line] = [frame.getFileName()!, frame.getLineNumber()!]
    const key = `${line} ${url}`
    if (!this.numbers.has(key)) {
      const site = { file: workloadFiles.get(url), line }
      this.numbers.set(key, this.sites.push(site))
      this.describe(this.sites.length)
    }
    return this.numbers.get(key)!
  }

  private describe(site: number): void {
    this.notes.describe(RecordType.site, site, Object.entries(this.sites[site - 1]).flat())
  }
}
