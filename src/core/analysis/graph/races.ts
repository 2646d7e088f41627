import { GrowingTable, type Table } from '../../columns/table.ts'
import { oncePer } from '../../once-per.ts'
import { Access, CommandFlag, Kind, none, Role, Timing, type Trace } from '../../trace/model.ts'
import { findConflicts } from './conflicts.ts'
import { coversObject } from './footprints.ts'
import { Edge, promisedEdges, type Conflicts, type Graph } from './model.ts'
import { Excuse, RaceJudge } from './race-judge.ts'
import { Order, orderOfPairs } from './reach.ts'

const raceSchema = { earlier: 'u32', later: 'u32', excuse: 'u8' } as const

/** Pairs of rows of `trace.accesses` that conflict, and that nothing promised orders. */
export interface Races extends Table<typeof raceSchema> {
  /** False if the run is so tangled that some pairs went unchecked. */
  readonly complete: boolean
}

const racesOfGraph = oncePer((graph: Graph, trace: Trace) => new RaceFinder(trace, graph).run())

/**
 * Only neighbours among a byte's accesses are checked: if each is ordered after the last, all are. So every memory
 * with a race has one here, though not each of its racing pairs.
 */
export const racesOf = (trace: Trace, graph: Graph): Races => racesOfGraph(graph, trace)

/**
 * A doubtful access between two certain ones hides their race from a check of neighbours. So a memory whose races are
 * all excused is checked again through each of these: the strongest excuse that still counts, and each access's mode.
 */
const lenses: readonly [number, (mode: number, whole: boolean) => number][] = [
  [Excuse.threads, (mode) => (mode & Access.somewhere ? 0 : mode)],
  [Excuse.threads, (mode, whole) => (whole ? (mode & Access.guessed ? Access.read : mode) : 0)],
  [Excuse.guessedWrite, (mode, whole) => (whole ? mode : 0)],
]

const noRace = 255

class RaceFinder {
  readonly #trace: Trace
  readonly #graph: Graph
  readonly #races: GrowingTable<typeof raceSchema>
  /** By space. */
  readonly #leastExcuse: Uint8Array
  /** By space: shown to have no race without a look at its pairs. */
  readonly #raceFree: Uint8Array
  #judge: RaceJudge | undefined
  #complete = true

  constructor(trace: Trace, graph: Graph) {
    this.#trace = trace
    this.#graph = graph
    this.#races = new GrowingTable(raceSchema, trace.accesses.length)
    this.#raceFree = new Uint8Array(graph.footprints.spaceCount)
    this.#leastExcuse = new Uint8Array(graph.footprints.spaceCount).fill(noRace)
  }

  run(): Races {
    const trace = this.#trace
    const graph = this.#graph
    const { footprints } = graph
    const { space, commandOf } = footprints
    const { mode } = trace.accesses
    const { flags, status } = trace.commands
    const ran = (access: number) => status[commandOf[access]] >= 0
    const allRan = !trace.commands.timing.includes(Timing.failed)
    const ranModes = allRan ? mode : mode.map((bits, access) => (ran(access) ? bits : 0))
    const conflicts = allRan ? graph.conflicts : findConflicts(trace, graph, footprints, ranModes)
    if (conflicts.tangled.size > 0 && !this.#orderedAsWholes(conflicts.tangled, ranModes)) this.#complete = false
    else for (const s of conflicts.tangled) this.#raceFree[s] = 1
    this.#check(conflicts, noRace)

    for (const [sought, modeOf] of lenses) {
      const open = this.#leastExcuse.map((excuse) => Number(excuse > sought && excuse < Excuse.unrecorded))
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

  /** If the accesses are in order when each is taken to touch its whole space, the dropped pairs cannot have raced. */
  #orderedAsWholes(spaces: ReadonlySet<number>, modes: Uint8Array): boolean {
    const { footprints } = this.#graph
    const { space, spaceCount } = footprints
    const wholes = { ...footprints, firstCell: space, endCell: space.map((s) => s + 1), cellCount: spaceCount }
    const chosen = new Uint8Array(spaceCount)
    for (const s of spaces) chosen[s] = 1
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
      if (raceFree[space[later[pair]]]) continue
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
    if (answers.includes(Order.undecided)) this.#complete = false
    let count = 0
    for (let i = 0; i < pairs.length; i++) if (answers[i] === Order.unordered) before[count++] = pairs[i]
    return before.subarray(0, count)
  }

  /** Adds the unordered pairs whose excuse is no stronger than `mostExcuse`. */
  #check(conflicts: Conflicts, mostExcuse: number): void {
    const trace = this.#trace
    const graph = this.#graph
    const { commandOf, space } = graph.footprints
    const { earlier, later } = conflicts
    const unorderedAmong = (pairs: Uint32Array, mask: number) => this.#unordered(conflicts, pairs, mask)
    const unordered = unorderedAmong(this.#notInOneQueue(conflicts), promisedEdges)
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
      let excuse = this.#judge.excuseFor(earlier[pair], later[pair])
      const isUnpolled = unpolled[u] === pair
      const isRacing = racing[r] === pair
      if (isUnpolled) u++
      if (isRacing) r++
      else excuse = isUnpolled ? Excuse.threadLife : Excuse.polled
      if (excuse > mostExcuse || inMapping(commandOf[earlier[pair]], commandOf[later[pair]])) continue
      if (this.#judge.isReuse(earlier[pair], later[pair])) continue
      const race = this.#races.add()
      const { columns } = this.#races
      columns.earlier[race] = earlier[pair]
      columns.later[race] = later[pair]
      columns.excuse[race] = excuse
      this.#leastExcuse[space[later[pair]]] = Math.min(this.#leastExcuse[space[later[pair]]], excuse)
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
