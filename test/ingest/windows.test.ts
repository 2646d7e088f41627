import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { WindowTable, gone } from '../../src/core/columns/window-table.ts'
import { Role, Status } from '../../src/core/trace/model.ts'
import { TestStream, ingested } from '../support/stream.ts'

const small = fc.nat(1000)
const actions = {
  write: 3,
  launch: 3,
  skipped: 2,
  map: 1,
  unmap: 1,
  refused: 1,
  end: 4,
  releaseEvent: 2,
  buffer: 2,
  releaseBuffer: 1,
  label: 1,
  kernel: 1,
  argument: 2,
  userEvent: 1,
  setUserEvent: 1,
  poll: 2,
  flush: 1,
  wait: 1,
  finish: 1,
  return: 2,
}
const action = fc.constantFrom(...Object.entries(actions).flatMap(([name, weight]) => Array(weight).fill(name)))
const program = fc.array(fc.tuple(action, small, small, small), { minLength: 100, maxLength: 400, size: 'max' })

/** Three threads whose calls return, and whose commands end, in any order and however late. */
function streamOf(steps) {
  const stream = new TestStream().call('clCreateCommandQueue', { result: 1 })
  stream.call('clCreateCommandQueue', { properties: 1, result: 2 }).call('clCreateBuffer', { size: 64, result: 3 })
  stream.kernel(4, 'first', ['global int* data', 'int count'])
  const [buffers, held, running, unset, maps] = [[3], [], [], [], []]
  const returns = new Map()
  let handle = 100
  const take = (list, pick) => list.splice(pick % list.length, 1)[0]

  for (const [name, a, b, c] of steps) {
    const thread = 1 + (a % 3)
    const [queue, memory, event] = [1 + (b % 2), buffers[c % buffers.length], held[c % held.length]]
    const call = (api, fields) => stream.call(api, { thread, ...fields })
    const block = (api, fields, returned = () => stream.return({ thread })) => {
      call(api, { ...fields, exit: 0 })
      returns.set(thread, returned)
    }
    const made = (result, queued) => [held.push(result), running.push({ result, queued })]
    const enqueue = (api, fields) => {
      const queued = stream.now + 50
      call(api, { queue, waits: event ? [event] : [], eventTaken: true, result: ++handle, ...fields })
      made(handle, queued)
    }
    if (returns.has(thread)) {
      if (name !== 'return') continue
      returns.get(thread)()
      returns.delete(thread)
    } else if (name === 'write') enqueue('clEnqueueWriteBuffer', { memory, size: 8, host: 0x10000 + b })
    else if (name === 'launch') enqueue('clEnqueueTask', { kernel: 4 })
    else if (name === 'skipped') call('clEnqueueFillBuffer', { queue, memory, size: 8, skipped: true })
    else if (name === 'map') {
      const [result, queued] = [++handle, stream.now + 50]
      block('clEnqueueMapBuffer', { queue, memory: 3, mapFlags: 2, size: 8, blocking: true, eventTaken: true }, () => {
        stream.return({ thread, result, pointer: result << 12 })
        maps.push(result << 12)
        made(result, queued)
      })
    } else if (name === 'unmap' && maps.length)
      enqueue('clEnqueueUnmapMemObject', { memory: 3, pointer: take(maps, c) })
    else if (name === 'refused') {
      block('clEnqueueFillBuffer', { queue, memory, size: 8 }, () => stream.return({ thread, error: -30 }))
    } else if (name === 'end' && running.length) {
      const { result, queued } = take(running, c)
      stream.times(result, { queued: 900e9 + queued, start: 900e9 + queued + 10, end: 900e9 + queued + 20 + (b % 20) })
    } else if (name === 'releaseEvent' && event && !unset.includes(event))
      call('clReleaseEvent', { event: take(held, c) })
    else if (name === 'buffer') call('clCreateBuffer', { size: 8 + b, result: buffers[buffers.push(++handle) - 1] })
    else if (name === 'releaseBuffer' && memory !== 3) call('clReleaseMemObject', { memory: take(buffers, c) })
    else if (name === 'label') stream.describe('label', memory, { name: `buffer ${b}` })
    else if (name === 'kernel') stream.kernel(4, `k${b % 3}`, ['global int* data', 'int count'])
    else if (name === 'argument') call('clSetKernelArg', { kernel: 4, index: b % 2, size: 8, value: [memory] })
    else if (name === 'userEvent')
      call('clCreateUserEvent', { result: unset[unset.push(held[held.push(++handle) - 1]) - 1] })
    else if (name === 'setUserEvent' && unset.length) call('clSetUserEventStatus', { event: take(unset, c) })
    else if (name === 'poll' && event) call('clGetEventInfo', { event, result: 1 })
    else if (name === 'flush') call('clFlush', { queue })
    else if (name === 'wait' && event) block('clWaitForEvents', { events: [event] })
    else if (name === 'finish') block('clFinish', { queue })
  }
  return stream
}

