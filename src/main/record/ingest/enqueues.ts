import { Access, Kind, none } from '../../../core/trace/model.ts'
import type { ApiName, ExtensionApi } from '../stream/format.ts'
import type { RecordCursor, Triple } from '../stream/record.ts'
import type { ProcessObjects } from './objects.ts'
import { pitchOfPixels, volumeOf, type Pitch } from './rectangles.ts'

export type EnqueueName = Extract<Exclude<ApiName, ExtensionApi>, `clEnqueue${string}`>

export interface Enqueue {
  readonly kind: number
  /** Reads the words that `apis` lists, in that order, into the newest command. */
  readonly describe?: (record: RecordCursor, objects: ProcessObjects, command: number) => void
}

const { read, write } = Access
const corner: Triple = [0, 0, 0]
const pitchOf = (record: RecordCursor): Pitch => [record.next(), record.next()]

/** The device's and the host's side of a read or a write. */
const sidesOf = (kind: number) => (kind === Kind.read ? [read, write] : [write, read])

function bufferTransfer(kind: number): Enqueue {
  const [onDevice, onHost] = sidesOf(kind)
  return {
    kind,
    describe(record, { memories, transfers }) {
      const memory = memories.named(record.next())
      const offset = record.next()
      const size = (transfers.bytes = record.next())
      transfers.range(onDevice, memory, offset, size)
      transfers.hostRange(onHost, record.next(), size)
    },
  }
}

function rectangleTransfer(kind: number): Enqueue {
  const [onDevice, onHost] = sidesOf(kind)
  return {
    kind,
    describe(record, { memories, transfers }) {
      const memory = memories.named(record.next())
      const [origin, hostOrigin, region] = [record.triple(), record.triple(), record.triple()]
      const [pitch, hostPitch] = [pitchOf(record), pitchOf(record)]
      transfers.bytes = volumeOf(region)
      transfers.rectangle(onDevice, memory, 0, origin, region, pitch)
      transfers.hostRectangle(onHost, record.next(), hostOrigin, region, hostPitch)
    },
  }
}

function imageTransfer(kind: number): Enqueue {
  const [onDevice, onHost] = sidesOf(kind)
  return {
    kind,
    describe(record, { memories, transfers }) {
      const memory = memories.named(record.next())
      const region = transfers.pixels(onDevice, memory, record.triple(), record.triple())
      const hostPitch = pitchOfPixels(memories.layoutOf(memory)?.rowsAreSlices ?? false, pitchOf(record))
      transfers.bytes = volumeOf(region)
      transfers.hostRectangle(onHost, record.next(), corner, region, hostPitch)
    },
  }
}

