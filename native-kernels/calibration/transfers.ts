import type { Buffer, HostMemory, Queue, Workload } from 'queuescope'

export const description = 'Bandwidth against size in each direction, pinned and pageable, and in both at once.'

const tries = 7
const streamed = 16

export default (async (cl) => {
  const largest = 2 ** Math.floor(Math.log2(Math.min(64 << 20, cl.device.maxBufferBytes / 4)))
  const queues = [cl.queue('first'), cl.queue('second')]
  const buffers = ['in', 'out'].map((name) => cl.buffer(name, Uint8Array, largest))
  const [pinned, pageable] = [true, false].map((pinned) => cl.hostMemory(Uint8Array, largest * 4, { pinned }))
  const moves = {
    toDevice: (queue: Queue, buffer: Buffer, host: HostMemory) => queue.write(buffer, host),
    fromDevice: (queue: Queue, buffer: Buffer, host: HostMemory) => queue.read(buffer, host),
  }
  // Moving on through the host memory keeps the processor's cache from flattering the result.
  let cursor = 0
  function piece(memory: HostMemory, bytes: number): HostMemory {
    const start = cursor + bytes > memory.length ? 0 : cursor
    cursor = start + Math.max(bytes, 4096)
    return memory.part(start, bytes)
  }

  // Wakes the link, and has the driver allocate the buffers.
  for (let turn = 0; turn < 4; turn++) {
    queues[0].write(buffers[turn % 2], piece(pinned, largest))
    queues[0].read(buffers[turn % 2], piece(pinned, largest))
  }
  await queues[0].finish()

  for (const [direction, move] of Object.entries(moves)) {
    for (const [kind, memory] of Object.entries({ pinned, pageable })) {
      await cl.region(`${direction} ${kind}`, async () => {
        for (let turn = 0; turn < tries; turn++) {
          for (let bytes = largest; bytes >= 1024; bytes /= 4) {
            move(queues[0], buffers[0], piece(memory, bytes))
            await queues[0].finish()
          }
        }
      })
    }
  }

  await cl.region('duplex', async () => {
    for (let turn = 0; turn < streamed; turn++) {
      moves.toDevice(queues[0], buffers[0], pinned.part((turn % 2) * largest, largest))
      queues[0].flush()
      moves.fromDevice(queues[1], buffers[1], pinned.part((2 + (turn % 2)) * largest, largest))
      queues[1].flush()
    }
    for (const queue of queues) await queue.finish()
  })
}) satisfies Workload
