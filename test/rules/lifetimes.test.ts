import { describe, expect, test } from 'vitest'
import { troubleSentences } from '../../src/core/analysis/headline/trouble.ts'
import { findFaults } from '../../src/core/analysis/rules/faults/faults.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { namesOf } from '../capture/support.ts'
import { simulate } from '../support/simulate.ts'
import { ingested, TestStream } from '../support/stream.ts'
import { callUnrecorded, faultsIn, faultsOf, grades } from './faults.ts'

/** Launches a kernel on a new allocation. */
function launchOn(cl, queue, allocate = 'clSVMAlloc', flags = 1) {
  const pointer = cl.hostMemory()
  cl.call(allocate, { flags, size: 4096, result: pointer })
  const kernel = cl.kernel('bump', ['global int* data'])
  cl.call('clSetKernelArgSVMPointer', { kernel: kernel.handle, index: 0, pointer })
  return { pointer, kernel, ran: queue.launch(kernel) }
}

const release = (cl, memory) => cl.call('clReleaseMemObject', { memory: memory.handle, line: 9 })

describe('use-after-release', () => {
  const free = (cl, { pointer }) => cl.call('clSVMFree', { pointer, line: 7 })
  const usm = (cl, queue, api, hostMs) => cl.call(api, { ...launchOn(cl, queue, 'clDeviceMemAllocINTEL'), hostMs })
  const [wrong, doubtful] = [['error use-after-release'], ['warning use-after-release']]

  test.each([
    ['with no wait', (cl, queue) => free(cl, launchOn(cl, queue)), wrong],
    ['of USM with no wait', (cl, queue) => usm(cl, queue, 'clMemFreeINTEL'), wrong],
    ['that blocks', (cl, queue) => usm(cl, queue, 'clMemBlockingFreeINTEL', 5), []],
    ['of fine-grained SVM', (cl, queue) => free(cl, launchOn(cl, queue, 'clSVMAlloc', 1 | (1 << 10))), doubtful],
  ])('a free %s', (_, program, expected) => {
    const findings = faultsOf((cl) => {
      const queue = cl.queue('work')
      program(cl, queue)
      queue.finish()
    })
    expect(grades(findings)).toEqual(expected)
  })

  test.each([
    ['a sleep', (cl, queue, used) => (queue.flush(), cl.sleep(50), free(cl, used)), wrong],
    ['clFinish', (cl, queue, used) => (queue.finish(), free(cl, used)), []],
    ['a poll', (cl, queue, used) => (queue.flush(), cl.poll(used.ran), free(cl, used)), []],
    ["another thread's wait", (cl, _, used) => (cl.thread('other', () => cl.wait([used.ran])), free(cl, used)), []],
    ['its callback began', (cl, queue, used) => (queue.flush(), cl.callback(used.ran, () => free(cl, used))), []],
    [
      'it in the queue',
      (_, queue, { pointer }) => queue.enqueue('clEnqueueSVMFree', null, { pointers: [pointer] }),
      [],
    ],
    [
      'an unrecorded call',
      (cl, _, used) => (callUnrecorded(cl, 'clWaitX'), free(cl, used)),
      ['note use-after-release'],
    ],
    [
      'a wait, before a second launch',
      (cl, queue, used) => (queue.finish(), free(cl, used), queue.launch(used.kernel)),
      wrong,
    ],
  ])('a launch, and a free after %s', (_, program, expected) => {
    const findings = faultsOf((cl) => {
      const queue = cl.queue('work')
      program(cl, queue, launchOn(cl, queue))
      queue.finish()
    })
    expect(grades(findings)).toEqual(expected)
  })

  test.each([
    ['after its last enqueue', (cl, launch, data) => (launch(), release(cl, data)), []],
    ['while it is an argument', (cl, launch, data) => (release(cl, data), launch()), wrong],
    [
      'once of twice',
      (cl, launch, data) => (cl.call('clRetainMemObject', { memory: data.handle }), release(cl, data), launch()),
      [],
    ],
    [
      'while its sub-buffer lives',
      (cl, launch, data) => (cl.subBuffer('part', data, 0, 64), release(cl, data), launch()),
      [],
    ],
    [
      'and retained again through its sub-buffer',
      (cl, launch, data) => {
        const part = cl.subBuffer('part', data, 0, 64)
        release(cl, data)
        cl.call('clRetainMemObject', { memory: data.handle })
        release(cl, part)
        launch()
      },
      [],
    ],
  ])('a buffer that is released %s', (_, program, expected) => {
    const findings = faultsOf((cl) => {
      const [queue, data, kernel] = [cl.queue('work'), cl.buffer('data'), cl.kernel('bump', ['global int* a'])]
      cl.setArgument(kernel, 0, data)
      program(cl, () => queue.launch(kernel), data)
      queue.finish()
    })
    expect(grades(findings)).toEqual(expected)
    for (const { message } of findings) expect(message).toMatch(/"a".*"data".*clReleaseMemObject \(main.c:9\)/)
  })

  test.each([
    ['before its waiter is enqueued', (cl, event, wait) => (cl.release(event), wait()), doubtful],
    ['after that', (cl, event, wait) => (wait(), cl.release(event)), []],
  ])('an event that is released %s', (_, program, expected) => {
    const findings = faultsOf((cl) => {
      const queue = cl.queue('work')
      const event = queue.fill(cl.buffer('data'), { eventTaken: true })
      program(cl, event, () => queue.marker({ after: [event] }))
      queue.finish()
    })
    expect(grades(findings)).toEqual(expected)
  })

  const made = (cl, api, fields = {}) => {
    const result = cl.newHandle()
    cl.call(api, { ...fields, result })
    return result
  }
  const replay = (queue, commandBuffer) => queue.enqueue('clEnqueueCommandBufferKHR', null, { commandBuffer })
  const signal = (queue, semaphore) => queue.enqueue('clEnqueueSignalSemaphoresKHR', null, { semaphores: [semaphore] })

  describe.each([
    ['commandBuffer', 'CommandBufferKHR', 'clCreateCommandBufferKHR', (_, queue, handle) => replay(queue, handle)],
    ['semaphore', 'SemaphoreKHR', 'clCreateSemaphoreWithPropertiesKHR', (_, queue, handle) => signal(queue, handle)],
    ['program', 'Program', 'clLinkProgram', (cl, _, program) => cl.call('clBuildProgram', { program })],
    ['context', 'Context', 'clCreateContext', (cl, _, context) => cl.call('clCreateSampler', { context })],
  ])('a %s', (field, suffix, create, use) => {
    test.each([
      ['use release', []],
      ['retain release use release', []],
      ['release create use release', []],
      ['release use', wrong],
      ['retain release release release', wrong],
      ['unrecorded release use', []],
      ['pause release use', []],
    ])('%s', (steps, expected) => {
      const findings = faultsOf((cl) => {
        const [queue, handle] = [cl.queue('work'), made(cl, create)]
        const step = {
          create: () => cl.call(create, { result: handle }),
          retain: () => cl.call(`clRetain${suffix}`, { [field]: handle }),
          release: () => cl.call(`clRelease${suffix}`, { [field]: handle }),
          use: () => use(cl, queue, handle),
          unrecorded: () => callUnrecorded(cl, 'clKeepX'),
          pause: () => [1, 0].forEach((state) => cl.stream.record('state', [cl.stream.now, state])),
        }
        for (const name of steps.split(' ')) step[name]()
        queue.finish()
      })
      expect(grades(findings)).toEqual(expected)
    })
  })

  test.each([
    ['clMemFreeINTEL', (cl, _, pointer) => cl.call('clMemFreeINTEL', { pointer }), wrong],
    ['clMemBlockingFreeINTEL', (cl, _, pointer) => cl.call('clMemBlockingFreeINTEL', { pointer }), wrong],
    [
      'clEnqueueSVMFree, whose callback may have left it',
      (_, queue, pointer) => (queue.enqueue('clEnqueueSVMFree', null, { pointers: [pointer] }), queue.finish()),
      [],
    ],
  ])('a second free after %s', (_, first, expected) => {
    const findings = faultsOf((cl) => {
      const pointer = made(cl, 'clSharedMemAllocINTEL', { size: 8 })
      first(cl, cl.queue('work'), pointer)
      cl.call('clMemFreeINTEL', { pointer })
    })
    expect(grades(findings)).toEqual(expected)
  })

  test.each([
    ['its kernel', 'clCreateProgramWithIL', 'Program', 'clCreateKernel', 'Kernel'],
    ['a sampler made from it', 'clCreateContext', 'Context', 'clCreateSampler', 'Sampler'],
  ])('an object may be used for as long as %s lives', (_, createOwner, owner, createChild, child) => {
    const findings = faultsOf((cl) => {
      const named = { [owner.toLowerCase()]: made(cl, createOwner) }
      const drop = (handle) => cl.call(`clRelease${child}`, { [child.toLowerCase()]: handle })
      const first = made(cl, createChild, named)
      cl.call(`clRelease${owner}`, named)
      for (const handle of [made(cl, createChild, named), first]) drop(handle)
      made(cl, createChild, { ...named, line: 5 })
    })
    expect(findings).toMatchObject([{ count: 1, message: expect.stringMatching(`^${createChild} \\(main.c:5`) }])
  })

  test('a callback may use its event after the last release', () => {
    const findings = faultsOf((cl) => {
      const queue = cl.queue('work')
      const event = queue.fill(cl.buffer('data'), { eventTaken: true })
      queue.flush()
      cl.callback(event, () => (cl.thread('other', () => cl.release(event)), cl.poll(event)))
    })
    expect(findings).toEqual([])
  })

  test('a stream that lacks the retains of queues raises nothing about them', () => {
    const findings = faultsOf((cl) => {
      const queue = cl.queue('work')
      cl.call('clReleaseCommandQueue', { queue: queue.handle })
      queue.finish()
    })
    expect(findings).toEqual([])
  })

  test.each([true, false])('segments agree with the whole run (waits: %s)', (waits) => {
    const trace = simulate((cl) => {
      const [queue, other, data] = [cl.queue('work'), cl.queue('other'), cl.buffer('data')]
      for (let round = 0; round < 3; round++) {
        const used = launchOn(cl, queue)
        for (let i = 0; i < 40; i++) other.fill(data)
        if (waits) queue.finish()
        for (let i = 0; i < 40; i++) other.fill(data, { blocking: false })
        free(cl, used)
      }
      queue.finish()
      other.finish()
    })
    const whole = faultsIn(trace)
    expect(whole.map(({ count }) => count)).toEqual(waits ? [] : [3])
    expect(
      findFaults(
        sourceOf(trace),
        { status: 'complete', calibrations: [] },
        { rows: 16, overlap: 4, reach: 8, carried: 64 },
      ),
    ).toEqual(whole)
  })

  test('leads the headline of a crashed run', () => {
    const trace = simulate((cl) => free(cl, launchOn(cl, cl.queue('work'))))
    expect(troubleSentences(trace, 'crashed', faultsIn(trace, 'crashed'))).toEqual([
      expect.stringContaining('use-after-release'),
      expect.stringContaining('crashed'),
    ])
  })
})