test('ingest in blocks of four rows gives the trace of ingest in one block', async () => {
  await fc.assert(
    fc.property(program, (steps) => {
      const bytes = streamOf(steps).bytes()
      const whole = ingested(bytes)
      expect([whole.notes, whole.has.everyCall]).toEqual([[], true])
      expect(ingested(bytes, undefined, 4)).toEqual(whole)
    }),
    { numRuns: 150 },
  )
})

test('a window keeps its pinned rows, reports changes to them, and holds little else', () => {
  const amended = []
  const table = new WindowTable({ value: 'f64', other: 'u8' }, (...change) => amended.push(change))
  for (let row = 0; row < 100_000; row++) {
    table.add()
    table.columns.value[table.last] = row
    table.pin(row)
    if (row > 30 && row !== 37) table.unpin(row - 30)
    if (row % 10 === 0 && row > 0) table.slide(row - 10)
  }
  expect([table.columns.value[table.at(7)], table.at(8), table.columns.value.length]).toEqual([7, gone, 256])
  table.columns.other[table.edit(7)] = 3
  table.reportEdit()
  expect(amended).toEqual([['other', 7, 3]])
})

test('a loop that polls and flushes many events makes one call for each', () => {
  const stream = new TestStream().call('clCreateCommandQueue', { result: 1 })
  for (const result of [11, 12, 13]) stream.call('clEnqueueMarker', { queue: 1, result })
  for (let round = 0; round < 1000; round++) {
    stream.call('clFlush', { queue: 1 })
    for (const event of [11, 12, 13])
      stream.call('clGetEventInfo', { event, result: event === 11 && round > 500 ? 0 : 1 })
  }
  const { calls, endNs } = ingested(stream)
  const { flush, poll, pollFinished } = Role
  expect([...calls.role.subarray(4)]).toEqual([flush, poll, poll, poll, flush, poll, pollFinished, poll])
  expect(calls.exitNs.at(-1)).toBe(endNs)
})

test('a command without an event is complete once the host has seen its queue pass it', () => {
  const fill = (queue, more = {}) => ['clEnqueueFillBuffer', { queue, memory: 3, size: 8, skipped: true, ...more }]
  const stream = new TestStream()
    .call('clCreateCommandQueue', { result: 1 })
    .call('clCreateCommandQueue', { properties: 1, result: 2 })
    .call('clCreateBuffer', { size: 8, result: 3 })
  for (const queue of [1, 2]) stream.call(...fill(queue)).call(...fill(queue, { blocking: true }))
  const { complete, unseen } = Status
  expect([...ingested(stream).commands.status]).toEqual([complete, complete, unseen, complete])
  stream.call('clFinish', { queue: 2, exit: 0 }).call(...fill(2, { thread: 7 }))
  expect([...ingested(stream.return()).commands.status.subarray(2)]).toEqual([complete, complete, unseen])
})

test('the commands of several processes are merged roughly in order of time', () => {
  const streams = [1, 2, 3].map((pid) => {
    const stream = new TestStream(pid)
    stream.now += (3 - pid) * 200e6
    stream.call('clCreateCommandQueue', { result: 1 })
    for (let i = 0; i < 300; i++) stream.call('clEnqueueMarker', { queue: 1, result: 9, enter: stream.now + 2e6 })
    return stream
  })
  const { enterNs } = ingested(streams).calls
  let latest = 0
  const lagsNs = Array.from(enterNs, (ns) => (latest = Math.max(latest, ns)) - ns)
  expect(Math.max(...lagsNs)).toBeLessThanOrEqual(20e6)
})
