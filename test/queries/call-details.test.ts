import { expect, test } from 'vitest'
import { callDetails } from '../../src/core/queries/call-details.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { simulate } from '../support/simulate.ts'

const trace = simulate((cl) => {
  const [work, other, unused] = [cl.queue('work'), cl.queue('other'), cl.queue('unused')]
  const data = cl.buffer('data', { size: 4096 })
  const gate = cl.userEvent()
  const events = [work.write(data), work.run('scale', { writes: [data] }), other.marker({ after: [gate] })]
  gate.set()
  cl.wait(events, { line: 7 })
  work.finish()
  unused.finish()
})
const detailsOf = (name: string) =>
  [...trace.calls.name.keys()]
    .map((call) => callDetails(sourceOf(trace), call))
    .filter((details) => details.name === name)
const namesIn = ({ links }) => links.map(({ name }) => name)

test('a wait names its events, and a finish the last command of its own queue', () => {
  const [wait] = detailsOf('clWaitForEvents')
  expect(wait.site).toBe('main.c:7')
  expect(namesIn(wait.events)).toEqual(['write #0', 'kernel "scale" #1', 'marker #2'])
  expect(detailsOf('clFinish').map(({ queue, lastEnqueued }) => [queue, namesIn(lastEnqueued)])).toEqual([
    ['work', ['kernel "scale" #1']],
    ['unused', []],
  ])
})

test('other calls name the memory, kernel or user event that they acted on', () => {
  expect(detailsOf('clCreateBuffer')[0].memory).toBe('data (4 KiB)')
  expect(detailsOf('clCreateCommandQueue')[0].memory).toBeUndefined()
  expect(detailsOf('clSetKernelArg')[0].kernel).toBe('scale')
  expect(namesIn(detailsOf('clSetUserEventStatus')[0].events)).toEqual(['user event 0'])
})
