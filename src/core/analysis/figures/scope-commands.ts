import type { Remember } from '../../byte-cache.ts'
import { CommandSet } from '../../trace/command-set.ts'
import type { Scope } from '../../trace/scope.ts'
import { blockRows, type TraceSource } from '../../trace/source.ts'
import { commandBlocks, touches, untimedRows, type CommandBlock, type Interval } from './command-blocks.ts'
import { scopeStretches } from './scope-stretches.ts'

function maskOfRange(source: TraceSource, block: CommandBlock, range: Interval): Uint8Array | boolean {
  const { firstStartNs, lastStartNs, lastEndNs, untimedEnqueues } = block
  const anyUntimed = touches(untimedEnqueues, range)
  if (!anyUntimed && !touches({ startNs: firstStartNs, endNs: lastEndNs }, range)) return false
  if (!untimedEnqueues && block.untimed === 0 && firstStartNs >= range.startNs && lastStartNs < range.endNs) return true
  const rows = source.load('commands', ['startNs', 'endNs'], block.first, block.end)
  const { startNs, endNs } = rows
  const mask = new Uint8Array(rows.length)
  for (let row = 0; row < rows.length; row++) {
    mask[row] = +(startNs[row] < range.endNs && (startNs[row] >= range.startNs || endNs[row] > range.startNs))
  }
  if (!anyUntimed) return mask
  const untimed = untimedRows(source, rows)
  untimed.enqueuedNs.forEach((ns, i) => (mask[untimed.rows[i]] = +(ns >= range.startNs && ns < range.endNs)))
  return mask
}

/**
 * A region or a phase holds the commands enqueued while it was open. A range holds those that ran in it, and the untimed
 * ones enqueued in it; only the blocks at its edges are read.
 */
export function commandsOfScope(source: TraceSource, scope: Scope, remember: Remember): CommandSet {
  const length = source.lengths.commands
  if (scope.type === 'range') {
    const blocks = commandBlocks(source, remember)
    return new CommandSet(length, (first) => maskOfRange(source, blocks[first / blockRows], scope))
  }
  const stretches = scopeStretches(source, scope)
  return new CommandSet(length, (first, end) => {
    const parts = stretches.within({ first, end })
    if (parts.length === 0 || parts[0][1] - parts[0][0] === end - first) return parts.length > 0
    const mask = new Uint8Array(end - first)
    for (const [from, to] of parts) mask.fill(1, from, to)
    return mask
  })
}
