import { execFileSync } from 'node:child_process'
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { buildOnce } from '../support/build.ts'
import { commandLine, repositoryRoot, scratchFolder } from '../support/cli.ts'
import { patience } from '../support/waiting.ts'

test('new writes a workload that runs, and never overwrites', async () => {
  const cli = commandLine()
  expect((await cli.run(['new', 'my wörk'])).stdout).toContain(`queuescope run 'my wörk'`)
  const run = await cli.json(['run', 'my wörk', '--param', 'floats=4K', '--param', 'chunks=3'])
  expect(run).toMatchObject({
    name: 'my wörk',
    status: 'complete',
    scope: 'pipeline',
    commandCount: 9,
    params: { floats: 4096 },
  })
  expect(run.repetitions).toHaveLength(5)
  execFileSync('npx', ['tsc', '-p', join(cli.folder, 'my wörk')], { cwd: repositoryRoot })
  expect(await cli.run(['new', 'my wörk'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('exists already'),
  })
})

test('devices says which optional features exist', async () => {
  const devices = await commandLine().json(['devices'])
  expect(devices.filter(({ isDefault }) => isDefault)).toHaveLength(1)
  const features = { outOfOrderQueues: true, deviceEnqueue: expect.any(Boolean), pipes: expect.any(Boolean) }
  expect(devices.find(({ type }) => type === 'cpu')).toMatchObject(features)
})

test('a built-in workload runs from a read-only install under node_modules', async () => {
  await buildOnce()
  const modules = join(scratchFolder(), 'an ïnstall/node_modules')
  const installed = join(modules, 'queuescope')
  for (const part of ['package.json', 'bin', 'out/main', 'native-kernels']) {
    cpSync(join(repositoryRoot, part), join(installed, part), { recursive: true })
  }
  for (const name of Object.keys(JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8')).dependencies)) {
    mkdirSync(dirname(join(modules, name)), { recursive: true })
    symlinkSync(join(repositoryRoot, 'node_modules', name), join(modules, name))
  }
  execFileSync('chmod', ['-R', 'a-w', installed])
  onTestFinished(() => void execFileSync('chmod', ['-R', 'u+w', installed]))
  const args = ['run', 'double-buffer', '--param', 'elements=1K', '--json', '--db', commandLine().db]
  const output = execFileSync(process.execPath, [join(installed, 'bin/queuescope.js'), ...args], {
    ...patience,
    encoding: 'utf8',
  })
  expect(JSON.parse(output)).toMatchObject({ status: 'complete', checks: [{ passed: true }] })
})
