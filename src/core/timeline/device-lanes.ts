import { ActivitySweep, anyTransfer, queueEndsOf, State, type StateSink } from '../analysis/figures/activity.ts'
import { commandBlocks, type CommandBlock } from '../analysis/figures/command-blocks.ts'
import { inOrderOfStart, type IntervalSink, type Intervals } from '../columns/time-order.ts'
import type { RunReader } from '../run-reader.ts'
import type { TraceHeader } from '../trace/header.ts'
import { deviceLabel } from '../trace/names.ts'
import { inOrderOfRank } from '../trace/ranks.ts'
import type { TraceSource } from '../trace/source.ts'
import { formatCount, plural } from '../units.ts'
import { LaneWriter, type IndexWriter } from './index/index-writer.ts'
import type { TrackWriter } from './index/track-writer.ts'
import type { Labels } from './labels.ts'
import { queuesWithLanes } from './lane-owners.ts'
import {
  inkNames,
  inkOf,
  laneKey,
  sharedLaneKey,
  stateTitles,
  tagOf,
  type Lane,
  type LaneGroup,
  type Track,
} from './model.ts'
import { inkTitles, markerInk } from './palette.ts'

const oneRow = (track: Track) => ({ rows: [track], union: track })

/** A position in `inkNames.state`. What only seems to overlap, on an in-order queue, is compute. */
function stateInk(state: number): number {
  if (state & State.overlap) return 0
  return state & anyTransfer && !(state & State.compute) ? 2 : 1
}

/** Joins neighbouring states of one ink into the slices of a device's overlap strip. */
class OverlapStrip implements StateSink {
  readonly #writer: TrackWriter
  readonly #tags: readonly number[]
  #startNs = 0
  #endNs = 0
  #ink = -1

  constructor(writer: TrackWriter, labels: Labels) {
    this.#writer = writer
    this.#tags = stateTitles.map((title, ink) => tagOf(labels.intern(title), ink))
  }

  add(fromNs: number, toNs: number, state: number): void {
    const ink = stateInk(state)
    if (ink !== this.#ink || fromNs > this.#endNs) {
      this.flush()
      this.#startNs = fromNs
      this.#ink = ink
    }
    this.#endNs = toNs
  }

  flush(): TrackWriter {
    if (this.#ink >= 0) this.#writer.add(this.#startNs, this.#endNs, 0, this.#tags[this.#ink])
    this.#ink = -1
    return this.#writer
  }
}

/** One device's overlap strip and engine lanes. The ink of a kernel or a transfer is also the number of its engine. */
class DeviceWriter {
  readonly #index: IndexWriter
  readonly #strip: OverlapStrip
  readonly #sweep: ActivitySweep
  readonly #engines: (TrackWriter | null)[] = [null, null, null, null]

  constructor(index: IndexWriter, labels: Labels, queueEnds: Float64Array) {
    this.#index = index
    this.#strip = new OverlapStrip(index.open(), labels)
    this.#sweep = new ActivitySweep(queueEnds, this.#strip)
  }

