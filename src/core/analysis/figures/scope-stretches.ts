import { setsInScope } from '../../trace/regions.ts'
import { isNamed, stretchesOf, type Scope } from '../../trace/scope.ts'
import { scan, type TraceSource } from '../../trace/source.ts'
import { CommandStretches } from './command-stretches.ts'

export type ScopeStretches = Pick<CommandStretches, 'within'>

/** The commands that a scope can hold. Those of NVTX ranges are found block by block, since there may be millions. */
export function scopeStretches(source: TraceSource, scope: Scope): ScopeStretches {
  // A range chooses by time, so it can hold any command.
  const all = [{ firstCommand: 0, endCommand: Infinity }]
  const covering = new CommandStretches(isNamed(scope) ? stretchesOf(source.header, scope) : all)
  const sets = isNamed(scope) && setsInScope(source.header, scope)
  if (!sets) return covering
  return {
    within(block) {
      const held: [from: number, to: number][] = []
      for (const [from, to] of covering.within(block)) {
        for (const rows of scan(source, 'commands', ['regionSet'], block.first + from, block.first + to)) {
          for (let row = 0, at = rows.first - block.first; row < rows.length; row++, at++) {
            if (!sets[rows.regionSet[row]]) continue
            if (held.at(-1)?.[1] === at) held.at(-1)![1]++
            else held.push([at, at + 1])
          }
        }
      }
      return held
    },
  }
}
