import { rowsWhere, sortRows } from '../../columns/order.ts'
import { GrowingTable, type Table } from '../../columns/table.ts'
import type { TraceHeader } from '../../trace/header.ts'
import { Kind, none, Timing, type Trace } from '../../trace/model.ts'
import type { TraceSource } from '../../trace/source.ts'
import { findConflicts } from '../graph/conflicts.ts'
import { Edge, likelyEdges, observedEdges, promisedEdges, type Conflicts, type Graph } from '../graph/model.ts'
import { Order, orderOfPairs } from '../graph/reach.ts'
import { isWhole, views } from '../graph/views.ts'
import { mayRaceWithForgotten } from '../segments/forgotten.ts'
import { ownsCommand, type Segment } from '../segments/model.ts'
import { MemoryUses } from './memory-use.ts'
import { Excuse, RaceJudge } from './race-judge.ts'

const raceSchema = { earlier: 'u32', later: 'u32', excuse: 'u8', view: 'u8' } as const

/**
 * Pairs of rows of a segment's `accesses` that conflict, that nothing promised orders, and of which the later is the
 * segment's own. They are in order of `later`.
 */
export interface Races extends Omit<Table<typeof raceSchema>, 'view'> {
  /** False if some pairs went unchecked. */
  readonly complete: boolean
}

export const canFindRaces = ({ has }: TraceHeader): boolean => has.buffers && has.waitLists && has.synchronization

/** By view (see graph/views.ts): the strongest excuse with which a race that it finds still counts. */
const soughtIn = [Excuse.polled, Excuse.threads, Excuse.threads, Excuse.guessedWrite]

/** In `RaceSearch.#found`. Bit v says that a view before v has found what view v looks for. */
const excusedRace = 1

/**
 * Only neighbours among a byte's accesses are checked: if each is ordered after the last, all are. So every memory
 * with a race has one here, though not each of its racing pairs. While a memory's races are all excused, it is also
 * searched in the views that leave doubtful accesses out.
 */
export class RaceSearch {
  readonly #source: TraceSource
  readonly #uses: MemoryUses
  /** By root memory of the run, then by process for host memory. Pages that stay zero cost no memory. */
  readonly #found: Uint8Array

  constructor(source: TraceSource) {
    this.#source = source
    this.#uses = new MemoryUses(source)
    this.#found = new Uint8Array(source.lengths.memories + source.header.processes.length + 1)
  }

  /** The segments must come in order. */
  in(segment: Segment): Races {
    const { trace, graph } = segment
    const finder = new PairFinder(segment, this.#uses)
    if (!canFindRaces(trace)) return { ...finder.races.view(), complete: true }
    const { space, commandOf, spaceCount } = graph.footprints
    const { memories } = trace.ids
    const found = this.#found
    const inRun = (s: number) =>
      s < memories.length ? memories[s] : this.#source.lengths.memories + s - memories.length
    finder.searchAll()
    const first = finder.races.view()
    for (let race = 0; race < first.length; race++) {
      const isExcused = first.excuse[race] > Excuse.threads && first.excuse[race] < Excuse.unrecorded
      if (isExcused) found[inRun(space[first.later[race]])] |= excusedRace
    }
    for (let view = 1; view < views.length; view++) {
      const open = new Uint8Array(spaceCount)
      for (let s = 0; s < spaceCount; s++)
        open[s] = Number((found[inRun(s)] & (excusedRace | (1 << view))) === excusedRace)
      if (open.includes(1)) finder.searchIn(view, open)
    }

    const { earlier, later, excuse, view, length } = finder.races.view()
    let rows = rowsWhere(length, (race) => ownsCommand(segment, commandOf[later[race]]))
    for (const keys of [earlier, view, later]) rows = sortRows(rows, keys)
    rows = rows.filter((race) => {
      const s = inRun(space[later[race]])
      if (view[race] > 0 && found[s] & (1 << view[race])) return false
      for (let next = view[race] + 1; next < views.length; next++)
        if (excuse[race] <= soughtIn[next]) found[s] |= 1 << next
      return true
    })
    return {
      earlier: rows.map((race) => earlier[race]),
      later: rows.map((race) => later[race]),
      excuse: new Uint8Array(rows.map((race) => excuse[race])),
      length: rows.length,
      complete: finder.complete && !mayRaceWithForgotten(segment),
    }
  }
}

/** Finds the unordered pairs of one segment, its own or not. */
class PairFinder {
  readonly races = new GrowingTable(raceSchema)
  complete = true
  readonly #segment: Segment
  readonly #trace: Trace
  readonly #graph: Graph
  readonly #uses: MemoryUses
  /** The spaces that were shown to have no race without a look at their pairs. */
  #raceFree: Uint8Array | undefined
  #judge: RaceJudge | undefined

  constructor(segment: Segment, uses: MemoryUses) {
    this.#segment = segment
    this.#trace = segment.trace
    this.#graph = segment.graph
    this.#uses = uses
  }

  searchAll(): void {
    const trace = this.#trace
    const graph = this.#graph
    const allRan = !trace.commands.timing.includes(Timing.failed)
    const modes = allRan ? trace.accesses.mode : this.#modesIn(0)
    const conflicts = allRan ? graph.conflicts : findConflicts(trace, graph, graph.footprints, modes)
    if (conflicts.tangled.size > 0) {
      const tangled = new Uint8Array(graph.footprints.spaceCount)
      for (const s of conflicts.tangled) tangled[s] = 1
      if (this.#orderedAsWholes(tangled, modes)) this.#raceFree = tangled
      else this.complete = false
    }
    this.#check(conflicts, 0)
  }

  searchIn(view: number, spaces: Uint8Array): void {
    this.#check(findConflicts(this.#trace, this.#graph, this.#graph.footprints, this.#modesIn(view, spaces)), view)
  }

  /** A command that failed touched nothing. */
  #modesIn(view: number, spaces?: Uint8Array): Uint8Array {
    const trace = this.#trace
    const { space, commandOf } = this.#graph.footprints
    const { mode } = trace.accesses
    const modes = new Uint8Array(mode.length)
    for (let access = 0; access < mode.length; access++) {
      if ((spaces && !spaces[space[access]]) || trace.commands.status[commandOf[access]] < 0) continue
      modes[access] = views[view](mode[access], isWhole(trace, commandOf[access], access))
    }
    return modes
  }

