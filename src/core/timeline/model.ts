import type { Curve } from '../run/memory.ts'
import type { Numbered } from '../trace/command-ids.ts'

// Everything here survives structured cloning, so it can pass from a worker to the window.

export interface TimeRange {
  readonly startNs: number
  readonly endNs: number
}

/** What a lane's slices are, and so what their ids index: `commands`, `calls` or `regions`. States have no id. */
export type Subject = 'command' | 'call' | 'region' | 'state'

/** The colours of each subject's slices. A slice's `ink` is a position in its subject's list. */
export const inkNames = {
  command: ['compute', 'toDevice', 'fromDevice', 'withinDevice', 'marker'],
  call: ['blocked', 'enqueue', 'call', 'build'],
  region: ['region'],
  state: ['both', 'compute', 'transfer'],
} as const
export type InkName = (typeof inkNames)[Subject][number]
export const maxInks = 5

/** By position in `inkNames.state`. */
export const stateTitles = ['Compute and transfer', 'Compute only', 'Transfer only']

/** A row of slices that never overlap each other: the unit that is indexed and queried. */
export type Track = number

/** A time at which a lane may be empty only because its commands were not timed, or the recording was paused. */
export interface Unmeasured extends TimeRange {
  readonly why: 'not timed' | 'paused'
}

export interface Lane {
  /** The same from one snapshot or repetition of a run to the next. */
  readonly key: string
  readonly name: string
  /** Such as "out of order" or "3 untimed". */
  readonly note: string
  readonly type: 'overlap' | 'engine' | 'memory' | 'queue' | 'regions' | 'thread'
  /** Index of the device (overlap, engine, memory), queue or thread. See `shared`. */
  readonly owner: number
  /** It holds all the queues of the device `owner`, or all the threads, that have no lane of their own. */
  readonly shared?: true
  /** The one ink of an engine lane. */
  readonly ink?: number
  /** Slices that run together are packed into several rows. */
  readonly rows: readonly Track[]
  /** All rows as one, for a collapsed lane. */
  readonly union: Track
  /** A memory lane has this curve, which lasts until `endNs`, and no tracks. */
  readonly memory?: { readonly curve: Curve; readonly peakBytes: number; readonly endNs: number }
  readonly unmeasured?: readonly Unmeasured[]
}

export const subjectOf = {
  overlap: 'state',
  engine: 'command',
  memory: 'state',
  queue: 'command',
  regions: 'region',
  thread: 'call',
} as const satisfies Record<Lane['type'], Subject>

export interface LaneGroup {
  readonly key: string
  readonly type: 'device' | 'queues' | 'host'
  readonly name: string
  readonly note: string
  readonly lanes: readonly Lane[]
}

/** All that is needed to lay a timeline out. Plain JSON. */
export interface TimelineInfo extends Numbered {
  readonly groups: readonly LaneGroup[]
  /** The axis runs from zero to here. */
  readonly endNs: number
  /** What is shown first; see `fittedScope`. */
  readonly focus: TimeRange
  /** Set when only this part is wanted; see `Timeline.within`. */
  readonly range?: TimeRange
  /** Set when detail was left out to save space: dense tracks are known to this resolution only. */
  readonly summarizedNs?: number
}

export interface FrameRequest extends TimeRange {
  readonly tracks: readonly Track[]
  /** A power of two; see `bucketFor`. */
  readonly bucketNs: number
  /** Asks for each bucket's `detail` too. */
  readonly detailed?: boolean
}

/** The slices that last a bucket or longer, in order. */
export interface Bars {
  readonly startNs: Float64Array
  readonly endNs: Float64Array
  readonly id: Uint32Array
  /** A label and an ink; see `labelOf` and `inkOf`. */
  readonly tag: Uint32Array
}

export const fullBucket = 255

/** An outlier lasts several times as long as the slices around it. */
export const Starts = { nothing: 0, slices: 1, outlier: 2 } as const

/** All shorter slices, summed by bucket: just enough to paint, since a frame's bytes are most of its cost. */
export interface Buckets {
  /** By ink: how much of each bucket they fill, up to `fullBucket`; 0 only for none. Null for an ink that never occurs. */
  readonly busy: readonly (Uint8Array | null)[]
  /** One of `Starts`. */
  readonly starts: Uint8Array
  readonly detail?: BucketDetail
}

export interface BucketDetail {
  /** At `bucket * maxInks + ink`. */
  readonly busyNs: Float64Array
  /** How many start in the bucket. The next three describe the longest of those. */
  readonly count: Uint32Array
  readonly longestNs: Float64Array
  readonly id: Uint32Array
  readonly tag: Uint32Array
}

export interface TrackFrame {
  readonly track: Track
  /** Where the first bucket starts. */
  readonly startNs: number
  readonly bucketNs: number
  readonly bars: Bars
  readonly buckets: Buckets | null
  /** With an emphasis, on tracks of commands: 1 for each bar and bucket that holds an emphasized command. */
  readonly emphasized?: { readonly bars: Uint8Array; readonly buckets: Uint8Array }
}

export interface Frame extends TimeRange {
  readonly bucketNs: number
  readonly tracks: readonly TrackFrame[]
  /** The labels that its tags use. */
  readonly labels: Readonly<Record<number, string>>
}

export const tagOf = (label: number, ink: number): number => label * 16 + ink
export const labelOf = (tag: number): number => tag >>> 4
export const inkOf = (tag: number): number => tag & 7
/** A bit of a tag: the slice began under an earlier one of its track, and only the rest of it is there. */
export const cutBit = 8

/** One or two pixels. Powers of two keep a bucket's contents the same while the view pans. */
export const bucketFor = (nsPerPixel: number): number => 2 ** Math.max(0, Math.ceil(Math.log2(nsPerPixel)))

/** One command, call or region, and where it is drawn. */
export interface Slice extends TimeRange {
  /** The lane's key. */
  readonly lane: string
  readonly id: number
  readonly label: string
}

/** Asks for the slice of a lane that ends next after, or last before, this end and id. */
export interface StepRequest {
  readonly lane: string
  readonly endNs: number
  readonly id: number
  readonly direction: 1 | -1
}

/** What lights up with a selected command. Untimed commands have no place, and are left out. */
export interface Links {
  readonly command: number
  readonly slice: Slice | null
  readonly call: Slice | null
  /** What it waited for, the last to end first; what waited for it, the first to start first. */
  readonly before: readonly Slice[]
  readonly after: readonly Slice[]
  /** The other users of its buffers that were enqueued nearest to it. */
  readonly sharers: readonly Slice[]
}

/** Where a chart gets its data: a worker behind the window, or an index inside a report. */
export interface TimelineSource {
  frame(request: FrameRequest): Promise<Frame>
  step(request: StepRequest): Promise<Slice | null>
}

export const laneKey = (type: Lane['type'], owner: number): string => `${type} ${owner}`

export const sharedLaneKey = (type: Lane['type'], owner: number): string => `${type} others ${owner}`

export const lanesOf = (info: TimelineInfo): Lane[] => info.groups.flatMap((group) => group.lanes)

export const laneTypeOf = (key: string) => key.split(' ')[0] as Lane['type']

export const isCommand = ({ lane }: Slice): boolean => subjectOf[laneTypeOf(lane)] === 'command'
