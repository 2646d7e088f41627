import { z } from 'zod'
import type { Scope } from '../core/trace/scope.ts'

/**
 * Each lane is a thread that answers its queries in turn, so a slow one delays only its own kind. `timeline` feeds the
 * chart, `tables` answers at a glance, `analysis` may take seconds, and `library` lists and edits runs.
 */
export type Lane = 'timeline' | 'tables' | 'analysis' | 'library'

export interface Call<Input extends z.ZodType = z.ZodType, Output = unknown, Detail = unknown> {
  readonly lane: Lane | 'job'
  readonly input: Input
  /** Carries the types; never set. */
  readonly types?: { readonly output: Output; readonly detail: Detail }
}

function declare<Input extends z.ZodType>(lane: Call['lane'], input: Input) {
  return { returns: <Output, Detail = never>(): Call<Input, Output, Detail> => ({ lane, input }) }
}

export const query = <Input extends z.ZodType>(lane: Lane, input: Input) => declare(lane, input)

/** Long work on a thread of its own, with progress and cancelling. */
export const job = <Input extends z.ZodType>(input: Input) => declare('job', input)

export const runInput = z.int().positive()

export const pathInput = z.string().min(1).max(4096)

export const traceInput = z.object({
  run: z.int().nonnegative(),
  repetition: z.int().nonnegative(),
  asOfMs: z.int().optional(),
})

export const scopeInput: z.ZodType<Scope, Scope> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('run') }),
  z.object({ type: z.literal('region'), name: z.string() }),
  z.object({
    type: z.literal('phase'),
    name: z.string(),
    firstCommand: z.int().nonnegative(),
    endCommand: z.int().nonnegative(),
    startNs: z.number(),
    endNs: z.number(),
  }),
  z.object({ type: z.literal('range'), startNs: z.number(), endNs: z.number() }),
])