  /** If the accesses are in order when each is taken to touch its whole space, the dropped pairs cannot have raced. */
  #orderedAsWholes(chosen: Uint8Array, modes: Uint8Array): boolean {
    const { footprints } = this.#graph
    const { space, spaceCount } = footprints
    const wholes = { ...footprints, firstCell: space, endCell: space.map((s) => s + 1), cellCount: spaceCount }
    const chosenModes = new Uint8Array(modes.length)
    for (let access = 0; access < modes.length; access++) if (chosen[space[access]]) chosenModes[access] = modes[access]
    const conflicts = findConflicts(this.#trace, this.#graph, wholes, chosenModes, { ignoreGaps: true })
    return this.#unordered(conflicts, this.#notInOneQueue(conflicts), promisedEdges).length === 0
  }

  /** The pairs that are still open, and that an in-order queue does not settle. */
  #notInOneQueue({ earlier, later, length }: Conflicts): Uint32Array {
    const { inOrder, footprints } = this.#graph
    const { commandOf, space } = footprints
    const { queue } = this.#trace.commands
    const raceFree = this.#raceFree
    const pairs = new Uint32Array(length)
    let count = 0
    for (let pair = 0; pair < length; pair++) {
      if (raceFree?.[space[later[pair]]]) continue
      const q = queue[commandOf[later[pair]]]
      if (!inOrder[q] || q !== queue[commandOf[earlier[pair]]]) pairs[count++] = pair
    }
    return pairs.subarray(0, count)
  }

  #unordered({ earlier, later }: Conflicts, pairs: Uint32Array, mask: number): Uint32Array {
    const { commandOf } = this.#graph.footprints
    const before = new Uint32Array(pairs.length)
    const after = new Uint32Array(pairs.length)
    for (let i = 0; i < pairs.length; i++) {
      before[i] = commandOf[earlier[pairs[i]]]
      after[i] = commandOf[later[pairs[i]]]
    }
    const answers = orderOfPairs(this.#graph, before, after, mask)
    const isOwn = (i: number) => ownsCommand(this.#segment, after[i])
    if (answers.includes(Order.undecided) && answers.some((order, i) => order === Order.undecided && isOwn(i)))
      this.complete = false
    let count = 0
    for (let i = 0; i < pairs.length; i++) if (answers[i] === Order.unordered) before[count++] = pairs[i]
    return before.subarray(0, count)
  }

  /** Adds the unordered pairs that the view looks for. */
  #check(conflicts: Conflicts, view: number): void {
    const trace = this.#trace
    const graph = this.#graph
    const { commandOf } = graph.footprints
    const { earlier, later } = conflicts
    const unorderedAmong = (pairs: Uint32Array, mask: number) => this.#unordered(conflicts, pairs, mask)
    const unordered = unorderedAmong(this.#notInOneQueue(conflicts), promisedEdges)
    if (unordered.length === 0) return
    const polls = graph.edgeType.includes(Edge.poll) || graph.edgeType.includes(Edge.impliedByPoll)
    const unpolled = polls ? unorderedAmong(unordered, observedEdges) : unordered
    const racing = trace.threads.length > 1 ? unorderedAmong(unpolled, likelyEdges) : unpolled

    this.#judge ??= new RaceJudge(trace, graph, this.#uses)
    const inMapping = mappingTest(trace, graph)
    // Each list is an ascending part of the one before it.
    for (let i = 0, u = 0, r = 0; i < unordered.length; i++) {
      const pair = unordered[i]
      let excuse = this.#judge.excuseFor(earlier[pair], later[pair])
      const isUnpolled = unpolled[u] === pair
      const isRacing = racing[r] === pair
      if (isUnpolled) u++
      if (isRacing) r++
      else excuse = isUnpolled ? Excuse.threadLife : Excuse.polled
      if (excuse > soughtIn[view] || inMapping(commandOf[earlier[pair]], commandOf[later[pair]])) continue
      if (this.#judge.isReuse(earlier[pair], later[pair])) continue
      const race = this.races.add()
      const { columns } = this.races
      columns.earlier[race] = earlier[pair]
      columns.later[race] = later[pair]
      columns.excuse[race] = excuse
      columns.view[race] = view
    }
  }
}

/** Whether one of two commands opens or closes a mapping that the other lies in: a fault with a rule of its own. */
function mappingTest({ commands }: Trace, { rank }: Graph): (first: number, second: number) => boolean {
  const { kind, detail } = commands
  if (!kind.includes(Kind.map)) return () => false
  const closedAt = new Float64Array(commands.length).fill(Infinity)
  for (let command = 0; command < kind.length; command++) {
    if (kind[command] === Kind.unmap && detail[command] !== none) closedAt[detail[command]] = rank[command]
  }
  const maps = (command: number) => kind[command] === Kind.map || kind[command] === Kind.unmap
  return (first, second) =>
    (kind[first] === Kind.map && !maps(second) && rank[second] < closedAt[first]) ||
    (kind[second] === Kind.unmap && !maps(first) && detail[second] !== none && rank[detail[second]] < rank[first])
}