describe('aliased-arguments', () => {
  function image(cl) {
    const handle = cl.newHandle()
    cl.call('clCreateImage', { elementSize: 4, extent: [8, 8, 1], result: handle })
    return { handle }
  }
  const twice = (memory) => [memory, memory]
  const parts = (cl, offset, whole = cl.buffer('whole')) => [0, offset].map((at) => cl.subBuffer('', whole, at, 128))
  const images = ['read_only image2d_t from', 'write_only image2d_t to']
  const buffers = ['global const int* from', 'global int* to']

  test.each([
    ['one image, read and written', images, (cl) => twice(image(cl)), ['error aliased-arguments']],
    ['one image, read twice', [images[0], 'read_only image2d_t too'], (cl) => twice(image(cl)), []],
    ['two images', images, (cl) => [image(cl), image(cl)], []],
    ['one buffer twice', buffers, (cl) => twice(cl.buffer('data')), []],
    ['sub-buffers that overlap', buffers, (cl) => parts(cl, 64), ['note aliased-arguments']],
    ['sub-buffers side by side', buffers, (cl) => parts(cl, 128), []],
  ])('%s', (_, parameters, make, expected) => {
    const findings = faultsOf((cl) => {
      const [queue, kernel] = [cl.queue('work'), cl.kernel('mirror', parameters)]
      make(cl).forEach((memory, index) => cl.setArgument(kernel, index, memory))
      queue.launch(kernel)
      queue.finish()
    })
    expect(grades(findings)).toEqual(expected)
    for (const { message } of findings) expect(message).toMatch(/"mirror".*"from".*"to"/)
  })
})

