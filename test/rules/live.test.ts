// The correctness rules on what PoCL really does: captured C programs, and the built-in workloads.
import { describe, expect, onTestFinished, test } from 'vitest'
import { runWorkload } from '../../src/main/record/workload/run.ts'
import { capture, programs } from '../capture/support.ts'
import { scratchLibrary } from '../store/support.ts'
import { faultsIn, grades } from './faults.ts'
import { variants } from './variants.ts'
import { wholeTrace } from '../../src/core/trace/source.ts'

const compile = programs()

describe('a captured program', () => {
  test.each([
    [
      'read_without_wait',
      ['warning buffer-race'],
      /^Read #1 \(queue 2, situations\.c:\d+\) reads buffer 1 .*read after write/,
    ],
    ['pooled_buffer', ['error buffer-race'], /write after read/],
    ['shared_host_memory', ['error host-memory-race'], /16 KiB of host memory/],
    ['unflushed_marker', ['error missing-flush'], /clFinish .* on barrier #2 .* waits for marker #1 .* in queue 0/],
    ['write_while_mapped', ['warning mapped-buffer-use'], /mapped for reading/],
    ['shared_kernel', ['warning shared-kernel'], /called clSetKernelArg \(situations\.c:\d+\) after/],
    ['refused_launch', ['error api-error'], /CL_INVALID_WORK_GROUP_SIZE/],
    ['polling', ['note polling-only'], /only a status poll/],
    ['worker_thread', ['note buffer-race'], /a thread was started or joined/],
    ['images_side_by_side', ['error host-memory-race'], /^Read #2 .* 64 B of host memory .* which fill #1/],
    ['exit_without_waiting', ['warning unfinished-work'], /2 of its 2 commands/],
    ['inherited_context', ['error used-after-fork'], /forked from process \d+, and called clCreateUserEvent/],
  ])('%s', async (situation, expected, message) => {
    const { run, trace } = await capture([compile('situations'), situation])
    const found = faultsIn(trace).filter(({ rule }) => rule !== 'event-leak')
    expect(run.status).toBe('complete')
    expect(grades(found)).toEqual(expected)
    expect(found[0].message).toMatch(message)
  })

  test('correct patterns raise nothing but their leaked events', async () => {
    const { run, trace } = await capture([compile('situations'), 'correct_patterns'])
    expect(run.status).toBe('complete')
    expect(faultsIn(trace)).toMatchObject([{ rule: 'event-leak', count: 4 }])
  })

  test('host memory may be reused once the destructor callback has run', async () => {
    const { run, trace } = await capture([compile('situations'), 'reuse_after_destructor'])
    expect([run.status, faultsIn(trace)]).toEqual(['complete', []])
  })

  test('a user event that nobody sets is explained while the program hangs, and in the stored run', async () => {
    const stop = new AbortController()
    let live
    const onHang = (finding) => finding && stop.abort((live = finding))
    const { run, summary } = await capture([compile('situations'), 'unset_user_event'], {
      observers: { signal: stop.signal, onHang },
    })
    expect(run.status).toBe('cancelled')
    for (const finding of [live, summary.findings[0]]) {
      expect(finding).toMatchObject({ rule: 'hang', severity: 'error', commands: [0, 1] })
      expect(finding.message).toMatch(/user event 0.*, which nobody has set; 2 commands wait behind it/)
    }
    expect(summary.findings[0].message).toContain('(created at situations.c:')
  })

  test('a loop that polls a stuck event is explained while it runs', async () => {
    const stop = new AbortController()
    let live
    const onHang = (finding) => finding && stop.abort((live = finding))
    await capture([compile('situations'), 'endless_polling'], { observers: { signal: stop.signal, onHang } })
    expect(live.message).toMatch(/polling with clGetEventInfo.*user event 0.*, which nobody has set/)
  })
})

describe('the built-in workloads', () => {
  const small = {
    'double-buffer': { steps: 4, elements: 4096 },
    'ping-pong': { steps: 4, cells: 4096 },
    'spin-wait': { spins: 1000 },
    'shared-input': { pixels: 4096 },
    'row-cache': { rows: 24, width: 4096 },
  }

  async function faultsOfVariant(workload, params, observers = {}) {
    const library = scratchLibrary()
    const origin = { type: 'workload', workload, params: { ...small[workload], ...params }, warmup: 0, repeat: 1 }
    const run = await runWorkload(library, origin, {}, observers)
    return { status: run.status, found: faultsIn(wholeTrace(library.source(run.id, run.shown)), run.status) }
  }

  test.each(variants)('%s, %s: %j', async (workload, variant, expected) => {
    const { status, found } = await faultsOfVariant(workload, { variant })
    expect(status).toBe('complete')
    expect([...new Set(grades(found))]).toEqual(expected)
    if (workload === 'spin-wait' && found.length > 0) expect(found[0].fix).toMatch(/^If kernel "spin" #\d+ loops until/)
    if (workload === 'shared-input' && found.length > 0) {
      const hazards = found.map(({ message }) => /\w+ after \w+/.exec(message)[0])
      expect(hazards.sort()).toEqual(['read after write', 'write after read'])
    }
  })

  test('spin-wait with no bound ends in a hang report that names the kernel', async () => {
    const stop = new AbortController()
    onTestFinished(() => stop.abort())
    const observers = { signal: stop.signal, onHang: (finding) => finding && stop.abort() }
    const { status, found } = await faultsOfVariant('spin-wait', { variant: 'sequential', spins: 0 }, observers)
    expect(status).toBe('cancelled')
    expect(grades(found)).toEqual(['error hang'])
    expect(found[0].message).toMatch(/waits for kernel "spin" .* which started and has not ended/)
  })
})
