import type { Workload } from 'queuescope'

export const description =
  'One kernel loops on a volatile flag that a second kernel sets. Why does it work on one driver and hang on another?'

export const params = {
  variant: {
    choices: ['out-of-order', 'two-queues', 'sequential'],
    help: 'Where the two kernels go: one out-of-order queue, two queues, or one in-order queue. All are wrong on purpose.',
  },
  spins: {
    default: 100_000_000,
    gpu: 500_000,
    min: 0,
    max: 2 ** 32 - 1,
    integer: true,
    help: 'When the loop gives up. With 0 it never does and takes every core, so the run hangs. CPU devices only.',
  },
} as const

const message = 42

export default (async (cl, { variant, spins }) => {
  if (spins === 0 && cl.device.type !== 'cpu') {
    throw new Error('spins=0 is for CPU devices only: an endless kernel can freeze a GPU and its display.')
  }
  const program = cl.build('spin-wait.cl')
  const first = cl.queue(variant === 'two-queues' ? 'spinner' : 'shared', { outOfOrder: variant === 'out-of-order' })
  const second = variant === 'two-queues' ? cl.queue('poster') : first
  // One spinner leaves room for the other kernel. Enough of them leave none, which is how the same code comes to hang.
  const spinners = spins === 0 ? cl.device.computeUnits * 64 : 1
  const flag = cl.buffer('flag', Uint32Array, 1)
  const seen = cl.buffer('seen', Uint32Array, spinners)
  const spin = program.kernel('spin').setArgs(flag, seen, spins)
  const post = program.kernel('post').setArgs(flag, message)
  const launch = { global: spinners, local: 1 }

  // In the safe order first, so that a driver that compiles at the first launch has done so.
  const primed = first.run(spin, { ...launch, after: [first.run(post, { global: 1 })] })
  first.fill(flag, 0, { after: [primed] })
  await first.finish()

  async function race() {
    first.run(spin, launch)
    first.flush()
    if (spins === 0) await cl.sleep(500)
    second.run(post, { global: 1 })
    second.flush()
    await first.finish()
    if (second !== first) await second.finish()
  }
  await cl.region('race', race, { measured: true })

  const [posted, received] = [new Uint32Array(1), new Uint32Array(1)]
  await first.read(flag, posted, { blocking: true })
  await first.read(seen, received, { blocking: true })
  cl.check('the flag is set in the end', posted, [message])
  cl.check('the spinning kernel saw the flag before it gave up', received, [message], { mayFail: true })
}) satisfies Workload<typeof params>
