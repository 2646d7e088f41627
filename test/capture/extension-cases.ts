import { expect, test } from 'vitest'
import { failsCheck, uncheckedIn } from '../../src/core/analysis/rules/gate.ts'
import { commandDetails } from '../../src/core/queries/details.ts'
import { mixedReplayNote } from '../../src/core/trace/gaps.ts'
import { Direction, kindNames, Role } from '../../src/core/trace/model.ts'
import { memoryName } from '../../src/core/trace/names.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { capture, namesOf, timedCount } from './support.ts'

// Tests that hold on every driver that has the extension. Each takes `compile` and a function that gives the environment.

export const detailsOf = (trace) => {
  const source = sourceOf(trace)
  return Array.from(trace.commands.kind, (_, command) => commandDetails(source, command))
}

/** Runs one of `programs/` to a good end. `failures` is what `check` would hold against it. */
export const runner =
  (compile, name, environment) =>
  async (...args) => {
    const { run, trace, summary } = await capture([compile(name), ...args], { environment: environment() })
    expect(run.status, `${run.error} ${run.output}`).toBe('complete')
    const failing = summary.findings.filter((finding) => failsCheck(finding))
    const failures = [...failing.map(({ rule }) => rule), ...uncheckedIn(trace, summary.findings)]
    return { run, trace, summary, failing, failures }
  }

export function commandBufferTests(compile, environment) {
  const run = runner(compile, 'command-buffers', environment)

  test('a replay is a timed command with the arguments that were recorded, and races like one', async () => {
    const { trace, failures } = await run('across_queues')
    expect(failures).toEqual([])
    expect(namesOf(trace, 'commands')).toEqual(Array(3).fill(['command buffer: add', 'clEnqueueReadBuffer']).flat())
    expect(timedCount(trace)).toBe(6)
    expect(detailsOf(trace)[4].replay.commands).toMatchObject([
      { name: 'add', size: '1,024 work-items', memory: ['reads buffer 0', 'reads, may write buffer 2'] },
    ])
    const { failing } = await run('across_queues', 'racing')
    expect(failing).toMatchObject([{ rule: 'buffer-race', count: 3 }])
    expect(failing[0].message).toMatch(/^Read #\d .* reads buffer 2 .* which command buffer #\d .* may write/)
  })

  test('sync points and barriers order the commands within it', async () => {
    const { trace, summary, failures } = await run('sync_points')
    expect(summary.headline).toContain(mixedReplayNote)
    expect(failures).toEqual([])
    const { kind, replay } = detailsOf(trace)[0]
    expect([kindNames[kind], replay.mixed, trace.notes]).toEqual(['kernel', true, [mixedReplayNote]])
    expect(replay.commands.map(({ name, waits }) => [name, ...waits])).toEqual([['fill'], ['add', 0], ['copy', 1]])
    expect((await run('barrier')).failures).toEqual([])
    const { failing } = await run('sync_points', 'racing')
    expect(failing).toMatchObject([{ rule: 'buffer-race', commands: [0] }])
    expect(failing[0].message).toMatch(/^Within command buffer #0, .* copy #2 .* buffer 1 .* kernel "add" #1 /)
  })

  test('one that holds only transfers is a transfer of all their bytes', async () => {
    const { trace, failures } = await run('transfers')
    expect([failures, trace.notes]).toEqual([[], []])
    const [{ kind, bytes, replay }] = detailsOf(trace)
    expect([kindNames[kind], bytes]).toEqual(['copy', 512 + 256 + 32 + 4 * 128])
    expect(replay.commands.map(({ size, memory }) => `${size}: ${memory.join(', ')}`)).toEqual([
      '512 B: writes buffer 0',
      '256 B: reads buffer 0, writes buffer 1',
      '32 B: reads buffer 0, writes buffer 1',
      '128 B: writes image 3',
      '128 B: writes image 3, reads buffer 0',
      '128 B: reads image 3, writes image 4',
      '128 B: reads image 4, writes buffer 2',
    ])
    expect(Array.from(trace.accesses.begin)).toEqual([64, 64, 128, 0, 0, 0, 0, 16, 0, 0, 0, 32])
  })

  test('it starts when its queue reaches it, though the driver stamps only its end', async () => {
    const {
      run: { output },
      trace,
      failures,
    } = await run('timed')
    expect(failures).toEqual(['api-error'])
    const [driversStart, driversEnd] = output.trim().split(' ').map(BigInt)
    const { start, end } = trace.raw
    expect([trace.commands.length, trace.replays.length, detailsOf(trace)[1].replay.count]).toEqual([2, 1, 2])
    expect(end[1]).toBe(driversEnd)
    expect(start[1]).toBeGreaterThanOrEqual(end[0])
    expect(start[1]).toBeLessThan(driversStart)
  })
}

export function usmTests(compile, environment) {
  const run = runner(compile, 'usm', environment)

  test('USM commands have their kinds, bytes, directions and times', async () => {
    const { trace, failures } = await run('every_command')
    expect(failures).toEqual([])
    const directions = Object.keys(Direction)
    const rows = detailsOf(trace).map(({ kind, bytes, direction, traits, memory }) =>
      [kindNames[kind], bytes, directions[direction], ...traits, ...memory.map(({ name }) => name)].join(', '),
    )
    expect(rows).toEqual([
      'fill, 4096, withinDevice, device USM 0',
      'write, 100, toDevice, pageable, host memory, device USM 0',
      'write, 200, toDevice, pinned, host USM 1, device USM 0',
      'migrate, 4096, fromDevice, shared USM 2',
      'kernel, NaN, none, device USM 0, shared USM 2',
      'copy, 4096, withinDevice, shared USM 2, device USM 0',
      'read, 4096, fromDevice, blocking, pinned, device USM 0, host USM 1',
    ])
    expect(timedCount(trace)).toBe(7)
    const freed = trace.calls.target.filter((_, call) => trace.calls.role[call] === Role.free)
    expect(Array.from(freed, (memory) => memoryName(trace, memory))).toEqual([
      'device USM 0',
      'host USM 1',
      'shared USM 2',
    ])
    expect(namesOf(trace, 'calls')).toContain('clGetMemAllocInfoINTEL')
    expect(trace.notes).toEqual([expect.stringContaining('pointers that are stored in memory')])
  })

  test.each([
    ['upload_then_kernel', 'buffer-race'],
    ['pointer_in_structure', 'buffer-race'],
    ['listed_pointer', 'buffer-race'],
    ['blocking_free', 'host-memory-race'],
  ])('%s passes the check, and fails it without its ordering', async (situation, rule) => {
    expect((await run(situation)).failures).toEqual([])
    expect((await run(situation, 'racing')).failures).toEqual([rule])
  })
}
