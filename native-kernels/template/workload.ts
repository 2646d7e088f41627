// A Queuescope workload. Run it with `queuescope run FOLDER`; nothing needs installing here.
// Each method is one OpenCL call, so what you learn carries over to your own program.
import type { Event, Workload } from 'queuescope'

// Change these with `--param chunks=24`, or try a grid with `queuescope tune FOLDER --param slots=1,2,3`.
export const params = {
  chunks: { default: 12, min: 1, integer: true, help: 'Pieces that the data is cut into.' },
  floats: { default: 1 << 20, gpu: 1 << 22, min: 1, integer: true, help: 'Floats in a chunk.' },
  slots: { default: 2, min: 1, integer: true, help: 'Pairs of device buffers that take turns.' },
}

// Called once to warm up, and then once for each repetition.
export default (async (cl, { chunks, floats, slots }) => {
  const scale = cl.build('scale.cl').kernel('scale')

  // An in-order queue runs one command at a time, so overlap needs several.
  const upload = cl.queue('upload')
  const compute = cl.queue('compute')
  const download = cl.queue('download')

  // On most GPUs only transfers from pinned memory overlap. Lengths and offsets count elements.
  const source = cl.hostMemory(Float32Array, chunks * floats, { pinned: true }).fill((i) => i % 1000)
  const result = cl.hostMemory(Float32Array, chunks * floats, { pinned: true })
  const inputs = Array.from({ length: slots }, (_, slot) => cl.buffer(`input ${slot}`, Float32Array, floats))
  const outputs = Array.from({ length: slots }, (_, slot) => cl.buffer(`output ${slot}`, Float32Array, floats))

  async function pipeline() {
    const ran: Event[] = []
    const read: Event[] = []
    for (let i = 0; i < chunks; i++) {
      const [input, output] = [inputs[i % slots], outputs[i % slots]]

      // `after` is the wait list. A buffer may be overwritten only once its last user is done.
      const sent = upload.write(input, source.part(i * floats, floats), { after: [ran[i - slots]] })
      // Flush a queue whose events another queue waits for.
      upload.flush()

      ran[i] = compute.run(scale, { args: [input, output, 2.5], global: floats, after: [sent, read[i - slots]] })
      compute.flush()

      read[i] = download.read(output, result.part(i * floats, floats), { after: [ran[i]] })
      download.flush()
    }
    // Await every call that blocks.
    await download.finish()
  }

  // The figures are of the measured region, so the set-up above does not blur them.
  await cl.region('pipeline', pipeline, { measured: true })

  // A wrong result fails the run.
  cl.check('every float is scaled', result, (i) => (i % 1000) * 2.5)
}) satisfies Workload<typeof params>
