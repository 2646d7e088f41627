import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { gainAmong } from '../../src/core/analysis/predict/gains.ts'
import { commandLine } from '../support/cli.ts'
import { examplePath } from '../support/examples.ts'
import { writeWorkload } from '../workload/support.ts'

const recorded = examplePath('h200-double-buffer-one-queue.qscope')

test('import takes a scope, and says where the run is when the scope is wrong', async () => {
  const cli = commandLine()
  expect((await cli.json(['import', recorded, '--scope', 'run'])).scope).toBe('run')
  const { status, stderr } = await cli.run(['import', recorded, '--scope', 'nowhere'])
  expect([status, stderr]).toEqual([2, expect.stringMatching(/no region "nowhere".*stored as run 2/)])
})

test('capture takes any scope, since only the program knows its NVTX ranges', async () => {
  const cli = commandLine()
  const captured = (scope) => cli.run(['capture', '--scope', scope, '--', 'sh', '-c', 'echo ran; exit 7'])
  expect(await captured('main-phase')).toMatchObject({ status: 7, stdout: 'ran\n' })
  expect(await captured('never reached')).toMatchObject({ status: 7, stdout: 'ran\n' })
})

test('a workload that fails before the region of --scope reports its own error', async () => {
  const cli = commandLine()
  const workload = writeWorkload(cli.folder, `cl.queue('q').marker(); throw new Error('too early')`)
  const { status, stdout } = await cli.run(['run', workload, '--scope', 'later', '--json'])
  expect([status, JSON.parse(stdout).error]).toEqual([1, 'w.ts:2: too early'])
})

test.each(['', 'last'])('the name "%s", by which no run could be found, is refused', async (name) => {
  expect((await commandLine().run(['import', recorded, '--name', name])).status).toBe(2)
})

test.each([['shwo'], ['shwo', 'last'], ['--db', 'a.db', 'shwo', 'last', '--json']])(
  'a mistyped command is called that, whatever follows it: case %#',
  async (...words) => {
    const { status, stderr } = await commandLine().run(words)
    expect([status, stderr]).toEqual([2, expect.stringContaining("unknown command 'shwo'")])
  },
)

test('predict says what its replay leaves out', async () => {
  const cli = commandLine()
  writeFileSync(join(cli.folder, 'cut.csv'), 'queue,kind,start_ns,end_ns\na,write,10,20\na,kernel,,\n')
  await cli.run(['import', 'cut.csv'])
  expect((await cli.json(['predict', 'last'])).match).toContain('leaves out 1 command that has no usable timestamps')
})

test('a change that pays only beside others is not called useless', () => {
  const split = { change: 'split-queues', speedup: 1 }
  expect(gainAmong(split, [split, { change: 'all', speedup: 2 }])).toBe('no gain alone')
  expect(gainAmong(split, [split, { change: 'all', speedup: 1 }])).toBe('no gain')
})
