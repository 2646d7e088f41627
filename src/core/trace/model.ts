import type { Table } from '../columns/table.ts'
import type { TraceHeader } from './header.ts'

// A trace is one repetition of a run. Every `...Ns` value is a whole number of nanoseconds on the trace's one time
// axis, which starts at zero, or NaN when unknown. An index column holds `none` where it points at nothing.
// These numbers are stored in libraries and files: add to them, and never renumber.

export const none = -1

export const kindNames = [
  'kernel',
  'write',
  'read',
  'copy',
  'fill',
  'map',
  'unmap',
  'migrate',
  'marker',
  'barrier',
  'other',
] as const
export type KindName = (typeof kindNames)[number]
export const Kind = Object.fromEntries(kindNames.map((name, kind) => [name, kind])) as Record<KindName, number>

export const isTransfer = (kind: number): boolean => kind >= Kind.write && kind <= Kind.migrate
/** Kernels and transfers. Markers, barriers and others never count as work. */
export const isWork = (kind: number): boolean => kind <= Kind.migrate
/** These move the bytes that they name. A map or a migration may move none. */
export const movesBytes = (kind: number): boolean => kind === Kind.write || kind === Kind.read || kind === Kind.copy
export const isFence = (kind: number): boolean => kind === Kind.marker || kind === Kind.barrier

export const Direction = { none: 0, toDevice: 1, fromDevice: 2, withinDevice: 3 } as const

export const CommandFlag = {
  blocking: 1,
  pinned: 2,
  pageable: 4,
  /** A kernel launched with a global offset. */
  offsetLaunch: 8,
  /** The program asked for the command's event. */
  eventTaken: 16,
  /** The program has not released that event. */
  eventHeld: 32,
  /** Its wait list has an event that the program had already released. */
  waitsForReleased: 64,
  /** The recorder took no event for it, to spare the program the cost. Its status is known only from later waits. */
  skipped: 128,
} as const

/** Why a command is untimed. `startNs` and `endNs` are NaN unless it is `timed`. */
export const Timing = {
  timed: 0,
  unfinished: 1,
  failed: 2,
  unprofiled: 3,
  zero: 4,
  inverted: 5,
  absurd: 6,
  /** It finished, and has no times only because of `CommandFlag.skipped`. That is nobody's fault. */
  skipped: 7,
  placeholder: 8,
} as const

/** OpenCL's execution status as last seen; negative values are error codes. */
export const Status = { complete: 0, running: 1, submitted: 2, queued: 3, unseen: 4 } as const

/** An OpenCL status or error code as its column holds it. */
export const storedCode = (code: number): number => Math.min(Math.max(code, -(2 ** 15)), Status.unseen)

/** A command's index, or `~index` of a user event. */
export type EventRef = number

/** In enqueue order within each process. A command's index is its id. */
export const commandSchema = {
  kind: 'u8',
  direction: 'u8',
  flags: 'u8',
  timing: 'u8',
  status: 'i16',
  queue: 'u32',
  /** String: a kernel's own name, else the API function's. */
  name: 'u32',
  /** NaN when unknown or not a transfer. */
  bytes: 'f64',
  /** The call that enqueued it. */
  call: 'i32',
  queuedNs: 'f64',
  submitNs: 'f64',
  startNs: 'f64',
  endNs: 'f64',
  /** Where its rows of `waits` and `accesses` end; see `firstOf`. */
  waitsEnd: 'u32',
  accessesEnd: 'u32',
  /** A kernel's place in `launches` (see `readLaunch`); the map that an unmap ends, or whose pointer a transfer uses. */
  detail: 'i32',
  /** In `regionSets`: the NVTX ranges that were open on its thread. */
  regionSet: 'u32',
} as const

export const stampNames = ['queued', 'submit', 'start', 'end', 'complete', 'hostEnter', 'hostExit'] as const
export type StampName = (typeof stampNames)[number]

/** One row per command: the driver's and the host clock's own values, digit for digit. */
const rawSchema = {
  /** Bit i is set when the value `stampNames[i]` was given. */
  given: 'u8',
  queued: 'u64',
  submit: 'u64',
  start: 'u64',
  end: 'u64',
  complete: 'u64',
  hostEnter: 'u64',
  hostExit: 'u64',
} as const

/** What a host call does, and so what its `target` is. */
export const Role = {
  other: 0,
  /** The command; `none` if the driver refused it. */
  enqueue: 1,
  /** The queue. `clReleaseCommandQueue` is a flush too. */
  flush: 2,
  /** The queue. */
  finish: 3,
  /** A place in `eventLists`, which holds a count and then that many `EventRef`s. */
  wait: 4,
  /** The `EventRef` whose status was polled and found unfinished. */
  poll: 5,
  /** The `EventRef` that a poll found finished. */
  pollFinished: 6,
  /** The kernel object. */
  setArgument: 7,
  /** The user event's `EventRef`. */
  setUserEvent: 8,
  /** The `EventRef` on which a callback is registered. */
  setCallback: 9,
  /** The `EventRef` whose CL_COMPLETE callback runs. The callback's own calls follow, nested in this one's time. */
  callback: 10,
  /** Building, compiling or linking a program. Its place in the header's `builds`, if the run has those. */
  build: 11,
  /** Creating a context, queue, memory object, kernel or event. */
  create: 12,
  /** Retaining anything, or releasing anything but a queue. */
  release: 13,
  /** The memory: `clSVMFree`, which does not wait for its users. */
  free: 14,
  /** No call of the program's: the recorder held the thread, to collect timestamps before a wait returned. */
  recorder: 15,
  /** The memory whose destructor callback runs: no command uses it any more. */
  destroyed: 16,
} as const

