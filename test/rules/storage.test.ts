// The ways in which two objects can name the same bytes, and the legal and illegal uses of a mapped pointer.
import { describe, expect, test } from 'vitest'
import { MiB } from '../support/simulate.ts'
import { callUnrecorded, faultsOf, grades } from './faults.ts'

const [useHost, writeOnly, image2d, array1d] = [8, 2, 0x10f1, 0x10f5]

function found(program, options) {
  return faultsOf((cl) => {
    const [first, second] = [cl.queue('first'), cl.queue('second')]
    const svm = (flags = 1) => {
      const pointer = cl.hostMemory()
      cl.call('clSVMAlloc', { flags, size: MiB, result: pointer })
      return pointer
    }
    /** 16 by 16 pixels of 4 bytes. */
    const image = ({ host = 0, parent = undefined, pitch = [0, 0], type = image2d, levels = 0, flags = 0 }) => {
      const handle = cl.newHandle()
      const shape = { elementSize: 4, extent: [16, 16, 1], layout: [...pitch, type, levels] }
      cl.call('clCreateImage', {
        flags: flags | (host && useHost),
        host,
        parent: parent?.handle,
        ...shape,
        result: handle,
      })
      return { handle }
    }
    program({ cl, first, second, svm, image })
  }, options)
}

const pixels = (queue, api, { handle }, fields = {}) =>
  queue.enqueue(api, 'within device', { memory: handle, region: [16, 16, 1], ...fields })
const fillImage = (queue, image, fields) => pixels(queue, 'clEnqueueFillImage', image, fields)
const fillSvm = (queue, pointer, size = MiB) => queue.enqueue('clEnqueueSVMMemFill', 'within device', { pointer, size })
const mapSvm = (queue, pointer, size = MiB) =>
  queue.enqueue('clEnqueueSVMMap', 'from device', { mapFlags: 3, pointer, size })

function launchOnSvm(cl, queue, pointer, declaration) {
  const kernel = cl.kernel('count', [declaration])
  cl.call('clSetKernelArgSVMPointer', { kernel: kernel.handle, index: 0, pointer })
  queue.launch(kernel)
}

const cases = (table) =>
  test.each(table)('%s: %j', (_, expected, program) => expect(grades(found(program))).toEqual(expected))

