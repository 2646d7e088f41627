import type { Workload } from 'queuescope'

export const description = 'Tiny writes, kernels and reads on two queues, so that the time is all overhead.'

export const params = { commands: { default: 6000, min: 3, integer: true }, pinned: true }

const commandsPerWait = 1000

export default (async (cl, { commands, pinned }) => {
  const program = cl.build('calibration.cl')
  const lanes = ['first', 'second'].map((name) => {
    const buffer = cl.buffer(name, Uint32Array, 16)
    const kernel = program.kernel('add').setArgs(buffer, buffer, 1)
    return { queue: cl.queue(name), buffer, kernel, host: cl.hostMemory(Uint32Array, 16, { pinned }) }
  })
  const launch = { global: 16 }

  async function enqueueAll() {
    for (let command = 0; command < commands; command++) {
      const { queue, buffer, kernel, host } = lanes[Math.floor(command / 3) % 2]
      if (command % 3 === 0) queue.write(buffer, host)
      else if (command % 3 === 1) queue.run(kernel, launch)
      else queue.read(buffer, host)
      if ((command + 1) % commandsPerWait === 0 || command === commands - 1) {
        for (const lane of lanes) await lane.queue.finish()
      }
    }
  }
  await cl.region('commands', enqueueAll, { measured: true })

  cl.check('every kernel ran once', lanes[0].host.at(0) + lanes[1].host.at(0) === Math.floor(commands / 3))
}) satisfies Workload<typeof params>
