import { spawnSync } from 'node:child_process'
import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { commandLine, scratchFolder } from '../support/cli.ts'
import { patience } from '../support/waiting.ts'
import { capture, loaders, programs } from './support.ts'

const compile = programs()

test.each(Object.keys(loaders))('the program cannot tell, under %s', async (name) => {
  const { environment } = loaders[name]()
  const input = 'typed in\n'
  const bare = spawnSync(compile('mirror'), {
    ...patience,
    input,
    encoding: 'utf8',
    env: { ...process.env, ...environment },
  })
  expect(bare.stdout).toMatch(/profiling -7.*typed in/s)
  const captured = await commandLine().run(['capture', '--', compile('mirror')], { input, env: environment })
  expect(captured.stdout).toBe(bare.stdout)
  expect(captured.stderr.startsWith(`${bare.stderr}Run 1: mirror`), captured.stderr).toBe(true)
  expect([captured.status, bare.status]).toEqual([42, 42])
})

test('arguments reach the program as they are', async () => {
  const words = ['--name', 'two words', '$HOME', '', '--', '*']
  const { stdout, stderr, status } = await commandLine().run(['capture', '--', 'printf', '[%s]', ...words])
  expect([stdout, status]).toEqual([words.map((word) => `[${word}]`).join(''), 0])
  expect(stderr).toMatch(/No OpenCL call was seen/)
})

test('the folder and the variables are the ones given', async () => {
  const cwd = scratchFolder()
  writeFileSync(join(cwd, 'launch-me'), '#!/bin/sh\necho "$PWD $GREETING"', { mode: 0o755 })
  const { run } = await capture(['./launch-me'], { cwd, environment: { GREETING: 'hello there' } })
  expect(run.output).toBe(`${cwd} hello there\n`)
})

test('repetitions, a name, and the overhead', async () => {
  const cli = commandLine()
  const options = ['--name', 'five', '--measure-overhead']
  const { status, stdout } = await cli.run([
    'capture',
    ...options,
    '--',
    'sh',
    '-c',
    '"$0" libOpenCL.so.1 && echo ${QUEUESCOPE_SPOOL:+on}.',
    compile('dynamic'),
  ])
  expect([status, stdout]).toEqual([0, 'on.\n.\n'.repeat(5)])
  const { repetitions, overhead } = await cli.json(['show', 'five'])
  expect(repetitions.map(({ commandCount }) => commandCount)).toEqual([5, 5, 5, 5, 5])
  expect(overhead.profiledNs).toEqual(repetitions.map(({ wallNs }) => wallNs))
  expect(overhead.unprofiledNs.filter((ns) => ns > 0)).toHaveLength(5)
})

test('a program that obeys the timeout with status 0 still fails the command', async () => {
  const script = 'trap "exit 0" TERM; echo ready; sleep 1000 & wait'
  const statusWithin = async (seconds) => {
    const { status, stdout } = await commandLine().run(['capture', '--timeout', seconds, '--', 'sh', '-c', script])
    return stdout ? status : statusWithin(2 * seconds)
  }
  expect(await statusWithin(0.5)).toBe(1)
})

test.each([
  ['no-such-program', /no program "no-such-program" on the PATH/],
  ['./missing', /no program "\.\/missing"\./],
  ['./text', /not an executable file/],
  ['launch-me', /write \.\/launch-me/],
  ['./launch-me', /interpreter was not found/],
])('"%s" is refused and leaves no run', async (program, message) => {
  const cli = commandLine()
  writeFileSync(join(cli.folder, 'text'), '')
  writeFileSync(join(cli.folder, 'launch-me'), '#!/no/such/shell\n', { mode: 0o755 })
  expect(await cli.run(['capture', '--', program])).toMatchObject({ status: 2, stderr: expect.stringMatching(message) })
  expect(JSON.stringify(await cli.json(['list']))).not.toContain('"id"')
})

test('the library is compiled once, by two at a time, into a folder with a space and a colon', async () => {
  const cli = commandLine()
  const env = { XDG_CACHE_HOME: join(cli.folder, 'my caché: x') }
  const command = ['capture', '--', compile('dynamic'), 'libOpenCL.so.1']
  const withoutCompiler = { env: { ...env, PATH: '/none', CC: '' } }
  expect(await cli.run(command, withoutCompiler)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/needs a C compiler.*Workloads/s),
  })
  const results = await Promise.all([cli.run(command, { env }), cli.run(command, { env })])
  results.push(await cli.run(command, withoutCompiler))
  for (const { stderr } of results) expect(stderr).toMatch(/complete, 5 commands/)
  const [built, ...others] = readdirSync(join(env.XDG_CACHE_HOME, 'queuescope'))
  expect([readdirSync(join(env.XDG_CACHE_HOME, 'queuescope', built)).length, others]).toEqual([2, []])
})
