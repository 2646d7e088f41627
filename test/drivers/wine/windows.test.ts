import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { exportFormats } from '../../../src/core/report/formats.ts'
import { scratchLibrary } from '../../store/support.ts'
import { commandLine as onLinux } from '../../support/cli.ts'
import { eventually } from '../../support/waiting.ts'
import { writeWorkload } from '../../workload/support.ts'
import { installOnWindows, windowsPath } from './support.ts'

let windows: Awaited<ReturnType<typeof installOnWindows>>

beforeAll(async () => {
  windows = await installOnWindows()
})
afterAll(() => windows?.remove())

const once = ['--warmup', 0, '--repeat', 1]
const example = (name: string) => join(windows.installed, 'examples', name)

function workloadIn(name: string, body: string, options = {}) {
  mkdirSync(join(windows.folder, name), { recursive: true })
  return windowsPath(writeWorkload(join(windows.folder, name), body, options))
}

/** Two commands finish, unseen by the host. */
const opening = `const queue = cl.queue('q'), buffer = cl.buffer('b', Int32Array, 4)
  queue.fill(buffer, 1)
  const filled = queue.fill(buffer, 2)
  while (filled.status() !== 'complete');
  console.log('filled')\n`

test('devices lists the driver', async () => {
  const devices = await windows.commandLine().json(['devices'])
  expect(devices).toContainEqual(expect.objectContaining({ type: 'cpu', platform: 'Portable Computing Language' }))
})

test('a built-in workload runs into the library of the data folder, and redirected text has no colour codes', async () => {
  const cli = windows.commandLine()
  const { status, stdout, stderr } = await cli.run(['run', 'double-buffer', ...once])
  expect(status, stderr).toBe(0)
  expect(stdout).toContain('1 result check passed.')
  expect(stdout).not.toContain('\x1b')
  expect(existsSync(cli.db)).toBe(true)
  expect(readdirSync(`${cli.db}-work`)).toEqual([])
})

test("new writes a workload that runs, and says how in words that Windows' shells take", async () => {
  const cli = windows.commandLine()
  const { stdout } = await cli.run(['new', 'essais\\première idée'])
  expect(stdout).toContain('queuescope run "essais\\première idée"')
  const run = await cli.json(['run', 'essais\\première idée', '--param', 'floats=4096', ...once])
  expect(run).toMatchObject({ name: 'première idée', status: 'complete', checks: [{ passed: true }] })
})

test("a user's files with Windows' line ends keep their lines, and are named as on any system", async () => {
  const cli = windows.commandLine()
  mkdirSync(join(windows.folder, 'à moi/aides été'), { recursive: true })
  const files = {
    'aides été/send.ts': '\uFEFFexport function send(queue, buffer) {\r\n  queue.fill(buffer, 1)\r\n}\r\n',
    'aides été/één.cl': '#include "één.h"\r\nkernel void one(global int *out) { *out = ONE; }\r\n',
    'aides été/één.h': '#define ONE \\\r\n  1\r\n',
  }
  const path = workloadIn(
    'à moi',
    `const queue = cl.queue('q'), buffer = cl.buffer('b', Int32Array, 4)
    send(queue, buffer)
    queue.run(cl.build('aides été/één.cl').kernel('one'), { args: [buffer], global: 1 })`,
    { top: `import { send } from './aides été/send.ts'\r\n`, files },
  )
  expect(await cli.json(['run', path, ...once])).toMatchObject({ status: 'complete', commandCount: 2 })
  const library = scratchLibrary(cli.db)
  expect(Object.keys(library.run(1).sources).sort()).toEqual([...Object.keys(files), 'w.ts'].sort())
  expect(library.source(1, 0).header.sites).toContainEqual(
    expect.objectContaining({ file: 'aides été/send.ts', line: 2 }),
  )
})

test('Ctrl-C keeps the run with its timestamps, and ends the workload', async () => {
  const { child, seen, ended } = windows
    .commandLine()
    .start(['run', workloadIn('arrêt', `${opening} for (;;);`), '--json'])
  await eventually(() => seen().stderr).toContain('filled')
  expect(windows.runners()).not.toEqual([])
  // Wine makes a Ctrl-C of it.
  child.kill('SIGINT')
  const { status, stdout } = await ended
  expect(status).toBe(1)
  expect(JSON.parse(stdout)).toMatchObject({ status: 'cancelled', commandCount: 2 })
  await eventually(windows.runners).toEqual([])
})

