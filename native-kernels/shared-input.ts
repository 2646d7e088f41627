import type { Event, Workload } from 'queuescope'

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

/** Fills in a frame, whose first pixel is its number. */
function draw(picture: Uint32Array, frame: number, bright = false): Uint32Array {
  for (let i = 0; i < picture.length; i++) {
    const pixel = (frame + Math.imul(i, 7)) & 0xffff
    picture[i] = bright ? Math.min(pixel + (pixel >> 1), 0xffff) : pixel
  }
  return picture
}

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
  const picture = new Uint32Array(pixels)
  const camera = framesOf(frames).map((memory, frame) => memory.set(draw(picture, frame)))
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

  shown.forEach((memory, frame) => cl.check('every frame is brightened', memory, draw(picture, frame, true)))
  const mayFail = variant === 'unsynchronized' || oneQueue
  for (const memory of saved)
    cl.check('every snapshot is one whole frame', memory, draw(picture, memory.at(0)), { mayFail })
}) satisfies Workload<typeof params>
