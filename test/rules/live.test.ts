// The correctness rules on what a driver really does with captured C programs. scripts/test-drivers repeats this file
// on other drivers.
import { describe, expect, test } from 'vitest'
import { capture, habits, programs } from '../capture/support.ts'
import { stoppingAtHang } from '../support/stopping.ts'
import { grades, liveFaultsIn } from './faults.ts'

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
    const found = liveFaultsIn(trace).filter(({ rule }) => rule !== 'event-leak')
    expect(run.status).toBe('complete')
    expect(grades(found)).toEqual(expected)
    expect(found[0].message).toMatch(message)
  })

  test('correct patterns raise nothing but their leaked events', async () => {
    const { run, trace } = await capture([compile('situations'), 'correct_patterns'])
    expect(run.status).toBe('complete')
    expect(liveFaultsIn(trace)).toMatchObject([{ rule: 'event-leak', count: 4 }])
  })

  test('host memory may be reused once the destructor callback has run', async () => {
    const { run, trace } = await capture([compile('situations'), 'reuse_after_destructor'])
    expect([run.status, liveFaultsIn(trace)]).toEqual(['complete', []])
  })

  test('objects may be released while others still need them', async () => {
    const { run, trace } = await capture([compile('lifetimes')])
    expect([run.status, trace.has.everyCall, liveFaultsIn(trace)]).toEqual(['complete', true, []])
  })

  test('a use after the last release is found for each sort of object', async () => {
    const { trace } = await capture([compile('lifetimes'), 'late'], {
      environment: habits(compile, { KEEP_OBJECTS: '1' }),
    })
    const found = liveFaultsIn(trace).filter(({ rule }) => rule === 'use-after-release')
    expect(
      found.map(({ severity, message }) => `${severity}: ${message.replaceAll(/ \(lifetimes.c:\d+\)/g, '')}`),
    ).toEqual([
      'error: clSVMFree frees an allocation that clSVMFree had already freed.',
      'error: clEnqueueTask uses a sampler that clReleaseSampler had already released.',
      'warning: clWaitForEvents uses an event that the program had already released.',
      'error: clReleaseMemObject releases a memory object that clReleaseMemObject had already released.',
      'error: clSetKernelArg uses a kernel that clReleaseKernel had already released.',
      'error: clFlush uses a queue that clReleaseCommandQueue had already released.',
      'error: clRetainProgram uses a program that clReleaseProgram had already released.',
      'error: clCreateUserEvent uses a context that clReleaseContext had already released.',
    ])
  })

  test('a user event that nobody sets is explained while the program hangs, and in the stored run', async () => {
    const observers = stoppingAtHang()
    const { run, summary } = await capture([compile('situations'), 'unset_user_event'], { observers })
    expect(run.status).toBe('cancelled')
    for (const finding of [observers.signal.reason, summary.findings[0]]) {
      expect(finding).toMatchObject({ rule: 'hang', severity: 'error', commands: [0, 1] })
      expect(finding.message).toMatch(/user event 0.*, which nobody has set; 2 commands wait behind it/)
    }
    expect(summary.findings[0].message).toContain('(created at situations.c:')
  })

  test('a loop that polls a stuck event is explained while it runs', async () => {
    const observers = stoppingAtHang()
    await capture([compile('situations'), 'endless_polling'], { observers })
    expect(observers.signal.reason.message).toMatch(/polling with clGetEventInfo.*user event 0.*, which nobody has set/)
  })
})