test('a time limit ends an endless workload', async () => {
  const run = await windows.commandLine().json(['run', workloadIn('délai', 'for (;;);'), '--timeout', 1])
  expect([run.status, run.error]).toEqual(['timed-out', 'The run was stopped at its time limit of 1 s.'])
})

test('a killed command takes its workload with it, and the next command finds the run', async () => {
  const cli = windows.commandLine()
  const blocked = `${opening} await queue.finish(); console.log('stored'); for (;;);`
  const { child, seen, ended } = cli.start(['run', workloadIn('tué', blocked)])
  await eventually(() => seen().stderr).toContain('stored')
  child.kill('SIGKILL')
  await ended
  await eventually(windows.runners).toEqual([])
  expect(await cli.json(['show', 'last'])).toMatchObject({ status: 'interrupted', commandCount: 2 })
})

test('a workload is stopped at its memory limit, with the reason', async () => {
  const greedy = 'const held = new Uint8Array(4e8).fill(1); for (;;) await cl.sleep(held[0] * 1000)'
  const run = await windows.commandLine().json(['run', workloadIn('mémoire', greedy)], { QUEUESCOPE_MEMORY_MB: '300' })
  expect([run.status, run.error]).toEqual(['crashed', 'The workload ran out of memory: it was stopped at 300 MiB.'])
})

test('a run is exported in every format, and its CSV and Chrome trace are those that Linux writes', async () => {
  const [cli, linux] = [windows.commandLine(), onLinux()]
  const file = example('h200-double-buffer-two-queues.qscope')
  const [run] = await Promise.all([cli.json(['import', windowsPath(file)]), linux.json(['import', file])])
  const starts = { html: '<!doctype html>', pdf: '%PDF', svg: '<svg', png: '\x89PNG', md: '# ', parquet: 'PAR1' }
  for (const { extension } of exportFormats) {
    const name = `résumé final.${extension}`
    writeFileSync(join(windows.folder, name), 'an older export')
    expect(await cli.run(['export', 1, '-o', name])).toMatchObject({ status: 0, stderr: '' })
    const written = readFileSync(join(windows.folder, name), 'latin1')
    if (extension === 'pdf') expect(written).toContain('Arimo')
    if (extension in starts) expect(written.slice(0, 200)).toContain(starts[extension])
    else expect(await cli.json(['import', name])).toMatchObject({ commandCount: run.commandCount })
    if (extension !== 'csv' && extension !== 'json') continue
    await linux.run(['export', 1, '-o', name])
    expect(written).toBe(readFileSync(join(linux.folder, name), 'latin1'))
  }
})

test('compare, check and delete answer as on Linux', async () => {
  const [cli, linux] = [windows.commandLine(), onLinux()]
  for (const name of ['double-buffer-one-queue', 'double-buffer-two-queues', 'shared-input-unsynchronized']) {
    const file = example(`h200-${name}.qscope`)
    await Promise.all([cli.json(['import', windowsPath(file)]), linux.json(['import', file])])
  }
  const commands = [
    [0, 'compare', 1, 2],
    [1, 'compare', 2, 1, '--fail-if-slower', 5],
    [0, 'check', 2],
    [1, 'check', 3],
    [0, 'delete', 3],
  ]
  for (const [status, ...args] of commands) {
    const [answer, { stdout }] = await Promise.all([cli.run(args), linux.run(args)])
    expect(answer).toMatchObject({ status, stdout })
  }
})

test('an export leaves a file that another program holds open as it was, and says why', async () => {
  const cli = windows.commandLine()
  await cli.json(['import', windowsPath(example('h100-one-queue-pinned.csv'))])
  writeFileSync(join(windows.folder, 'déjà ouvert.csv'), 'in use')
  const unshared = 0x1000_0000
  const hold = `fs.openSync('déjà ouvert.csv', ${unshared}); console.log('held'); setInterval(() => {}, 1000)`
  const holder = windows.node(['-e', hold])
  await eventually(() => holder.seen().stdout).toContain('held')
  const { status, stderr } = await cli.run(['export', 1, '-o', 'déjà ouvert.csv'])
  holder.child.kill('SIGKILL')
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^queuescope: Cannot write.*another program has it open/)])
  expect(readFileSync(join(windows.folder, 'déjà ouvert.csv'), 'utf8')).toBe('in use')
})
