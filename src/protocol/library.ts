import { z } from 'zod'
import type { Interval } from '../core/analysis/figures/figures.ts'
import type { Run, RunListing } from '../core/run/model.ts'
import type { Device } from '../core/trace/header.ts'
import type { NamedScope, Scope } from '../core/trace/scope.ts'
import { job, query, runInput } from './declare.ts'
import { derivedNames } from '../core/run/derived.ts'
import type { Numbered } from '../core/trace/command-ids.ts'

/** What the window's frame needs to know of one repetition. */
export interface Outline extends Numbered {
  readonly repetition: number
  /** See `timeOriginOf`. */
  readonly originNs: number
  readonly devices: readonly Device[]
  readonly namedScopes: readonly NamedScope[]
  readonly defaultScope: Scope
  /** A few iterations of the loop, on which the timeline opens. Null if it opens on the whole scope. */
  readonly opening: Interval | null
  readonly notes: readonly string[]
}

const oneRun = z.object({ run: runInput })

export const libraryCalls = {
  /** `runs` is null while the library is still at the version `known`. */
  list: query('library', z.object({ known: z.number().nullable() })).returns<{
    version: number
    runs: readonly RunListing[] | null
  }>(),
  show: query('library', oneRun.extend({ repetition: z.int().nonnegative().optional() })).returns<{
    run: Run
    outline: Outline | null
  }>(),
  /** What `queuescope open` was given: a file to import, or a run. */
  resolve: query('library', z.object({ target: z.string() })).returns<{ file: string } | { run: number }>(),
  rename: query('library', oneRun.extend({ name: z.string().max(200) })).returns<void>(),
  setNotes: query('library', oneRun.extend({ notes: z.string().max(100_000) })).returns<void>(),
  trash: query('library', oneRun).returns<void>(),
  restore: query('library', oneRun).returns<void>(),
  /** Deletes for good what this window has trashed. The service calls it when the window closes. */
  emptyTrash: query('library', z.object({})).returns<void>(),
  /** Recovers what killed processes left, and derives what the newest run lacks. The service calls it when it is idle. */
  tidy: job(z.object({})).returns<void>(),
  derive: job(oneRun.extend({ through: z.enum(derivedNames) })).returns<void>(),
}