describe('shared storage', () => {
  cases([
    [
      'a buffer over SVM, and the SVM',
      ['error buffer-race'],
      ({ cl, first, second, svm }) => {
        const pointer = svm()
        first.fill(cl.buffer('view', { useHost: pointer + 4096, size: 4096 }))
        fillSvm(second, pointer)
      },
    ],
    [
      'a buffer over SVM, and other bytes of the SVM',
      [],
      ({ cl, first, second, svm }) => {
        const pointer = svm()
        first.fill(cl.buffer('view', { useHost: pointer + 4096, size: 4096 }))
        fillSvm(second, pointer, 4096)
      },
    ],
    [
      'an image in host memory that a read overwrites',
      ['error host-memory-race'],
      ({ cl, first, second, image }) => {
        const host = cl.hostMemory()
        fillImage(first, image({ host }))
        second.read(cl.buffer('data'), { host })
      },
    ],
    [
      'two images side by side in one host array',
      [],
      ({ cl, first, second, image }) => {
        const host = cl.hostMemory()
        first.run('draw', { writes: [image({ host, pitch: [128, 0] })] })
        fillImage(second, image({ host: host + 64, pitch: [128, 0] }))
      },
    ],
    [
      'the last row of a padded image, and its bytes in the buffer',
      ['error buffer-race'],
      ({ cl, first, second, image }) => {
        const parent = cl.buffer('pixels')
        fillImage(first, image({ parent, pitch: [256, 0] }), { origin: [0, 15], region: [16, 1, 1] })
        second.fill(parent, { offset: 15 * 256, size: 64 })
      },
    ],
    [
      'a padded image, and its padding',
      [],
      ({ cl, first, second, image }) => {
        const parent = cl.buffer('pixels')
        fillImage(first, image({ parent, pitch: [256, 0] }))
        second.fill(parent, { offset: 64, size: 192 })
      },
    ],
    [
      'an image of a padded image, and the padding',
      [],
      ({ cl, first, second, image }) => {
        const parent = cl.buffer('pixels')
        fillImage(first, image({ parent: image({ parent, pitch: [256, 0] }) }))
        second.fill(parent, { offset: 64, size: 192 })
      },
    ],
    [
      'an image, and an image of it',
      ['error buffer-race'],
      ({ first, second, image }) => {
        const parent = image({})
        fillImage(first, image({ parent }))
        fillImage(second, parent)
      },
    ],
    [
      'a kernel that writes a padded image, and a fill of it',
      ['error buffer-race'],
      ({ cl, first, second, image }) => {
        const padded = image({ parent: cl.buffer('pixels'), pitch: [256, 0], flags: writeOnly })
        first.run('draw', { writes: [padded] })
        fillImage(second, padded)
      },
    ],
    [
      'two arrays of 1D images read into interleaved slices',
      [],
      ({ cl, first, second, image }) => {
        const host = cl.hostMemory()
        for (const [i, queue] of [first, second].entries())
          pixels(queue, 'clEnqueueReadImage', image({ type: array1d }), { host: host + 64 * i, hostPitch: [0, 128] })
      },
    ],
    [
      'two mip levels, whose places are unknown',
      ['warning buffer-race'],
      ({ first, second, image }) => {
        const pyramid = image({ levels: 4 })
        for (const queue of [first, second]) fillImage(queue, pyramid)
      },
    ],
  ])

  test.each([
    [true, []],
    [false, ['error host-memory-race']],
  ])('host memory is reused, after the destructor callback: %s', (waits, expected) => {
    const findings = found(({ cl, first, second }) => {
      const host = cl.hostMemory()
      const input = cl.buffer('input', { useHost: host })
      const destroy = () => cl.call('destructorCallback', { memory: input.handle })
      first.copy(input, cl.buffer('copy'))
      cl.call('clReleaseMemObject', { memory: input.handle })
      if (waits) destroy()
      second.read(cl.buffer('other'), { host })
      if (!waits) destroy()
    })
    expect(grades(findings)).toEqual(expected)
  })
})

describe('what kernels touch', () => {
  const twoKernels =
    (flags, firstUse, global) =>
    ({ cl, first, second }) => {
      const data = cl.buffer('data', flags)
      first.run('low', { [firstUse]: [data], global })
      second.run('high', { writes: [data], global })
    }
  const counter =
    (declaration, otherDevice = 0) =>
    ({ cl, first, svm }) => {
      const pointer = svm()
      for (const queue of [first, cl.queue('other', { device: otherDevice })])
        launchOnSvm(cl, queue, pointer, declaration)
    }
  cases([
    [
      'an empty launch',
      [],
      ({ cl, first, second }) => {
        const data = cl.buffer('data', { writeOnly: true })
        first.run('make', { writes: [data], global: 0 })
        second.read(data)
      },
    ],
    [
      'two kernels that each have items for half an output',
      ['note buffer-race'],
      twoKernels({ writeOnly: true }, 'writes', MiB / 8),
    ],
    ['the same on a buffer that is not write-only', ['note buffer-race'], twoKernels({}, 'writes', MiB / 8)],
    [
      'two that each have items for all of it',
      ['error buffer-race'],
      twoKernels({ writeOnly: true }, 'writes', MiB / 4),
    ],
    ['a reader and a writer with few items', ['warning buffer-race'], twoKernels({ writeOnly: true }, 'reads', 64)],
    ['atomics on SVM', ['note buffer-race'], counter('global atomic_int* total')],
    ['atomics on SVM from two devices', ['warning buffer-race'], counter('global atomic_int* total', 1)],
    ['plain writes to SVM', ['warning buffer-race'], counter('global int* total')],
    [
      'two readers, before the kernel whose result is read back',
      ['note buffer-race'],
      ({ cl, first, second }) => {
        const [data, left, right] = [cl.buffer('data', { filled: true }), cl.buffer('left'), cl.buffer('right')]
        first.run('double', { writes: [data, left] })
        second.run('triple', { writes: [data, right] })
        second.finish()
        first.run('join', { writes: [left, right, data] })
        first.read(data)
      },
    ],
  ])
})

