import { randomInt, randomLcg } from 'd3'
import { describe, expect, test } from 'vitest'
import { shapedTrace, shapeNames } from '../../bench/support/shapes.ts'
import { firstOf } from '../../src/core/columns/table.ts'
import { Hazard } from '../../src/core/analysis/graph/model.ts'
import { Order, orderOfPairs } from '../../src/core/analysis/graph/reach.ts'
import { none } from '../../src/core/trace/model.ts'
import { faultsIn } from '../rules/faults.ts'
import { MiB, simulate } from '../support/simulate.ts'
import { onlySegment } from '../support/only-segment.ts'

/** Such as `2 after 0: readAfterWrite`. */
function dependenciesIn(trace) {
  const { end, on, hazard } = onlySegment(trace).graph.dependencies
  return Array.from(on, (earlier, d) => {
    const names = Object.keys(Hazard).filter((name) => hazard[d] & Hazard[name])
    return `${end.findIndex((last) => last > d)} after ${earlier}: ${names.join(' ')}`
  })
}

describe('dependencies', () => {
  test('name the hazard, on the device and in host memory', () => {
    const trace = simulate((cl) => {
      const [queue, input, output, host] = [cl.queue('q'), cl.buffer('input'), cl.buffer('output'), cl.hostMemory()]
      queue.write(input)
      queue.run('step', { reads: [input], writes: [output] })
      queue.read(output, { host })
      queue.write(input, { host })
    })
    expect(dependenciesIn(trace)).toEqual([
      '1 after 0: readAfterWrite',
      '2 after 1: readAfterWrite guessed',
      '3 after 0: writeAfterWrite',
      '3 after 1: writeAfterRead',
      '3 after 2: readAfterWrite',
    ])
  })

  const chunked = (launch) =>
    simulate((cl) => {
      const [queue, input, output] = [cl.queue('q'), cl.buffer('input'), cl.buffer('output', { writeOnly: true })]
      for (let i = 0; i < 4; i++) {
        const chunk = { offset: (i * MiB) / 4, size: MiB / 4 }
        queue.write(input, chunk)
        queue.run('step', { reads: [input], writes: [output], ...launch(i) })
        queue.read(output, chunk)
      }
    })

  test.each([
    ['a global offset', (i) => ({ offset: (i * MiB) / 16 })],
    ['an offset argument', (i) => ({ values: [MiB / 16, (i * MiB) / 16] })],
    ['an index argument', (i) => ({ values: [0, i] })],
  ])('keep the chunks of one buffer apart when %s steps through them', (_, launch) => {
    const expected = [0, 3, 6, 9].flatMap((i) => [
      `${i + 1} after ${i}: readAfterWrite`,
      `${i + 2} after ${i + 1}: readAfterWrite`,
    ])
    expect(dependenciesIn(chunked(launch))).toEqual(expected)
  })

  test('are marked as in doubt when nothing tells which chunk a kernel uses', () => {
    expect(dependenciesIn(chunked(() => ({ values: [7] })))).toContain('3 after 1: writeAfterRead partial')
  })
})

test('each command knows the first call that flushed it', () => {
  const trace = simulate((cl) => {
    const [queue, data] = [cl.queue('q'), cl.buffer('data')]
    queue.write(data)
    queue.flush()
    cl.wait([queue.write(data)])
    queue.write(data)
    queue.read(data, { blocking: true })
    cl.poll(queue.write(data))
  })
  const flushes = Array.from(
    onlySegment(trace).graph.flushedBy,
    (call) => call !== none && trace.strings[trace.calls.name[call]],
  )
  expect(flushes).toEqual(['clFlush', 'clWaitForEvents', 'clEnqueueReadBuffer', 'clEnqueueReadBuffer', false])
})

test('a damaged trace whose waits form a cycle still gives an acyclic graph', () => {
  const trace = simulate((cl) => {
    const queue = cl.queue('q')
    queue.run('second', { after: [queue.run('first', { after: [queue.marker()] })] })
  })
  trace.waits.event[0] = 2
  const { edgesEnd, edgeFrom, rank, order } = onlySegment(trace).graph
  expect([...order].sort()).toEqual([0, 1, 2])
  for (const node of order) {
    for (const from of edgeFrom.subarray(firstOf(edgesEnd, node), edgesEnd[node]))
      expect(rank[from]).toBeLessThan(rank[node])
  }
})

test.each(['out-of-order', 'many-queues', 'hot-buffer'])(
  'far-apart questions on %s, which cost sweeps, equal a plain search',
  (shape) => {
    const graph = onlySegment(shapedTrace(shape, 9000)).graph
    const pick = randomInt.source(randomLcg(7))(graph.nodeCount)
    const targets = Array.from({ length: 60 }, pick)
    const after = Uint32Array.from({ length: 6000 }, (_, i) => targets[i % targets.length])
    const before = after.map(pick)
    const ancestors = targets.map((target) => {
      const found = new Set([target])
      for (const node of found)
        for (const from of graph.edgeFrom.subarray(firstOf(graph.edgesEnd, node), graph.edgesEnd[node])) found.add(from)
      return found.delete(target) && found
    })
    const expected = before.map((node, i) =>
      ancestors[i % targets.length].has(node) ? Order.ordered : Order.unordered,
    )
    expect(orderOfPairs(graph, before, after).join('')).toBe(expected.join(''))
  },
)

test.each(shapeNames)('a large correct program raises nothing: %s', (shape) => {
  expect(faultsIn(shapedTrace(shape, 30_000))).toEqual([])
})

test('says so when a buffer is too tangled to check every pair', () => {
  const trace = shapedTrace('hot-buffer', 30_000)
  const queues = trace.queues.map((queue) => ({ ...queue, order: 'out-of-order' }))
  expect(onlySegment(trace).graph.dependencies.complete).toBe(false)
  expect(faultsIn({ ...trace, queues }).map(({ message }) => message)).toContain(
    'So many commands share parts of the same memory, or are in flight at once, that only the nearest pairs were checked for races.',
  )
})

test('tiles that are rewritten frame after frame depend on their own last write, and on the readers since', () => {
  const frames = 300
  const trace = simulate((cl) => {
    const [queue, image] = [cl.queue('q'), cl.buffer('image', { size: 4096 })]
    for (let frame = 0; frame < frames; frame++) {
      for (let tile = 0; tile < 4; tile++) {
        const rectangle = { origin: [16 * tile], region: [16, 64, 1], pitch: [64], host: 4096 }
        queue.enqueue('clEnqueueWriteBufferRect', 'to device', { memory: image.handle, ...rectangle })
      }
      queue.run('show', { reads: [image] })
      queue.finish()
    }
  })
  const { on, complete } = onlySegment(trace).graph.dependencies
  expect(complete).toBe(true)
  expect(on.length).toBe(4 * frames + 2 * 4 * (frames - 1))
})
