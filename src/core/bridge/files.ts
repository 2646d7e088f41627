import { z } from 'zod'
import { job, pathInput, query, runInput, scopeInput } from './declare.ts'

export interface Example {
  readonly path: string
  readonly fileName: string
}

export const filesCalls = {
  examples: query('library', z.object({})).returns<readonly Example[]>(),
  /** Gives the new run's id. */
  import: job(z.object({ path: pathInput })).returns<number>(),
  exportRun: job(
    z.object({ path: pathInput, run: runInput, repetition: z.int().optional(), scope: scopeInput.optional() }),
  ).returns<true>(),
  exportComparison: job(z.object({ path: pathInput, runs: z.array(runInput).min(2).readonly() })).returns<true>(),
}
