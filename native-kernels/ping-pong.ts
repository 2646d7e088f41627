import type { Workload } from 'queuescope'

export const description = "An iterated kernel's output is its next input. How should the two buffers be swapped?"

export const params = {
  variant: {
    choices: ['set-args', 'two-kernels', 'host-round-trip'],
    help: 'Swap the arguments each step, keep a kernel object for each direction, or copy through the host.',
  },
  steps: { default: 100, min: 1, integer: true, help: 'Kernel launches.' },
  cells: { default: 1 << 18, gpu: 1 << 23, min: 16, integer: true, help: 'Floats in each buffer.' },
} as const

const rate = 0.1
/** The heat at the start, kept from one repetition to the next. */
let wave = new Float32Array()

export default (async (cl, { variant, steps, cells }) => {
  const program = cl.build('ping-pong.cl')
  const queue = cl.queue('main')
  const buffers = ['ping', 'pong'].map((name) => cl.buffer(name, Float32Array, cells))
  // A sine wave keeps its shape and fades by a known factor each step, so the host can check any number of steps.
  const angle = (2 * Math.PI * Math.round(cells / 16)) / cells
  if (wave.length !== cells) wave = new Float32Array(cells).map((_, cell) => Math.sin(angle * cell))
  const heat = cl.hostMemory(Float32Array, cells, { pinned: true }).set(wave)
  const forward = program.kernel('diffuse').setArgs(buffers[0], buffers[1], rate)
  const backward = variant === 'two-kernels' ? program.kernel('diffuse').setArgs(buffers[1], buffers[0], rate) : forward

  async function iterate() {
    queue.write(buffers[0], heat)
    for (let step = 0; step < steps; step++) {
      // Legal with no wait: an enqueue keeps the arguments that it was made with.
      if (variant === 'set-args') forward.setArg(0, buffers[step % 2]).setArg(1, buffers[1 - (step % 2)])
      queue.run(step % 2 === 0 ? forward : backward, { global: cells })
      if (variant === 'host-round-trip' && step < steps - 1) {
        await queue.read(buffers[1], heat, { blocking: true })
        queue.write(buffers[0], heat)
      }
    }
    await queue.read(buffers[variant === 'host-round-trip' ? 1 : steps % 2], heat, { blocking: true })
  }
  await cl.region('iterations', iterate, { measured: true })

  const faded = (1 - 2 * rate * (1 - Math.cos(angle))) ** steps
  cl.check('the wave has faded as theory says', heat, (cell) => faded * wave[cell], { tolerance: 1e-4 })
}) satisfies Workload<typeof params>
