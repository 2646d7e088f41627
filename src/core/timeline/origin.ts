import { extentOf } from '../analysis/figures/figures.ts'
import type { RunReader } from '../run-reader.ts'
import { defaultScope } from '../trace/scope.ts'

/**
 * The trace's time that is zero wherever a time of one run is shown or given: in the window, in reports and in
 * `--range`. It is the first START of the measured region, or of the whole run if it has none.
 */
export const timeOriginOf = ({ source, remember }: Pick<RunReader, 'source' | 'remember'>): number =>
  extentOf(source, defaultScope(source.header), remember).startNs
