import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { callTest } from '../../src/core/analysis/usage/call-scope.ts'
import { commandsInScope } from '../../src/core/trace/scope.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { checkTrace } from '../../src/main/library/formats/qscope/check.ts'
import { RecordingState } from '../../src/main/record/stream/format.ts'
import { TestStream, ingested } from '../support/stream.ts'

const names = ['a', 'b', 'c']
const steps = fc.array(
  fc.record({
    step: fc.constantFrom('push', 'push', 'pop', 'pop', 'start', 'end', 'mark', 'enqueue', 'enqueue', 'pause'),
    thread: fc.constantFrom(1, 2),
    name: fc.constantFrom(...names),
    key: fc.nat(1),
  }),
  { maxLength: 60, size: 'max' },
)

test('a region holds the commands and calls that its own thread made while one of its ranges was open', async () => {
  await fc.assert(
    fc.property(steps, (program) => {
      const queue = 0x10000
      const stream = new TestStream()
        .describe('device', 1, { id: 'a', name: 'GPU', type: 'gpu' })
        .call('clCreateCommandQueue', { device: 1, result: queue })
      const open = []
      const expected = []
      let paused = false
      program.forEach(({ step, thread, name, key }, id) => {
        if (step === 'pause') {
          paused = !paused
          stream.record('state', [(stream.now += 100), paused ? RecordingState.paused : RecordingState.on])
        } else if (step === 'enqueue') {
          if (paused) return
          stream.now += 100
          stream.call('clEnqueueBarrier', { queue, thread })
          expected.push(open.filter((range) => range.thread === thread).map((range) => range.name))
        } else if (step === 'pop' || step === 'end') {
          const at = open.findLastIndex((range) =>
            step === 'end'
              ? range.step === 'start'
              : range.step === 'push' && range.thread === thread && range.key === key,
          )
          stream.range(step, undefined, { thread, key: step === 'end' ? (open[at]?.id ?? 999) : key })
          if (at >= 0) open.splice(at, 1)
        } else {
          stream.range(step, name, { thread, key: step === 'start' ? id : key })
          if (step !== 'mark') open.push({ step, thread, name, key, id })
        }
      })

      const trace = ingested(stream)
      checkTrace(sourceOf(trace))
      const { enterNs, exitNs, thread } = trace.calls
      for (const name of names) {
        const scope = { type: 'region', name }
        const members = expected.map((held) => held.includes(name))
        const holds = callTest(sourceOf(trace), scope)
        expect(Array.from(commandsInScope(trace, scope), Boolean)).toEqual(members)
        expect(Array.from(trace.commands.call, (call) => holds(enterNs[call], exitNs[call], thread[call]))).toEqual(
          members,
        )
        expect(trace.regions.find((region) => region.name === name)?.commandCount ?? 0).toBe(
          members.filter(Boolean).length,
        )
      }
    }),
    { numRuns: 200 },
  )
})

test('a thread may be named before its first call', () => {
  const stream = new TestStream()
  stream.record('threadName', [55, 1, Buffer.from('early\0\0\0').readBigUInt64LE()])
  stream.describe('thread', 1 << 22, { name: 'thread 55', id: '55' }).range('mark', 'here', { thread: 1 << 22 })
  expect(ingested(stream).threads.map(({ name }) => name)).toEqual(['early'])
})
