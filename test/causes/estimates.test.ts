import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { TraceBuilder } from '../../src/core/trace/builder.ts'
import { finishTrace } from '../../src/core/trace/finish.ts'
import { CommandFlag, Kind, Role } from '../../src/core/trace/model.ts'
import { blockRows, wholeTrace } from '../../src/core/trace/source.ts'
import { opened } from '../support/opened.ts'
import { simulate } from '../support/simulate.ts'

/** One in-order queue. A launch takes the host `hostMs`, and each kernel of the body its own time. */
function loop({ iterations, body, waitEvery, hostMs }, isSkipped) {
  const builder = new TraceBuilder()
  const { commands } = builder.tables
  builder.sharedClock = builder.has.synchronization = true
  builder.devices.push({ id: 'gpu', name: 'GPU', type: 'gpu' })
  builder.processes.push({ pid: 1, name: 'loop' })
  builder.threads.push({ name: 'main', process: 0 })
  builder.queues.push({ name: 'only', device: 0, process: 0, order: 'in-order' })
  let [hostNs, deviceNs] = [1000, 0]
  const call = (role, name, exitNs, target) =>
    builder.addCall(role, builder.intern(name), 0, hostNs, (hostNs = exitNs), target)
  for (let i = 0; i < iterations; i++) {
    body.forEach((ms, k) => {
      const command = builder.addCommand(Kind.kernel, 0, builder.intern(`kernel ${k}`))
      commands.columns.call[command] = call(Role.enqueue, 'launch', hostNs + hostMs * 1e6, command)
      const start = Math.max(hostNs, deviceNs)
      deviceNs = start + ms * 1e6
      if (isSkipped(i)) return void (commands.columns.flags[command] = CommandFlag.skipped)
      for (const [stamp, ns] of Object.entries({ queued: hostNs, start, end: deviceNs }))
        builder.setStamp(command, stamp, BigInt(ns))
    })
    if (i % waitEvery === waitEvery - 1 || i === iterations - 1)
      call(Role.finish, 'clFinish', Math.max(hostNs, deviceNs) + 1000, 0)
  }
  return opened(finishTrace(builder))
}

function expectLikeTruth(program) {
  const [truth, sampled] = [loop(program, () => false), loop(program, (i) => i > 3 && i % program.period > 1)]
  const scope = truth.scope(undefined)
  const [[real], [estimate]] = [truth.figures(scope), sampled.figures(scope)]
  expect(estimate.computeNs / real.computeNs).toBeCloseTo(1, 1)
  expect(estimate.spanNs / real.spanNs).toBeCloseTo(1, 1)
  expect(estimate.verdict).toBe(real.verdict)
  const totals = (run) =>
    run
      .statistics(scope, 'kernel')
      .groups.map(({ name, totalNs }) => [name, totalNs])
      .sort()
  expect(totals(sampled)).toEqual(totals(truth))

  const { startNs, endNs } = wholeTrace(sampled.estimated.source).commands
  expect(startNs.findIndex((ns, command) => !(ns <= endNs[command] && ns >= (endNs[command - 1] ?? 0)))).toBe(-1)
  expect(sampled.faults()).toEqual(truth.faults())
}

test('estimated times keep a queue in order, and add up to what timing everything gives', () => {
  const ms = fc.constantFrom(0.002, 0.02, 0.5)
  const programs = fc.record({
    iterations: fc.integer({ min: 20, max: 80 }),
    body: fc.array(ms, { minLength: 1, maxLength: 3 }),
    waitEvery: fc.constantFrom(1, 7, 1000),
    hostMs: ms,
    period: fc.constantFrom(5, 30),
  })
  fc.assert(fc.property(programs, expectLikeTruth), { seed: 13, numRuns: 60 })
})

test('they do so across the edge of a block, with the device far behind the host', () => {
  expectLikeTruth({
    iterations: blockRows / 2 + 3000,
    body: [0.02, 0.002],
    waitEvery: 900,
    hostMs: 0.002,
    period: 2000,
  })
})

test('a hang among skipped commands names those that may be stuck', () => {
  const trace = simulate((cl) => {
    const queue = cl.queue('only')
    for (let i = 0; i < 3; i++) queue.run('step')
    for (let i = 0; i < 5; i++) queue.run('step', { skipped: true, ms: i === 2 ? Infinity : 1 })
    queue.finish()
  })
  const [hang] = opened(trace, { status: 'timed-out' }).faults()
  expect(hang.message).toMatch(/#3 .* up to kernel "step" #7; it was not timed/)
})