describe('used-after-fork', () => {
  const ownQueue = (cl) => (cl.call('clCreateContext', { result: cl.newHandle() }), cl.queue('own'))
  test.each([
    ['uses the inherited context', (cl) => cl.buffer('data'), ['error used-after-fork']],
    ['makes its own', (cl) => ownQueue(cl).write(cl.buffer('data'), { blocking: true }), []],
    ['only releases its copies', (cl) => cl.call('clReleaseContext'), []],
  ])('a child that %s', (_, program, expected) => {
    const findings = faultsOf((cl) => {
      cl.stream.describe('process', 0, { forkedFrom: 7 })
      program(cl)
    })
    expect(grades(findings)).toEqual(expected)
  })

  test("a child's commands have the device and the kernel names of its parent's objects", () => {
    const [parent, child] = [new TestStream(7), new TestStream(8)]
    parent.describe('device', 1, { id: 'card', name: 'Card', type: 'gpu' })
    parent.call('clCreateCommandQueue', { device: 1, result: 100 }).kernel(200, 'bump')
    child.describe('process', 0, { forkedFrom: 7 })
    child.call('clEnqueueTask', { queue: 100, kernel: 200, enter: parent.now + 1000 })
    const trace = ingested([child, parent])
    expect([trace.devices.map(({ name }) => name), namesOf(trace, 'commands')]).toEqual([['Card'], ['bump']])
    expect(grades(faultsIn(trace))).toContain('error used-after-fork')
  })
})

