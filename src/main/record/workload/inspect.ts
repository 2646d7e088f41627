import { InputError } from '../../../core/errors.ts'
import type { DeviceListing, WorkloadDescription } from '../../../core/workload/model.ts'
import { builtInNames, locateWorkload } from './built-ins.ts'
import { RunnerEnded, RunnerProcess } from './runner-process.ts'

const timeoutS = 60

/** Drivers and workloads can crash or hang as they load, so even a question to one gets a process of its own. */
async function inRunner<Result>(what: string, work: (runner: RunnerProcess) => Promise<Result>, signal?: AbortSignal) {
  const runner = new RunnerProcess({ timeoutS, signal })
  try {
    return await work(runner)
  } catch (error) {
    signal?.throwIfAborted()
    if (!(error instanceof RunnerEnded)) throw error
    const why = error.status === 'timed-out' ? `There was no answer in ${timeoutS} s.` : error.message
    throw new InputError(
      `${what} could not be loaded. ${why.replace(/^The workload/, 'It')}\n${runner.output.slice(-2000)}`.trim(),
    )
  } finally {
    await runner.close()
  }
}

export const listDevices = (signal?: AbortSignal): Promise<DeviceListing[]> =>
  inRunner('The OpenCL driver', (runner) => runner.ask('devices', null), signal)

/** Runs the module's top level, so call it only for a workload that the user chose. */
export async function describeWorkload(nameOrPath: string, signal?: AbortSignal): Promise<WorkloadDescription> {
  const located = locateWorkload(nameOrPath)
  return inRunner(`The workload ${located.name}`, (runner) => runner.ask('describe', located), signal)
}

/** Needs no OpenCL. */
export function listBuiltIns(signal?: AbortSignal): Promise<WorkloadDescription[]> {
  const describeAll = async (runner: RunnerProcess) => {
    const descriptions = []
    for (const name of builtInNames) descriptions.push(await runner.ask('describe', locateWorkload(name)))
    return descriptions
  }
  return inRunner('The built-in workloads', describeAll, signal)
}
