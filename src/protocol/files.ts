import { z } from 'zod'
import { changeNames } from '../core/analysis/predict/model.ts'
import { alignmentInput, comparedInput } from './compare.ts'
import { job, pathInput, query, runInput, scopeInput } from './declare.ts'

export interface Example {
  readonly path: string
  /** The file's, without its extension. */
  readonly name: string
}

const exportInput = z.object({
  path: pathInput,
  run: runInput,
  repetition: z.int().optional(),
  scope: scopeInput.optional(),
})

export const filesCalls = {
  examples: query('library', z.object({})).returns<readonly Example[]>(),
  /** Gives the new run's id, and before that as a detail, once the run is stored. */
  import: job(z.object({ path: pathInput, name: z.string().optional() })).returns<
    number,
    { readonly stored: number }
  >(),
  exportRun: job(exportInput).returns<true>(),
  exportPrediction: job(exportInput.extend({ change: z.enum([...changeNames, 'replay']).optional() })).returns<true>(),
  exportComparison: job(comparedInput.extend({ path: pathInput, alignment: alignmentInput })).returns<true>(),
}
