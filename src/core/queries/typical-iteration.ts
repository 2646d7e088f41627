import { criticalPathOf } from '../analysis/attribution/run-path.ts'
import { rowsOfLane } from '../analysis/phases/loops/contents.ts'
import { iterationsOf } from '../analysis/phases/loops/iterations.ts'
import type { Iteration, Loop } from '../analysis/phases/loops/model.ts'
import type { RunReader } from '../run-reader.ts'
import { kindNames } from '../trace/model.ts'

export interface TypicalCommand {
  readonly id: number
  readonly name: string
  readonly kind: number
  readonly direction: number
  readonly queue: string
  readonly startNs: number
  readonly endNs: number
  /** It is on the critical path to the iteration's last END. */
  readonly critical: boolean
}

export interface TypicalIteration extends Iteration {
  /** Its first timed commands, in the order of their enqueues. */
  readonly timed: readonly TypicalCommand[]
}

const mostCommands = 400

export function typicalIteration({ source, remember }: RunReader, loop: Loop): TypicalIteration {
  const [iteration] = iterationsOf(source, loop, loop.typical, loop.typical + 1)
  const columns = ['kind', 'direction', 'name', 'queue', 'call', 'startNs', 'endNs'] as const
  const rows = source.load('commands', columns, iteration.firstCommand, iteration.endCommand)
  const own = rowsOfLane(source, loop.pattern, rows).filter((row) => rows.startNs[row] >= 0)
  const { firstCommand, endCommand, startNs, endNs } = iteration
  const scope = { type: 'phase', name: 'iteration', firstCommand, endCommand, startNs, endNs } as const
  const path = new Set(criticalPathOf(source, scope, remember))
  const timed = own.slice(0, mostCommands).map((row) => ({
    id: rows.first + row,
    name: source.header.strings[rows.name[row]] || kindNames[rows.kind[row]],
    kind: rows.kind[row],
    direction: rows.direction[row],
    queue: source.header.queues[rows.queue[row]].name,
    startNs: rows.startNs[row],
    endNs: rows.endNs[row],
    critical: path.has(rows.first + row),
  }))
  return { ...iteration, timed }
}
