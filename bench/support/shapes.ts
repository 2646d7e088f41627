// Seeded runs of any size for benchmarks. Each is a correct program: every hazard has its edge and every queue its flush.
import { finishTrace } from '../../src/core/trace/finish.ts'
import { none, type Trace } from '../../src/core/trace/model.ts'
import { SyntheticProgram, type SyntheticQueue } from './synthetic-program.ts'

const KiB = 1024
const MiB = 1024 * KiB

type Queues = readonly [upload: SyntheticQueue, compute: SyntheticQueue, download: SyntheticQueue]

function threeQueues(program: SyntheticProgram, device = program.device()): Queues {
  return [program.queue('upload', device), program.queue('compute', device), program.queue('download', device)]
}

/** Gives a function that writes, computes and reads one chunk through two pairs of buffers. */
function pipeline(program: SyntheticProgram, [upload, compute, download]: Queues, size: number, label = '') {
  const kernels = [program.kernel('blur', size / 45), program.kernel('threshold', size / 70)]
  const source = program.allocate(size)
  const slots = [0, 1].map((slot) => ({
    input: program.buffer(`${label}input ${slot}`, size),
    output: program.buffer(`${label}output ${slot}`, size),
    results: program.allocate(size),
    ran: none,
    read: none,
  }))
  let chunk = 0
  return (bytes = size) => {
    const slot = slots[chunk++ % 2]
    const sent = program.write(upload, { ...slot.input, size: bytes }, source, [slot.ran])
    slot.ran = program.run(compute, kernels[chunk % 3 === 0 ? 1 : 0], slot.input, slot.output, [sent, slot.read])
    slot.read = program.read(download, { ...slot.output, size: bytes }, slot.results, [slot.ran])
  }
}

/** Each gives the body of the program's main loop, after which the host finishes every queue. */
const shapes = {
  dense(program: SyntheticProgram) {
    const chunk = pipeline(program, threeQueues(program), MiB)
    return () => {
      for (let i = 0; i < 333; i++) chunk()
    }
  },

  /** Bursts of transfers of many sizes, between gaps of a millisecond to a second. */
  bursty(program: SyntheticProgram) {
    const chunk = pipeline(program, threeQueues(program), 4 * MiB)
    return () => {
      program.pause(1e6 * 1000 ** program.random())
      for (let left = 2000 ** program.random(); left > 0; left--) chunk((4 * KiB) << (program.random() * 11))
    }
  },

  /** Chains enqueued one after another that run 32 abreast, so start order is far from enqueue order. */
  'out-of-order'(program: SyntheticProgram) {
    const engines = 32
    const queue = program.queue('tasks', program.device(engines), 'out-of-order')
    const kernels = ['factor', 'solve', 'update'].map((name, i) => program.kernel(name, 40_000 * 2 ** i))
    const chains = Array.from({ length: 4 * engines }, (_, chain) => ({
      tiles: [0, 1].map((side) => program.buffer(`tile ${chain}.${side}`, 256 * KiB)),
      host: program.allocate(256 * KiB),
    }))
    return () => {
      const ends = chains.map(({ tiles, host }, chain) => {
        let last = program.write(queue, tiles[0], host)
        for (let step = 0; step < 30; step++) {
          const kernel = kernels[Math.floor(program.random() * kernels.length)]
          last = program.run(queue, kernel, tiles[step % 2], tiles[1 - (step % 2)], [last], chain % engines)
        }
        return last
      })
      chains.forEach(({ tiles, host }, chain) => program.read(queue, tiles[0], host, [ends[chain]]))
    }
  },

  /** 64 queues on 8 devices. */
  'many-queues'(program: SyntheticProgram) {
    const chunks = Array.from({ length: 8 }, () => program.device()).flatMap((device) =>
      Array.from({ length: 8 }, (_, stream) => {
        const queue = program.queue(`stream ${device}.${stream}`, device)
        return pipeline(program, [queue, queue, queue], 2 * MiB, `stream ${device}.${stream} `)
      }),
    )
    return () => {
      for (let round = 0; round < 20; round++) for (const chunk of chunks) chunk()
    }
  },

  /** Two fresh buffers for every chunk. */
  'many-buffers'(program: SyntheticProgram) {
    const [upload, compute, download] = threeQueues(program)
    const kernel = program.kernel('decode', 12_000)
    const size = 512 * KiB
    return () => {
      for (let i = 0; i < 333 && !program.full; i++) {
        const [input, output, host] = [program.buffer('', size), program.buffer('', size), program.allocate(size)]
        const ran = program.run(compute, kernel, input, output, [program.write(upload, input, host)])
        program.read(download, output, host, [ran])
      }
    }
  },

  /** Every command touches one buffer: scattered patches are written, then four queues read it. */
  'hot-buffer'(program: SyntheticProgram) {
    const device = program.device(4)
    const upload = program.queue('upload', device)
    const table = program.buffer('table', 256 * MiB)
    const patch = 64 * KiB
    const source = program.allocate(patch)
    const kernel = program.kernel('lookup', 9000)
    const readers = [0, 1, 2, 3].map((i) => ({
      queue: program.queue(`reader ${i}`, device),
      output: program.buffer(`result ${i}`, MiB),
      last: none,
    }))
    return () => {
      for (let round = 0; round < 50; round++) {
        let sent = none
        for (let i = 0; i < 8; i++) {
          const offset = patch * Math.floor((program.random() * table.size) / patch)
          const after = i === 0 ? readers.map((reader) => reader.last) : []
          sent = program.write(upload, { ...table, offset, size: patch }, source, after)
        }
        for (let i = 0; i < 12; i++) {
          const reader = readers[i % 4]
          reader.last = program.run(reader.queue, kernel, table, reader.output, [sent], i % 4)
        }
      }
    }
  },
}

export type ShapeName = keyof typeof shapes
export const shapeNames = Object.keys(shapes) as ShapeName[]

/** Exactly `commandCount` commands, with their host calls, wait lists, launches and accesses. */
export function shapedTrace(shape: ShapeName, commandCount: number, seed = 1): Trace {
  const program = new SyntheticProgram(commandCount, seed)
  const body = shapes[shape](program)
  while (!program.full) {
    body()
    program.finishAll()
  }
  return finishTrace(program.builder)
}
