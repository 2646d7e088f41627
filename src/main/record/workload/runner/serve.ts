import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import koffi from 'koffi'
import { InputError } from '../../../../core/errors.ts'
import { chooseDevices, findDevices } from '../../opencl/devices.ts'
import { entryPath } from '../../../paths.ts'
import type { Answer, Question, Requests } from '../protocol.ts'
import { explain, interceptModules, loadWorkload } from './load.ts'
import { Repetitions } from './repetitions.ts'
import { createShared } from './shared.ts'
import { saveEverything } from './times.ts'

/** The watchdog does this on every system, but it makes driver calls, and a stuck driver could hold it too. */
function dieWithParent(): void {
  const [setParentDeathSignal, sigkill] = [1, 9]
  if (process.platform === 'linux')
    koffi.load(null).func('int prctl(int, unsigned long)')(setParentDeathSignal, sigkill)
}

/** Node queues output to a full pipe in memory, where a flood would grow without end and a kill would lose it. */
function writeOutputAtOnce(): void {
  for (const stream of [process.stdout, process.stderr]) {
    const { _handle: pipe } = stream as { _handle?: { setBlocking(blocking: boolean): void } }
    pipe?.setBlocking(true)
  }
}

/** The runner process: answers its owner's requests, one at a time. */
export function serve(): void {
  dieWithParent()
  writeOutputAtOnce()
  const shared = createShared()
  const watchdog = new Worker(entryPath('runner-watchdog'), { workerData: shared })
  const watching = once(watchdog, 'message').then(() => watchdog.unref())
  let repetitions: Repetitions | undefined
  let interruptLoading: ((error: unknown) => void) | undefined

  const handlers: { [Name in keyof Requests]: (input: Requests[Name]['input']) => Promise<Requests[Name]['output']> } =
    {
      devices: async () => findDevices().map(({ listing }) => listing),
      describe: async (located) => (await loadWorkload(located)).description,
      async open({ located, device }) {
        const workload = await loadWorkload(located)
        const devices = chooseDevices(findDevices(), device, workload.description.deviceCount)
        await watching
        repetitions = new Repetitions(shared, workload, devices)
        return { description: workload.description, devices: devices.map(({ listing }) => listing) }
      },
      repeat: (request) => repetitions!.run(request),
    }

  const fail = (error: unknown) => {
    const interrupt = repetitions?.interrupt ?? interruptLoading
    if (interrupt) return interrupt(error)
    console.error(explain(error))
    process.exit(1)
  }
  process.on('uncaughtException', fail)
  process.on('beforeExit', () => {
    if (process.connected) fail(new InputError('The workload awaits a promise that nothing is left to settle.'))
  })
  process.on('exit', () => saveEverything(shared))
  interceptModules()

  process.on('message', async ({ name, input }: Question) => {
    // With the channel out of the way, `beforeExit` tells that the workload can never go on.
    process.channel?.unref()
    const answer: Answer = await new Promise((resolve, reject) => {
      interruptLoading = reject
      handlers[name](input as never).then(resolve, reject)
    }).then(
      (output) => ({ answers: name, output }),
      (error: unknown) => ({ answers: name, refusal: error instanceof InputError ? error.message : explain(error) }),
    )
    interruptLoading = undefined
    process.channel?.ref()
    process.send!(answer)
  })
}
