import type { Workload } from 'queuescope'

export const description = 'Tiny writes, kernels and reads on two queues, so that the time is all overhead.'

export const params = { commands: { default: 6000, min: 6, integer: true }, pinned: true }

const commandsPerWait = 1000

export default (async (cl, { commands, pinned }) => {
  const program = cl.build('calibration.cl')
  const lanes = ['first', 'second'].map((name) => {
    const buffer = cl.buffer(name, Uint32Array, 16)
    const kernel = program.kernel('add').setArgs(buffer, buffer, 1)
    const queue = cl.queue(name)
    // Apart, since a driver may take a small write's data as it is enqueued, before an earlier read has landed.
    const [source, target] = [7, 0].map((value) => cl.hostMemory(Uint32Array, 16, { pinned }).fill(value))
    return { queue, buffer, kernel, source, target }
  })
  const launch = { global: 16 }

  async function enqueueAll() {
    for (let command = 0; command < commands; command++) {
      const { queue, buffer, kernel, source, target } = lanes[Math.floor(command / 3) % 2]
      if (command % 3 === 0) queue.write(buffer, source)
      else if (command % 3 === 1) queue.run(kernel, launch)
      else queue.read(buffer, target)
      if ((command + 1) % commandsPerWait === 0 || command === commands - 1) {
        for (const lane of lanes) await lane.queue.finish()
      }
    }
  }
  await cl.region('commands', enqueueAll, { measured: true })

  for (const { target } of lanes) cl.check('the kernel added one', target, () => 8)
}) satisfies Workload<typeof params>
