import { simulate } from '../support/simulate.ts'
import { addRun } from '../support/add-run.ts'

export const hostileName = '</script><img src=x onerror=alert(1)>&"\'|`*_[x](y)@me\x1b[31m\u202E'

/** A trace with rows in every table. It ends in a hang, so some commands and a call are unfinished. */
export function richTrace({ ms = 1, name = 'scale', hangs = false } = {}) {
  return simulate((cl) => {
    const [upload, compute] = [cl.queue(`upload ${name}`), cl.queue('compute', { outOfOrder: true })]
    const [input, output] = [cl.buffer(`input ${name}`), cl.buffer('output', { writeOnly: true })]
    const part = cl.subBuffer('part', input, 1024, 1024)
    const host = upload.pinnedMemory()
    const gate = cl.userEvent()
    cl.region(`loop ${name}`, () => {
      for (let i = 0; i < 3; i++) {
        const sent = upload.write(input, { host, ms, line: 10 })
        upload.flush()
        const ran = compute.run(name, { reads: [input], writes: [output], values: [i], after: [sent], ms })
        cl.callback(ran)
        cl.thread('reader', () => cl.wait([compute.read(output, { after: [ran], ms })]))
        cl.poll(ran)
      }
    })
    const rectangle = { memory: input.handle, region: [16, 4, 2], pitch: [64, 512], host: 2 ** 41 }
    upload.enqueue('clEnqueueWriteBufferRect', 'to device', rectangle)
    upload.unmap(upload.map(part, 'read-write', { blocking: true }))
    const commandBuffer = cl.newHandle()
    cl.call('clCreateCommandBufferKHR', { result: commandBuffer })
    cl.call('clCommandFillBufferKHR', { commandBuffer, syncPoint: 2, memory: part.handle, size: 16 })
    cl.call('clCommandBarrierWithWaitListKHR', { commandBuffer, waitCount: 1, waits: [1] })
    upload.enqueue('clEnqueueCommandBufferKHR', 'within device', { commandBuffer })
    cl.stream.range('mark', `mark ${name}`, { thread: 77 })
    compute.barrier()
    compute.fill(output, { after: [gate] })
    if (!hangs) gate.set()
    upload.finish()
    compute.finish()
  })
}

const direction = { pinned: [{ bytes: 1024, durationNs: 2000 }], pageable: [], duplexBandwidth: 20 }
const concurrency = { transferWithKernel: 1, pageableTransferWithKernel: 0, kernelWithKernel: 0.5, bothDirections: 1 }

export const calibrationOf = (device) => ({
  machine: 'server',
  device: { ...device, clock: undefined },
  measuredAt: '2027-01-02T03:04:05.000Z',
  toDevice: direction,
  fromDevice: direction,
  launchLatencyNs: 5000,
  commandNs: { profiled: 3000, unprofiled: 2000 },
  twoQueues: concurrency,
  outOfOrderQueue: null,
})

/** Stores a captured run of `traces`, with something in every field. */
export function addRichRun(
  library,
  traces,
  {
    name = 'rich',
    status = 'complete',
    secret = 'hunter2',
    options = ['--fast'],
    source = 'kernel void scale() {}',
  } = {},
) {
  const command = ['env', `TOKEN=${secret}`, './app', ...options]
  const origin = { type: 'capture', command, cwd: '/home/user', environment: { KEY: secret }, repeat: traces.length }
  const repetitions = traces.map((trace, at) => ({
    trace,
    wallNs: trace.endNs,
    complete: status === 'complete' || at < traces.length - 1,
  }))
  return addRun(
    library,
    { name, origin, status, notes: 'A note', createdAt: '2027-01-02T10:00:00.000Z' },
    repetitions,
    {
      error: status === 'complete' ? undefined : 'It hung.',
      checks: [{ name: 'sum', passed: true, mayFail: false }],
      sources: { 'scale.cl': source },
      output: 'done\n',
      exitCode: 0,
      machine: 'server',
      overhead: { profiledNs: [5, 6], unprofiledNs: [4, 4] },
    },
  )
}
