// What is said of a run that lacks commands or times, and what its devices are called.
import { expect, test } from 'vitest'
import { gateOf } from '../../src/core/compare/gate.ts'
import { judge } from '../../src/core/compare/judge.ts'
import { buildTimeline } from '../../src/core/timeline/build.ts'
import { traceGantt } from '../../src/core/timeline/gantt.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { MiB, simulate } from '../support/simulate.ts'
import { callUnrecorded } from './faults.ts'
import { readerOf } from '../../src/core/run-reader.ts'
import { opened } from '../support/opened.ts'

const circumstances = { status: 'complete', calibrations: [] } as const
const summaryOf = (trace) => opened(trace).summary(wholeRun)

/** Short commands with long pauses between them, in which the host may have called the extension. */
const pausing = (...extensions) =>
  simulate((cl) => {
    const [queue, data] = [cl.queue('work'), cl.buffer('data')]
    for (const name of extensions) callUnrecorded(cl, name)
    for (let step = 0; step < 8; step++) {
      queue.write(data)
      queue.run('step', { writes: [data] })
      queue.finish()
      cl.sleep(20)
    }
  })

test('with commands missing, nothing is said of the time between the recorded ones', () => {
  expect(summaryOf(pausing()).findings.map(({ rule }) => rule)).toContain('host-bound')
  const { headline, devices, findings } = summaryOf(pausing('clEnqueueBlurACME'))
  expect(headline).toBe(
    'Commands are missing: Queuescope does not record clEnqueueBlurACME. 8 iterations of 22 ms. Overlap and idle time are unknown; the recorded commands hold 8 ms of compute and 8 ms of transfer.',
  )
  expect(devices).toMatchObject([{ verdict: 'unknown', missing: 'commands', hideableNs: null }])
  expect(devices[0].breakdown.unexplainedNs).toBe(devices[0].idleNs)
  expect(findings).toEqual([])
})

test('every picture says first that commands are missing', () => {
  const trace = pausing('clEnqueueBlurACME')
  expect(traceGantt(trace, wholeRun, 80)).toMatch(/^Commands are missing/)
  expect(buildTimeline(readerOf(trace)).info.groups[0].note).toMatch(/^Commands are missing/)
})

test('nothing is predicted from such a run, and it passes no gate', () => {
  const trace = pausing('clEnqueueBlurACME')
  const prediction = opened(trace).predictor(wholeRun).prediction()
  expect(opened(trace).whyHere(1).reason).toBe('unknown')
  expect(prediction).toMatchObject({
    changes: [],
    reliable: false,
    match: expect.stringMatching(/^Commands are missing/),
  })

  const times = [100, 101, 102, 103, 104]
  const sideOf = (one) => ({ run: circumstances, summary: summaryOf(one), spansNs: times, wallsNs: times })
  expect(gateOf(judge(sideOf(pausing()), sideOf(pausing())), 10).passed).toBe(true)
  const judgement = judge(sideOf(pausing()), sideOf(trace))
  expect([judgement.verdict, gateOf(judgement, 10).passed]).toEqual(['inconclusive', false])
})

test.each([
  ['clDeviceMemAllocACME', 'serial'],
  ['clSetKernelArgPointerACME', 'serial'],
  ['clCreateFromTextureACME', 'serial'],
  ['clMemFreeACME', 'serial'],
  ['clMemBlockingFreeACME', 'unknown'],
  ['clEnqueueMemFreeACME', 'unknown'],
  ['clWriteStreamACME', 'unknown'],
])('after a call of %s the verdict is %s', (name, verdict) => {
  expect(summaryOf(pausing(name)).devices[0].verdict).toBe(verdict)
})

test('two devices of one name have the same labels in the headline, the figures and the charts', () => {
  const trace = simulate(
    (cl) => {
      for (const device of [0, 1]) cl.queue('', { device }).fill(cl.buffer(''), { blocking: true })
    },
    { device: { name: 'Card' } },
  )
  const { headline, devices } = summaryOf(trace)
  const labels = ['Card #1', 'Card #2']
  expect(devices.map(({ label }) => label)).toEqual(labels)
  expect(headline.match(/Card #\d/g)).toEqual(labels)
  expect(traceGantt(trace, wholeRun, 80).match(/Card #\d/g)).toEqual(labels)
  expect(buildTimeline(readerOf(trace)).info.groups.slice(0, 2)).toMatchObject(labels.map((name) => ({ name })))
})

test('the example of a non-blocking transfer is one, though the blocking ones are slower', () => {
  const trace = simulate(
    (cl) => {
      const [upload, download, data] = [cl.queue('upload'), cl.queue('download'), cl.buffer('data')]
      const host = cl.hostMemory()
      for (let step = 0; step < 6; step++) {
        upload.write(data, { host })
        upload.finish()
        download.read(data, { host: host + MiB, blocking: true, ms: 5 })
      }
    },
    { device: { type: 'cpu' } },
  )
  const note = summaryOf(trace).findings.find(({ rule }) => rule === 'pageable-memory')
  expect(note.message).toMatch(/^6 non-blocking transfers, such as write #/)
  expect(note.commands.filter((command) => command % 2 === 1)).toEqual([])
})
