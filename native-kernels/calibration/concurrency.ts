import type { Queue, Workload } from 'queuescope'
import { multiplier } from '../support/random.ts'

export const description = 'Which pairs of independent commands this driver runs together, and how long a launch takes.'

const tries = 9

export default (async (cl) => {
  const program = cl.build('calibration.cl')
  const queues = [cl.queue('first'), cl.queue('second')]
  const bytes = Math.min(64 << 20, cl.device.maxBufferBytes / 4) & ~4095
  const [input, output] = ['in', 'out'].map((name) => cl.buffer(name, Uint8Array, bytes))
  const [source, target, pageable] = [true, true, false].map((pinned) => cl.hostMemory(Uint8Array, bytes, { pinned }))
  const states = ['state A', 'state B'].map((name) => cl.buffer(name, Uint32Array, 1))
  const kernels = states.map((state) => program.kernel('busy').setArgs(state, multiplier, 1))
  const nothing = program.kernel('nothing').setArgs(states[0])

  async function millisecondsOf(enqueue: (queue: Queue) => unknown): Promise<number> {
    let least = Infinity
    for (let turn = 0; turn < 3; turn++) {
      const start = performance.now()
      enqueue(queues[0])
      await queues[0].finish()
      least = Math.min(least, performance.now() - start)
    }
    return least
  }
  const compute = (which: number) => (queue: Queue) => queue.run(kernels[which], { global: 1 })
  const write = (queue: Queue) => queue.write(input, source)
  const read = (queue: Queue) => queue.read(output, target)
  for (const state of states) queues[0].fill(state, 1)
  await millisecondsOf(read)
  await millisecondsOf(compute(1))

  // A kernel much longer than a launch and than a transfer, so that either can lie wholly beside it.
  const wanted = Math.max(4, 2 * (await millisecondsOf(write)))
  for (let rounds = 1 << 12; rounds < 2 ** 31; rounds *= 2) {
    for (const kernel of kernels) kernel.setArg(2, rounds)
    if ((await millisecondsOf(compute(0))) >= wanted) break
  }

  // The kernel goes first, since a pageable transfer may hold the thread.
  const pairs = {
    transferWithKernel: [compute(0), write],
    pageableTransferWithKernel: [compute(0), (queue: Queue) => queue.write(input, pageable)],
    kernelWithKernel: [compute(0), compute(1)],
    bothDirections: [write, read],
  }
  const unordered = cl.device.outOfOrderQueues && cl.queue('out of order', { outOfOrder: true })
  const placements = { twoQueues: queues, ...(unordered && { outOfOrderQueue: [unordered, unordered] }) }
  for (const [placement, used] of Object.entries(placements)) {
    for (const [name, pair] of Object.entries(pairs)) {
      await cl.region(`${placement} ${name}`, async () => {
        for (let turn = 0; turn < tries; turn++) {
          pair[0](used[0])
          if (used[0] !== used[1]) used[0].flush()
          pair[1](used[1])
          used[1].flush()
          for (const queue of new Set(used)) await queue.finish()
        }
      })
    }
  }

  const launch = (queue: Queue) => queue.run(nothing, { global: 1 })
  await millisecondsOf(launch)
  await cl.region('launch', async () => {
    for (let turn = 0; turn < 101; turn++) {
      launch(queues[0])
      await queues[0].finish()
    }
  })
}) satisfies Workload
