// The .deb and the portable archive, as an ordinary user has them who has no Node and no compiler.
import { execFileSync, spawn } from 'node:child_process'
import { copyFileSync, existsSync, globSync, readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { byVersion, glibcNeededBy } from '../../../packaging/elf.ts'
import { compilerPrefix } from '../../../packaging/tools.ts'
import { missingBinutilsNote } from '../../../src/main/record/recording/symbols.ts'
import { version } from '../../../src/main/version.ts'
import { programs } from '../../capture/support.ts'
import { processesMarked } from '../../support/processes.ts'
import { repositoryRoot } from '../../support/cli.ts'
import { temporaryFolder } from '../../support/scratch.ts'
import { eventually } from '../../support/waiting.ts'
import { startDisplay } from '../../support/window.ts'
import { descendantsOf } from '../../window/support.ts'
import { absentTools, dataFolder, ended, startScratchSystem, succeeded, type User } from './scratch-system.ts'

const scratch = temporaryFolder(afterAll)
const compile = programs()
const unpacked = `${dataFolder}/été/queuescope-${version}`
const ways = [
  { way: '.deb', command: 'queuescope' },
  { way: 'archive', command: `${dataFolder}/link` },
]
let system: Awaited<ReturnType<typeof startScratchSystem>>
let display: Awaited<ReturnType<typeof startDisplay>>

beforeAll(async () => {
  system = await startScratchSystem(scratch)
  display = await startDisplay()
  const built = await succeeded(spawn(join(repositoryRoot, 'scripts/package'), ['--quick', '--out', scratch]))
  const [archive, deb] = built.trim().split('\n')
  await system.asRoot('install', '-d', '-o', 'nobody', `${dataFolder}/été`)
  await Promise.all([
    system.asRoot('dpkg', '--force-unsafe-io', '--install', deb),
    system.asRoot('tar', '-xf', archive, '-C', `${dataFolder}/été`),
  ])
  await system.asRoot('chown', '-R', 'nobody', unpacked)
  await system.asRoot('ln', '-s', `${unpacked}/bin/queuescope`, `${dataFolder}/link`)
  for (const name of ['pipeline', 'inherited']) copyFileSync(compile(name), system.pathOf(`${dataFolder}/${name}`))
}, 900_000)

afterAll(async () => {
  display?.stop()
  await system?.stop()
})

let users = 0

async function newUser(command: string, userNamespaces?: 'denied') {
  const home = `${dataFolder}/chez Zoë ${++users}`
  await system.asRoot('install', '-d', '-o', 'nobody', home)
  const mark = `${scratch}/${users}`
  const user: User = { home, userNamespaces, env: { DISPLAY: display.name!, MARK: mark } }
  const start = (...words: string[]) => system.startAs(user, ...words)
  const run = (...words: string[]) => succeeded(start(...words))
  const json = async (...args: string[]) => JSON.parse(await run(command, ...args, '--json'))
  const processes = () => processesMarked(`MARK=${mark}`).map((path) => Number(path.split('/')[2]))
  return { home, start, run, json, processes }
}

const ofProcess = (pid: number, file: string) => {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8')
  } catch {
    // It has ended meanwhile.
    return ''
  }
}

const example = (folder: string) => `${folder}/examples/h100-one-queue-pinned.csv`

/** Waits until the window of the user shows the run, checks its sandbox, and closes it. */
async function expectSandboxedWindow(user: Awaited<ReturnType<typeof newUser>>, runName: string) {
  const windows = () => user.run('xwininfo', '-root', '-tree').catch(() => '')
  await eventually(windows).toContain(`"${runName} – Queuescope": ("queuescope" "Queuescope")`)

  const launcher = user.processes().find((pid) => ofProcess(pid, 'cmdline').includes('bin/queuescope.js'))!
  const all = descendantsOf(launcher)
  expect(all.filter((pid) => ofProcess(pid, 'cmdline').includes('--no-sandbox'))).toEqual([])
  // It may keep the command line of the process that it was forked from, so its threads tell which it is.
  const threadsOf = (pid: number) =>
    globSync('task/*/comm', { cwd: `/proc/${pid}` }).map((file) => ofProcess(pid, file))
  const renderer = all.find((pid) => threadsOf(pid).includes('Compositor\n'))!
  const namespaceOf = (pid: number, kind: string) => readlinkSync(`/proc/${pid}/ns/${kind}`)
  for (const kind of ['pid', 'net']) expect(namespaceOf(renderer, kind)).not.toBe(namespaceOf(launcher, kind))
  const filtersOf = (pid: number) => Number(/Seccomp_filters:\s*(\d+)/.exec(ofProcess(pid, 'status'))![1])
  expect(filtersOf(renderer)).toBeGreaterThan(filtersOf(launcher))
  const hasOwnUserNamespace = namespaceOf(renderer, 'user') !== namespaceOf(launcher, 'user')

  process.kill(launcher)
  await eventually(() => ofProcess(launcher, 'cmdline')).toBe('')
  return { hasOwnUserNamespace }
}

