import { wholeRun } from '../../src/core/trace/scope.ts'
import { opened } from '../support/opened.ts'
import { ingested, TestStream } from '../support/stream.ts'

export const [us, ms, MiB] = [1000, 1_000_000, 1 << 20]
export const copyHostPointer = 32

/** A program on one in-order queue, written call by call with exact times. `line` is the line of main.c that makes a call. */
export class Program {
  stream = new TestStream()
  #handles = 1 << 20
  #lines = new Set()

  constructor({
    type = 'gpu',
    platform = undefined,
    computeUnits = 100,
    memoryBytes = 1024 * MiB,
    startedAt = undefined,
    beforeSetUp = (_stream) => {},
  } = {}) {
    beforeSetUp(this.stream)
    if (startedAt) this.stream.describe('process', 0, { startedAt })
    this.stream.describe('device', 7, { name: 'Card', type, platform, computeUnits, memoryBytes })
    this.queue = this.call('clCreateCommandQueue', us, { device: 7 })
  }

  /** Returns a new handle, which is the call's result. */
  call(api, ns, { line = 0, ...fields } = {}) {
    if (line && !this.#lines.has(line)) this.stream.describe('site', line, { file: 'main.c', line })
    this.#lines.add(line)
    this.stream.call(api, { exit: this.stream.now + ns, site: line, result: ++this.#handles, ...fields })
    return this.#handles
  }

  work(ns) {
    this.stream.now += ns
  }

  build(ns, { line = 10, error = 0, thread = 1, ...facts } = {}) {
    this.call('clBuildProgram', ns, { line, error, thread })
    this.stream.describe('build', thread, { code: 'a1', options: '', kernels: 'step', ...facts })
  }

  kernel(name, { preferredMultiple = 32, ns = us } = {}) {
    const kernel = this.call('clCreateKernel', ns, { line: 11 })
    this.stream.kernel(kernel, name)
    const limits = { maxWorkGroupSize: 1024, preferredMultiple, localBytes: 512, privateBytes: 16 }
    this.stream.describe('kernelLimits', 7, { kernel: name, ...limits })
    return kernel
  }

  buffer(size, { ns = us, line = 20, flags = 0 } = {}) {
    return this.call('clCreateBuffer', ns, { size, flags, line })
  }

  release(memory, ns = us) {
    this.call('clReleaseMemObject', ns, { memory })
  }

  /** Launches a kernel, in a microsecond. It runs from `times.start` to `times.end`. */
  launch(kernel, times, { global = [1 << 20], local = [], queue = this.queue, line = 30, skipped = false } = {}) {
    const queued = this.stream.now + 500
    const launch = {
      queue,
      kernel,
      dimensions: global.length,
      global,
      local,
      line,
      skipped,
      ...(skipped && { result: 0 }),
    }
    const event = this.call('clEnqueueNDRangeKernel', us, launch)
    if (!skipped) this.stream.times(event, { queued, submit: queued, ...times })
  }

  /** Launches a kernel, which starts `lateNs` after the call, and waits for it. */
  run(kernel, ns, { lateNs = 0, queue = this.queue, line = 30, ...launch } = {}) {
    const start = this.stream.now + us + lateNs
    this.launch(kernel, { start, end: start + ns }, { queue, line, ...launch })
    this.call('clFinish', lateNs + ns + us, { queue, line: line + 1 })
  }

  open() {
    return opened(ingested(this.stream))
  }

  rows(by, scope = wholeRun) {
    return this.open().statistics(scope, by).groups
  }

  findings(rule) {
    return this.open()
      .summary()
      .findings.filter((finding) => finding.rule === rule)
  }
}
