import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Recording } from '../../src/main/record/recording/recording.ts'
import { recoverRuns } from '../../src/main/record/recording/recover.ts'
import { createSpool } from '../../src/main/record/recording/spool.ts'
import { runUnder, unprivileged } from '../release/support.ts'
import { commandLine } from '../support/cli.ts'
import { examplePath } from '../support/examples.ts'
import { TestStream } from '../support/stream.ts'
import { eventually } from '../support/waiting.ts'
import { scratchLibrary } from './support.ts'

const origin = { type: 'capture', command: ['./app'], cwd: '/', environment: {}, repeat: 1 }

const oneFill = () =>
  new TestStream()
    .describe('device', 1, { id: 'a', name: 'GPU', type: 'gpu' })
    .call('clCreateCommandQueue', { device: 1, result: 0x100 })
    .call('clCreateBuffer', { size: 64, result: 0x200 })
    .call('clEnqueueFillBuffer', { queue: 0x100, memory: 0x200, size: 8, result: 9 })
    .bytes()

/** A library whose run 1 lost its writer. */
function abandoned() {
  const cli = commandLine()
  const library = scratchLibrary(cli.db)
  const draft = library.beginRun({ name: 'left', origin })
  const stream = join(createSpool(draft.folder, 0, false).path, 'one.qsr')
  writeFileSync(stream, oneFill())
  draft.suspend()
  return { cli, library, stream, folder: draft.folder }
}

/** A Node that is killed as it starts, as one is for lack of memory. Each start leaves a file in `starts`. */
function dyingNode({ folder }) {
  const [node, starts] = [join(folder, 'node'), join(folder, 'starts')]
  mkdirSync(starts)
  writeFileSync(node, `#!/bin/sh\ntouch "${starts}/$$"\nkill -9 $$\n`, { mode: 0o755 })
  return { env: { QUEUESCOPE_NODE: node }, startCount: () => readdirSync(starts).length }
}

test('a recording that kills its reader is listed with why, left alone for a while, and read once it can be', async () => {
  const { cli } = abandoned()
  const { env, startCount } = dyingNode(cli)
  expect(await cli.run(['list'], { env })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/left +unread[^]*SIGKILL/),
  })
  expect(await cli.json(['list'], { env })).toMatchObject([
    { status: 'unread', whyUnread: expect.stringContaining('SIGKILL') },
  ])
  expect(startCount()).toBe(1)
  expect(await cli.json(['show', 1], { env })).toMatchObject({
    status: 'unread',
    error: expect.stringContaining('kept'),
  })
  expect(startCount()).toBe(2)
  expect(await cli.json(['show', 1])).toMatchObject({ status: 'interrupted', commandCount: 1 })
  expect(readdirSync(`${cli.db}-work`)).toEqual([])
})

test('deleting reads no recording, and removes it even while another process reads it', async () => {
  const { cli, library, folder } = abandoned()
  const { env, startCount } = dyingNode(cli)
  const reader = library.adopt(1, 0)
  reader.markUnread('It is being read now.')
  expect((await cli.run(['delete', 1], { env })).status).toBe(0)
  expect(() => reader.beginRepetition()).toThrow('deleted')
  reader.suspend()
  expect([library.list(), existsSync(folder), startCount()]).toEqual([[], false, 0])
})

test('no command waits for a large recording, and "list" has it read in the background', async () => {
  const { cli, library, stream } = abandoned()
  truncateSync(stream, 100e6)
  await recoverRuns(library)
  expect(library.run(1).status).toBe('unread')
  expect((await cli.run(['list'])).status).toBe(0)
  await eventually(() => library.run(1)).toMatchObject({ status: 'interrupted', commandCount: 1 })
  await eventually(() => readdirSync(`${cli.db}-work`)).toEqual([])
})

test('a finished program whose recording could not be read is complete once it can be', async () => {
  const library = scratchLibrary()
  let obstacle
  const recorded = new Recording(library, { name: 'app', origin }).repetition({ warmup: false }, async (folder) => {
    writeFileSync(join(folder, 'one.qsr'), oneFill())
    mkdirSync((obstacle = join(folder, 'two.qsr')))
    return { status: 'complete', wallNs: 5000 }
  })
  await expect(recorded).rejects.toThrow(/EISDIR.*The recording is kept/)
  await recoverRuns(library)
  expect(library.list()).toMatchObject([{ status: 'unread', whyUnread: expect.stringContaining('EISDIR') }])
  rmSync(obstacle, { recursive: true })
  await recoverRuns(library)
  expect(library.run(1)).toMatchObject({
    status: 'complete',
    commandCount: 1,
    repetitions: [{ complete: true, wallNs: 5000 }],
  })
})

test.each(['stream', 'folder'])(
  "another user's recording, whose %s is closed to us, stops no command",
  async (part) => {
    const scene = abandoned()
    const { cli } = scene
    chmodSync(scene[part], 0)
    onTestFinished(() => existsSync(scene[part]) && chmodSync(scene[part], 0o700))
    for (const args of [['import', examplePath('h100-one-queue-pinned.csv')], ['list'], ['show', 1], ['delete', 2]]) {
      expect(runUnder(unprivileged, cli, ...args)).toMatchObject({ status: 0, stderr: '' })
    }
    chmodSync(scene[part], 0o700)
    expect(await cli.json(['list'])).toMatchObject([{ status: 'interrupted', commandCount: 1 }])
  },
)

test('the default library and all beside it are for its owner alone, also if they were not', async () => {
  const cli = commandLine()
  const env = { QUEUESCOPE_DB: '', XDG_DATA_HOME: cli.folder }
  const folder = join(cli.folder, 'queuescope')
  const openToOthers = () => ['.', ...readdirSync(folder)].filter((name) => statSync(join(folder, name)).mode & 0o077)
  await cli.run(['import', examplePath('h100-one-queue-pinned.csv')], { env })
  expect(openToOthers()).toEqual([])

  scratchLibrary(join(folder, 'library.db')).rename(1, 'in the log')
  const lasting = readdirSync(folder).filter((name) => !name.includes('-user-'))
  expect(lasting.sort()).toEqual(['library.db', 'library.db-shm', 'library.db-wal', 'library.db-work'])
  for (const name of ['.', ...lasting]) chmodSync(join(folder, name), 0o755)
  await cli.run(['list'], { env })
  expect(openToOthers()).toEqual([])
})

test('a read-only library keeps its recordings when asked to delete one', () => {
  const { cli, library, stream } = abandoned()
  library.close()
  chmodSync(cli.db, 0o444)
  expect(runUnder(unprivileged, cli, 'delete', 1)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('read-only'),
  })
  expect(existsSync(stream)).toBe(true)
})
