import { resolve } from 'node:path'
import type { Argument, Buffer, Elements, ElementType, Event, Kernel, OpenCl, Workload } from 'queuescope'
import { roundsFor } from './support/random.ts'

export const description =
  'Streams data through an element-wise kernel of yours. Which chunk size, queue count and buffer depth are fastest?'

export const params = {
  chunk: {
    default: 1 << 19,
    gpu: 1 << 22,
    min: 1,
    integer: true,
    tune: [1 << 18, 1 << 20, 1 << 22],
    help: 'Work-items in a chunk.',
  },
  queues: {
    default: 3,
    min: 1,
    max: 3,
    integer: true,
    tune: [1, 2, 3],
    help: '1 for all; 2 with uploads apart; 3 with downloads too.',
  },
  depth: {
    default: 2,
    min: 1,
    max: 64,
    integer: true,
    tune: [1, 2, 4],
    help: 'Sets of device buffers that take turns.',
  },
  items: { default: 1 << 22, gpu: 1 << 26, min: 1, integer: true, help: 'Work-items in all.' },
  kernel: { default: '', help: 'Your .cl file. Without one, a power series that balances compute and transfer.' },
  entry: { default: '', help: "The kernel's name, if the file has several." },
  args: { default: '', help: 'Its scalar arguments in order, between spaces. "n" is the length of the chunk.' },
  options: { default: '', help: 'Build options.' },
} as const

/** Input repeats with this period, a prime, so that a chunk in the wrong place shows. */
const period = 10007

/** A pointer parameter: each work-item has `lanes` elements of it. */
interface Stream {
  readonly index: number
  readonly name: string
  readonly type: ElementType
  readonly lanes: number
  readonly sent: boolean
  readonly received: boolean
}

/** Const pointers are inputs and the others outputs. With no const pointer, all are updated in place. */
function streamsOf(kernel: Kernel): Stream[] {
  const pointers = [...kernel.parameters.entries()].filter(([, { type }]) => type.endsWith('*'))
  const inPlace = !pointers.some(([, { readOnly }]) => readOnly)
  const streams = pointers.map(([index, { name, type, elementType, lanes, readOnly }]) => {
    if (!elementType) throw new Error(`pipeline cannot make data for ${type} ${name}.`)
    const width = lanes === 3 ? 4 : lanes
    return { index, name, type: elementType, lanes: width, sent: readOnly || inPlace, received: !readOnly }
  })
  if (!streams.some(({ received }) => received)) throw new Error(`The kernel ${kernel.name} has no output pointer.`)
  return streams
}

function kernelIn(cl: OpenCl, file: string, entry: string, options: string): Kernel {
  const program = cl.build(file ? resolve(file) : 'pipeline.cl', { options })
  if (entry || program.kernelNames.length === 1) return program.kernel(entry || program.kernelNames[0])
  throw new Error(`Choose a kernel with --param entry=NAME. The file has: ${program.kernelNames.join(', ') || 'none'}.`)
}

/** The kernel's arguments for one launch. */
function binder(kernel: Kernel, streams: readonly Stream[], given: string) {
  const scalars = kernel.parameters.filter(({ type }) => !type.endsWith('*'))
  const isLength = ({ name }: { name: string }) => /^(n|count|len|length|size)$/i.test(name)
  const values = given.trim() ? given.trim().split(/\s+/) : scalars.every(isLength) ? scalars.map(() => 'n') : []
  if (values.length !== scalars.length || values.some((value) => value !== 'n' && Number.isNaN(Number(value)))) {
    const names = scalars.map(({ type, name }) => `${type} ${name}`).join(', ')
    throw new Error(`Give ${kernel.name} a number, or n, for each of (${names}), such as --param args="2.5 n".`)
  }
  return (buffers: readonly Buffer[], length: number): Argument[] =>
    kernel.parameters.map((parameter, index) => {
      const value = values[scalars.indexOf(parameter)]
      if (value === undefined) return buffers[streams.findIndex((stream) => stream.index === index)]
      return value === 'n' ? length : Number(value)
    })
}

