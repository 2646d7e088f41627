import { expect, test } from 'vitest'
import { shapedTrace, shapeNames } from '../../bench/support/shapes.ts'
import { findFaults } from '../../src/core/analysis/rules/faults/faults.ts'
import { segmentsOf } from '../../src/core/analysis/segments/segments.ts'
import { Role } from '../../src/core/trace/model.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { simulate } from '../support/simulate.ts'

const faultsOf = (trace, sizes, status = 'complete') => findFaults(sourceOf(trace), { status, calibrations: [] }, sizes)
const small = { rows: 400, overlap: 60, reach: 0, carried: 16 }
const times = (count, body) => Array.from({ length: count }, (_, i) => body(i))

test.each(shapeNames)('%s is checked in full, though it outgrows what is carried', (shape) => {
  expect(faultsOf(shapedTrace(shape, 20_000), { rows: 20_000, overlap: 2000, reach: 0, carried: 1000 })).toEqual([])
})

test('cuts fall where the queues have drained', () => {
  const segments = [...segmentsOf(sourceOf(shapedTrace('dense', 9000)), { ...small, rows: 15_000, overlap: 15_000 })]
  expect(segments.length).toBeGreaterThan(2)
  for (const { trace, own } of segments.slice(1)) expect(trace.calls.role[own.firstCall - 1]).toBe(Role.finish)
})

const neverDraining = {
  'one queue with no wait': (cl) => {
    const [queue, table] = [cl.queue('q'), cl.buffer('table')]
    times(600, () => queue.run('k', { reads: [table], writes: [cl.buffer('')] }))
    queue.finish()
  },
  'a pipeline that always has work in flight': (cl) => {
    const [upload, compute] = [cl.queue('upload'), cl.queue('compute')]
    const [slots, ran] = [times(3, () => cl.buffer('')), []]
    times(400, (i) => {
      const sent = upload.write(slots[i % 3], { after: [ran.at(-3)] })
      upload.flush()
      ran.push(compute.run('k', { reads: [slots[i % 3]], after: [sent] }))
      if (i > 2) cl.wait([ran.at(-3)])
    })
    compute.finish()
  },
  'two threads that never synchronize': (cl) => {
    const queues = times(2, (i) => cl.queue(`q${i}`))
    times(600, (i) => cl.thread(`t${i % 2}`, () => queues[i % 2].fill(cl.buffer(''))))
    for (const queue of queues) queue.finish()
  },
}

test.each(Object.keys(neverDraining))('%s is checked in full, and carries little', (name) => {
  const trace = simulate(neverDraining[name])
  const carried = Array.from(segmentsOf(sourceOf(trace), small), ({ graph }) => graph.carried.nodes.length)
  expect(carried.length).toBeGreaterThan(4)
  expect(Math.max(...carried)).toBeLessThan(4 * small.carried)
  expect(faultsOf(trace, small)).toEqual([])
})

test('a race between the ends of a run is found, or reported as unchecked if there was no room to carry it', () => {
  const trace = simulate((cl) => {
    const [first, second, buffer] = [cl.queue('first'), cl.queue('second'), cl.buffer('b')]
    first.fill(buffer)
    times(500, () => first.fill(cl.buffer('')))
    second.fill(buffer)
    for (const queue of [first, second]) queue.finish()
  })
  expect(faultsOf(trace, { ...small, carried: 1000 })).toMatchObject([{ severity: 'error', commands: [0, 501] }])
  expect(faultsOf(trace, small)).toMatchObject([{ rule: 'buffer-race', unchecked: true }])
})

test('a hang is traced to a user event from many segments before', () => {
  const trace = simulate((cl) => {
    const [queue, buffer] = [cl.queue('q'), cl.buffer('b')]
    queue.fill(buffer, { after: [cl.userEvent()] })
    times(900, () => queue.fill(buffer))
    queue.finish()
  })
  const [hang] = faultsOf(trace, small, 'timed-out')
  expect(hang.message).toMatch(/fill #900 .* user event 0, which nobody has set; at least \d+ commands wait behind it/)
})
