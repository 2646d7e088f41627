import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { Status } from '../../src/core/trace/model.ts'
import { siteName } from '../../src/core/trace/names.ts'
import { functions } from '../../src/main/record/capture/functions.ts'
import { briefName, resolveAddresses } from '../../src/main/record/recording/symbols.ts'
import { scratchFolder } from '../support/cli.ts'
import { capture, namesOf, programs, rulesOf, sourceOf, timedCount } from './support.ts'

const compile = programs()

test("each function's place in the dispatch table is the headers'", () => {
  const checks = Object.entries(functions).map(
    ([name, { slot }]) => `_Static_assert(offsetof(cl_icd_dispatch, ${name}) == ${slot} * sizeof(void *), "${name}");`,
  )
  const input = ['#define CL_TARGET_OPENCL_VERSION 300', '#include <CL/cl_icd.h>', ...checks].join('\n')
  expect(spawnSync('cc', ['-fsyntax-only', '-xc', '-'], { input, encoding: 'utf8' })).toMatchObject({ status: 0 })
})

test("the count of commands agrees with PoCL's own log", async () => {
  const cwd = scratchFolder()
  const { trace } = await capture([compile('pipeline'), 'overlap', '1', '1', '8'], {
    cwd,
    environment: { POCL_TRACING: 'text', POCL_TRACING_OPT: 'events.log' },
  })
  const completed = readFileSync(join(cwd, 'events.log'), 'utf8').match(/\| complete \|/g)
  expect(trace.commands.length).toBe(2 + (2 + 8) * 3)
  expect(completed).toHaveLength(trace.commands.length)
})

test('of the queries of a program, only that of its binary is recorded', async () => {
  const { trace, run } = await capture([compile('binary')])
  const names = Array.from(trace.calls.name, (name) => trace.strings[name])
  expect([run.status, names.filter((name) => name === 'clGetProgramInfo').length]).toEqual(['complete', 1])
})

describe('call sites', () => {
  const kernelSite = ({ trace }) => trace.sites[trace.calls.site[trace.commands.call[1]]]
  const markedLine = (name) =>
    readFileSync(sourceOf(name), 'utf8')
      .split('\n')
      .findIndex((text) => text.endsWith('// SITE')) + 1
  const line = markedLine('stamps')

  test.each([['-pie'], ['-no-pie']])('have a file and a line with debugging information (%s)', async (flag) => {
    const { trace } = await capture([compile('stamps', ['-g', flag], `stamps${flag}`)])
    expect(kernelSite({ trace })).toMatchObject({ function: 'main', file: sourceOf('stamps'), line })
    expect(siteName(trace, trace.commands.call[1])).toBe(`stamps.c:${line}`)
  })

  test.each(['-O0', '-O2'])("are the program's own lines when it uses the C++ bindings (%s)", async (level) => {
    const { trace } = await capture([compile('bindings.cpp', ['-g', level, '-lstdc++'], `bindings${level}`)])
    const first = markedLine('bindings.cpp')
    expect(Array.from(trace.commands.call, (call) => siteName(trace, call))).toEqual(
      [first, first + 1, first, first + 1].map((line) => `bindings.cpp:${line}`),
    )
    expect(kernelSite({ trace }).function).toBe('app::upload')
  })

  test.each([
    ['main', 'main'],
    ['a::B<std::vector<int> >::send(a::Queue const&, void (*)(int)) const', 'a::B::send'],
    ['std::pair<int, int> (anonymous namespace)::f<float>(float)', 'f'],
    ['f(int) [clone .constprop.0]', 'f'],
    ['main::{lambda(int)#1}::operator()(int) const', 'main::{lambda#1}::operator()'],
    ['Stream::operator<<(int)', 'Stream::operator<<'],
  ])('shorten %s', (name, brief) => expect(briefName(name)).toBe(brief))

  test('have a function with only symbols', async () => {
    const site = kernelSite(await capture([compile('stamps', [], 'plain')]))
    expect([site.function, site.file]).toEqual(['main', undefined])
  })

  test('are not guessed in a stripped program', async () => {
    const program = compile('stamps', ['-s', '-Wl,--export-dynamic-symbol=_start'], 'stripped')
    const site = kernelSite(await capture([program]))
    expect([site.function, site.module]).toEqual([undefined, program])
  })

  test('stay as they are when the program is gone', async () => {
    const sites = [
      { module: '/no/such/program', offset: '0x1234' },
      { file: 'a.ts', line: 1 },
    ]
    expect((await resolveAddresses(sites)).flat()).toEqual(sites)
  })
})

describe('on an odd driver', () => {
  function program() {
    const driver = compile('odd-driver', ['-shared', '-fPIC', '-Wl,--no-as-needed'], 'libOpenCL-odd.so')
    return compile('odd-user', [driver, `-Wl,-rpath,${dirname(driver)}`])
  }

  test('refused profiling leaves the calls and the races, with an unknown verdict', async () => {
    const { run, trace, summary } = await capture([program()], { environment: { REFUSE_PROFILING: '1' } })
    expect(run.status, run.output).toBe('complete')
    expect([trace.commands.length, timedCount(trace)]).toEqual([4, 0])
    expect(new Set(trace.commands.status)).toEqual(new Set([Status.complete]))
    expect(summary.devices[0].verdict).toBe('unknown')
    expect(rulesOf(summary, 'error')).toEqual(['buffer-race'])
  })

  test('the recorder adds no flush or wait, and an extension that is only looked up costs nothing', async () => {
    const { run, trace } = await capture([program()])
    expect(run.status, run.output).toBe('complete')
    expect([timedCount(trace), trace.has.everyCall, trace.notes]).toEqual([4, true, []])
  })

  test('an unknown extension call is passed through, and the run says that it may be incomplete', async () => {
    const { run, trace } = await capture([program(), 'call'])
    expect(run.output).toBe(`${45 + 2 ** 40}\n`)
    expect(trace.has.everyCall).toBe(false)
    expect(trace.notes).toEqual([expect.stringMatching(/clEnqueueAddTenODD.*may be incomplete/)])
    expect(namesOf(trace, 'calls').filter((name) => name !== 'recorder')[1]).toBe('clEnqueueAddTenODD')
  })
})

test.each([[[]], [['out-of-order']]])('memory stays flat in a program that never waits %j', async (mode) => {
  const peakKiB = async (count) => {
    const { run, trace } = await capture([compile('flood'), String(count), ...mode], { timing: 'all' })
    expect(timedCount(trace)).toBeGreaterThan(count - 1000)
    return Number(run.output)
  }
  // The events of the difference would take over 50 MiB, and so would their records.
  expect((await peakKiB(300_000)) - (await peakKiB(5000))).toBeLessThan(16 * 1024)
})
