import { appendFileSync, closeSync, openSync } from 'node:fs'
import { maxHeldCalls, tooMany } from '../../../../core/limits.ts'
import { RecordType, streamMagic, streamVersion } from '../../stream/format.ts'
import { CallField, RecordBuffer, writePublished } from './records.ts'
import { CallState, locked, Slot, type Shared } from './shared.ts'

const { hrtime } = process

/** A crash loses at most the calls of this last stretch; a write for each call would double a small command's cost. */
const maxUnwrittenNs = 1_000_000
const maxUnwrittenHalves = 1 << 16

/**
 * The workload thread's end of the record stream. Records gather in shared memory, so the watchdog can write them out
 * when this thread is stuck. Without a file it notes nothing, which is how the profiler's own effect is measured.
 */
export class Notes extends RecordBuffer {
  /** Whether every call reaches the file before the driver, as blocking ones always do. */
  cautious = false
  private recording = false
  private calls = 0
  private lastWrite = 0
  private readonly shared: Shared

  constructor(shared: Shared) {
    super(shared.records)
    this.shared = shared
  }

  open(path: string): void {
    const file = openSync(path, 'wx')
    appendFileSync(
      file,
      Buffer.concat([Buffer.from(streamMagic), new Uint8Array(Uint32Array.of(streamVersion, process.pid).buffer)]),
    )
    Atomics.store(this.shared.control, Slot.file, file)
    this.recording = true
    this.calls = 0
  }

  close(): void {
    if (!this.recording) return
    this.write()
    this.recording = false
    locked(this.shared, Slot.fileLock, () => closeSync(Atomics.exchange(this.shared.control, Slot.file, 0)))
  }

  write(): void {
    if (!this.recording) return
    const { control } = this.shared
    locked(this.shared, Slot.fileLock, () => {
      writePublished(this.shared)
      control[Slot.published] = control[Slot.written] = this.at = 0
    })
  }

  /** Ends a record that is not a call. */
  publish(): void {
    this.end()
    if (!this.recording) this.at = 0
    Atomics.store(this.shared.control, Slot.published, this.at * 4)
    if (this.at > maxUnwrittenHalves) this.write()
  }

  /** A whole record of one handle or number and then text. */
  describe(type: number, subject: number, text: readonly (string | number)[]): void {
    this.begin(type)
    this.word(subject)
    this.text(text)
    this.publish()
  }

  /** Follow with the call's words, then `enter` and `exit`, or `enterBlocking` and `returned`. Nothing may throw between. */
  call(api: number, thread: number, site: number): void {
    if (++this.calls > maxHeldCalls) throw tooMany(maxHeldCalls, 'host calls')
    this.begin(RecordType.call, api)
    this.halves[this.start + CallField.thread] = thread
    this.at = this.start + CallField.site
    this.pair(site, 0)
  }

  enter(): void {
    if (!this.recording) return
    const { control } = this.shared
    this.end()
    control[Slot.openCall] = this.start * 4
    this.words[(this.start + CallField.enter) >> 1] = hrtime.bigint()
    Atomics.store(control, Slot.published, (this.at * 4) | CallState.open)
    if (this.cautious) locked(this.shared, Slot.fileLock, () => writePublished(this.shared))
  }

  exit(error: number, result: number): void {
    if (!this.recording) return void (this.at = 0)
    const { halves, start } = this
    this.words[(start + CallField.exit) >> 1] = hrtime.bigint()
    halves[start + CallField.error] = error
    halves[start + CallField.result] = result
    halves[start + CallField.result + 1] = Math.floor(result / 2 ** 32)
    const now = halves[start + CallField.exit]
    const filed = Atomics.exchange(this.shared.control, Slot.published, this.at * 4) & CallState.filed
    if (filed)
      this.returned(halves[start + CallField.thread], error, result, 0, this.words[(start + CallField.exit) >> 1])
    if (this.cautious || (now - this.lastWrite) >>> 0 > maxUnwrittenNs || this.at > maxUnwrittenHalves) {
      this.write()
      this.lastWrite = now | 0
    }
  }

  /** Other threads' records may come before this call's `returned`. */
  enterBlocking(): void {
    this.enter()
    this.write()
    this.at = 0
  }

  returned(thread: number, error: number, result: number, pointer = 0, exit = hrtime.bigint()): void {
    this.begin(RecordType.return)
    this.pair(thread, error)
    this.time(exit)
    this.word(result)
    this.word(pointer)
    this.publish()
  }
}
