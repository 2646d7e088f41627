import type { Workload } from 'queuescope'

export const description = 'Tiny launches on one queue, to show what timing adds to each.'

export const params = { launches: { default: 300, min: 1, integer: true } }

export default (async (cl, { launches }) => {
  const buffer = cl.buffer('data', Uint32Array, 16)
  const kernel = cl.build('calibration.cl').kernel('add').setArgs(buffer, buffer, 1)
  const queue = cl.queue('launches')
  const launch = { global: 16 }
  const enqueueAll = () => {
    for (let count = 0; count < launches; count++) queue.run(kernel, launch)
  }
  // Without the wait, since the price is what the enqueue costs the host.
  await cl.region('launches', enqueueAll, { measured: true })
  await queue.finish()
}) satisfies Workload<typeof params>