/** A test that fails halfway must not leave its window open. */
function closeAtEnd(user: Awaited<ReturnType<typeof newUser>>) {
  onTestFinished(() => {
    for (const pid of user.processes()) execFileSync('sh', ['-c', `kill -KILL ${pid} 2>/dev/null || :`])
  })
}

test('the user has no Node, compiler or binutils, and can be denied user namespaces', async () => {
  const { run, start } = await newUser('', 'denied')
  expect(await run('sh', '-c', 'for name; do command -v "$name"; done; id -un', '-', ...absentTools)).toBe('nobody\n')
  expect((await ended(start('unshare', '--user', 'true'))).stderr).toContain('Operation not permitted')
})

describe.each(ways)('the $way', ({ command }) => {
  test("runs a built-in workload and a user's own, and exports a report", async () => {
    const { run, json, home } = await newUser(command)
    const quickly = ['--warmup', '0', '--repeat', '1']
    const complete = { status: 'complete', checks: expect.arrayContaining([expect.objectContaining({ passed: true })]) }
    expect(await json('run', 'ping-pong', ...quickly)).toMatchObject(complete)
    await run(command, 'new', 'mon modèle')
    expect(await json('run', 'mon modèle', ...quickly)).toMatchObject(complete)
    await run(command, 'export', 'last', '-o', 'report.pdf')
    expect(readFileSync(system.pathOf(`${home}/report.pdf`), 'latin1')).toMatch(/^%PDF.*Arimo/s)
  })

  test('captures a program, and gives its source lines or says why not', async () => {
    const { run, json, home } = await newUser(command)
    const capture = [command, 'capture', '--', `${dataFolder}/pipeline`, 'serial', '1', '1', '4']
    expect(await run(...capture)).toContain('correct')
    expect(await json('show', 'last')).toMatchObject({
      status: 'complete',
      commandCount: 20,
      notes: expect.arrayContaining([missingBinutilsNote]),
    })
    expect(await run(command, 'stats', 'last', '--by', 'site')).toMatch(/pipeline\+0x[\da-f]+/)

    await run('mkdir', 'binutils')
    for (const name of ['addr2line', 'readelf'])
      await run('ln', '-s', `/usr/bin/x86_64-linux-gnu-${name}`, `binutils/${name}`)
    await run('env', `PATH=${home}/binutils:/usr/bin`, ...capture)
    expect((await json('show', 'last')).notes).not.toContain(missingBinutilsNote)
    expect(await run(command, 'stats', 'last', '--by', 'site')).toMatch(/pipeline\.c:\d+/)
    expect(existsSync(system.pathOf(`${home}/.cache/queuescope`))).toBe(false)
  })

  test('lets a captured program inherit what it would without capture', async () => {
    const { run, home } = await newUser(command)
    const script = `
      trap '' HUP USR1 PIPE; ulimit -Sn 300; umask 027
      module() { :; }; export -f module
      exec 3</dev/null 9>>/dev/null 150>/dev/null <&-
      env a.b=c "$0" block "$0" >bare 2>/dev/null
      env a.b=c "$0" block "$1" capture -- "$0" >captured 2>/dev/null || :`
    await run('bash', '-c', script, `${dataFolder}/inherited`, command)
    const ours = /^variable (LD_PRELOAD|OPENCL_LAYERS|NVTX_INJECTION64_PATH|ASAN_OPTIONS|QUEUESCOPE_SPOOL)=/
    const [bare, captured] = ['bare', 'captured'].map((name) =>
      readFileSync(system.pathOf(`${home}/${name}`), 'utf8')
        .split('\n')
        .filter((line) => !ours.test(line)),
    )
    expect(bare.join('\n')).toMatch(/descriptor 150 .*ignored 1\n.*blocked 12.*is 300.*BASH_FUNC_module/s)
    expect(captured.sort()).toEqual(bare.sort())
  })
})

describe('the .deb', () => {
  test('opens a .qscope file from the desktop, in the sandbox, though user namespaces are denied', async () => {
    const user = await newUser('queuescope', 'denied')
    closeAtEnd(user)
    await user.run('queuescope', '--db', 'other.db', 'import', example('/opt/queuescope'), '--name', 'sent to me')
    await user.run('queuescope', '--db', 'other.db', 'export', 'last', '-o', 'résumé 1.qscope')
    await user.run('cp', 'résumé 1.qscope', 'unnamed')
    for (const file of ['résumé 1.qscope', 'unnamed']) {
      expect(await user.run('gio', 'info', file)).toContain('standard::content-type: application/x-queuescope')
    }
    user.start('gio', 'open', 'résumé 1.qscope').stderr.resume()
    expect(await expectSandboxedWindow(user, 'sent to me')).toEqual({ hasOwnUserNamespace: false })
  })

  test('has a valid menu entry and its icon', async () => {
    expect(await system.asRoot('desktop-file-validate', '/usr/share/applications/queuescope.desktop')).toBe('')
    expect(await system.asRoot('dpkg', '--listfiles', 'queuescope')).toContain('/hicolor/scalable/apps/queuescope.svg')
  })

  test('lets only root change its files, and only the sandbox helper is setuid', async () => {
    const odd = ['(', '-perm', '/6022', '-o', '!', '-user', 'root', '-o', '!', '-perm', '-444', ')']
    expect(await system.asRoot('find', '/opt/queuescope', ...odd, '-printf', '%f %m %u\n')).toBe(
      'chrome-sandbox 4755 root\n',
    )
  })
})

