import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { alwaysPromisedEdges, likelyEdges, observedEdges, promisedEdges } from '../../src/core/analysis/graph/model.ts'
import { Order, orderOfPairs } from '../../src/core/analysis/graph/reach.ts'
import { findFaults } from '../../src/core/analysis/rules/faults/faults.ts'
import { segmentsOf } from '../../src/core/analysis/segments/segments.ts'
import { describeCommand } from '../../src/core/trace/describe.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { randomRun, recordRandomRun } from './random-run.ts'
import { onlySegment } from '../support/only-segment.ts'

const numRuns = Number(process.env.PROPERTY_RUNS ?? 200)

/** From a segment for each call to a few for the run. */
const cuts = (others) =>
  fc
    .tuple(fc.integer({ min: 1, max: 60 }), fc.nat(60))
    .map(([rows, overlap]) => ({ rows, overlap: overlap % (rows + 1), ...others }))
const roomy = cuts({ reach: 10_000, carried: 10_000 })
const cramped = fc.tuple(fc.nat(20), fc.constantFrom(1, 2, 4, 8)).chain(([reach, carried]) => cuts({ reach, carried }))

const forRandomRuns = (sizes, check, runs = numRuns) =>
  fc.assert(
    fc.property(randomRun, sizes, (program, sizes) => {
      const { trace, status } = recordRandomRun(program)
      const faults = (sizes) => findFaults(sourceOf(trace), { status, calibrations: [] }, sizes)
      check({ trace, sizes, faults })
    }),
    { numRuns: runs },
  )

test('segments find the faults of the whole run, word for word, wherever the cuts fall', async () => {
  const rules = new Set()
  await forRandomRuns(roomy, ({ sizes, faults }) => {
    const whole = faults()
    expect(faults(sizes)).toEqual(whole)
    for (const { rule } of whole) rules.add(rule)
  })
  expect([...rules]).toEqual(
    expect.arrayContaining(
      'buffer-race host-memory-race mapped-buffer-use missing-flush polling-only shared-kernel event-leak hang unfinished-work api-error'.split(
        ' ',
      ),
    ),
  )
})

test('with too little room, segments invent no race, and miss none without saying so', async () => {
  const isRace = ({ rule, unchecked }) => rule.endsWith('-race') && !unchecked
  const outcomes = { unchecked: 0, clean: 0, racy: 0 }
  await forRandomRuns(cramped, ({ trace, sizes, faults }) => {
    const [whole, cut] = [faults(), faults(sizes)]
    const pairs = cut.filter(isRace).map(({ commands }) => commands.slice(0, 2))
    const { graph } = onlySegment(trace)
    const [first, second] = [0, 1].map((side) => Uint32Array.from(pairs, (pair) => pair[side]))
    expect([...orderOfPairs(graph, first, second), ...orderOfPairs(graph, second, first)]).not.toContain(Order.ordered)
    const unchecked = cut.some(({ unchecked }) => unchecked)
    const fails = (findings) => findings.some((finding) => isRace(finding) && finding.severity === 'error')
    if (fails(whole) && !unchecked) expect(cut.some(isRace)).toBe(true)
    outcomes[unchecked ? 'unchecked' : pairs.length > 0 ? 'racy' : 'clean']++
  })
  expect(Math.min(...Object.values(outcomes))).toBeGreaterThan(numRuns / 50)
})

test("each row is one segment's own, and a segment's graph orders its commands as the whole one does", async () => {
  await forRandomRuns(
    fc.oneof(roomy, cramped),
    ({ trace, sizes }) => {
      const whole = onlySegment(trace).graph
      const [commands, calls] = [[], []]
      for (const { trace: part, graph, own } of segmentsOf(sourceOf(trace), sizes)) {
        for (let row = own.firstCommand; row < own.endCommand; row++) commands.push(describeCommand(part, row))
        calls.push(...part.ids.calls.subarray(own.firstCall, own.endCall))
        const rows = [...part.ids.commands.keys()]
        const pairs = rows.flatMap((first) =>
          rows.slice(own.firstCommand, own.endCommand).map((second) => [first, second]),
        )
        const [before, after] = [0, 1].map((side) => Uint32Array.from(pairs, (pair) => pair[side]))
        const inRun = (nodes) => nodes.map((node) => part.ids.commands[node])
        for (const mask of [alwaysPromisedEdges, promisedEdges, observedEdges, likelyEdges]) {
          const found = orderOfPairs(graph, before, after, mask)
          const expected = orderOfPairs(whole, inRun(before), inRun(after), mask)
          // A command that is only named, and not carried, comes without its edges.
          const isKnown = (i) => found[i] !== Order.undecided && !graph.incomplete.includes(before[i])
          expect(pairs.filter((_, i) => isKnown(i) && found[i] !== expected[i])).toEqual([])
        }
      }
      expect(commands).toEqual(Array.from(trace.commands.kind, (_, command) => describeCommand(trace, command)))
      expect(calls).toEqual([...trace.calls.role.keys()])
    },
    numRuns / 3,
  )
})
