import type { TraceHeader } from '../../../trace/header.ts'
import { none } from '../../../trace/model.ts'
import { pickRows } from '../../../trace/pick.ts'
import type { TraceSource } from '../../../trace/source.ts'
import { rowsOfLane } from './contents.ts'
import { isKernelSymbol, symbolOf } from './lane.ts'
import type { Pattern } from './model.ts'
import type { LoopTally } from './tally.ts'

/** How many commands are examined on each side of the start of one iteration. */
const commandsAround = 4096

/** All of the user's lines on the way to a call, so that two calls of one helper differ. Null without a line number. */
function ownLines({ sites, frames = [] }: TraceHeader, site: number): string | null {
  if (site === none) return null
  const places = sites[site].stack?.map((frame) => frames[frame]).filter(({ own }) => own) ?? [sites[site]]
  return places[0]?.line ? JSON.stringify(places.map((place) => [place.file, place.line])) : null
}

/** By symbol, the lines that enqueue such commands in the loop's lane. */
function linesBySymbol(source: TraceSource, loop: Pattern, first: number, end: number): Map<number, Set<string>> {
  const rows = source.load('commands', ['kind', 'name', 'queue', 'call'], first, end)
  const { kind, name, call } = rows
  const { site } = pickRows(source, 'calls', ['site'], call)
  const linesOfSite = new Map([...new Set(site)].map((each) => [each, ownLines(source.header, each)]))
  const bySymbol = new Map<number, Set<string>>()
  for (const row of rowsOfLane(source, loop, rows)) {
    const [symbol, lines] = [symbolOf(kind[row], name[row]), call[row] === none ? null : linesOfSite.get(site[row])]
    if (lines) bySymbol.set(symbol, (bySymbol.get(symbol) ?? new Set<string>()).add(lines))
  }
  return bySymbol
}

/**
 * How many kernels of an outer loop come from the same line as the kernel just before them, and not from a line of the
 * inner loop. The second half of a library's reduction is one: the user wrote one call for both halves.
 */
export function laterStages(source: TraceSource, outer: Pattern, tally: LoopTally, inner: Pattern): number {
  const innerSymbols = new Set(inner.body)
  const isOwnKernel = (symbol: number) => isKernelSymbol(symbol) && !innerSymbols.has(symbol)
  const pairs = outer.body
    .slice(1)
    .map((symbol, before) => [outer.body[before], symbol])
    .filter(([before, symbol]) => before !== symbol && isOwnKernel(before) && isOwnKernel(symbol))
  if (pairs.length === 0) return 0
  const middle = tally.firstIterations[1].firstCommand
  const bySymbol = linesBySymbol(
    source,
    outer,
    Math.max(middle - commandsAround, tally.firstCommand),
    Math.min(middle + commandsAround, tally.endCommand),
  )
  const linesOf = (symbol: number) => bySymbol.get(symbol) ?? new Set<string>()
  const ofInner = new Set([...innerSymbols].flatMap((symbol) => [...linesOf(symbol)]))
  const isLaterStage = ([before, symbol]: number[]) =>
    !linesOf(symbol).intersection(linesOf(before)).isSubsetOf(ofInner)
  return new Set(pairs.filter(isLaterStage).map(([, symbol]) => symbol)).size
}