function samples({ type, lanes, index }: Stream): Elements {
  const array = new type(period * lanes)
  for (let at = 0; at < array.length; at++) {
    const value = 1 + ((at * 37 + Math.floor(at / 97) + index * 11) % 97)
    array[at] = type.name.startsWith('Float') ? value / 100 : type.name.startsWith('Big') ? BigInt(value) : value
  }
  return array
}

export default (async (cl, { chunk, queues, depth, items, ...given }) => {
  const kernel = kernelIn(cl, given.kernel, given.entry, given.options)
  const streams = streamsOf(kernel)
  const argumentsFor = binder(kernel, streams, given.args || (given.kernel ? '' : `${roundsFor(cl.device, 2)}`))
  const compute = cl.queue(queues === 1 ? 'shared' : 'compute')
  const upload = queues > 1 ? cl.queue('upload') : compute
  const download = queues > 2 ? cl.queue('download') : compute
  const buffersOf = (label: string, length: number) =>
    streams.map(({ name, type, lanes }) => cl.buffer(`${name} ${label}`, type, length * lanes))

  // One plain launch over one period gives the results to expect.
  const reference = buffersOf('reference', period)
  const [inputs, expected] = [streams.map(samples), streams.map(samples)]
  for (const [at, buffer] of reference.entries()) compute.write(buffer, inputs[at])
  compute.run(kernel, { args: argumentsFor(reference, period), global: period })
  for (const [at, buffer] of reference.entries()) if (streams[at].received) compute.read(buffer, expected[at])
  await compute.finish()

  const hosts = streams.map(({ type, lanes, sent }, at) => {
    const memory = cl.hostMemory(type, items * lanes, { pinned: true })
    for (let from = 0; sent && from < memory.length; from += inputs[at].length) {
      memory.set(inputs[at].subarray(0, memory.length - from), from)
    }
    return memory
  })
  const slots = Array.from({ length: depth }, (_, slot) => buffersOf(`${slot}`, Math.min(chunk, items)))
  // A driver allocates a buffer at its first use, which is no part of the pipeline.
  for (const buffer of slots.flat()) compute.fill(buffer, new buffer.type(1)[0])
  await compute.finish()

  async function stream() {
    const ran: Event[] = []
    const read: Event[] = []
    const inPlace = streams.some(({ sent, received }) => sent && received)
    for (let step = 0; step * chunk < items; step++) {
      const [slot, length] = [slots[step % depth], Math.min(chunk, items - step * chunk)]
      const part = (at: number) => hosts[at].part(step * chunk * streams[at].lanes, length * streams[at].lanes)
      const free = [inPlace ? read[step - depth] : ran[step - depth]]
      let sent: Event | undefined
      for (const [at, buffer] of slot.entries())
        if (streams[at].sent) sent = upload.write(buffer, part(at), { after: free })
      upload.flush()
      const after = [sent, read[step - depth]]
      ran[step] = compute.run(kernel, { args: argumentsFor(slot, length), global: length, after })
      compute.flush()
      for (const [at, buffer] of slot.entries()) {
        if (streams[at].received) read[step] = download.read(buffer, part(at), { after: [ran[step]] })
      }
      download.flush()
    }
    await download.finish()
  }
  await cl.region('pipeline', stream, { measured: true })

  for (const [at, { name, received }] of streams.entries()) {
    const wanted = expected[at]
    for (let from = 0; received && from < hosts[at].length; from += wanted.length) {
      const length = Math.min(wanted.length, hosts[at].length - from)
      const what = `${name} is as from one launch, as an element-wise kernel's must be`
      cl.check(what, hosts[at].part(from, length), wanted.subarray(0, length), {
        tolerance: hosts[at].type.name.startsWith('Float') ? 1e-5 : 0,
      })
    }
  }
}) satisfies Workload<typeof params>
