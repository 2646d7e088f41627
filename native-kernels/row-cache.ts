import type { Event, Workload } from 'queuescope'
import { advancer, multiplier, roundsFor, temper } from './support/random.ts'

export const description =
  'A narrow producer kernel fills a ten-row cache, and a wide consumer works on each row before it is replaced. ' +
  'Can kernels drive each other?'

export const params = {
  variant: {
    choices: ['ring', 'fused', 'batched'],
    help: 'The host orders the two kernels row by row, one kernel does both jobs, or they take turns on whole batches.',
  },
  rows: { default: 60, min: 1, integer: true, help: 'Rows in all.' },
  width: { default: 1 << 17, gpu: 1 << 20, min: 1, integer: true, help: '4-byte numbers in a row.' },
  cacheRows: { default: 10, min: 1, integer: true, help: 'Rows that the memory holds: the ring, or one batch.' },
} as const

const producerItems = 256

function expectedTotals(rows: number, width: number, rounds: number): Uint32Array {
  const [advance, totals] = [advancer(rounds), new Uint32Array(width)]
  // Advancing is linear, so the rows can be summed first.
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < width; column++) totals[column] += temper(Math.imul(row * width + column, 2654435761))
  }
  return totals.map((sum) => advance(sum) + Math.imul(rows - 1, advance(0)))
}

export default (async (cl, { variant, rows, width, cacheRows }) => {
  const program = cl.build('row-cache.cl')
  const consumer = cl.queue(variant === 'ring' ? 'consumer' : 'main')
  const totals = cl.buffer('totals', Uint32Array, width)
  const result = cl.hostMemory(Uint32Array, width, { pinned: true })
  const rounds = roundsFor(cl.device, 2)
  const [produce, consume, fused] = ['produce', 'consume', 'fused'].map((name) => program.kernel(name))
  const narrow = Math.min(producerItems, cl.device.maxWorkGroupSize)
  const produceRows = (count: number) => ({ global: [narrow, count], local: [narrow, 1] })

  /** Each sets up its memory and returns the work to measure. */
  const variants = {
    // Without device-side enqueue or pipes (see `queuescope devices`), kernels drive each other through the host's events.
    ring() {
      const producer = cl.queue('producer')
      // A buffer for each row, since two kernels may not use one buffer at once if either writes.
      const slots = Array.from({ length: cacheRows }, (_, slot) => cl.buffer(`row ${slot}`, Uint32Array, width))
      for (const slot of slots) consumer.fill(slot, 0)
      return () => {
        const consumed: Event[] = []
        for (let row = 0; row < rows; row++) {
          const slot = slots[row % cacheRows]
          const after = [consumed[row - cacheRows]]
          const filled = producer.run(produce, { args: [slot, row, width], ...produceRows(1), after })
          producer.flush()
          const args = [slot, totals, 1, multiplier, rounds]
          consumed[row] = consumer.run(consume, { args, global: width, after: [filled] })
          consumer.flush()
        }
      }
    },
    fused: () => () => consumer.run(fused, { args: [totals, rows, multiplier, rounds], global: width }),
    batched() {
      const cache = cl.buffer('cache', Uint32Array, cacheRows * width)
      consumer.fill(cache, 0)
      return () => {
        for (let row = 0; row < rows; row += cacheRows) {
          const count = Math.min(cacheRows, rows - row)
          consumer.run(produce, { args: [cache, row, width], ...produceRows(count) })
          consumer.run(consume, { args: [cache, totals, count, multiplier, rounds], global: width })
        }
      }
    },
  }
  const enqueue = variants[variant]()
  consumer.fill(totals, 0)
  await consumer.finish()

  async function allRows() {
    enqueue()
    await consumer.finish()
  }
  await cl.region('rows', allRows, { measured: true })

  await consumer.read(totals, result, { blocking: true })
  cl.check("every column's total is the host's", result, expectedTotals(rows, width, rounds))
}) satisfies Workload<typeof params>
