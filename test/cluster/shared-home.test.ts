import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { silenceMs } from '../../src/main/library/store/presence.ts'
import { programs } from '../capture/support.ts'
import { scratchLibrary } from '../store/support.ts'
import { commandLine } from '../support/cli.ts'
import { TestStream } from '../support/stream.ts'
import { eventually } from '../support/waiting.ts'

const compile = programs()
const locks = (kind) => ({
  cwd: join(compile('other-locks', ['-shared', '-fPIC']), '..'),
  env: { LD_PRELOAD: './other-locks', FILE_LOCKS: kind },
})
const usersOf = (cli) => readdirSync(cli.folder).filter((name) => name.includes('-user-'))

function announced(cli, host, ageMs = 0) {
  const file = `${cli.db}-user-otherboot-77-0@${host}`
  writeFileSync(file, '')
  utimesSync(file, new Date(Date.now() - ageMs), new Date(Date.now() - ageMs))
}

test('commands whose locks meet nobody’s leave a live capture and its library alone', async () => {
  const cli = commandLine()
  const capture = cli.start(['capture', '--', compile('endings'), 'finish', 'hang'])
  await eventually(() => capture.seen.stdout).toContain('hanging')
  for (const { status, stderr } of await Promise.all(
    [['list'], ['delete', 1]].map((one) => cli.run(one, locks('local'))),
  ))
    expect([status, stderr]).toEqual([
      2,
      expect.stringContaining(`in use on another host (${hostname()}, process ${capture.child.pid})`),
    ])
  expect(await cli.json(['list'])).toMatchObject([{ status: 'recording' }])

  capture.child.kill('SIGINT')
  await capture.ended
  expect(usersOf(cli)).toEqual([])
  expect(await cli.json(['list'], locks('local'))).toMatchObject([{ status: 'cancelled', commandCount: 11 }])
})

test('a file system without locks is named as the cause, and the library stays as it is', async () => {
  const cli = commandLine()
  await cli.run(['list'])
  const before = readFileSync(cli.db)
  const { status, stderr } = await cli.run(['list'], locks('absent'))
  expect([status, stderr]).toEqual([2, expect.stringContaining('gives no file locks')])
  expect([readFileSync(cli.db).equals(before), usersOf(cli)]).toEqual([true, []])
})

test('another host keeps the library until it falls silent, and this host only until it restarts', async () => {
  const cli = commandLine()
  announced(cli, 'node7')
  expect((await cli.run(['list'])).stderr).toContain('in use on another host (node7, process 77)')
  expect(existsSync(cli.db)).toBe(false)
  announced(cli, 'node7', silenceMs + 1000)
  announced(cli, hostname())
  expect([await cli.json(['list']), usersOf(cli)]).toEqual([[], []])
})

test('a process that wakes to find its library taken over ends before it touches it', () => {
  const cli = commandLine()
  const library = scratchLibrary(cli.db)
  const kill = vi.spyOn(process, 'kill').mockReturnValue(true)
  onTestFinished(() => void vi.useRealTimers().restoreAllMocks())
  vi.setSystemTime(Date.now() + silenceMs)
  library.list()
  expect(kill).not.toHaveBeenCalled()
  rmSync(join(cli.folder, usersOf(cli)[0]))
  vi.setSystemTime(Date.now() + silenceMs)
  library.list()
  expect(kill).toHaveBeenCalledWith(process.pid, 'SIGKILL')
})

test('a program that has outlived Queuescope on another host keeps its recording', async () => {
  const cli = commandLine()
  const origin = { type: 'capture', command: ['solver'], cwd: '/', environment: {}, repeat: 1 }
  const draft = scratchLibrary(cli.db).beginRun({ name: 'solver', origin })
  const spool = join(draft.folder, 'repetition-0')
  mkdirSync(spool)
  writeFileSync(join(spool, '1.qsr'), new TestStream().call('clEnqueueMarker', { queue: 1, result: 2 }).bytes())
  writeFileSync(join(spool, 'supervisor'), '77 node7')
  draft.suspend()
  expect(await cli.json(['show', 1])).toMatchObject({ error: expect.stringContaining('still be running on node7') })
  rmSync(join(spool, 'supervisor'))
  expect(await cli.json(['show', 1])).toMatchObject({ status: 'interrupted', commandCount: 1 })
})
