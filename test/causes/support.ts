import { lostTimeRules } from '../../src/core/analysis/rules/lost-time/lost-time.ts'
import { defaultScope } from '../../src/core/trace/scope.ts'
import { MiB, simulate } from '../support/simulate.ts'
import { opened } from '../support/opened.ts'

export const ms = 1e6

/** The analysis of a trace, with its findings on lost time picked out. */
export function judged(trace, { scope = defaultScope(trace), status = 'complete', calibration = undefined } = {}) {
  const run = opened(trace, { status, calibrations: [calibration] })
  const summary = run.summary(scope)
  const losses = summary.findings.filter(({ rule }) => lostTimeRules.some(({ name }) => name === rule))
  return {
    summary,
    run,
    ...summary,
    trace,
    device: summary.devices[0],
    losses,
    warnings: losses.filter(({ severity }) => severity === 'warning').map(({ rule }) => rule),
    finding: (rule) => losses.find((finding) => finding.rule === rule),
    why: (command) => run.whyHere(command),
    get criticalPath() {
      return [...run.criticalPath(scope)].reverse()
    },
  }
}

export const judge = (program, driver = {}, circumstances = {}) => judged(simulate(program, driver), circumstances)

/**
 * Writes, computes and reads twelve chunks of 1 ms each, with every event and flush that it needs. The options are its
 * faults; `write`, `kernel` and `read` add to those commands' own options, and `between` runs after each chunk.
 */
export function pipeline({
  queues = 3,
  outOfOrder = false,
  slots = 2,
  chunks = 12,
  flush = true,
  size = MiB,
  write = () => ({}),
  kernel = () => ({}),
  read = () => ({}),
  between = () => {},
} = {}) {
  return (cl) => {
    const made = ['upload', 'compute', 'download'].slice(0, queues).map((name) => cl.queue(name, { outOfOrder }))
    const [upload, compute = upload, download = upload] = made
    const inputs = Array.from({ length: slots }, (_, i) => cl.buffer(`in ${i}`, { size }))
    const outputs = Array.from({ length: slots }, (_, i) => cl.buffer(`out ${i}`, { size }))
    const ran = []
    const fetched = []
    const state = { cl, upload, compute, download, ran, fetched }
    const enqueue = (queue, needs, extra, i, call) => {
      const { after = [], ...options } = extra(i, state)
      const event = call({ after: [...needs, ...after], ...options })
      if (flush) queue.flush()
      return event
    }
    for (let i = 0; i < chunks; i++) {
      const [input, output] = [inputs[i % slots], outputs[i % slots]]
      const sent = enqueue(upload, [ran[i - slots]], write, i, (o) => upload.write(input, { line: 10, ...o }))
      ran[i] = enqueue(compute, [sent, fetched[i - slots]], kernel, i, (o) =>
        compute.run('scale', { reads: [input], writes: [output], line: 11, ...o }),
      )
      fetched[i] = enqueue(download, [ran[i]], read, i, (o) => download.read(output, { line: 12, ...o }))
      between(i, state)
    }
    for (const queue of made) queue.flush()
    for (const queue of made) queue.finish()
  }
}

/** A card whose pinned transfers reach 52 GB/s after 5 µs. */
export function calibrationOf({ transferWithKernel = 0.98 } = {}) {
  const curve = (rate) => [64, 64 * MiB].map((bytes) => ({ bytes, durationNs: Math.max(5000, bytes / rate) }))
  const direction = { pinned: curve(52), pageable: curve(7), duplexBandwidth: 40 }
  const twoQueues = { transferWithKernel, pageableTransferWithKernel: 0, kernelWithKernel: 1, bothDirections: 1 }
  return {
    toDevice: direction,
    fromDevice: direction,
    launchLatencyNs: 8000,
    commandNs: { profiled: 15_000, unprofiled: 6000 },
    twoQueues,
    outOfOrderQueue: null,
  }
}

/** A simulated driver's option. */
export const cpu = { device: { type: 'cpu' } }

export const inMs = (ns) => Math.round(ns / ms)
