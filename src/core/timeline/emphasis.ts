import { commandBlocks, type CommandBlock } from '../analysis/figures/command-blocks.ts'
import { keepingRecent } from '../columns/recent.ts'
import { GrowingTable, type Table } from '../columns/table.ts'
import type { RunReader } from '../run-reader.ts'
import type { CommandSet } from '../trace/command-set.ts'
import type { TraceSource } from '../trace/source.ts'
import { laneFinder } from './lane-owners.ts'
import {
  bucketFor,
  lanesOf,
  maxInks,
  subjectOf,
  type Frame,
  type Lane,
  type TimelineInfo,
  type Track,
} from './model.ts'
import { commandInk } from './palette.ts'

const cellSchema = { lane: 'u32', startNs: 'f64', shortestNs: 'f64' } as const

/** Each row says that emphasized commands of a lane start in the cell at `startNs`, and how long the shortest lasts. */
type Cells = Table<typeof cellSchema>

/** A view whose buckets are finer than a block's cells holds few enough blocks to read them. */
const cellsPerBlock = 256
const cellsKept = 4e6

/** A set of commands that stands out while all else fades: search matches, the critical path, a finding's evidence. */
export class Emphasis {
  readonly #source: TraceSource
  readonly #set: CommandSet
  readonly #blocks: readonly CommandBlock[]
  readonly #laneCount: number
  readonly #laneOfTrack: ReadonlyMap<Track, number>
  readonly #laneOfQueue: Int32Array
  /** At `queue * maxInks + ink`; -1 for a marker. */
  readonly #laneOfEngine: Int32Array
  readonly #cellsOf: (block: CommandBlock) => Cells

  constructor({ source, remember }: RunReader, info: TimelineInfo, set: CommandSet) {
    const { queues } = source.header
    const lanes = lanesOf(info).filter(({ type }) => subjectOf[type] === 'command')
    const placeOf = new Map(lanes.map(({ key }, place) => [key, place]))
    const keyOf = laneFinder(info, source.header)
    const engines = new Map(
      lanes.flatMap((lane, place) => (lane.type === 'engine' ? [[engineNumber(lane), place]] : [])),
    )
    this.#source = source
    this.#set = set
    this.#blocks = commandBlocks(source, remember).filter((block) => set.countIn(block.first) > 0)
    this.#laneCount = lanes.length
    const mostCells = Math.min(lanes.length * cellsPerBlock, (2 * set.count) / this.#blocks.length) || 1
    this.#cellsOf = keepingRecent(Math.ceil(cellsKept / mostCells), (block) => this.#findCells(block))
    this.#laneOfTrack = new Map(
      lanes.flatMap(({ rows, union }, place) => [...rows, union].map((track) => [track, place])),
    )
    this.#laneOfQueue = Int32Array.from(queues, (_, queue) => placeOf.get(keyOf('queue', queue)) ?? -1)
    this.#laneOfEngine = new Int32Array(queues.length * maxInks).map(
      (_, at) => engines.get(queues[Math.floor(at / maxInks)].device * maxInks + (at % maxInks)) ?? -1,
    )
  }

  apply(frame: Frame): Frame {
    const marks = this.#marks(frame)
    const tracks = frame.tracks.map((track) => {
      const lane = this.#laneOfTrack.get(track.track)
      if (lane === undefined) return track
      const bars = Uint8Array.from(track.bars.id, (command) => Number(this.#set.has(command)))
      return { ...track, emphasized: { bars, buckets: marks[lane] ?? new Uint8Array() } }
    })
    return { ...frame, tracks }
  }

  /** For each lane that has buckets, 1 for each in which one of its commands of the set starts, if it is not a bar. */
  #marks({ tracks }: Frame): (Uint8Array | null)[] {
    const marks = Array<Uint8Array | null>(this.#laneCount).fill(null)
    const bucketed = tracks.filter(({ track, buckets }) => buckets && this.#laneOfTrack.has(track))
    if (bucketed.length === 0) return marks
    const { startNs: firstNs, bucketNs, buckets } = bucketed[0]
    const { length } = buckets!.starts
    for (const { track } of bucketed) marks[this.#laneOfTrack.get(track)!] = new Uint8Array(length)
    const mark = (lane: number, startNs: number, durationNs: number) => {
      const ofLane = marks[lane]
      if (ofLane && durationNs < bucketNs && startNs >= firstNs) ofLane[Math.floor((startNs - firstNs) / bucketNs)] = 1
    }
    for (const block of this.#blocks) {
      if (block.lastStartNs < firstNs || block.firstStartNs >= firstNs + length * bucketNs) continue
      if (cellWidthOf(block) > bucketNs) {
        this.#eachCommand(block, mark)
        continue
      }
      const { lane, startNs, shortestNs } = this.#cellsOf(block)
      for (let cell = 0; cell < lane.length; cell++) mark(lane[cell], startNs[cell], shortestNs[cell])
    }
    return marks
  }

  /** Visits each timed command of the set in a block, once for each lane that it is drawn in. */
  #eachCommand({ first, end }: CommandBlock, visit: (lane: number, startNs: number, durationNs: number) => void): void {
    const columns = ['kind', 'direction', 'queue', 'startNs', 'endNs'] as const
    const { kind, direction, queue, startNs, endNs } = this.#source.load('commands', columns, first, end)
    const rows = this.#set.rowsIn(first)
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i]
      if (!(startNs[row] >= 0)) continue
      const engine = this.#laneOfEngine[queue[row] * maxInks + commandInk(kind[row], direction[row])]
      visit(this.#laneOfQueue[queue[row]], startNs[row], endNs[row] - startNs[row])
      if (engine >= 0) visit(engine, startNs[row], endNs[row] - startNs[row])
    }
  }

  #findCells(block: CommandBlock): Cells {
    const widthNs = cellWidthOf(block)
    const firstCell = Math.floor(block.firstStartNs / widthNs)
    const shortest = Array<Float64Array | null>(this.#laneCount).fill(null)
    this.#eachCommand(block, (lane, startNs, durationNs) => {
      const ofLane = (shortest[lane] ??= new Float64Array(cellsPerBlock + 1).fill(Infinity))
      const cell = Math.floor(startNs / widthNs) - firstCell
      if (durationNs < ofLane[cell]) ofLane[cell] = durationNs
    })
    const found = shortest.reduce((count, ofLane) => count + (ofLane?.filter(Number.isFinite).length ?? 0), 0)
    const cells = new GrowingTable(cellSchema, found)
    shortest.forEach((ofLane, lane) =>
      ofLane?.forEach((shortestNs, cell) => {
        if (shortestNs === Infinity) return
        const row = cells.add()
        cells.columns.lane[row] = lane
        cells.columns.startNs[row] = (firstCell + cell) * widthNs
        cells.columns.shortestNs[row] = shortestNs
      }),
    )
    return cells.view()
  }
}

const engineNumber = ({ owner, ink }: Lane): number => owner * maxInks + ink!

/** A power of two, so that a cell lies within one bucket of any coarser view. */
const cellWidthOf = ({ firstStartNs, lastStartNs }: CommandBlock): number =>
  bucketFor((lastStartNs - firstStartNs) / cellsPerBlock)
