import { z } from 'zod'
import type { DeviceMemory } from '../core/run/memory.ts'
import type { Wall } from '../core/analysis/usage/wall.ts'
import type { CallDetails } from '../core/queries/call-details.ts'
import type { CommandPage, SearchStep } from '../core/queries/command-table.ts'
import type { CommandDetails, Link } from '../core/queries/details.ts'
import type { Relations } from '../core/queries/relations.ts'
import { maxSearchLength } from '../core/queries/search-terms.ts'
import { sortColumns } from '../core/queries/sort-keys.ts'
import { groupings, type Statistics } from '../core/queries/statistics-model.ts'
import { query, scopeInput, traceInput } from './declare.ts'
import { markedCommandsInput } from './timeline.ts'

const commandInput = z.int().nonnegative()
export const searchInput = z.string().max(maxSearchLength)
const inTrace = z.object({ trace: traceInput })
const inListing = inTrace.extend({
  listing: z.object({
    scope: scopeInput,
    search: searchInput,
    among: markedCommandsInput.optional(),
    column: z.enum(sortColumns),
    descending: z.boolean(),
  }),
})

export const commandCalls = {
  details: query('tables', inTrace.extend({ command: commandInput })).returns<CommandDetails>(),
  callDetails: query('tables', inTrace.extend({ call: z.int().nonnegative() })).returns<CallDetails>(),
  /** What findings call these commands. */
  titles: query('tables', inTrace.extend({ commands: markedCommandsInput })).returns<Link[]>(),
  /** `why` says what held the command back last, and `holder` is that command, if it was one. */
  relations: query('analysis', inTrace.extend({ command: commandInput })).returns<
    Relations & { why: string; holder: number | null }
  >(),
  page: query(
    'tables',
    inListing.extend({ offset: z.int().nonnegative(), count: z.int().min(1).max(1000) }),
  ).returns<CommandPage>(),
  position: query('tables', inListing.extend({ command: commandInput })).returns<number | null>(),
  countMatches: query('tables', inTrace.extend({ search: searchInput })).returns<number>(),
  stepToMatch: query(
    'tables',
    inTrace.extend({ search: searchInput, from: commandInput.nullable(), step: z.literal([1, -1]) }),
  ).returns<SearchStep>(),
  /** A very large run's medians are rounded unless `exact` is set. */
  statistics: query(
    'tables',
    inTrace.extend({ scope: scopeInput, by: z.enum(groupings), exact: z.boolean() }),
  ).returns<Statistics>(),
  wall: query('analysis', inTrace).returns<Wall | null>(),
  memory: query('tables', inTrace).returns<readonly DeviceMemory[]>(),
}
