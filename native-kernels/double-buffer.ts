import type { Event, Workload } from 'queuescope'
import { advancer, multiplier, roundsFor, temper } from './support/random.ts'

export const description =
  'Two kernels alternate between two output buffers while a data queue reads the other one. ' +
  'Why does it not overlap, or stop after the first read?'

export const params = {
  variant: {
    choices: ['two-queues', 'one-queue', 'blocking', 'pageable', 'out-of-order', 'no-flush'],
    help: 'two-queues is the right way. Each other variant has one fault; no-flush is wrong on purpose and may hang.',
  },
  steps: { default: 12, min: 1, integer: true, help: 'Kernels, each followed by a read.' },
  elements: { default: 1 << 20, gpu: 1 << 23, min: 1, integer: true, help: '4-byte numbers in each buffer.' },
  ratio: { default: 1, min: 0, max: 1000, help: 'Nominal ratio of compute time to transfer time.' },
} as const

/** What the kernels compute. Neighbouring seeds end a fixed stride apart, so this is quick. */
function generate(block: Uint32Array, first: number, stride: number, tempered: boolean) {
  const { length } = block
  for (let i = 0; i < length; i++) block[i] = first + Math.imul(i, stride)
  if (tempered) for (let i = 0; i < length; i++) block[i] = temper(block[i] | 0)
}

export default (async (cl, { variant, steps, elements, ratio }) => {
  const program = cl.build('double-buffer.cl')
  const kernels = [program.kernel('generate_raw'), program.kernel('generate_tempered')]
  const shared = variant === 'one-queue' || variant === 'out-of-order'
  const compute = cl.queue(shared ? 'shared' : 'compute', { outOfOrder: variant === 'out-of-order' })
  const data = shared ? compute : cl.queue('data')
  const blocks = ['A', 'B'].map((name) => cl.buffer(`block ${name}`, Uint32Array, elements, { access: 'write' }))
  const results = cl.hostMemory(Uint32Array, steps * elements, { pinned: variant !== 'pageable' })
  const rounds = roundsFor(cl.device, ratio)
  const firstSeed = (step: number) => (step * elements) >>> 0

  // A driver allocates a buffer at its first use, which is no part of the pipeline.
  for (const block of blocks) compute.fill(block, 0)
  await compute.finish()

  async function pipeline() {
    const read: Event[] = []
    // One in-order queue needs no events.
    const after = (event: Event | undefined) => (variant === 'one-queue' ? [] : [event])
    for (let step = 0; step < steps; step++) {
      const block = blocks[step % 2]
      const args = [block, firstSeed(step), multiplier, rounds]
      // The kernel overwrites the block that was read two steps ago.
      const ran = compute.run(kernels[step % 2], { args, global: elements, after: after(read[step - 2]) })
      // Another queue waits for this kernel, so its own queue must be flushed.
      if (variant !== 'no-flush') compute.flush()
      const target = results.part(step * elements, elements)
      if (variant === 'blocking') read[step] = await data.read(block, target, { after: [ran], blocking: true })
      else read[step] = data.read(block, target, { after: after(ran) })
      if (variant !== 'no-flush') data.flush()
    }
    await data.finish()
  }
  await cl.region('pipeline', pipeline, { measured: true })

  const [advance, expected] = [advancer(rounds), new Uint32Array(elements)]
  for (let step = 0; step < steps; step++) {
    generate(expected, advance(firstSeed(step)) | 0, (advance(1) - advance(0)) | 0, step % 2 === 1)
    cl.check('every block has the numbers that the host computes', results.part(step * elements, elements), expected)
  }
}) satisfies Workload<typeof params>
