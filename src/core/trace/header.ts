import type { Numbered } from './command-ids.ts'

// A trace's header: all that is not a column. `model.ts` has the columns, and the rules on times and indices.

export interface DeviceInfo {
  /** Tells two cards of one name apart, and is the same in every process. */
  readonly id: string
  readonly name: string
  readonly type: 'gpu' | 'cpu' | 'accelerator' | 'unknown'
  readonly vendor?: string
  readonly platform?: string
  readonly driver?: string
  readonly version?: string
  /** Host and device share memory, so a map need not move data. */
  readonly unifiedMemory?: boolean
  /** Only in a run of several hosts. */
  readonly host?: string
  /** Each rank has an entry of its own for a device, and so its own figures, also where ranks share the device. */
  readonly rank?: number
  readonly computeUnits?: number
  readonly memoryBytes?: number
}

export interface Clock {
  /** Whether host calls pinned the device's clock to the host's. If not, its place on the axis is arbitrary. */
  readonly joined: boolean
  /** Fitted host nanoseconds per device tick. */
  readonly rate: number
  /** The rate was certainly over 1% off, so the device's times are multiplied by it. */
  readonly rescaled: boolean
  /** How far a host time and one of this device's times may be off against each other. */
  readonly errorNs: number
  /** The driver's stamps are constants or a counter, so the device's commands are all untimed. */
  readonly placeholders?: boolean
  /** Its stamps have 32 bits and wrapped. */
  readonly wraps?: boolean
  /** START and END come from another clock than QUEUED, and were moved by this much to agree with the host's waits. */
  readonly shiftNs?: number
  /** No fit agrees with the host: a command ends this long after a wait for it has returned. */
  readonly lateNs?: number
}

/** How to judge one device's raw stamps, and turn them into ticks. */
export interface StampRules {
  /** The stamp that is tick 0, in decimal. */
  readonly origin: string
  /** The source has put the stamps on the host's clock, where zero is a time like any other. */
  readonly sharedClock: boolean
  /** Only for a clock that wraps at 32 bits: the host clock's own value at the origin, in decimal. */
  readonly hostAtOrigin?: string
  readonly placeholder?: boolean
  /** A command that lies outside these is `Timing.absurd`. */
  readonly fromTicks?: number
  readonly toTicks?: number
}

/** START and END on the axis are `round(ticks * scale) + offset`. QUEUED and SUBMIT take `queuedOffset`. */
export interface DeviceAxis {
  readonly rules: StampRules
  readonly scale: number
  readonly offset: number
  readonly queuedOffset: number
}

/** A call's time on the axis is `round(time * hostScale) + hostOffset`. */
export interface Axis {
  readonly devices: readonly DeviceAxis[]
  readonly hostScale: number
  readonly hostOffset: number
}

export interface Device extends DeviceInfo {
  readonly clock: Clock
}

export interface Queue {
  readonly name: string
  readonly device: number
  readonly process: number
  readonly order: 'in-order' | 'out-of-order' | 'unknown'
}

export interface Thread {
  readonly name: string
  readonly process: number
}

export interface Process {
  readonly pid: number
  readonly name: string
  readonly host?: string
  /** Only in a job of several ranks. A rank's child processes have its rank too. */
  readonly rank?: number
  readonly rankCount?: number
  /** The pid of the process that it is a fork of, if that had used OpenCL by then. */
  readonly forkedFrom?: number
  /** Of the process itself. They lie outside the axis, which holds only the time from the first call to the last. */
  readonly startNs?: number
  readonly endNs?: number
}

/** Holds the commands `[firstCommand, endCommand)`, enqueued while it was open. Many may share a name. */
export interface Region {
  readonly name: string
  readonly measured: boolean
  readonly thread: number
  readonly startNs: number
  readonly endNs: number
  readonly firstCommand: number
  readonly endCommand: number
  /**
   * It stands for this many NVTX ranges and reaches from the first to the last. Of the commands in between, it holds
   * those whose `regionSet` has its name.
   */
  readonly rangeCount?: number
  /** How long those ranges were open, summed over the threads, and how many commands they hold. */
  readonly rangesNs?: number
  readonly commandCount?: number
}

/** A place in the program. */
export interface Place {
  readonly file?: string
  readonly line?: number
  readonly function?: string
  /** An executable or library, and the return address in it, in hexadecimal. */
  readonly module?: string
  readonly offset?: string
}

export interface Frame extends Place {
  /** It is the user's code, not a library's. */
  readonly own?: boolean
  /** A few lines of the user's file around it, as they were when the program ran. */
  readonly source?: { readonly firstLine: number; readonly lines: readonly string[] }
}

