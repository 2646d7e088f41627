import { appendFileSync } from 'node:fs'
import { Status } from '../../../../core/trace/model.ts'
import { Given } from '../../../../core/trace/stamps.ts'
import { executionStatus, profilingQueued } from '../../opencl/constants.ts'
import { addressOf, loadDriver, type Driver, type Handle } from '../../opencl/driver.ts'
import { RecordType } from '../../stream/format.ts'
import { RecordBuffer, writePublished } from './records.ts'
import { locked, Slot, type Shared } from './shared.ts'

/** In `Shared.noted`: the command's last record is written. */
export const settled = Status.complete + 1
export const failed = 255

const answer = new Int32Array(1)

/** An event that cannot be queried has failed, with the query's error. */
export function statusOf(driver: Driver, event: Handle): number {
  return driver.clGetEventInfo(event, executionStatus, 4, answer, null) || answer[0]
}

/** Replaces a replay's QUEUED, SUBMIT and START by the QUEUED, SUBMIT and END of the marker before it. */
function startAtMarker(driver: Driver, marker: Handle, stamps: BigUint64Array): void {
  const own = new BigUint64Array(3)
  const read = (stamp: number, at: number) =>
    driver.clGetEventProfilingInfo(marker, profilingQueued + stamp, 8, addressOf(own) + at * 8, 0) === 0
  // On an out-of-order queue a very short replay can overtake its marker.
  if ([0, 1, 3].every(read) && own[2] <= stamps[2]) stamps.set(own)
}

/** Lays out a command's `times` record and notes its status. */
export function layOutTimes(out: RecordBuffer, driver: Driver, shared: Shared, command: number, status: number): void {
  const event = shared.events[command]
  out.begin(RecordType.times)
  out.pair(command + 1, 0)
  const statusAt = out.at
  out.at += 2
  // Stamps do not prove success: the GPU runtimes of AMD and Intel give them for failed commands too.
  const stampCount = status === Status.complete ? shared.control[Slot.stampCount] : 0
  const firstStamp = out.at >> 1
  let given = 0
  for (let stamp = 0; stamp < 5; stamp++) {
    const place = out.address + out.at * 4
    if (stamp < stampCount && driver.clGetEventProfilingInfo(event, profilingQueued + stamp, 8, place, 0) === 0) {
      given |= 1 << stamp
      out.at += 2
    } else out.pair(0, 0)
  }
  const marker = shared.startMarkers[command]
  if (marker !== 0 && given & Given.start) startAtMarker(driver, marker, out.words.subarray(firstStamp))
  out.halves[statusAt] = status
  out.halves[statusAt + 1] = given
  out.end()
  shared.noted[command] = status < 0 ? failed : status + 1
}

export const isOver = (noted: number): boolean => noted === settled || noted === failed

const batch = 256
const scratch = new RecordBuffer(new Uint8Array(batch * 64))

/**
 * Writes the state of commands that the host has not waited for, from `from` towards `end`, until `patience` of them
 * have proved unfinished. Returns where it stopped. The lock is let go between batches, so the workload never waits long.
 */
export function sweep(shared: Shared, from: number, end: number, patience: number): number {
  const { control, events, noted } = shared
  // The query would hold the lock, and with it the workload's own waits and its stop.
  if (control[Slot.queriesBlock]) return from
  let command = from
  const sweepBatch = (): boolean => {
    const last = control[Slot.file] === 0 ? 0 : Math.min(end, command + batch, Atomics.load(control, Slot.commandCount))
    if (command >= last) return false
    for (scratch.at = 0; command < last; command++) {
      if (events[command] === 0 || isOver(noted[command])) continue
      const status = statusOf(loadDriver(), events[command])
      if (status > Status.complete) patience--
      if (status < 0 || noted[command] !== status + 1) layOutTimes(scratch, loadDriver(), shared, command, status)
    }
    if (scratch.at > 0) {
      locked(shared, Slot.fileLock, () => {
        writePublished(shared)
        appendFileSync(control[Slot.file], scratch.bytes.subarray(0, scratch.at * 4))
      })
    }
    return patience > 0
  }
  while (locked(shared, Slot.eventLock, sweepBatch));
  return command
}

/** Saves all that is known, when the repetition is about to be cut off. */
export function saveEverything(shared: Shared): void {
  locked(shared, Slot.fileLock, () => writePublished(shared))
  sweep(shared, 0, Atomics.load(shared.control, Slot.commandCount), Infinity)
}
