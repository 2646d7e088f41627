// What the program leaves running, and the program when Queuescope dies.
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { commandLine, scratchFolder } from '../support/cli.ts'
import { eventually, isRunning } from '../support/waiting.ts'
import { capture, programs } from './support.ts'

const compile = programs()
const atGate = 'until [ -e gate ] || [ ! -d "$PWD" ]; do sleep 0.05; done'
const openGate = (folder) => writeFileSync(join(folder, 'gate'), '')

/** Runs a script, with `fills` as `$0`, and calls `then` once Queuescope says that it waits. */
async function whenWaiting(script, then) {
  const cwd = scratchFolder()
  const stop = new AbortController()
  onTestFinished(() => stop.abort())
  const observers = { signal: stop.signal, onOutput: (text) => text.includes('Waiting for') && then(cwd, stop) }
  const { run } = await capture(['sh', '-c', script, compile('fills')], { cwd, observers })
  return { run, cwd }
}

test('an uploader is named, and can still print and use OpenCL after the capture', async () => {
  const script = `"$0"; (${atGate}; echo late && "$0" 2>errors && [ ! -s errors ] && touch uploaded) &`
  const { run, cwd } = await whenWaiting(script, () => expect.unreachable())
  expect(run).toMatchObject({ status: 'complete', commandCount: 5 })
  expect(run.output).toMatch(/Still running, and not recorded from here on: sh \(process \d+\)/)
  openGate(cwd)
  await eventually(() => existsSync(join(cwd, 'uploaded'))).toBe(true)
})

test('a daemon that has yet to use OpenCL is waited for', async () => {
  const daemon = `setsid --fork sh -c ': >started; ${atGate}; "$0"' "$0"`
  const { run } = await whenWaiting(`${daemon}; until [ -e started ]; do sleep 0.05; done`, openGate)
  expect(run).toMatchObject({ status: 'complete', commandCount: 5 })
  expect(run.output).toMatch(/no command recorded. Waiting for sh \(process \d+\).*which may yet use OpenCL/)
})

const inBackground = `"$0" gate >out & until [ -s out ]; do sleep 0.05; done`

test('so is one that uses it', async () => {
  const { run } = await whenWaiting(inBackground, openGate)
  expect(run).toMatchObject({ status: 'complete', commandCount: 10 })
  expect(run.output).toMatch(/left OpenCL in use. Waiting for fills \(process \d+\)\./)
})

test('Stop during that wait ends only what uses OpenCL', async () => {
  const { run } = await whenWaiting(`(${atGate}) & echo $!; ${inBackground}; echo $!`, (_, stop) => stop.abort())
  expect(run).toMatchObject({ status: 'cancelled', commandCount: 5 })
  expect(run.output.split('\n', 2).map((pid) => isRunning(Number(pid)))).toEqual([true, false])
})

test('the program finishes when Queuescope is killed, and all of it is stored', async () => {
  const cli = commandLine()
  const { child, seen, ended } = cli.start(['capture', '--', compile('fills'), 'gate'])
  onTestFinished(() => openGate(cli.folder))
  await eventually(() => seen.stdout).toContain('filled')
  child.kill('SIGKILL')
  await eventually(() => seen.stderr).toContain('The program goes on')
  expect(await cli.json(['list'])).toMatchObject([{ status: 'recording' }])
  openGate(cli.folder)
  expect((await ended).stdout).toContain('finished')
  expect(await cli.json(['show', 'last'])).toMatchObject({ status: 'complete', commandCount: 10 })
})

test('when Queuescope aborts, as for lack of memory, the command still ends with the program and its status', async () => {
  const cli = commandLine()
  const script = 'trap "exit 7" USR1; "$0" gate; echo waiting; while :; do sleep 0.05; done'
  const { child, seen, ended } = cli.start(['capture', '--', 'sh', '-c', script, compile('fills')])
  await eventually(() => seen.stdout).toContain('filled')
  child.kill('SIGABRT')
  await eventually(() => seen.stderr).toContain('The program goes on')
  openGate(cli.folder)
  await eventually(() => seen.stdout).toContain('waiting')
  child.kill('SIGUSR1')
  expect((await ended).status).toBe(7)
  expect(await cli.json(['show', 'last'])).toMatchObject({ commandCount: 10 })
})