describe('the archive', () => {
  const { command } = ways[1]

  test('opens the window in the sandbox', async () => {
    const user = await newUser(command)
    closeAtEnd(user)
    await user.run(command, 'import', example(unpacked), '--name', 'portable')
    user.start(command, 'open', 'portable').stderr.resume()
    expect(await expectSandboxedWindow(user, 'portable')).toEqual({ hasOwnUserNamespace: true })
  })

  test('says what to run where user namespaces are denied, and that works', async () => {
    const user = await newUser(command, 'denied')
    closeAtEnd(user)
    const helper = `${unpacked}/node_modules/electron/dist/chrome-sandbox`
    onTestFinished(async () => void (await system.asRoot('chown', 'nobody', helper)))
    const { status, stderr } = await ended(user.start(command))
    expect([status, stderr]).toEqual([2, expect.stringMatching(/^queuescope: .* Run once: sudo [^\n]*\n$/)])

    await system.asRoot('sh', '-c', stderr.split('Run once: ')[1].replaceAll('sudo ', ''))
    await user.run(command, 'import', example(unpacked), '--name', 'mended')
    user.start(command, 'open', 'mended').stderr.resume()
    expect(await expectSandboxedWindow(user, 'mended')).toEqual({ hasOwnUserNamespace: false })
  })

  test.each([
    ['a space', 'suid', 'a path with a space'],
    ['disk', 'nosuid', 'off a nosuid disk'],
  ])('says why the helper cannot work in "%s", mounted %s', async (name, option, reason) => {
    const user = await newUser(command, 'denied')
    closeAtEnd(user)
    const folder = `${dataFolder}/${name}`
    await system.asRoot('mkdir', folder)
    await system.asRoot('mount', '--bind', '-o', option, '/opt/queuescope', folder)
    const { status, stderr } = await ended(user.start(`${folder}/bin/queuescope`))
    expect([status, stderr]).toEqual([2, expect.stringMatching(`^queuescope: .*${reason}.*\n$`)])
  })

  test('has a recorder that loads on glibc 2.17', async () => {
    const recorder = system.pathOf(`${unpacked}/recorder`)
    const [old] = globSync(`${compilerPrefix}/*/sysroot/lib64`)
    const onOldGlibc = (...words: string[]) =>
      succeeded(spawn(join(old, 'ld-2.17.so'), ['--list', '--library-path', old, ...words], { env: {} }))
    expect(readdirSync(recorder)).toHaveLength(2)
    for (const name of readdirSync(recorder)) {
      expect(byVersion(await glibcNeededBy(join(recorder, name)), '2.17')).toBeLessThanOrEqual(0)
      expect(await onOldGlibc(join(recorder, name))).toContain(`libc.so.6 => ${old}`)
    }
  })

  test('records a rank on glibc 2.28, and says that the rest needs a newer one', async () => {
    const { run, json, start } = await newUser(command)
    const old = `${dataFolder}/glibc-2.28`
    await system.asRoot('mkdir', old)
    await system.asRoot('mount', '--bind', `${repositoryRoot}/.tools/glibc-2.28/x86_64-conda-linux-gnu/sysroot`, old)
    const loader = [`${old}/lib64/ld-2.28.so`, '--library-path', `${old}/lib64`]
    const onOldGlibc = [...loader, `${unpacked}/node/bin/node`, `${unpacked}/bin/queuescope.js`]
    await run(...onOldGlibc, 'capture', '--into', 'job', '--', `${dataFolder}/pipeline`, 'serial', '1', '1', '4')
    expect(await json('import', 'job')).toMatchObject({ status: 'complete', commandCount: 20 })
    const { status, stderr } = await ended(start(...onOldGlibc, 'list'))
    expect([status, stderr]).toEqual([2, expect.stringMatching(/^queuescope: .* needs glibc 2\.34 .*\n$/)])
  })

  test('holds the licences that it names, and no path of the machine that built it', async () => {
    const named = readFileSync(system.pathOf(`${unpacked}/THIRD-PARTY.md`), 'utf8').matchAll(/\| `(.*)` \|/g)
    const paths = [...named.map(([, path]) => path), 'node/licenses/nodejs/LICENSE', 'node/licenses/libstdcxx/GPL-3']
    expect(paths.length).toBeGreaterThan(6)
    expect(paths.filter((path) => !existsSync(system.pathOf(join(unpacked, path))))).toEqual([])
    const search = 'grep -rlF -e "$1/.tools" -e "$1/src" -e .tools/package- "$0"; [ $? -lt 2 ]'
    expect(await system.asRoot('sh', '-c', search, unpacked, repositoryRoot)).toBe('')
  })
})