describe('a hang names a callback', () => {
  const hangOf = (program) =>
    faultsOf((cl) => program(cl, cl.queue('work'), cl.buffer('data')), { status: 'timed-out', needsFlush: true }).find(
      ({ rule }) => rule === 'hang',
    )

  test('that is pending while the host waits for a user event', () => {
    const { message, fix } = hangOf((cl, queue, data) => {
      cl.call('clSetEventCallback', { event: queue.fill(data).handle, line: 5 })
      cl.wait([cl.userEvent()])
    })
    expect(message).toMatch(/callback from clSetEventCallback \(main.c:5\) has not run.*fill #0.*nobody has flushed/)
    expect(fix).toContain('clFlush')
  })

  test('that is pending while the host is outside OpenCL', () => {
    expect(hangOf((cl, queue, data) => cl.callback(queue.fill(data)))).toMatchObject({
      severity: 'warning',
      message: expect.stringMatching(/callback pending.*fill #0.*nobody has flushed/),
    })
  })

  test('that has not returned', () => {
    const { message } = hangOf((cl, queue, data) => {
      const filled = queue.fill(data)
      queue.flush()
      cl.callback(filled, () => cl.wait([cl.userEvent()]))
    })
    expect(message).toMatch(/callback of fill #0.*has not returned/)
  })
})
