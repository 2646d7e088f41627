import type { Fault } from '../analysis/rules/faults/rule.ts'
import type { RunDetails } from '../run/model.ts'
import type { Finding, CallOrigin } from '../run/summary.ts'
import type { TraceHeader } from '../trace/header.ts'
import { none } from '../trace/model.ts'
import { valueAt } from '../trace/pick.ts'
import type { TraceSource } from '../trace/source.ts'
import { baseName, siteTitle } from '../trace/titles.ts'
import { callSource, frameSource } from './source-excerpt.ts'

/** One call in the program, in terms that hold when its line moves. */
export interface Spot {
  /** The kernel that it launches, or else the OpenCL function. */
  readonly what: string
  readonly file?: string
  readonly function?: string
  readonly code?: string
}

/** Where a rule found something: at one call, at the two of a race, or at none. */
export interface FindingPlace {
  readonly rule: string
  readonly at: readonly Spot[]
  /** Tells places that read alike apart, within one run. */
  readonly identity: string
  /** Such as `scale (main.c:40) and clEnqueueReadBuffer (main.c:42)`. */
  readonly title: string
}

function spotOf(header: TraceHeader, sources: RunDetails['sources'], { site: index, name }: CallOrigin) {
  const site = header.sites[index] ?? {}
  const frame = header.frames?.[site.frame ?? none]
  const excerpt = frame ? frameSource(frame) : callSource(sources, site)
  const spot: Spot = {
    what: header.strings[name],
    file: site.file && baseName(site.file),
    function: site.function,
    code: excerpt?.lines[excerpt.markedLine - excerpt.firstLine]?.trim(),
  }
  const where = siteTitle(site)
  const title = where ? `${spot.what} (${where})` : spot.what
  return { spot, title, identity: JSON.stringify([spot.what, site.file, site.function, site.line]) }
}

function originOf(source: TraceSource, command: number): CallOrigin {
  const call = valueAt(source, 'commands', 'call', command)
  const site = call === none ? none : valueAt(source, 'calls', 'site', call)
  return { site, name: valueAt(source, 'commands', 'name', command) }
}

/**
 * `all`: these are all the places of a fault. Otherwise they are those of a finding's evidence, which is a sample, and
 * may be another in the next run.
 */
export function placesOf(
  source: TraceSource,
  sources: RunDetails['sources'],
  { rule, commands, origin }: Finding,
  origins: Fault['origins'],
): { places: FindingPlace[]; all: boolean } {
  const groups =
    origins ?? (commands.length > 0 ? commands.map((command) => [originOf(source, command)]) : [origin ? [origin] : []])
  const places = groups.map((group) => {
    // Threads may enqueue the two sides of a race in either order.
    const spots = group
      .map((origin) => spotOf(source.header, sources, origin))
      .sort((a, b) => (JSON.stringify(a.spot) < JSON.stringify(b.spot) ? -1 : 1))
    const identity = [rule, ...spots.map((each) => each.identity).sort()].join('\n')
    const title = spots.map((each) => each.title).join(' and ')
    return { rule, at: spots.map(({ spot }) => spot), identity, title }
  })
  return { places, all: origins !== undefined }
}
