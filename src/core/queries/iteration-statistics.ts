import { iterationsOf } from '../analysis/phases/loops/iterations.ts'
import type { Iteration } from '../analysis/phases/loops/model.ts'
import { callTest } from '../analysis/usage/call-scope.ts'
import type { RunReader } from '../run-reader.ts'
import type { Scope } from '../trace/scope.ts'
import { maxGroups, plainGroup, type Statistics } from './statistics-model.ts'
import { commandId } from '../trace/command-ids.ts'

const lengthOf = ({ startNs, endNs }: Iteration) => endNs - startNs

/** The main loop's slowest iterations, of those whose middle lies in the scope. */
export function iterationStatistics(run: RunReader, scope: Scope): Omit<Statistics, 'by'> {
  const loop = run.phases().loops.at(0)
  const holds = callTest(run.source, scope)
  const slowest: Iteration[] = []
  const keepSlowest = () => slowest.sort((a, b) => lengthOf(b) - lengthOf(a) || a.index - b.index).splice(maxGroups)
  let [count, sumNs, leastNs] = [0, 0, -1]
  for (const iteration of loop ? iterationsOf(run.source, loop) : []) {
    const middleNs = (iteration.startNs + iteration.endNs) / 2
    if (!holds(middleNs, middleNs)) continue
    count++
    sumNs += lengthOf(iteration)
    if (lengthOf(iteration) <= leastNs || slowest.push(iteration) < 2 * maxGroups) continue
    keepSlowest()
    leastNs = lengthOf(slowest.at(-1)!)
  }
  keepSlowest()
  const groups = slowest.map((iteration) => {
    const { index, startNs, commands, averaged, firstCommand } = iteration
    const row = plainGroup(`iteration ${index}`, 1, lengthOf(iteration), lengthOf(iteration) / sumNs || 0)
    const firstId = commandId(run.source.header, firstCommand)
    return { ...row, longest: firstCommand, firstCommand: firstId, iteration: index, startNs, commands, averaged }
  })
  return { groups, omitted: count - groups.length, exact: true }
}
