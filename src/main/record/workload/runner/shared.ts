import { maxHeldCommands } from '../../../../core/limits.ts'

/** Places in `Shared.control`. */
export const Slot = {
  /** Taken second, by whoever writes to the stream's file. */
  fileLock: 0,
  /** Taken first, by whoever queries or releases events. */
  eventLock: 1,
  /** The stream's descriptor, or 0 between repetitions. */
  file: 2,
  /** Where the finished part of `records` ends, in bytes, with `CallState` in the low bits. */
  published: 3,
  written: 4,
  /** Where the record of the call in progress starts. */
  openCall: 5,
  commandCount: 6,
  /** How many of a command's five timestamps the devices can give. */
  stampCount: 7,
  repetition: 8,
  /** 1 if a query about a running command would wait for it. */
  queriesBlock: 9,
} as const

export const CallState = {
  /** The last published record is of a call that has not returned. */
  open: 1,
  /** It went to the file like that, so a `return` record must follow. */
  filed: 2,
} as const

/** What the workload's thread and the watchdog both see. Pages that are never touched cost nothing. */
export interface Shared {
  readonly control: Int32Array
  /** Records on their way to the file. */
  readonly records: Uint8Array
  /** By command: its event, or 0 once that is released. */
  readonly events: Float64Array
  /** By command: for some replays, the event of the marker that went before; else 0. */
  readonly startMarkers: Float64Array
  /** By command: the `Status` last written to the stream, plus one; 0 before the first. */
  readonly noted: Uint8Array
}

export const createShared = (): Shared => ({
  control: new Int32Array(new SharedArrayBuffer(64)),
  records: new Uint8Array(new SharedArrayBuffer(4 << 20)),
  events: new Float64Array(new SharedArrayBuffer(maxHeldCommands * 8)),
  startMarkers: new Float64Array(new SharedArrayBuffer(maxHeldCommands * 8)),
  noted: new Uint8Array(new SharedArrayBuffer(maxHeldCommands)),
})

/** Not re-entrant. */
export function locked<Result>({ control }: Shared, lock: number, work: () => Result): Result {
  while (Atomics.compareExchange(control, lock, 0, 1) !== 0) Atomics.wait(control, lock, 1)
  try {
    return work()
  } finally {
    Atomics.store(control, lock, 0)
    Atomics.notify(control, lock, 1)
  }
}
