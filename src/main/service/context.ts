import type { z } from 'zod'
import type { Call } from '../../protocol/declare.ts'
import type { Progress, TraceRef } from '../../protocol/protocol.ts'
import type { Library } from '../library/store/library.ts'
import type { OpenRun } from '../../core/open-run.ts'

export interface Context<Detail = unknown> {
  readonly library: Library
  open(ref: TraceRef): OpenRun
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
