import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { firstOf } from '../../src/core/columns/table.ts'
import { changeNames } from '../../src/core/analysis/predict/model.ts'
import { defaultScope } from '../../src/core/trace/scope.ts'
import { randomProgram, runRandom } from '../graph/random-program.ts'
import { MiB, simulate } from '../support/simulate.ts'
import { opened } from '../support/opened.ts'
import { onlySegment } from '../support/only-segment.ts'

const predictorOf = (trace, calibration = undefined) =>
  opened(trace, { calibrations: [calibration] }).predictor(defaultScope(trace))

const predict = (trace, calibration = undefined) => predictorOf(trace, calibration).prediction()
const msOf = ({ changes }) =>
  Object.fromEntries(changes.map(({ change, spanNs }) => [change, Math.round(spanNs / 1e6)]))

/** Eight chunks, each written, computed and read. The options are its faults. */
function pipeline({ oneQueue, oneBuffer, blocking, pageable, ms = [1, 1, 1] }, options = {}) {
  return simulate((cl) => {
    const upload = cl.queue('upload')
    const [compute, download] = oneQueue ? [upload, upload] : [cl.queue('compute'), cl.queue('download')]
    const slots = oneBuffer ? 1 : 2
    const [inputs, outputs] = ['in', 'out'].map((name) =>
      Array.from({ length: slots }, (_, i) => cl.buffer(`${name} ${i}`)),
    )
    const host = pageable ? cl.hostMemory() : upload.pinnedMemory()
    const [ran, fetched] = [[], []]
    cl.region('pipeline', () => {
      for (let i = 0; i < 8; i++) {
        const transfer = (at) => ({ host: host + at * MiB, blocking, holdsHost: pageable })
        const after = (...events) => (oneQueue ? [] : events)
        const [input, output] = [inputs[i % slots], outputs[i % slots]]
        const sent = upload.write(input, { ...transfer(i), ms: ms[0], after: after(ran[i - slots]), line: 10 })
        upload.flush()
        ran[i] = compute.run('step', {
          reads: [input],
          writes: [output],
          ms: ms[1],
          after: after(sent, fetched[i - slots]),
          line: 11,
        })
        compute.flush()
        fetched[i] = download.read(output, { ...transfer(8 + i), ms: ms[2], after: after(ran[i]), line: 12 })
        download.flush()
      }
      download.finish()
    })
  }, options)
}

/** A link that moves 1 MiB in `ms`, and at `duplex` of that speed while both directions run. */
function calibrationOf({ ms = 1, duplex = 1, overlaps = 1 }) {
  const direction = {
    pinned: [{ bytes: MiB, durationNs: ms * 1e6 }],
    pageable: [],
    duplexBandwidth: (duplex * MiB) / (ms * 1e6),
  }
  const twoQueues = {
    transferWithKernel: overlaps,
    pageableTransferWithKernel: 0,
    kernelWithKernel: 0,
    bothDirections: overlaps,
  }
  return { toDevice: direction, fromDevice: direction, twoQueues, outOfOrderQueue: null }
}

test('all changes together give what the mended program takes on the simulated driver', async () => {
  const faults = fc.record({ oneQueue: fc.boolean(), oneBuffer: fc.boolean(), blocking: fc.boolean() })
  const ms = fc.tuple(...Array(3).fill(fc.integer({ min: 1, max: 9 })))
  await fc.assert(
    fc.property(faults, ms, (chosen, durations) => {
      const prediction = predict(pipeline({ ...chosen, ms: durations }))
      const mendedNs = predict(pipeline({ ms: durations })).measuredNs
      expect(prediction.replayNs / prediction.measuredNs).toBeCloseTo(1, 2)
      expect(prediction.changes.at(-1).spanNs / mendedNs).toBeCloseTo(1, 1)
    }),
    { numRuns: 60 },
  )
})

