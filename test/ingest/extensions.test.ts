import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { findFaults } from '../../src/core/analysis/rules/faults/faults.ts'
import { commandDetails } from '../../src/core/queries/details.ts'
import { Kind, Role } from '../../src/core/trace/model.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { RecordingState } from '../../src/main/record/stream/format.ts'
import { faultsIn, faultsOf, grades } from '../rules/faults.ts'
import { digestOf } from '../store/support.ts'
import { simulate } from '../support/simulate.ts'
import { ingested } from '../support/stream.ts'

/** Each fill has its place as its sync point, and may wait for one other. */
function fills(cl, ...commands) {
  const commandBuffer = cl.newHandle()
  cl.call('clCreateCommandBufferKHR', { result: commandBuffer })
  commands.forEach(({ memory, offset = 0, after }, place) => {
    const waits = after === undefined ? {} : { waitCount: 1, waits: [after] }
    const range = { memory: memory.handle, offset, size: 64 }
    cl.call('clCommandFillBufferKHR', { commandBuffer, syncPoint: place + 1, ...range, ...waits })
  })
  return commandBuffer
}

const replay = (queue, commandBuffer, more = {}) =>
  queue.enqueue('clEnqueueCommandBufferKHR', 'within device', { commandBuffer, ...more })

test.each([
  ['a chain of sync points', true, [{}, { offset: 64, after: 0 }, { after: 1 }], []],
  ['different bytes', true, [{}, { offset: 64 }], []],
  ['an in-order queue', false, [{}, {}], []],
  ['the same bytes', true, [{}, { offset: 64 }, { offset: 32, after: 1 }], ['error buffer-race']],
])('within a command buffer: %s', (_, outOfOrder, commands, expected) => {
  const findings = faultsOf((cl) => {
    const [queue, memory] = [cl.queue('work', { outOfOrder }), cl.buffer('data')]
    // Recorded anew in each iteration, it is still one problem.
    for (let i = 0; i < 3; i++) {
      replay(queue, fills(cl, ...commands.map((command) => ({ memory, ...command }))))
      queue.finish()
    }
  })
  expect(grades(findings)).toEqual(expected)
})

test('replays are the same however small the blocks and segments are', () => {
  let stream
  const trace = simulate((cl) => {
    stream = cl.stream
    const [queue, other, memory] = [cl.queue('work'), cl.queue('other'), cl.buffer('data')]
    const commandBuffer = fills(cl, { memory }, { memory, offset: 64, after: 0 })
    for (let i = 0; i < 100; i++) {
      replay(queue, i % 2 ? commandBuffer : fills(cl, { memory }))
      if (i === 91) other.read(memory, { blocking: true })
      queue.finish()
    }
  })
  expect(digestOf(ingested(stream, undefined, 4))).toBe(digestOf(trace))
  const sizes = { rows: 64, overlap: 16, reach: 16, carried: 64 }
  const findings = findFaults(sourceOf(trace), { status: 'complete', calibrations: [] }, sizes)
  expect(findings).toMatchObject([{ rule: 'buffer-race', commands: [91, 92] }])
  expect(commandDetails(sourceOf(trace), 91)).toMatchObject({ kind: Kind.fill, bytes: 128, replay: { count: 2 } })
  expect(commandDetails(sourceOf(trace), 92).replay).toBeNull()
})

test('a buffer that was recorded in a pause is replayed whole after it', () => {
  const trace = simulate((cl) => {
    const [queue, memory] = [cl.queue('work', { outOfOrder: true }), cl.buffer('data')]
    const { stream } = cl
    stream.record('state', [stream.now, RecordingState.paused])
    const inPause = Object.create(stream)
    inPause.record = (_, words, api) => stream.record('pausedCall', words, api)
    const commandBuffer = fills(
      { newHandle: () => cl.newHandle(), call: inPause.call.bind(inPause) },
      { memory },
      { memory },
    )
    stream.record('state', [(stream.now += 1000), RecordingState.on])
    replay(queue, commandBuffer)
    queue.finish()
  })
  expect([trace.has.everyCall, trace.commands.bytes[0]]).toEqual([true, 128])
  expect(grades(faultsIn(trace))).toEqual(['error buffer-race'])
})

test('a wait for a semaphore whose signal is not known leaves races unchecked', () => {
  const everyCall = (error) =>
    simulate((cl) => {
      const [queue, semaphores] = [cl.queue('work'), [cl.newHandle()]]
      cl.call('clCreateSemaphoreWithPropertiesKHR', { result: semaphores[0] })
      cl.call('clEnqueueSignalSemaphoresKHR', { queue: queue.handle, semaphores, exit: 0 })
      cl.stream.return({ error })
      cl.call('clEnqueueWaitSemaphoresKHR', { queue: queue.handle, semaphores })
    }).has.everyCall
  expect([everyCall(0), everyCall(-30)]).toEqual([true, false])
})

test('a blocking free waits for the last user on each in-order queue that no clFinish has covered', () => {
  const lastCall = (finishes) => {
    const { calls, eventLists } = simulate((cl) => {
      const [queues, pointer] = [[cl.queue('first'), cl.queue('second')], cl.hostMemory()]
      cl.call('clDeviceMemAllocINTEL', { size: 256, result: pointer })
      for (const queue of [0, 1, 0])
        queues[queue].enqueue('clEnqueueMemFillINTEL', 'within device', { pointer, size: 8 })
      for (const queue of queues.slice(0, finishes)) queue.finish()
      cl.call('clMemBlockingFreeINTEL', { pointer })
    })
    return [calls.role.at(-1), ...eventLists.value.slice(1)]
  }
  expect([0, 1, 2].map(lastCall)).toEqual([[Role.wait, 2, 1], [Role.wait, 1], [Role.free]])
})

test('a race within a buffer is found exactly where two writes of one part have no path between them', async () => {
  const step = fc.record({ barrier: fc.nat(4).map((n) => n === 0), part: fc.nat(3), after: fc.option(fc.nat(7)) })
  const property = fc.property(fc.array(step, { maxLength: 8 }), (given) => {
    const steps = given.map((one, place) => ({
      ...one,
      waits: one.after !== null && one.after < place ? [one.after] : [],
    }))
    const precedes = (first, second) =>
      steps[second].waits.includes(first) ||
      steps[first].barrier ||
      (steps[second].barrier && steps[second].waits.length === 0) ||
      steps.some((_, at) => at > first && at < second && precedes(first, at) && precedes(at, second))
    const races = steps.some((a, first) =>
      steps.some(
        (b, second) => first < second && !a.barrier && !b.barrier && a.part === b.part && !precedes(first, second),
      ),
    )
    const findings = faultsOf((cl) => {
      const [queue, memory] = [cl.queue('work', { outOfOrder: true }), cl.buffer('data').handle]
      const commandBuffer = fills(cl)
      steps.forEach(({ barrier, part, waits }, place) => {
        const api = barrier ? 'clCommandBarrierWithWaitListKHR' : 'clCommandFillBufferKHR'
        cl.call(api, {
          commandBuffer,
          syncPoint: place + 1,
          waitCount: waits.length,
          waits,
          memory,
          offset: part * 64,
          size: 64,
        })
      })
      replay(queue, commandBuffer)
      queue.finish()
    })
    expect(grades(findings)).toEqual(races ? ['error buffer-race'] : [])
  })
  await fc.assert(property, { numRuns: 200, seed: 15 })
})