/** Where the program made a call: the first frame of its stack that is the user's. See `placeIds`. */
export interface Site extends Place {
  /** Indices in `frames`, innermost first, and the one of them that gives this place. */
  readonly stack?: readonly number[]
  readonly frame?: number
}

export interface Parameter {
  readonly name: string
  readonly type: string
  readonly space: 'global' | 'constant' | 'local' | 'private'
  readonly access: 'read' | 'write' | 'read-write' | 'unknown'
  readonly volatile?: boolean
}

export interface Signature {
  readonly name: string
  /** Empty when the driver gave no argument info. */
  readonly parameters: readonly Parameter[]
}

/** What the driver tells of a kernel on one device. */
export interface KernelLimits {
  readonly kernel: string
  /** The device's `id`. */
  readonly device: string
  readonly maxWorkGroupSize: number
  readonly preferredMultiple: number
  /** Without the local memory that is passed as arguments. */
  readonly localBytes: number
  readonly privateBytes: number
}

/** One program built in one way. Calls that build the same code with the same options and outcome share it. */
export interface Build {
  /** A hash of the source, binary or IL; empty if unknown. */
  readonly code: string
  readonly options: string
  readonly kernels: readonly string[]
  /** The compiler's log, if the build failed. */
  readonly log?: string
}

/** What the source recorded. A rule stays silent without the data that it needs. */
export interface Coverage {
  /** Kernels can be told from transfers. */
  readonly kinds: boolean
  readonly waitLists: boolean
  readonly buffers: boolean
  /** Flushes, waits and polls, not only enqueues. */
  readonly synchronization: boolean
  /** Retains and releases of events. */
  readonly eventLifetimes: boolean
  /** `releasedAfter` of memories. Runs that were stored by version 1 lack it. */
  readonly memoryLifetimes?: boolean
  /** No call that might order or touch anything went unrecorded. */
  readonly everyCall: boolean
}

/**
 * A time in which one process ran unrecorded. It may have waited for, flushed, unmapped or released anything from before.
 * A pause that holds the start or the end of the process has no length, since the axis leaves it out.
 */
export interface Pause {
  readonly process: number
  readonly startNs: number
  readonly endNs: number
  /** The process's commands and calls from these rows on came after it. */
  readonly nextCommand: number
  readonly nextCall: number
  /** False if the recording ended in it. */
  readonly resumed: boolean
}

export const objectTypes = [
  'context',
  'queue',
  'program',
  'kernel',
  'sampler',
  'event',
  'memory object',
  'allocation',
  'command buffer',
  'semaphore',
] as const
/** An `allocation` is of SVM or USM. */
export type ObjectType = (typeof objectTypes)[number]

/** The calls of one function from one site that named an object after the program's last release of it. */
export interface LateUse {
  readonly object: ObjectType
  /** The first of them, and that release if it is known. */
  readonly call: number
  readonly release?: number
  readonly releasesAgain: boolean
  readonly count: number
}

/** What recording added to the program's own calls. Each is an estimate. */
export interface RecordingCosts {
  /** To every call. */
  readonly callNs: number
  /** To an enqueue for which the recorder took a profiled event, where the program asked for none. */
  readonly eventNs?: number
  /** To an enqueue whose event the program took itself, on a queue where it had not asked for profiling. */
  readonly profilingNs?: number
}

/** The small part of a trace: plain JSON. */
export interface TraceHeader extends Numbered {
  /** String 0 is empty. */
  readonly strings: readonly string[]
  readonly devices: readonly Device[]
  readonly queues: readonly Queue[]
  readonly threads: readonly Thread[]
  readonly processes: readonly Process[]
  readonly regions: readonly Region[]
  /** Names of regions that were open together, as strings, the outermost first. Set 0 is empty. */
  readonly regionSets?: readonly (readonly number[])[]
  readonly sites: readonly Site[]
  readonly frames?: readonly Frame[]
  readonly signatures: readonly Signature[]
  readonly kernelLimits?: readonly KernelLimits[]
  readonly builds?: readonly Build[]
  readonly has: Coverage
  /** In order of `nextCall`. */
  readonly pauses?: readonly Pause[]
  readonly lateUses?: readonly LateUse[]
  readonly costs?: RecordingCosts
  /** Sentences for the user: what the source lacks, or what was skipped. */
  readonly notes: readonly string[]
  /** The end of the axis: the last thing recorded, or the moment the recording was stopped. */
  readonly endNs: number
  /** Present while the columns hold times as the clocks gave them. `onAxis` applies it. */
  readonly axis?: Axis
}
