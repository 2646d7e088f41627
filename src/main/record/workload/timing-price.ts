// Where every command is timed, a run cannot show what timing costs. A separate process measures it on the same device.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { InputError } from '../../../core/errors.ts'
import type { DeviceInfo } from '../../../core/trace/header.ts'
import { resolveParameters } from '../../../core/workload/parameters.ts'
import { builtInFolder, locateWorkload } from './built-ins.ts'
import { RunnerEnded, RunnerProcess, type RunnerOptions } from './runner-process.ts'

const rounds = 6
const timeoutS = 20

async function measure(runner: RunnerProcess, { name }: DeviceInfo, scratch: string): Promise<number | undefined> {
  const located = locateWorkload(join(builtInFolder, 'calibration', 'launches.ts'))
  const params = resolveParameters((await runner.ask('open', { located, device: name })).description, {})
  const wallNs = async (spoolFolder: string | null) =>
    (await runner.ask('repeat', { params, warmup: false, spoolFolder })).wallNs ?? NaN
  // Warming up and stalls only ever add time, so the quickest round of each kind is the truest.
  let [recordedNs, bareNs] = [Infinity, Infinity]
  for (let round = 0; round < rounds; round++) {
    recordedNs = Math.min(recordedNs, await wallNs(mkdtempSync(join(scratch, 'spool-'))))
    bareNs = Math.min(bareNs, await wallNs(null))
    if (Number.isNaN(recordedNs - bareNs)) return undefined
  }
  return Math.max(Math.round((recordedNs - bareNs) / Number(params.launches)), 0)
}

/** Gives what a profiled event adds to a launch, or nothing if the device cannot be reached. It measures each device once. */
export function timingPrices(options: Pick<RunnerOptions, 'signal' | 'environment'>) {
  const known = new Map<string, number | undefined>()
  return async (device: DeviceInfo): Promise<number | undefined> => {
    if (known.has(device.id)) return known.get(device.id)
    const runner = new RunnerProcess({ ...options, timeoutS })
    const scratch = mkdtempSync(join(tmpdir(), 'queuescope-price-'))
    try {
      known.set(device.id, await measure(runner, device, scratch))
    } catch (error) {
      // A captured program may have brought a driver of its own.
      if (!(error instanceof RunnerEnded || error instanceof InputError)) throw error
      known.set(device.id, undefined)
    } finally {
      await runner.close()
      rmSync(scratch, { recursive: true, force: true, maxRetries: 3 })
    }
    return known.get(device.id)
  }
}
