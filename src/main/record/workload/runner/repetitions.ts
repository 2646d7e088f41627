import { join } from 'node:path'
import { traitsOf } from '../../../../core/analysis/device/traits.ts'
import { errorName } from '../../../../core/trace/error-names.ts'
import { contextPlatform } from '../../opencl/constants.ts'
import type { FoundDevice } from '../../opencl/devices.ts'
import { failure, loadDriver, sizeArray } from '../../opencl/driver.ts'
import { Notice, RecordType, streamExtension } from '../../stream/format.ts'
import type { RepetitionRequest, RepetitionResult } from '../protocol.ts'
import { explain, type LoadedWorkload } from './load.ts'
import { Notes } from './notes.ts'
import { OpenCl } from './open-cl.ts'
import { Session, type Platform } from './session.ts'
import { locked, Slot, type Shared } from './shared.ts'
import { Sites } from './sites.ts'
import { saveEverything } from './times.ts'

const collectedFrom = 16 << 20

/** Runs a workload again and again in one context. After a failure the process must end: the driver may be stuck. */
export class Repetitions {
  /** Fails the repetition under way, for errors that are thrown outside the workload's own promise. */
  interrupt?: (error: unknown) => void
  private platform?: Platform
  private readonly arrayBytes = process.memoryUsage().arrayBuffers
  /** By parameter values, which decide the path through the workload. */
  private readonly sites = new Map<string, Sites>()
  private readonly notes: Notes
  private readonly shared: Shared
  private readonly workload: LoadedWorkload
  private readonly devices: readonly FoundDevice[]

  constructor(shared: Shared, workload: LoadedWorkload, devices: readonly FoundDevice[]) {
    this.shared = shared
    this.workload = workload
    this.devices = devices
    this.notes = new Notes(shared)
    // COMPLETE came with OpenCL 2.0.
    shared.control[Slot.stampCount] = devices.some(({ listing }) => listing.version?.startsWith('OpenCL 1.')) ? 4 : 5
    shared.control[Slot.queriesBlock] = Number(devices.some(({ listing }) => traitsOf(listing).queriesBlock))
  }

  async run(request: RepetitionRequest): Promise<RepetitionResult> {
    let session: Session | undefined
    const checks = () => [...(session?.checks.values() ?? [])]
    try {
      session = this.begin(request)
      const cl = new OpenCl(session, this.workload.folder)
      const start = process.hrtime.bigint()
      await new Promise((resolve, reject) => {
        this.interrupt = reject
        const work = async () => {
          await this.workload.body(cl, request.params)
          await cl.drain()
        }
        work().then(resolve, reject)
      })
      const wallNs = cl.measured?.wallNs ?? Number(process.hrtime.bigint() - start)
      if (session.failedCommand) {
        const { command, code } = session.failedCommand
        throw new Error(`Command ${command} failed on the device: ${errorName(code)}.`)
      }
      this.end(session)
      cl.release()
      return { wallNs, checks: checks() }
    } catch (error) {
      try {
        saveEverything(this.shared)
      } catch {
        // The disk is full, which the first error is likely to say.
      }
      return { error: explain(error), checks: checks() }
    } finally {
      this.interrupt = undefined
    }
  }

  private begin({ params, spoolFolder, warmup }: RepetitionRequest): Session {
    const { notes, devices } = this
    const key = JSON.stringify(params)
    if (!this.sites.has(key)) this.sites.set(key, new Sites(notes))
    const sites = this.sites.get(key)!
    // Frees the last repetition's host memory now, not in the measured region. Not always: it discards compiled code.
    if (process.memoryUsage().arrayBuffers > this.arrayBytes + collectedFrom) globalThis.gc?.()
    if (spoolFolder) notes.open(join(spoolFolder, `${process.pid}${streamExtension}`))
    notes.describe(RecordType.process, 0, ['name', this.workload.description.name])
    notes.describe(RecordType.notice, Notice.managedEvents, [])
    for (const device of devices)
      notes.describe(RecordType.device, device.handle, Object.entries(device.notes).flat() as string[])
    notes.write()
    sites.beginRepetition(warmup)
    return new Session((this.platform ??= this.createPlatform()), sites, spoolFolder !== null)
  }

  private end({ commands }: Session): void {
    const { control, noted } = this.shared
    locked(this.shared, Slot.eventLock, () => {
      this.notes.close()
      noted.fill(0, 0, commands.count)
      control[Slot.commandCount] = 0
      control[Slot.repetition]++
    })
  }

  private createPlatform(): Platform {
    const { devices, shared, notes } = this
    const [driver, error] = [loadDriver(), new Int32Array(1)]
    const properties = sizeArray([contextPlatform, devices[0].platform, 0])
    const handles = sizeArray(devices.map(({ handle }) => handle))
    const context = driver.clCreateContext(properties, handles.length, handles, null, null, error)
    if (error[0] !== 0) throw failure(`clCreateContext on ${devices[0].listing.name}`, error[0])
    return { driver, context, devices, programs: new Map(), shared, notes }
  }
}
