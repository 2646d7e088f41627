import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { firstOf } from '../../src/core/columns/table.ts'
import { CellSet } from '../../src/core/analysis/graph/cell-set.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { Edge, promisedEdges } from '../../src/core/analysis/graph/model.ts'
import { Excuse } from '../../src/core/analysis/races/race-judge.ts'
import { RaceSearch } from '../../src/core/analysis/races/races.ts'
import { Order, orderOfPairs } from '../../src/core/analysis/graph/reach.ts'
import { shareBytes } from '../../src/core/analysis/graph/rectangles.ts'
import { MemoryType } from '../../src/core/trace/model.ts'
import { simulate } from '../support/simulate.ts'
import { randomProgram, runRandom } from './random-program.ts'
import { onlySegment } from '../support/only-segment.ts'

const numRuns = Number(process.env.PROPERTY_RUNS ?? 400)
const forRandomPrograms = (check) =>
  fc.assert(
    fc.property(randomProgram, (program) => {
      const { trace, commands } = runRandom(program)
      check({ trace, commands, graph: onlySegment(trace).graph, program })
    }),
    { numRuns },
  )

/** Every two touches by two commands that share a byte, of which one writes. */
const conflictsOf = (commands) =>
  commands.flatMap((second, i) =>
    commands
      .slice(0, i)
      .flatMap((first) =>
        first.touches.flatMap((a) =>
          second.touches
            .filter(
              (b) => a.root === b.root && (a.writes || b.writes) && a.bytes.some((byte) => b.bytes.includes(byte)),
            )
            .map((b) => ({ first, second, a, b })),
        ),
      ),
  )

const unordered = ({ first, second }, before = 'before') => !first[before].has(second) && !second[before].has(first)

function racesFound(whole) {
  const segment = onlySegment(whole)
  const { trace, graph } = segment
  const { earlier, later, excuse, complete } = new RaceSearch(sourceOf(whole)).in(segment)
  expect(complete).toBe(true)
  return Array.from(later, (access, race) => {
    const root = trace.memories.root[trace.accesses.memory[access]]
    const ids = [earlier[race], access].map((row) => graph.footprints.commandOf[row]).sort((a, b) => a - b)
    return {
      ids,
      root: trace.memories.type[root] === MemoryType.host ? 'host' : trace.ids.memories[root],
      excuse: excuse[race],
    }
  })
}

test('the graph orders exactly the commands that the specification orders', async () => {
  await forRandomPrograms(({ commands, graph }) => {
    const pairs = commands.flatMap((first) => commands.map((second) => [first, second]))
    const [before, after] = [0, 1].map((side) => Uint32Array.from(pairs, (pair) => pair[side].id))
    for (const [mask, ancestors] of [
      [promisedEdges, 'before'],
      [promisedEdges | Edge.poll, 'beforeByPolls'],
    ]) {
      const expected = pairs.map(([first, second]) => (second[ancestors].has(first) ? Order.ordered : Order.unordered))
      expect(orderOfPairs(graph, before, after, mask).join('')).toBe(expected.join(''))
    }
  })
})

test('the race finder agrees with brute force on which memories race, and each pair that it names does', async () => {
  let racy = 0
  let clean = 0
  await forRandomPrograms(({ trace, commands }) => {
    const conflicts = conflictsOf(commands)
    const found = racesFound(trace)
    for (const [before, reported] of [
      ['before', found],
      ['beforeByPolls', found.filter(({ excuse }) => excuse !== Excuse.polled)],
    ]) {
      const real = conflicts.filter((conflict) => unordered(conflict, before))
      const pairs = new Set(real.map(({ first, second, a }) => `${first.id},${second.id} ${a.root}`))
      expect(reported.filter(({ ids, root }) => !pairs.has(`${ids} ${root}`))).toEqual([])
      expect(new Set(reported.map(({ root }) => root))).toEqual(new Set(real.map(({ a }) => a.root)))
    }
    if (found.length > 0) racy++
    else if (conflicts.length > 3) clean++
  })
  expect(Math.min(racy, clean)).toBeGreaterThan(numRuns / 20)
})

test('no doubtful access hides a certain race between transfers', async () => {
  await forRandomPrograms(({ trace, commands }) => {
    if (trace.threads.length > 2 || trace.threads.some(({ name }) => name === 'driver')) return
    const certain = conflictsOf(commands).filter((c) => !c.a.kernel && !c.b.kernel && unordered(c, 'beforeByPolls'))
    const errors = racesFound(trace).filter(({ excuse }) => excuse === Excuse.none)
    expect(
      certain
        .filter(({ a }) => !errors.some(({ root }) => root === a.root))
        .map(({ first, second }) => [first.id, second.id]),
    ).toEqual([])
  })
})

test('the dependencies are real conflicts, and imply all the others', async () => {
  await forRandomPrograms(({ commands, graph }) => {
    const { end, on } = graph.dependencies
    const direct = (id) => on.subarray(firstOf(end, id), end[id])
    const conflicts = conflictsOf(commands).map(({ first, second }) =>
      [first.id, second.id].sort((a, b) => graph.rank[a] - graph.rank[b]),
    )
    const real = new Set(conflicts.map(String))
    for (const { id } of commands) for (const earlier of direct(id)) expect(real).toContain(`${earlier},${id}`)
    for (const [earlier, later] of conflicts) {
      const implied = new Set([later])
      for (const id of implied) for (const next of direct(id)) implied.add(next)
      expect(implied).toContain(earlier)
    }
  })
})

test('two rectangles share a byte exactly when their lists of bytes do', async () => {
  const size = fc.integer({ min: 1, max: 3 })
  const rectangle = fc.record({
    begin: fc.nat(30),
    region: fc.tuple(size, size, size),
    gaps: fc.tuple(fc.nat(3), fc.nat(5)),
  })
  await fc.assert(
    fc.property(fc.array(rectangle, { minLength: 12, maxLength: 12 }), (rectangles) => {
      const bytes = []
      const trace = simulate((cl) => {
        const [queue, { handle: memory }] = [cl.queue('q'), cl.buffer('b')]
        for (const { begin, region, gaps } of rectangles) {
          const [width, rows, slices] = region
          const pitch = [width + gaps[0], (width + gaps[0]) * rows + gaps[1]]
          queue.enqueue('clEnqueueReadBufferRect', 'from device', { memory, origin: [begin], region, pitch, host: 1 })
          const place = (i) =>
            (i % width) + (Math.floor(i / width) % rows) * pitch[0] + Math.floor(i / width / rows) * pitch[1]
          bytes.push(new Set(Array.from({ length: width * rows * slices }, (_, i) => begin + place(i))))
        }
      })
      return bytes.every((a, i) => bytes.every((b, j) => shareBytes(trace, 2 * i, 2 * j) === !a.isDisjointFrom(b)))
    }),
  )
})

test('a cell set finds its greatest member up to a bound', async () => {
  const cell = fc.oneof(fc.nat(70), fc.nat(40_000))
  await fc.assert(
    fc.property(fc.array(fc.tuple(cell, cell), { size: 'medium' }), (steps) => {
      const cells = new CellSet(40_000)
      const members = new Set([0])
      return steps.every(([toggled, bound]) => {
        const change = toggled !== 0 && members.has(toggled) ? 'delete' : 'add'
        for (const set of [cells, members]) set[change](toggled)
        return cells.atMost(bound) === Math.max(...[...members].filter((member) => member <= bound))
      })
    }),
  )
})
