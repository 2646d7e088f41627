import { rowsWhere } from '../columns/order.ts'
import { GrowingTable, type Table } from '../columns/table.ts'
import { Access, CommandFlag, Kind, none, Role, type Trace } from '../trace/model.ts'
import { findConflicts } from './conflicts.ts'
import { coversObject } from './dependencies.ts'
import { Edge, promisedEdges, type Graph } from './model.ts'
import { Doubt, RaceJudge } from './race-doubt.ts'
import { Order, orderOfPairs } from './reach.ts'

const raceSchema = { earlier: 'u32', later: 'u32', doubt: 'u8' } as const

/** Pairs of rows of `trace.accesses` that conflict, and that nothing promised orders. */
export interface Races extends Table<typeof raceSchema> {
  /** False if the run is so tangled that some pairs went unchecked. */
  readonly complete: boolean
}

const found = new WeakMap<Graph, Races>()

/**
 * Only neighbours among a byte's accesses are checked: if each is ordered after the last, all are. So every memory
 * with a race has one here, though not each of its racing pairs.
 */
export function racesOf(trace: Trace, graph: Graph): Races {
  if (!found.has(graph)) found.set(graph, new RaceFinder(trace, graph).run())
  return found.get(graph)!
}

/**
 * A doubtful access between two certain ones hides their race from a check of neighbours. So a memory whose races are
 * all in doubt is checked again through each of these: the doubt that it may still find, and each access's mode.
 */
const lenses: readonly [number, (mode: number, whole: boolean) => number][] = [
  [Doubt.threads, (mode) => (mode & Access.somewhere ? 0 : mode)],
  [Doubt.threads, (mode, whole) => (whole ? (mode & Access.guessed ? Access.read : mode) : 0)],
  [Doubt.guessedWrite, (mode, whole) => (whole ? mode : 0)],
]

const noRace = 255

class RaceFinder {
  readonly #trace: Trace
  readonly #graph: Graph
  readonly #races = new GrowingTable(raceSchema)
  /** By space. */
  readonly #leastDoubt: Uint8Array
  #judge: RaceJudge | undefined
  #complete = true

  constructor(trace: Trace, graph: Graph) {
    this.#trace = trace
    this.#graph = graph
    this.#leastDoubt = new Uint8Array(graph.footprints.spaceCount).fill(noRace)
  }

  run(): Races {
    const trace = this.#trace
    const graph = this.#graph
    const { footprints } = graph
    const { space, commandOf } = footprints
    const { mode } = trace.accesses
    const { flags, status } = trace.commands
    const ran = (access: number) => status[commandOf[access]] >= 0
    if (status.every((code) => code >= 0)) {
      const { earlierAccess, laterAccess, complete } = graph.dependencies
      this.#check({ earlier: earlierAccess, later: laterAccess, complete }, noRace)
    } else {
      const modes = mode.map((bits, access) => (ran(access) ? bits : 0))
      this.#check(findConflicts(trace, graph, footprints, modes), noRace)
    }

    for (const [sought, modeOf] of lenses) {
      const open = this.#leastDoubt.map((doubt) => Number(doubt > sought && doubt < Doubt.unrecorded))
      if (!open.includes(1)) continue
      const modes = new Uint8Array(mode.length)
      for (let access = 0; access < mode.length; access++) {
        if (!open[space[access]] || !ran(access)) continue
        const offsetLaunch = flags[commandOf[access]] & CommandFlag.offsetLaunch
        modes[access] = modeOf(mode[access], !offsetLaunch && coversObject(trace, access))
      }
      this.#check(findConflicts(trace, graph, footprints, modes), sought)
    }
    return { ...this.#races.view(), complete: this.#complete }
  }

  /** Adds the unordered pairs whose doubt is `mostDoubt` or less. */
  #check(conflicts: { earlier: Uint32Array; later: Uint32Array; complete: boolean }, mostDoubt: number): void {
    const trace = this.#trace
    const graph = this.#graph
    const { commandOf, space } = graph.footprints
    const { queue } = trace.commands
    const { earlier, later } = conflicts
    const unorderedAmong = (pairs: Uint32Array, mask: number) => {
      const before = pairs.map((pair) => commandOf[earlier[pair]])
      const after = pairs.map((pair) => commandOf[later[pair]])
      const answers = orderOfPairs(graph, before, after, mask)
      if (answers.includes(Order.undecided)) this.#complete = false
      return rowsWhere(pairs.length, (i) => answers[i] === Order.unordered).map((i) => pairs[i])
    }
    if (!conflicts.complete) this.#complete = false

    const apart = rowsWhere(earlier.length, (pair) => {
      const q = queue[commandOf[later[pair]]]
      return !graph.inOrder[q] || q !== queue[commandOf[earlier[pair]]]
    })
    const unordered = unorderedAmong(apart, promisedEdges)
    if (unordered.length === 0) return
    const polls = trace.calls.role.includes(Role.pollFinished)
    const unpolled = polls ? unorderedAmong(unordered, promisedEdges | Edge.poll) : unordered
    const racing =
      trace.threads.length > 1 ? unorderedAmong(unpolled, promisedEdges | Edge.poll | Edge.threadLife) : unpolled

    this.#judge ??= new RaceJudge(trace, graph)
    const inMapping = mappingTest(trace, graph)
    // Each list is an ascending part of the one before it.
    for (let i = 0, u = 0, r = 0; i < unordered.length; i++) {
      const pair = unordered[i]
      let doubt = this.#judge.doubtOf(earlier[pair], later[pair])
      const isUnpolled = unpolled[u] === pair
      const isRacing = racing[r] === pair
      if (isUnpolled) u++
      if (isRacing) r++
      else doubt = isUnpolled ? Doubt.threadLife : Doubt.polled
      if (doubt > mostDoubt || inMapping(commandOf[earlier[pair]], commandOf[later[pair]])) continue
      const race = this.#races.add()
      const { columns } = this.#races
      columns.earlier[race] = earlier[pair]
      columns.later[race] = later[pair]
      columns.doubt[race] = doubt
      this.#leastDoubt[space[later[pair]]] = Math.min(this.#leastDoubt[space[later[pair]]], doubt)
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
