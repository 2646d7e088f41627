import { mkdtempSync, rmSync } from 'node:fs'
import { hostname, tmpdir } from 'node:os'
import { join } from 'node:path'
import { median } from 'simple-statistics'
import { concurrencyIn, transfersIn } from '../../../core/calibration/measure.ts'
import { InputError } from '../../../core/errors.ts'
import type { Calibration } from '../../../core/run/model.ts'
import { deviceInfoSchema } from '../../library/formats/header-schema.ts'
import { resolveParameters } from '../../../core/workload/parameters.ts'
import { ingestIntoMemory } from '../ingest/ingest.ts'
import type { Library } from '../../library/store/library.ts'
import type { Observers } from '../observers.ts'
import { builtInFolder, locateWorkload } from '../workload/built-ins.ts'
import { checkFailure } from '../workload/checks.ts'
import { RunnerEnded, RunnerProcess } from '../workload/runner-process.ts'

/** Only a driver that hangs comes near it. */
const timeoutS = 120
const costTries = 5

/** Loads one of the calibration's workloads. Their traces are read and dropped, not stored as runs. */
async function load(runner: RunnerProcess, name: string, device: string | undefined, scratch: string) {
  const located = locateWorkload(join(builtInFolder, 'calibration', `${name}.ts`))
  const { description, devices } = await runner.ask('open', { located, device })
  const params = resolveParameters(description, {})
  async function repeat(profiled: boolean) {
    const spoolFolder = profiled ? mkdtempSync(join(scratch, 'spool-')) : null
    const { error, checks, wallNs } = await runner.ask('repeat', { params, warmup: false, spoolFolder })
    const failure = error ?? checkFailure(checks)
    if (failure) throw new InputError(`The calibration failed. ${failure}`)
    return { wallNs: wallNs!, trace: () => ingestIntoMemory(spoolFolder!) }
  }
  return { repeat, params, device: devices[0] }
}

async function measure(
  runner: RunnerProcess,
  choice: string | undefined,
  scratch: string,
  { onProgress }: Observers,
): Promise<Calibration> {
  onProgress?.({ message: 'Measuring bandwidth', fraction: 0 })
  const { repeat, device } = await load(runner, 'transfers', choice, scratch)
  const transfers = transfersIn((await repeat(true)).trace())

  onProgress?.({ message: 'Measuring what runs together', fraction: 0.45 })
  const pairs = await load(runner, 'concurrency', choice, scratch)
  const concurrency = concurrencyIn((await pairs.repeat(true)).trace())

  onProgress?.({ message: 'Measuring the cost of profiling', fraction: 0.85 })
  const tiny = await load(runner, 'tiny-commands', choice, scratch)
  const times = { profiled: [] as number[], unprofiled: [] as number[] }
  // The first round warms up.
  for (let round = 0; round <= costTries; round++) {
    times.profiled.push((await tiny.repeat(true)).wallNs)
    times.unprofiled.push((await tiny.repeat(false)).wallNs)
  }
  const perCommand = (wallNs: number[]) => Math.round(median(wallNs.slice(1)) / Number(tiny.params.commands))
  return {
    machine: hostname(),
    device: deviceInfoSchema.parse(device),
    measuredAt: new Date().toISOString(),
    ...transfers,
    ...concurrency,
    commandNs: { profiled: perCommand(times.profiled), unprofiled: perCommand(times.unprofiled) },
  }
}

/** Measures a device and stores the result in place of any earlier one. When stopped, it throws the signal's reason. */
export async function calibrate(
  library: Library,
  { device }: { readonly device?: string } = {},
  observers: Observers = {},
): Promise<Calibration> {
  const runner = new RunnerProcess({ signal: observers.signal, timeoutS })
  const scratch = mkdtempSync(join(tmpdir(), 'queuescope-calibration-'))
  try {
    const calibration = await measure(runner, device, scratch, observers)
    library.saveCalibration(calibration)
    return calibration
  } catch (error) {
    observers.signal?.throwIfAborted()
    throw error instanceof RunnerEnded ? new InputError(`The calibration failed. ${error.message}`) : error
  } finally {
    await runner.close()
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 })
  }
}
