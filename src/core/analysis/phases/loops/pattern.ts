import { median } from 'simple-statistics'
import { isFence, Kind } from '../../../trace/model.ts'
import { isKernelSymbol, kindOfSymbol, nameOfSymbol, waitSymbol } from './lane.ts'
import type { Pattern } from './model.ts'
import type { Repeat } from './repeats.ts'

/** Series that are this long on average are the loop itself, and no accident among iterations that vary. */
const steadySeries = 16
const muchRarer = 0.8

export const timesIn = (body: readonly number[], symbol: number): number => body.filter((own) => own === symbol).length

export const commandsIn = ({ body }: Pattern): number => body.length - timesIn(body, waitSymbol)

export const doesWork = (symbol: number): boolean => symbol !== waitSymbol && !isFence(kindOfSymbol(symbol))

/** Set-up may end as the body does, so a loop that stops after its only wait begins after it too. None begins with a result. */
function fromItsStart({ body, lastSymbol }: Repeat): number[] {
  const begins = (symbol: number) => symbol !== waitSymbol && kindOfSymbol(symbol) !== Kind.read
  const endsWithWait = lastSymbol === waitSymbol && timesIn(body, waitSymbol) === 1
  const first = endsWithWait ? body.indexOf(waitSymbol) + 1 : Math.max(body.findIndex(begins), 0)
  return [...body.slice(first), ...body.slice(0, first)]
}

/**
 * A step that comes once in the body: its first or last kernel, whichever has fewer launches. The other may also serve
 * outside the loop, as a solver's product does for the first residual. A kernel in between may be left out while the
 * loop warms up, so it is taken only if it is much rarer, and thus tells this loop from another.
 */
function anchorOf(body: readonly number[], isSteady: boolean, launches: Uint32Array): number | null {
  const single = [...Map.groupBy(body, (symbol) => symbol).values()].filter(({ length }) => length === 1).flat()
  const kernels = single.filter(isKernelSymbol)
  if (kernels.length === 0) return single.length === 0 ? null : body.indexOf(single.find(doesWork) ?? single[0])
  const launchesOf = (symbol: number) => launches[nameOfSymbol(symbol)]
  const rarest = (symbols: number[]) => symbols.reduce((best, one) => (launchesOf(one) < launchesOf(best) ? one : best))
  const usual = muchRarer * median(kernels.map(launchesOf))
  // Where iterations vary, a much rarer kernel is an extra step.
  if (isSteady && launchesOf(rarest(kernels)) < usual) return body.indexOf(rarest(kernels))
  const common = kernels.filter((symbol) => launchesOf(symbol) >= usual)
  return body.indexOf(rarest([common[0], common.at(-1)!]))
}

export function patternOf(
  repeat: Repeat,
  launches: Uint32Array,
  reading: Pick<Pattern, 'lanesBy' | 'folded'>,
): Pattern {
  const body = fromItsStart(repeat)
  const isSteady = repeat.steps >= steadySeries * repeat.series * body.length
  const { lanesBy, folded } = reading
  return { lanesBy, lane: repeat.lane, folded, body, anchor: anchorOf(body, isSteady, launches) }
}

/** The command by which a pattern is best known. */
export function keySymbol({ body, anchor }: Pattern): number {
  return anchor !== null && isKernelSymbol(body[anchor])
    ? body[anchor]
    : (body.find(isKernelSymbol) ?? body.find(doesWork)!)
}