/** Host calls. Those of one thread are in order of entry. */
const callSchema = {
  role: 'u8',
  /** The OpenCL error code that it returned. */
  status: 'i16',
  /** String. */
  name: 'u32',
  thread: 'u32',
  enterNs: 'f64',
  /** NaN if it never returned. */
  exitNs: 'f64',
  target: 'i32',
  site: 'i32',
} as const

export const Access = {
  read: 1,
  write: 2,
  /** The write is a guess: a kernel argument that is not const. */
  guessed: 4,
  /** A kernel touches some unknown part of the range. */
  somewhere: 8,
  /** With `read` and `write`: what the host may do from this map until its unmap. */
  map: 16,
  /** Has the range, `read` and `write` of the map that it ends. */
  unmap: 32,
} as const

/** What commands read and write. The host side of a read or write is an access to a memory of type `host`. */
const accessSchema = {
  mode: 'u8',
  /** The object that the program named, perhaps a sub-buffer. */
  memory: 'u32',
  /** Bytes `[begin, end)` of that memory's root. Host memory is counted in addresses. */
  begin: 'f64',
  end: 'f64',
  /** Row of `strides` when only a rectangle of the range, starting at `begin`, is touched. */
  stride: 'i32',
} as const

const strideSchema = { rowBytes: 'f64', rows: 'f64', slices: 'f64', rowPitch: 'f64', slicePitch: 'f64' } as const

/** `host` is one process's whole address space. */
export const MemoryType = { buffer: 0, image: 1, pipe: 2, svm: 3, host: 4 } as const

/** A USM allocation has the type `svm`, and one of these among its flags. */
export const UsmKind = { host: 1 << 28, device: 1 << 29, shared: 1 << 30 } as const
export const isUsm = (flags: number): boolean => (flags & (UsmKind.host | UsmKind.device | UsmKind.shared)) !== 0

/** Identified by creation, never by handle. */
const memorySchema = {
  type: 'u8',
  /** String; empty when the program gave none. See `memoryName`. */
  name: 'u32',
  /** The memory that owns the bytes: itself, the parent of a sub-buffer or image, or the SVM that it was made over. */
  root: 'u32',
  /** Within the root. */
  offset: 'f64',
  size: 'f64',
  /** `cl_mem_flags`, `cl_svm_mem_flags` or a `UsmKind`. */
  flags: 'u32',
  /** The address of CL_MEM_USE_HOST_PTR or SVM memory; 0 for any other, and for what is not a root. */
  hostAddress: 'f64',
  createdBy: 'i32',
  /** For one that was made in a pause: 1 more than the number of calls before that. Otherwise 0. */
  createdInPause: 'u32',
  /** 1 more than the number of calls up to and including its last release; 0 while the program holds it. */
  releasedAfter: 'u32',
} as const

const userEventSchema = {
  /** `none` for an event that an unrecorded call made, of which nothing is known. */
  createdBy: 'i32',
  setBy: 'i32',
  status: 'i16',
  /** 1 if the program has not released it. */
  held: 'u8',
} as const

/** The commands that replay a command buffer, in order. Each has the accesses of all that it runs, in their order. */
const replaySchema = {
  command: 'u32',
  /** Rows of `recorded`, which the replays of one buffer share. */
  firstRecorded: 'u32',
  endRecorded: 'u32',
  /** 1 if its QUEUED and SUBMIT are those of a marker that the recorder put before it, and its START that one's END. */
  startsAtMarker: 'u8',
} as const

/** The commands in command buffers. Columns mean what those of `commands` do; see `contentsOf`. */
const recordedSchema = {
  /** Counts from 0 in each buffer. */
  place: 'u32',
  kind: 'u8',
  direction: 'u8',
  flags: 'u8',
  name: 'u32',
  bytes: 'f64',
  /** The call that recorded it. */
  call: 'i32',
  launch: 'i32',
  /** Where its rows of `recordedWaits` end. */
  waitsEnd: 'u32',
  /** Where its accesses end among those of a replay. */
  accessesEnd: 'u32',
} as const

/** NVTX ranges and marks, in the order in which they ended. See regions.ts. */
const rangeSchema = {
  /** String. */
  name: 'u32',
  thread: 'u32',
  /** 1 for a mark, which has no length. */
  mark: 'u8',
  startNs: 'f64',
  /** NaN if it never ended. */
  endNs: 'f64',
  /** Its commands are those of its thread among these. */
  firstCommand: 'u32',
  endCommand: 'u32',
  commandCount: 'u32',
} as const

export const tableSchemas = {
  commands: commandSchema,
  raw: rawSchema,
  waits: { event: 'i32' },
  accesses: accessSchema,
  strides: strideSchema,
  launches: { word: 'u32' },
  calls: callSchema,
  eventLists: { value: 'i32' },
  memories: memorySchema,
  userEvents: userEventSchema,
  /** Kernel objects. */
  kernels: { signature: 'u32' },
  ranges: rangeSchema,
  replays: replaySchema,
  recorded: recordedSchema,
  /** Sync points, as the places of their commands. */
  recordedWaits: { place: 'u32' },
} as const

export type TableName = keyof typeof tableSchemas
export type TraceTables = { readonly [Name in TableName]: Table<(typeof tableSchemas)[Name]> }

export type Trace = TraceHeader & TraceTables
