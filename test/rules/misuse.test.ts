import { describe, expect, test } from 'vitest'
import { Notice } from '../../src/main/record/stream/format.ts'
import { faultsOf, grades } from './faults.ts'

describe('shared-kernel', () => {
  /** Steps such as `a0` (thread a sets argument 0) and `a!` (it enqueues). */
  const interleaved = (steps, { fresh = false } = {}) =>
    faultsOf((cl) => {
      const queue = cl.queue('work')
      const kernel = () => cl.kernel('step', ['uint x', 'uint y'], { fresh })
      const kernels = { a: kernel(), b: kernel() }
      for (const [thread, step] of steps.split(' ')) {
        cl.thread(thread, () =>
          step === '!' ? queue.launch(kernels[thread]) : cl.setArgument(kernels[thread], +step, 1),
        )
      }
    })

  test("one thread sets arguments between another's set and enqueue", () => {
    const found = interleaved('a0 b0 a! b!')
    expect(found).toMatchObject([{ rule: 'shared-kernel', severity: 'warning', commands: [0] }])
    expect(found[0].message).toMatchInlineSnapshot(
      `"Thread "b" called clSetKernelArg after thread "a" had set that kernel object's arguments and before it enqueued kernel "step" #0, so the launch may have the wrong ones."`,
    )
  })

  test.each([
    ['a0 b0 a1 a! b1 b!', ['warning shared-kernel']],
    ['a0 b0 b! a!', ['warning shared-kernel']],
    ['a0 a! b0 b! a0 a!', ['note shared-kernel']],
    ['a0 b1 b! a1 a!', []],
    ['a0 a1 b! b! a!', []],
    ['a0 a! b0 b! b0 b!', []],
  ])('%s', (steps, expected) => expect(grades(interleaved(steps))).toEqual(expected))

  test('a kernel object for each thread is right', () => {
    expect(interleaved('a0 b0 a! b! b0 a0 a! b!', { fresh: true })).toEqual([])
  })

  test('two threads inside clSetKernelArg at once is undefined', () => {
    const found = faultsOf((cl) => {
      const kernel = cl.kernel('step', ['uint x'])
      const enter = cl.stream.now
      for (const thread of ['a', 'b']) cl.thread(thread, () => cl.setArgument(kernel, 0, 1, { enter }))
    })
    expect(grades(found)).toEqual(['error shared-kernel'])
  })
})

describe('event-leak', () => {
  const reusesVariable = (cl) => {
    const queue = cl.queue('work')
    cl.userEvent().set()
    queue.run('no event')
    let event
    for (let i = 0; i < 5; i++) event = queue.run('step', { eventTaken: true, line: 30 })
    cl.release(event)
  }

  test('reusing an event variable leaks all but the last', () => {
    const found = faultsOf(reusesVariable)
    expect(found).toMatchObject([{ rule: 'event-leak', severity: 'note', count: 5, commands: [1, 2, 3, 4] }])
    expect(found[0].message).toBe(
      'The program never released 5 events, 4 of them from clEnqueueNDRangeKernel (main.c:30).',
    )
  })

  test('a program that was cut short, or whose events are managed, leaks nothing', () => {
    expect(faultsOf(reusesVariable, { status: 'crashed' })).toEqual([])
    expect(faultsOf((cl) => [cl.stream.notice(Notice.managedEvents), reusesVariable(cl)])).toEqual([])
  })
})

describe('api-error', () => {
  test('repeats of a refused call are one finding', () => {
    const found = faultsOf((cl) => {
      const queue = cl.queue('work')
      for (let i = 0; i < 3; i++) cl.call('clEnqueueTask', { queue: queue.handle, error: -52, line: 8 })
    })
    expect(found).toMatchObject([
      {
        severity: 'error',
        count: 3,
        message: 'clEnqueueTask (main.c:8) failed with CL_INVALID_KERNEL_ARGS.',
        fix: 'Set every argument of the kernel before enqueueing it.',
      },
    ])
  })

  test('a command that fails on the device is reported, and races with nothing', () => {
    const found = faultsOf(
      (cl) => {
        const data = cl.buffer('data')
        cl.queue('a').write(data)
        cl.queue('b').read(data)
      },
      { stamps: (stamps, id) => (id === 0 ? { status: -5 } : stamps) },
    )
    expect(found).toMatchObject([{ rule: 'api-error', severity: 'error', commands: [0] }])
    expect(found[0].message).toBe('Write #0 to "data" (queue "a") ended with CL_OUT_OF_RESOURCES.')
  })

  test('releasing NULL is a note', () => {
    expect(grades(faultsOf((cl) => cl.call('clReleaseMemObject', { error: -38 })))).toEqual(['note api-error'])
  })

  test('asking for what the device lacks is a note, unless the program ends there', () => {
    const probes = (cl) => {
      cl.call('clCreateContextFromType', { error: -1 })
      cl.call('clBuildProgram', { error: -11 })
      cl.call('clBuildProgram')
    }
    expect(grades(faultsOf(probes))).toEqual(['note api-error', 'note api-error'])
    expect(grades(faultsOf(probes, { status: 'failed' }))).toEqual(['error api-error', 'error api-error'])
    expect(grades(faultsOf((cl) => cl.call('clBuildProgram', { error: -11 })))).toEqual(['error api-error'])
  })
})
