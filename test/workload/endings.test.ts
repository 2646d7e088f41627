import { describe, expect, test } from 'vitest'
import { Role, Status } from '../../src/core/trace/model.ts'
import { commandLine } from '../support/cli.ts'
import { eventually, isRunning } from '../support/waiting.ts'
import { bench, column, runtimes, useEnvironment, writeWorkload } from './support.ts'

/** Two commands finish, unseen by the host, and then the workload prints its process id. */
const opening = `const queue = cl.queue('q'), buffer = cl.buffer('b', Int32Array, 4), program = cl.build('k.cl')
  queue.fill(buffer, 1)
  const filled = queue.fill(buffer, 2)
  while (filled.status() !== 'complete');
  const ready = () => console.log('pid', process.pid)\n`

const stuck = {
  'an endless loop': 'ready(); for (;;);',
  'a driver call': `queue.marker({ after: [cl.userEvent()] }); queue.flush(); ready(); await queue.finish()`,
}

describe.each(Object.keys(runtimes))('under %s', (runtime) => {
  test.each(Object.keys(stuck))('the runner dies with its parent while in %s, and the run is kept', async (how) => {
    const cli = commandLine()
    const path = writeWorkload(cli.folder, opening + stuck[how])
    const { child, seen, ended } = cli.start(['run', path], { env: { QUEUESCOPE_NODE: runtimes[runtime]() } })
    await eventually(() => seen.stderr).toMatch(/pid \d+\n/)
    const pid = Number(/pid (\d+)/.exec(seen.stderr)[1])
    expect(isRunning(pid)).toBe(true)
    child.kill('SIGKILL')
    await ended
    await eventually(() => isRunning(pid)).toBe(false)
    const run = await cli.json(['show', 'last'])
    expect([run.status, run.commandCount >= 2]).toEqual(['interrupted', true])
  })

  test('a kernel that crashes leaves what had finished, and the call that the host was in', async () => {
    useEnvironment({ QUEUESCOPE_NODE: runtimes[runtime]() })
    const { run, trace } = await bench().run(
      `${opening} await queue.finish()
      const gate = cl.userEvent()
      queue.run(program.kernel('wild'), { args: [buffer, 8], global: 1, after: [gate] })
      await Promise.all([cl.thread('waiter', () => queue.finish()), cl.thread('opener', () => gate.set())])`,
      { device: 'cpu' },
    )
    expect([run.status, run.error]).toEqual(['crashed', expect.stringMatching(/crashed \(SIG/)])
    expect(column(trace.commands, 'endNs').map((ns) => ns > 0)).toEqual([true, true, false])
    const finish = column(trace.calls, 'role').lastIndexOf(Role.finish)
    expect(trace.calls.exitNs[finish]).toBeNaN()
    expect(run.sources['k.cl']).toContain('kernel void wild')
  })
})

test('Ctrl-C in an endless loop keeps the timestamps of commands that the host never waited for', async () => {
  const cli = commandLine()
  const { child, seen, ended } = cli.start([
    'run',
    writeWorkload(cli.folder, opening + stuck['an endless loop']),
    '--json',
  ])
  await eventually(() => seen.stderr).toMatch(/pid \d+\n/)
  child.kill('SIGINT')
  const { status, stdout, stderr } = await ended
  expect(status).toBe(1)
  expect(JSON.parse(stdout)).toMatchObject({ status: 'cancelled', commandCount: 2, devices: [{ untimedCommands: 0 }] })
  expect(isRunning(Number(/pid (\d+)/.exec(stderr)[1]))).toBe(false)
})

test('while the host waits for an endless kernel, the stream says what has finished and what is running', async () => {
  const stopWhen = ({ commands }) => commands.length === 4 && commands.status[2] === Status.running
  const { run, trace } = await bench().run(
    `${opening} queue.run(program.kernel('endless'), { args: [buffer], global: 1 }); queue.fill(buffer, 3); await queue.finish()`,
    { stopWhen, device: 'cpu' },
  )
  expect(run.status).toBe('cancelled')
  expect(column(trace.commands, 'endNs').map((ns) => ns > 0)).toEqual([true, true, false, false])
})

test('a time limit ends a run, even one that never gets past loading', async () => {
  const { run } = await bench().run('', { top: 'for (;;);\n', timeoutS: 0.5 })
  expect([run.status, run.error]).toEqual(['timed-out', 'The run was stopped at its time limit of 0.5 s.'])
})

test('a flood of output is cut, and its end is kept', async () => {
  let forwarded = ''
  const observers = { onOutput: (text) => (forwarded += text) }
  const { run } = await bench().run(`for (let i = 0; i <= 20000; i++) console.log('x'.repeat(1000), i)`, { observers })
  expect(run.status).toBe('complete')
  expect(run.output.length).toBeLessThan(100_000)
  expect(run.output.slice(-20)).toMatch(/x 20000\n$/)
  expect(forwarded.length).toBeLessThan(2 ** 21)
  expect(forwarded.slice(-100)).toMatch(/printed over 1 MiB.*\n$/)
})

test.each([
  [
    { QUEUESCOPE_MEMORY_MB: '500' },
    'for (const all = []; all.length < 150; await cl.sleep(5)) all.push(new Uint8Array(1e7).fill(1))\n await cl.sleep(60000)',
  ],
  [{ NODE_OPTIONS: '--max-old-space-size=64' }, 'for (const all = []; ; ) all.push(new Array(1e5).fill(0.5))'],
])('running out of memory is told as that: %j', async (environment, body) => {
  useEnvironment(environment)
  const { run } = await bench().run(body)
  expect([run.status, run.error]).toEqual(['crashed', expect.stringContaining('ran out of memory')])
})
