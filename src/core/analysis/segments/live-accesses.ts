import { firstOf } from '../../columns/table.ts'
import { Access, none } from '../../trace/model.ts'
import { isWhole, views } from '../graph/views.ts'
import type { Segment } from './model.ts'

/** The accesses of the commands before some row that later ones may conflict with. Each list has the latest first. */
export interface LiveAccesses {
  /** The last writers, and the readers since. */
  readonly latest: number[]
  /** Those that only a doubtful access has overwritten: see graph/views.ts. */
  readonly hidden: number[]
  /** Those that a later command of their chain repeats. What races with one of them races with that too. */
  readonly repeated: number[]
}

/** By mode, times two, plus one if whole: a bit for each view in which the access has one of these `Access` bits. */
const viewsWith = (bits: number) =>
  Uint8Array.from({ length: 512 }, (_, i) =>
    views.reduce((found, modeIn, view) => (modeIn(i >> 1, (i & 1) === 1) & bits ? found | (1 << view) : found), 0),
  )
const viewsTouching = viewsWith(Access.read | Access.write)
const viewsWriting = viewsWith(Access.write)

export function liveAccesses(
  segment: Segment,
  endCommand: number,
  chainOf: Uint32Array,
  mostRepeated: number,
): LiveAccesses {
  const live: LiveAccesses = { latest: [], hidden: [], repeated: [] }
  const { trace, graph } = segment
  const endAccess = firstOf(trace.commands.accessesEnd, endCommand)
  if (endAccess === 0) return live
  const { commandOf, firstCell, endCell } = graph.footprints
  const { mode, stride } = trace.accesses
  const inViews = viewsStillHolding(segment, endCommand, endAccess)
  const seen = new Int32Array(2 ** Math.ceil(Math.log2(endAccess + 1) + 1))
  const isRepeat = (a: number, b: number) =>
    chainOf[commandOf[a]] === chainOf[commandOf[b]] &&
    firstCell[a] === firstCell[b] &&
    endCell[a] === endCell[b] &&
    mode[a] === mode[b] &&
    stride[a] === stride[b]
  for (let access = endAccess - 1; access >= 0; access--) {
    if (inViews[access] === 0) continue
    const key =
      Math.imul(chainOf[commandOf[access]], 0x85ebca6b) ^ Math.imul(endCell[access], 0xc2b2ae35) ^ stride[access]
    let slot = Math.imul(key + firstCell[access], 0x9e3779b1) >>> (Math.clz32(seen.length) + 1)
    while (seen[slot] !== 0 && !isRepeat(seen[slot] - 1, access)) slot = (slot + 1) & (seen.length - 1)
    if (seen[slot] === 0) {
      seen[slot] = access + 1
      ;(inViews[access] & 1 ? live.latest : live.hidden).push(access)
    } else if (live.repeated.length < mostRepeated) live.repeated.push(access)
  }
  return live
}

/** By access: a bit for each view in which no single later write is known to have covered it. */
function viewsStillHolding({ trace, graph }: Segment, endCommand: number, endAccess: number): Uint8Array {
  const { commandOf, firstCell, endCell } = graph.footprints
  const { mode, stride } = trace.accesses
  const { status } = trace.commands
  const { rank } = graph
  // A user event that is set late brings later commands forward. What they come before must stay for them to meet.
  let firstLaterRank = Infinity
  for (let command = endCommand; command < graph.commandCount; command++) {
    if (rank[command] < firstLaterRank) firstLaterRank = rank[command]
  }
  const holding = new Uint8Array(endAccess)
  const covering = new Uint8Array(endAccess)
  for (let access = 0; access < endAccess; access++) {
    const command = commandOf[access]
    if (status[command] < 0 || firstCell[access] >= endCell[access]) continue
    const index = 2 * mode[access] + Number(isWhole(trace, command, access))
    holding[access] = viewsTouching[index]
    if (stride[access] === none && rank[command] < firstLaterRank) covering[access] = viewsWriting[index]
  }
  const { earlier, later, length } = graph.conflicts
  for (let pair = 0; pair < length; pair++) {
    const a = earlier[pair]
    const b = later[pair]
    if (b < endAccess && firstCell[b] <= firstCell[a] && endCell[b] >= endCell[a]) holding[a] &= ~covering[b]
  }
  return holding
}
