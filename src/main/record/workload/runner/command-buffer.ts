import { traitsOf } from '../../../../core/analysis/device/traits.ts'
import { commandBufferDriver, recordingFunctions, type RecordableCall } from '../../opencl/command-buffers.ts'
import type { FoundDevice } from '../../opencl/devices.ts'
import { failure, type Handle } from '../../opencl/driver.ts'
import { Api } from '../../stream/format.ts'
import type * as api from '../api.ts'
import { copy, copyRect, fill } from './buffer-commands.ts'
import { asArgument, type CommandTarget, type Enqueuer, type Value } from './enqueuer.ts'
import { copyImage, fillImage } from './images.ts'
import { launchHints, prepareLaunch, requireKernel } from './launch.ts'
import { requireKnown } from './options.ts'
import type { Session } from './session.ts'
import { shown } from './values.ts'

/** Stands for the function's address in the `extension` record of clFinalizeCommandBufferKHR. */
const finalizeFunction = 1

export class CommandBuffer implements api.CommandBuffer, CommandTarget<api.SyncPoint> {
  readonly session: Session
  readonly queue: Enqueuer
  readonly handle: Handle
  readonly driver: ReturnType<typeof commandBufferDriver>
  /** Its replays take their START from a marker that goes before them. */
  readonly startsAtMarker: boolean
  isFinal = false
  /** The driver's number for each. */
  private readonly syncPoints = new Map<unknown, number>()

  constructor(queue: Enqueuer, { handle, platform, listing }: FoundDevice) {
    if (!listing.commandBuffers) {
      throw new Error(
        `${listing.name} has no command buffers, or has them in a revision that Queuescope does not know.`,
      )
    }
    this.session = queue.session
    this.queue = queue
    this.driver = commandBufferDriver(platform, handle)
    this.startsAtMarker = this.session.profiled && traitsOf(listing).stampsReplayAtEnd
    const make = (error: Int32Array) => this.driver.create(queue.handle, error)
    this.handle = this.session.create('clCreateCommandBufferKHR', [Number(this.startsAtMarker)], make)
    this.session.atEnd(() => this.driver.release(this.handle))
  }

  run(kernel: api.Kernel, launch: api.Recorded<api.Launch>): api.SyncPoint {
    requireKernel(kernel)
    const dimensions = prepareLaunch(this.session, kernel, launch)
    const sizes = [launch.offset, launch.global, launch.local].map((given) =>
      given === undefined ? null : [given].flat(),
    )
    const words = sizes.flatMap((given) => [0, 1, 2].map((axis) => given?.[axis] ?? 0))
    const recorded = this.driver.mayForgetArguments ? this.copyOf(kernel.handle) : kernel.handle
    return this.enqueue(
      'clEnqueueNDRangeKernel',
      launch,
      [kernel.handle, dimensions, ...words],
      [recorded, dimensions, ...sizes],
    )
  }

  copy(source: unknown, target: unknown, options?: api.Recorded<api.Copy>): api.SyncPoint {
    return copy(this, source, target, options)
  }

  copyRect(source: unknown, target: unknown, options: api.Recorded<api.RectCopy>): api.SyncPoint {
    return copyRect(this, source, target, options)
  }

  fill(target: unknown, pattern: api.Pattern, options?: api.Recorded<api.Range>): api.SyncPoint {
    return fill(this, target, pattern, options)
  }

  copyImage(source: unknown, target: unknown, options?: api.Recorded<api.ImageCopy>): api.SyncPoint {
    return copyImage(this, source, target, options)
  }

  fillImage(image: unknown, color: readonly number[], options?: api.Recorded<api.ImageArea>): api.SyncPoint {
    return fillImage(this, image, color, options)
  }

  barrier(options: api.Recorded<api.After> = {}): api.SyncPoint {
    requireKnown('barrier', options)
    return this.enqueue('clEnqueueBarrierWithWaitList', options, [])
  }

  finalize(): this {
    this.requireOpen()
    const notes = this.session.call(Api.extension)
    notes.word(finalizeFunction)
    notes.text(['clFinalizeCommandBufferKHR'])
    notes.enter()
    const error = this.driver.finalize(this.handle)
    notes.exit(error, 0)
    if (error !== 0) throw failure('clFinalizeCommandBufferKHR', error)
    this.isFinal = true
    return this
  }

  /** Records the command that the function `like` would enqueue. In the stream, a sync point is its command's place. */
  enqueue(
    like: RecordableCall,
    { after = [] }: { after?: unknown },
    words: readonly number[],
    values: readonly Value[] = words,
  ): api.SyncPoint {
    this.requireOpen()
    const awaited = this.ownSyncPoints(after)
    const [name] = recordingFunctions[like]
    const [point, made] = [{ place: this.syncPoints.size }, new Uint32Array(1)]
    const waits = Uint32Array.from(awaited, (each) => this.syncPoints.get(each)!)
    const notes = this.session.call(Api[name], 0)
    for (const word of [this.handle, point.place + 1, awaited.length, ...words]) notes.word(word)
    for (let at = 0; at < awaited.length; at += 2) notes.pair(awaited[at].place, awaited[at + 1]?.place ?? 0)
    notes.enter()
    const error = this.driver.record(like, this.handle, values.map(asArgument), waits, made)
    notes.exit(error, 0)
    if (error !== 0) throw failure(`${name} for "${this.queue.name}"`, error, launchHints[error])
    this.syncPoints.set(point, made[0])
    return point
  }

  /** A kernel object with the same arguments, which nothing will change. The kernel itself if it cannot be cloned. */
  private copyOf(kernel: Handle): Handle {
    const { driver } = this.session
    const clone = driver.clCloneKernel(kernel, null)
    if (clone !== 0) this.session.atEnd(() => driver.clReleaseKernel(clone))
    return clone || kernel
  }

  private ownSyncPoints(after: unknown): api.SyncPoint[] {
    if (!Array.isArray(after)) throw new Error(`"after" must be a list of sync points, not ${shown(after)}.`)
    const points = [...new Set(after.filter((each) => each !== undefined && each !== null))]
    if (points.every((each) => this.syncPoints.has(each))) return points
    throw new Error('In a command buffer, "after" takes what its own earlier commands returned. Give events to replay.')
  }

  private requireOpen(): void {
    if (this.isFinal) throw new Error('This command buffer has been finalized, and can no longer change.')
  }
}
