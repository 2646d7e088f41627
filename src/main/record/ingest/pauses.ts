import type { Pause } from '../../../core/trace/header.ts'
import { Access, none } from '../../../core/trace/model.ts'
import { RecordingState, type ApiName } from '../stream/format.ts'
import type { RecordCursor } from '../stream/record.ts'
import type { ProcessObjects } from './objects.ts'

type Effect = (record: RecordCursor, objects: ProcessObjects) => void

/** A transfer after the pause may use the pointer, and is then pinned. No command stands for the map. */
function noteMap({ memories }: ProcessObjects, memory: number, address: number, bytes: number): void {
  const access = { mode: Access.map, begin: 0, end: 0, stride: none }
  memories.map({ begin: address, end: address + bytes, memory, command: none, bytes, access, writes: false })
}

/** What the enqueues that a pause keeps do to the process's objects. Each reads the words that `apis` lists. */
export const pausedEnqueues: Partial<Record<ApiName, Effect>> = {
  clEnqueueMapBuffer(record, objects) {
    const memory = objects.memories.named(record.next())
    const [, , size] = record.triple()
    noteMap(objects, memory, record.next(), size)
  },
  clEnqueueMapImage(record, objects) {
    const memory = objects.memories.named(record.next())
    record.at += 7 * 2
    noteMap(objects, memory, record.next(), objects.memories.givenSizeOf(memory) || 0)
  },
  clEnqueueSVMMap(record, objects) {
    const [, address, size] = record.triple()
    noteMap(objects, objects.memories.svmAt(address)?.memory ?? objects.memories.host, address, size)
  },
  clEnqueueUnmapMemObject(record, { memories }) {
    const memory = memories.named(record.next())
    memories.unmap(record.next(), memory)
  },
  clEnqueueSVMUnmap(record, { memories }) {
    const address = record.next()
    memories.unmap(address, memories.svmAt(address)?.memory ?? memories.host)
  },
  clEnqueueSVMFree(record, { memories }) {
    while (record.wordsLeft > 0) memories.freeSvm(record.next())
  },
}

/** Turns one process's `state` records into the trace's pauses. */
export class Pauses {
  /** Whether the process has made a call that is part of the trace. */
  hasCalls = false
  readonly #objects: ProcessObjects
  readonly #process: number
  #paused = false
  #open: Pause | undefined

  constructor(objects: ProcessObjects, process: number) {
    this.#objects = objects
    this.#process = process
  }

  get isPaused(): boolean {
    return this.#paused
  }

  /** The process may have been paused from its start, and then only its resumption is on the axis. */
  change(state: number, timeNs: number): void {
    const resumed = state === RecordingState.on
    if (resumed !== this.#paused) return
    this.#paused = !resumed
    const { builder, events, lifetimes } = this.#objects
    const { pauses, tables, survey, has } = builder
    has.eventLifetimes = false
    events.mayBeFromPause = true
    lifetimes.stop()
    if (!resumed && !this.hasCalls) return
    if (this.#open) pauses.splice(pauses.lastIndexOf(this.#open), 1)
    const startNs = this.#open?.startNs ?? timeNs
    const next = { nextCommand: tables.commands.length, nextCall: tables.calls.length }
    const pause = { process: this.#process, startNs, endNs: Math.max(timeNs, startNs), ...next, resumed }
    pauses.push(pause)
    survey.addHostTime(timeNs)
    this.#open = resumed ? undefined : pause
  }
}
