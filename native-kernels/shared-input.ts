import type { Event, HostMemory, Workload } from 'queuescope'

export const description =
  'A fast host thread uploads frames and processes them; a slow one copies the same buffer. Is the copy safe?'

export const params = {
  variant: {
    choices: ['events', 'in-order', 'unsynchronized', 'same-out-of-order-queue'],
    help: 'What orders the copy against the uploads. In the last two nothing does: they are wrong on purpose.',
  },
  frames: { default: 12, min: 2, max: 1000, integer: true, help: 'Frames that the fast thread uploads.' },
  pixels: { default: 1 << 20, gpu: 1 << 22, min: 1, integer: true, help: '4-byte pixels in a frame.' },
} as const

/** The first pixel is the frame's number. */
const pixelOf = (frame: number, index: number) => (frame + index * 7) & 0xffff

export default (async (cl, { variant, frames, pixels }) => {
  const oneQueue = variant === 'same-out-of-order-queue'
  const fast = cl.queue(oneQueue ? 'shared' : 'fast', { outOfOrder: oneQueue })
  const slow = oneQueue ? fast : cl.queue('slow', { outOfOrder: cl.device.outOfOrderQueues })
  const [input, output, snapshot] = ['input', 'output', 'snapshot'].map((name) => cl.buffer(name, Uint32Array, pixels))
  const brighten = cl.build('shared-input.cl').kernel('brighten').setArgs(input, output)
  const framesOf = (count: number) => {
    const memory = cl.hostMemory(Uint32Array, count * pixels, { pinned: true })
    return Array.from({ length: count }, (_, frame) => memory.part(frame * pixels, pixels))
  }
  const camera = framesOf(frames).map((memory, frame) => memory.fill((index) => pixelOf(frame, index)))
  const shown = framesOf(frames)
  const saved = framesOf(Math.ceil(frames / 4))

  // What the threads share. A C program would guard these with a mutex.
  let lastUpload: Event | undefined
  let lastCopy: Event | undefined

  async function processFrames() {
    for (let frame = 0; frame < frames; frame++) {
      // The second edge of the fix: the next upload must not overtake a copy.
      const uploaded = fast.write(input, camera[frame], { after: variant === 'events' ? [lastCopy] : [] })
      const ran = fast.run(brighten, { global: pixels, after: [uploaded] })
      const read = fast.read(output, shown[frame], { after: [ran] })
      // The other thread may wait for the upload only once this queue is flushed.
      fast.flush()
      lastUpload = uploaded
      await cl.wait(read)
    }
  }

  async function saveSnapshots() {
    for (const target of saved) {
      // The first edge: the copy follows the latest upload, by an event or by sharing its in-order queue.
      const queue = variant === 'in-order' ? fast : slow
      const copied = queue.copy(input, snapshot, { after: variant === 'events' ? [lastUpload] : [] })
      queue.flush()
      lastCopy = copied
      await slow.read(snapshot, target, { after: [copied], blocking: true })
      await cl.sleep(1)
    }
  }

  const both = () => Promise.all([cl.thread('fast', processFrames), cl.thread('slow', saveSnapshots)])
  await cl.region('frames', both, { measured: true })

  const brightened = (pixel: number) => Math.min(pixel + (pixel >> 1), 0xffff)
  shown.forEach((memory, frame) =>
    cl.check('every frame is brightened', memory, (at) => brightened(pixelOf(frame, at))),
  )
  const mayFail = variant === 'unsynchronized' || oneQueue
  const checkWhole = (memory: HostMemory<Uint32Array>, frame = memory.at(0)) =>
    cl.check('every snapshot is one whole frame', memory, (at) => pixelOf(frame, at), { mayFail })
  for (const memory of saved) checkWhole(memory)
}) satisfies Workload<typeof params>