  add(startNs: number, endNs: number, id: number, tag: number, queue: number): void {
    this.#sweep.add(startNs, endNs, inkOf(tag), queue)
    ;(this.#engines[inkOf(tag)] ??= this.#index.open('commands')).add(startNs, endNs, id, tag)
  }

  finish(owner: number): Lane[] {
    this.#sweep.advance(Infinity)
    const strip = oneRow(this.#index.close(this.#strip.flush()))
    const engines = this.#engines.flatMap((writer, ink): Lane[] => {
      if (!writer) return []
      const [key, name] = [`${laneKey('engine', owner)} ${ink}`, inkTitles[inkNames.command[ink]]]
      return [{ key, name, note: '', type: 'engine', owner, ink, ...oneRow(this.#index.close(writer)) }]
    })
    return [{ key: laneKey('overlap', owner), name: 'Overlap', note: '', type: 'overlap', owner, ...strip }, ...engines]
  }
}

/** The lanes of queues. They are numbered as the queues are, and the shared lanes of the devices come after those. */
class QueueLanes {
  readonly #header: TraceHeader
  readonly #index: IndexWriter
  readonly #laneOf: Uint32Array
  readonly #writers: (LaneWriter | null)[]
  /** By queue. */
  readonly timed: Uint32Array
  readonly untimed: Uint32Array

  constructor(source: TraceSource, index: IndexWriter) {
    const { queues, devices } = (this.#header = source.header)
    const hasLane = queuesWithLanes(source)
    this.#index = index
    this.#laneOf = Uint32Array.from(queues, ({ device }, queue) => (hasLane[queue] ? queue : queues.length + device))
    this.#writers = Array<LaneWriter | null>(queues.length + devices.length).fill(null)
    this.timed = new Uint32Array(queues.length)
    this.untimed = new Uint32Array(queues.length)
  }

  add(startNs: number, endNs: number, id: number, tag: number, queue: number): void {
    this.timed[queue]++
    this.#writerOf(this.#laneOf[queue]).add(startNs, endNs, id, tag)
  }

  finish(): LaneGroup[] {
    const { queues, devices } = this.#header
    const used = [...queues.keys()].filter((queue) => this.timed[queue] + this.untimed[queue] > 0)
    const byDevice = Map.groupBy(used, (queue) => queues[queue].device)
    return inOrderOfRank(devices).map((device) => {
      const own = byDevice.get(device) ?? []
      const lanes = [...Map.groupBy(own, (queue) => this.#laneOf[queue])].sort(([a], [b]) => a - b)
      return {
        key: `queues ${device}`,
        type: 'queues',
        name: devices.length > 1 ? `Queues of ${deviceLabel(this.#header, device)}` : 'Queues',
        note: own.length > 4 ? plural(own.length, 'queue') : '',
        lanes: lanes.map(([lane, members]) => this.#finishLane(lane, members)),
      }
    })
  }

  #writerOf(lane: number): LaneWriter {
    return (this.#writers[lane] ??= new LaneWriter(this.#index, 'commands'))
  }

  #finishLane(lane: number, members: readonly number[]): Lane {
    const { queues } = this.#header
    const untimed = members.reduce((sum, queue) => sum + this.untimed[queue], 0)
    const notes = [
      queues[lane]?.order === 'out-of-order' && 'out of order',
      untimed && `${formatCount(untimed)} untimed`,
    ]
    const common = { type: 'queue', note: notes.filter(Boolean).join(', '), ...this.#writerOf(lane).finish() } as const
    if (lane < queues.length) return { ...common, key: laneKey('queue', lane), name: queues[lane].name, owner: lane }
    const owner = lane - queues.length
    return {
      ...common,
      key: sharedLaneKey('queue', owner),
      name: plural(members.length, 'queue'),
      owner,
      shared: true,
    }
  }
}

const columns = ['kind', 'direction', 'queue', 'name', 'bytes', 'startNs', 'endNs'] as const

/** Every device's overlap strip and engines, and then every device's queues, from one pass over the commands. */
export function deviceGroups({ source, remember }: RunReader, index: IndexWriter, labels: Labels): LaneGroup[] {
  const { header } = source
  const deviceOf = Uint32Array.from(header.queues, ({ device }) => device)
  const queueEnds = queueEndsOf(header)
  const devices = header.devices.map((): DeviceWriter | null => null)
  const queues = new QueueLanes(source, index)
  const counted = new Set<CommandBlock>()

  const read = (block: CommandBlock, sink: IntervalSink) => {
    const rows = source.load('commands', columns, block.first, block.end)
    const { queue, startNs, endNs, first, length } = rows
    const isNew = !counted.has(block)
    counted.add(block)
    for (let row = 0; row < length; row++) {
      if (startNs[row] >= 0) sink.add(startNs[row], endNs[row], first + row, queue[row], labels.tagOfCommand(rows, row))
      else if (isNew) queues.untimed[queue[row]]++
    }
  }
  const visit = ({ startNs, endNs, id, owner, tag }: Intervals, order: Uint32Array) => {
    for (let i = 0; i < order.length; i++) {
      const row = order[i]
      queues.add(startNs[row], endNs[row], id[row], tag[row], owner[row])
      // Where kernels cannot be told from transfers, all have this ink: there is nothing true to put in a device's lanes.
      if (inkOf(tag[row]) === markerInk) continue
      const device = (devices[deviceOf[owner[row]]] ??= new DeviceWriter(index, labels, queueEnds))
      device.add(startNs[row], endNs[row], id[row], tag[row], owner[row])
    }
  }
  inOrderOfStart(commandBlocks(source, remember), read, visit)

  const groups = inOrderOfRank(header.devices).flatMap((device): LaneGroup[] => {
    const writer = devices[device]
    if (!writer) return []
    const note =
      source.lengths.calls > 0 && !header.devices[device].clock.joined ? 'clock not joined to the host’s' : ''
    return [
      {
        key: `device ${device}`,
        type: 'device',
        name: deviceLabel(header, device),
        note,
        lanes: writer.finish(device),
      },
    ]
  })
  return [...groups, ...queues.finish()]
}