export const enqueues: Readonly<Record<EnqueueName, Enqueue>> = {
  clEnqueueReadBuffer: bufferTransfer(Kind.read),
  clEnqueueWriteBuffer: bufferTransfer(Kind.write),
  clEnqueueReadBufferRect: rectangleTransfer(Kind.read),
  clEnqueueWriteBufferRect: rectangleTransfer(Kind.write),
  clEnqueueReadImage: imageTransfer(Kind.read),
  clEnqueueWriteImage: imageTransfer(Kind.write),

  clEnqueueCopyBuffer: {
    kind: Kind.copy,
    describe(record, { memories, transfers }) {
      const [source, target] = [memories.named(record.next()), memories.named(record.next())]
      const [from, to, size] = record.triple()
      transfers.bytes = size
      transfers.range(read, source, from, size)
      transfers.range(write, target, to, size)
    },
  },
  clEnqueueCopyBufferRect: {
    kind: Kind.copy,
    describe(record, { memories, transfers }) {
      const [source, target] = [memories.named(record.next()), memories.named(record.next())]
      const [from, to, region] = [record.triple(), record.triple(), record.triple()]
      transfers.bytes = volumeOf(region)
      transfers.rectangle(read, source, 0, from, region, pitchOf(record))
      transfers.rectangle(write, target, 0, to, region, pitchOf(record))
    },
  },
  clEnqueueCopyImage: {
    kind: Kind.copy,
    describe(record, { memories, transfers }) {
      const [source, target] = [memories.named(record.next()), memories.named(record.next())]
      const [from, to, region] = [record.triple(), record.triple(), record.triple()]
      transfers.bytes = volumeOf(transfers.pixels(read, source, from, region))
      transfers.pixels(write, target, to, region)
    },
  },
  clEnqueueCopyImageToBuffer: {
    kind: Kind.copy,
    describe(record, { memories, transfers }) {
      const [source, target] = [memories.named(record.next()), memories.named(record.next())]
      const size = (transfers.bytes = volumeOf(transfers.pixels(read, source, record.triple(), record.triple())))
      if (size >= 0) transfers.range(write, target, record.next(), size)
      else transfers.whole(write | Access.somewhere, target)
    },
  },
  clEnqueueCopyBufferToImage: {
    kind: Kind.copy,
    describe(record, { memories, transfers }) {
      const [source, target, offset] = [memories.named(record.next()), memories.named(record.next()), record.next()]
      const size = (transfers.bytes = volumeOf(transfers.pixels(write, target, record.triple(), record.triple())))
      if (size >= 0) transfers.range(read, source, offset, size)
      else transfers.whole(read | Access.somewhere, source)
    },
  },
  clEnqueueSVMMemcpy: {
    kind: Kind.copy,
    describe: (record, { transfers }) => transfers.svmCopy(...record.triple()),
  },

  clEnqueueFillBuffer: {
    kind: Kind.fill,
    describe(record, { memories, transfers }) {
      transfers.range(write, memories.named(record.next()), record.next(), (transfers.bytes = record.next()))
    },
  },
  clEnqueueFillImage: {
    kind: Kind.fill,
    describe(record, { memories, transfers }) {
      transfers.bytes = volumeOf(
        transfers.pixels(write, memories.named(record.next()), record.triple(), record.triple()),
      )
    },
  },
  clEnqueueSVMMemFill: {
    kind: Kind.fill,
    describe: (record, { transfers }) => transfers.address(write, record.next(), (transfers.bytes = record.next())),
  },

  clEnqueueMapBuffer: {
    kind: Kind.map,
    describe(record, { memories, transfers }, command) {
      const memory = memories.named(record.next())
      const [flags, offset, size] = record.triple()
      transfers.map(flags, (mode) => (transfers.range(mode, memory, offset, size), size))
      transfers.mapped(command, record.next())
    },
  },
  clEnqueueMapImage: {
    kind: Kind.map,
    describe(record, { memories, transfers }, command) {
      const memory = memories.named(record.next())
      transfers.map(record.next(), (mode) => volumeOf(transfers.pixels(mode, memory, record.triple(), record.triple())))
      transfers.mapped(command, record.next())
    },
  },
  clEnqueueSVMMap: {
    kind: Kind.map,
    describe(record, { transfers }, command) {
      const [flags, address, size] = record.triple()
      transfers.map(flags, (mode) => (transfers.address(mode, address, size), size))
      transfers.mapped(command, address)
    },
  },
  clEnqueueUnmapMemObject: {
    kind: Kind.unmap,
    describe: (record, { memories, transfers }) => transfers.unmap(memories.named(record.next()), record.next()),
  },
  clEnqueueSVMUnmap: {
    kind: Kind.unmap,
    describe(record, { memories, transfers }) {
      const address = record.next()
      transfers.unmap(memories.svmAt(address)?.memory ?? memories.host, address)
    },
  },

  clEnqueueMigrateMemObjects: {
    kind: Kind.migrate,
    describe(record, { memories, transfers }) {
      transfers.migrate(record.next(), (mode) => {
        let total = 0
        while (record.wordsLeft > 0) {
          const memory = memories.named(record.next())
          transfers.whole(mode, memory)
          total += memories.givenSizeOf(memory)
        }
        return total
      })
    },
  },
  clEnqueueSVMMigrateMem: {
    kind: Kind.migrate,
    describe(record, { memories, transfers }) {
      transfers.migrate(record.next(), (mode) => {
        let total = 0
        while (record.wordsLeft > 1) {
          const [address, size] = [record.next(), record.next()]
          // A size of 0 means the whole allocation.
          const { begin, end } = (size === 0 && memories.svmAt(address)) || { begin: address, end: address + size }
          transfers.address(mode, begin, end - begin)
          total += end - begin
        }
        return total
      })
    },
  },
  clEnqueueSVMFree: {
    kind: Kind.other,
    describe(record, { memories, transfers }) {
      while (record.wordsLeft > 0) {
        const memory = memories.freeSvm(record.next())
        if (memory !== none) transfers.whole(write, memory)
      }
    },
  },

  clEnqueueNDRangeKernel: {
    kind: Kind.kernel,
    describe(record, { kernels }) {
      kernels.launch(kernels.named(record.next()), Math.min(record.next(), 3), record)
    },
  },
  clEnqueueTask: {
    kind: Kind.kernel,
    describe: (record, { kernels }) => kernels.launch(kernels.named(record.next()), 1, null),
  },
  clEnqueueNativeKernel: {
    kind: Kind.kernel,
    describe(record, { kernels, memories }) {
      while (record.wordsLeft > 0) kernels.touch(memories.named(record.next()))
    },
  },

  clEnqueueMarker: { kind: Kind.marker },
  clEnqueueMarkerWithWaitList: { kind: Kind.marker },
  clEnqueueBarrier: { kind: Kind.barrier },
  clEnqueueBarrierWithWaitList: { kind: Kind.barrier },
  clEnqueueWaitForEvents: { kind: Kind.barrier },
}
