import { expect, test, vi } from 'vitest'
import { Role, Timing } from '../../src/core/trace/model.ts'
import { commandLine } from '../support/cli.ts'
import { isRunning, patience } from '../support/waiting.ts'
import { capture, namesOf, programs, timedCount } from './support.ts'

const compile = programs()

function expectTenWaitedForAndOneStuck(trace) {
  const fills = namesOf(trace, 'commands').flatMap((name, command) => (name === 'clEnqueueFillBuffer' ? [command] : []))
  expect(fills.map((command) => trace.commands.timing[command])).toEqual([
    ...Array(10).fill(Timing.timed),
    Timing.unfinished,
  ])
}

async function startHanging(cli, end, launcher = [], options = {}) {
  const started = cli.start(['capture', '--', ...launcher, compile('endings'), 'finish', end], options)
  const pid = await vi.waitFor(() => Number(/hanging (\d+)\n/.exec(started.seen.stdout)[1]), patience)
  return { ...started, pid }
}

test.each(['finish', 'wait', 'read', 'poll', 'callback'])('SIGKILL loses nothing waited for by %s', async (how) => {
  const { run, trace } = await capture([compile('endings'), how, 'kill'])
  expect(run).toMatchObject({ status: 'crashed', exitCode: 137, error: 'The program was ended by SIGKILL.' })
  expectTenWaitedForAndOneStuck(trace)
  const count = (role) => trace.calls.role.filter((one) => one === role).length
  expect(count(Role.callback)).toBe(how === 'callback' ? 10 : 0)
  expect(count(Role.pollFinished)).toBe(how === 'poll' ? 1 : 0)
})

test.each([
  ['abort', 'crashed', 134],
  ['segv', 'crashed', 139],
  ['exit', 'failed', 7],
])('nor does %s', async (end, status, exitCode) => {
  const { run, trace } = await capture([compile('endings'), 'finish', end])
  expect(run).toMatchObject({ status, exitCode })
  expectTenWaitedForAndOneStuck(trace)
})

test('a crash inside the driver leaves the call that caused it', async () => {
  const { run, trace } = await capture([compile('endings'), 'finish', 'crash-in-call'])
  expect(run.status).toBe('crashed')
  expect([namesOf(trace, 'calls').at(-1), trace.calls.exitNs.at(-1)]).toEqual(['clCreateBuffer', NaN])
})

test('a timeout ends a hang, and the run explains it', async () => {
  // However slow the machine, some limit is long enough to start the driver and to hang for a while.
  const hangingFor = async (timeoutS) => {
    const captured = await capture([compile('endings'), 'finish', 'hang'], { timeoutS })
    const { run, trace } = captured
    const hasHung = run.output && trace.calls.role.at(-1) === Role.finish && Number.isNaN(trace.calls.exitNs.at(-1))
    return hasHung && trace.endNs - trace.calls.enterNs.at(-1) > 0.3e9 ? captured : hangingFor(2 * timeoutS)
  }
  const { run, trace, summary } = await hangingFor(1)
  expect(run.status).toBe('timed-out')
  expectTenWaitedForAndOneStuck(trace)
  expect(summary.findings.find(({ rule }) => rule === 'hang').message).toMatch(/clFinish.*user event/s)
})

test('commands that finish while the program hangs are noted', async () => {
  const stopWhen = (trace) => trace.commands.length === 11 && timedCount(trace) === 10
  const { run, trace } = await capture([compile('endings'), 'none', 'hang'], { stopWhen })
  expect(run.status).toBe('cancelled')
  expectTenWaitedForAndOneStuck(trace)
})

test('Ctrl-C keeps the run, and ends even a program that ignores it in a session of its own', async () => {
  const cli = commandLine()
  const { child, ended, pid } = await startHanging(cli, 'stubborn', ['setsid', '--fork', '--wait'])
  child.kill('SIGINT')
  expect((await ended).status).toBe(130)
  expect(isRunning(pid)).toBe(false)
  expect(await cli.json(['show', 'last'])).toMatchObject({ status: 'cancelled', commandCount: 11 })
})

test('when the stream can grow no more, the recording stops with a message and the program goes on', async () => {
  const { run, trace } = await capture(['prlimit', '--fsize=3000000', compile('flood'), '100000'])
  expect(run).toMatchObject({ status: 'failed', exitCode: 0, error: expect.stringMatching(/stopped early/) })
  // The call in progress at that moment is no hang.
  expect(trace.calls.exitNs.some(Number.isNaN)).toBe(false)
  expect(run.output).toMatch(/^queuescope: The recording stopped early.*\n\d+\n$/)
  expect(trace.notes).toEqual([expect.stringMatching(/recording stopped early/)])
  expect(trace.commands.length).toBeGreaterThan(5000)
  expect(trace.commands.length).toBeLessThan(100_000)
})
