import type { z } from 'zod'
import type { Analysis } from '../../core/analysis/summarize.ts'
import type { Circumstances } from '../../core/run/summary.ts'
import type { Call } from '../../protocol/declare.ts'
import type { Progress, TraceRef } from '../../protocol/protocol.ts'
import type { Trace } from '../../core/trace/model.ts'
import type { Scope } from '../../core/trace/scope.ts'
import type { Library } from '../library/store/library.ts'

/** A trace that a thread keeps while its run is on screen. */
export interface OpenTrace {
  readonly ref: TraceRef
  readonly trace: Trace
  /** A snapshot of the recording in progress, of which the library knows nothing. */
  readonly live: boolean
  circumstances(): Circumstances
  /** Slow the first time: for the `analysis` lane. The last scope's is kept. */
  analysis(scope: Scope): Analysis
}

export interface Context<Detail = unknown> {
  readonly library: Library
  open(ref: TraceRef): OpenTrace
  /** Makes a recording's newest snapshot the live trace. */
  setLiveTrace(trace: Trace): TraceRef
  readonly signal: AbortSignal
  progress(progress: Progress<Detail>): void
}

type Types<Declared extends Call> = NonNullable<Declared['types']>

export type Handlers<Calls extends Record<string, Call>> = {
  readonly [Name in keyof Calls]: (
    input: z.output<Calls[Name]['input']>,
    context: Context<Types<Calls[Name]>['detail']>,
  ) => Types<Calls[Name]>['output'] | Promise<Types<Calls[Name]>['output']>
}