describe('a mapped pointer as the host side of a transfer', () => {
  const staged =
    ({ waitForMap = true, waitForTransfer = true }) =>
    ({ cl, first, second }) => {
      const mapping = first.map(cl.buffer('staging', { allocHost: true }), 'read-write')
      first.flush()
      const sent = second.write(cl.buffer('data'), { host: mapping.pointer, after: [waitForMap && mapping] })
      second.flush()
      first.unmap(mapping, { after: [waitForTransfer && sent] })
    }
  cases([
    ['between its map and its unmap', [], staged({})],
    ['before the map has ended', ['error mapped-buffer-use'], staged({ waitForMap: false })],
    ['with an unmap that does not wait for it', ['error mapped-buffer-use'], staged({ waitForTransfer: false })],
    [
      'of mapped SVM',
      [],
      ({ cl, first, svm }) => {
        const host = svm()
        mapSvm(first, host)
        first.write(cl.buffer('data'), { host })
        first.read(cl.buffer('more'), { host })
      },
    ],
  ])
})

describe('mapped SVM', () => {
  const fillWhileMapped =
    (offset) =>
    ({ first, svm }) => {
      const pointer = svm()
      mapSvm(first, pointer, 4096)
      fillSvm(first, pointer + offset, 4096)
    }
  cases([
    ['a fill of the mapped region', ['error mapped-buffer-use'], fillWhileMapped(0)],
    ['a fill of another region', [], fillWhileMapped(4096)],
  ])
})

describe('flushes', () => {
  const waitByCallback =
    (flushes) =>
    ({ cl, first }) => {
      const [done, filled] = [cl.userEvent(), first.fill(cl.buffer('data'))]
      if (flushes) first.flush()
      cl.call('clSetEventCallback', { event: filled.handle })
      cl.call('clWaitForEvents', { events: [done.handle], exit: 0 })
      cl.thread('driver', () => {
        cl.call('callback', { event: filled.handle, exit: cl.stream.now + 1e6 })
        cl.call('clSetUserEventStatus', { event: done.handle, enter: cl.stream.now - 1000 })
      })
      cl.stream.return()
      cl.release(done)
      first.finish()
    }
  cases([
    [
      'a wait for a user event that the callback of an unflushed command sets',
      ['error missing-flush'],
      waitByCallback(false),
    ],
    ['the same with a flush', [], waitByCallback(true)],
    [
      'an unrecorded enqueue may have flushed',
      [],
      ({ cl, first, second }) => {
        const filled = first.fill(cl.buffer('data'))
        callUnrecorded(cl, 'clEnqueueBlurACME')
        second.read(cl.buffer('other'), { after: [filled], blocking: true })
      },
    ],
  ])
})

describe('unfinished-work', () => {
  const leaving =
    (last) =>
    ({ cl, first }) => {
      const data = cl.buffer('data')
      const mapping = first.map(data, 'read', { blocking: true })
      first.unmap(mapping)
      last(first, data)
    }
  const twoKernels = leaving((queue, data) => [1, 2].map((line) => queue.run('step', { writes: [data], line })))
  const needsFlush = true

  test('says how many commands a program left behind', () => {
    const [finding, ...others] = found(twoKernels, { needsFlush })
    expect([finding, others]).toMatchObject([{ rule: 'unfinished-work', severity: 'warning', count: 3 }, []])
    expect(finding.message).toMatch(/3 of its 4 commands.*such as kernel "step" #2/)
  })

  test.each([
    ['that waits', leaving((queue, data) => [queue.fill(data), queue.finish()]), 'complete'],
    ['that leaves only an unmap', leaving(() => {}), 'complete'],
    ['that was stopped', twoKernels, 'cancelled'],
  ])('is silent on a program %s', (_, program, status) => expect(found(program, { needsFlush, status })).toEqual([]))
})