test('a change that another fault blocks gains nothing alone', () => {
  const prediction = predict(pipeline({ oneQueue: true, oneBuffer: true, blocking: true }))
  expect(msOf(prediction)).toEqual({ 'split-queues': 24, 'double-buffers': 24, 'non-blocking': 24, all: 10 })
  expect(prediction.outlook).toMatch(/^Making all the changes together should take the run from 24\S* ms to 10\S* ms/)
  expect(prediction.changes.at(-1).steps.join('\n')).toMatch(
    /one for the write \(main.c:10\)[^]*wait list[^]*twin of "in 0" and "out 0"[^]*CL_FALSE/,
  )
})

test('a calibration brings duplex slowdown, pinned speed, and a device that cannot overlap', () => {
  const serial = pipeline({ oneQueue: true })
  expect(predict(serial).assumptions[0]).toMatch(/no calibration/)
  expect(msOf(predict(serial, calibrationOf({ duplex: 0.5 })))['split-queues']).toBeGreaterThanOrEqual(16)
  expect(msOf(predict(serial, calibrationOf({ overlaps: 0 })))['split-queues']).toBe(24)
  const pageable = pipeline({ pageable: true, ms: [5, 1, 5] })
  expect(msOf(predict(pageable, calibrationOf({})))['pin-memory']).toBe(10)
  expect(msOf(predict(pageable))['pin-memory']).toBe(46)
})

test('a driver that ran independent work in turns is not promised to do better', () => {
  const prediction = predict(pipeline({ oneBuffer: true }, { oneEngine: true }))
  expect(prediction.reliable).toBe(true)
  expect(msOf(prediction).all).toBe(24)
})

test('a CPU device is promised nothing', () => {
  const { changes, outlook } = predict(pipeline({ oneQueue: true }, { device: { type: 'cpu' } }))
  expect(new Set(changes.map(({ speedup }) => speedup))).toEqual(new Set([1]))
  expect(outlook).toMatch(/share the cores/)
})

test('a replay that misses says that the predictions are unreliable', () => {
  const { reliable, match } = predict(pipeline({ oneQueue: true }, { latencyNs: 600_000 }))
  expect(reliable).toBe(false)
  expect(match).toMatch(/predictions are unreliable/)
})

test('a read that the host sends back stays blocking', () => {
  const trace = simulate((cl) => {
    const [queue, data] = [cl.queue('main'), cl.buffer('data')]
    const host = queue.pinnedMemory()
    for (let i = 0; i < 6; i++) {
      queue.write(data, { host })
      queue.run('step', { writes: [data] })
      queue.read(data, { host, blocking: true })
      cl.sleep(2)
    }
  })
  expect(predict(trace).outlook).toBe('None of the changes would make this run faster.')
})

test('needless waits can go', () => {
  const trace = simulate((cl) => {
    const [compute, data] = [cl.queue('compute'), cl.queue('data')]
    const [state, log] = [cl.buffer('state'), cl.buffer('log')]
    for (let i = 0, read; i < 6; i++) {
      const ran = compute.run('step', { writes: [state], after: [read] })
      compute.flush()
      read = data.read(log, { after: [ran] })
      data.flush()
    }
    data.finish()
  })
  expect(msOf(predict(trace))['drop-needless-waits']).toBe(6)
})

test('on random programs every change finishes every command, after those whose results it takes', async () => {
  await fc.assert(
    fc.property(randomProgram, (program) => {
      const { trace } = runRandom(program)
      const { dependencies } = onlySegment(trace).graph
      const predictor = predictorOf(trace)
      const applied = predictor.prediction().changes.map(({ change }) => change)
      for (const change of [null, ...changeNames.filter((name) => applied.includes(name))]) {
        const { startNs, endNs } = predictor.trace(change).commands
        expect([...endNs].map(Number.isNaN)).toEqual([...trace.commands.endNs].map(Number.isNaN))
        for (let command = 0; change && command < endNs.length; command++) {
          for (let d = firstOf(dependencies.end, command); d < dependencies.end[command]; d++) {
            if (dependencies.hazard[d] & 1) expect(startNs[command]).not.toBeLessThan(endNs[dependencies.on[d]])
          }
        }
      }
    }),
    { numRuns: 300 },
  )
})
