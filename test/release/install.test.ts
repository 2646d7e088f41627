import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { chromium } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { exportFormats } from '../../src/core/report/formats.ts'
import { windowLaunch } from '../../src/main/desktop/launch.ts'
import { version } from '../../src/main/version.ts'
import { repositoryRoot } from '../support/cli.ts'
import { eventually, patience } from '../support/waiting.ts'
import { startDisplay } from '../support/window.ts'
import { snapshotInto, succeed, userEnvironment } from './package.ts'
import { unprivileged } from './support.ts'

const scratch = mkdtempSync(join(tmpdir(), 'queuescope-install-'))
const source = join(scratch, 'source')
const gitUrl = `git+file://${source}`

beforeAll(() => snapshotInto(source))
afterAll(async () => {
  await succeed('chmod', ['-R', 'u+w', scratch])
  rmSync(scratch, { recursive: true })
})

/** Each installs into `prefix`, and gives the package's folder and its command. */
const ways = {
  async tarball(prefix) {
    await succeed('npm', ['pack', gitUrl], scratch)
    await succeed('npm', ['install', '--global', '--prefix', prefix, `./queuescope-${version}.tgz`], scratch)
    return { installed: join(prefix, 'lib/node_modules/queuescope'), command: join(prefix, 'bin/queuescope') }
  },
  async git(prefix) {
    writeFileSync(join(prefix, 'package.json'), '{}')
    await succeed('npm', ['install', gitUrl], prefix)
    return { installed: join(prefix, 'node_modules/queuescope'), command: join(prefix, 'node_modules/.bin/queuescope') }
  },
}

describe.each(Object.keys(ways))('installed from a %s, read-only', (way) => {
  const prefix = join(scratch, `${way} été`)
  const home = join(scratch, `${way} chez Zoë`)
  const env = {
    ...userEnvironment,
    QUEUESCOPE_DB: undefined,
    XDG_DATA_HOME: join(home, 'data'),
    XDG_CACHE_HOME: join(home, 'cache'),
    XDG_CONFIG_HOME: join(home, 'config'),
    NO_COLOR: '1',
  }
  let installed, command

  function start(words, more = {}) {
    const [program, ...args] = [...unprivileged, ...words]
    return spawn(program, args, { cwd: home, env: { ...env, ...more }, stdio: ['ignore', 'pipe', 'pipe'] })
  }

  async function run(words, more = {}) {
    const child = start(words, more)
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')])
    return { status, stdout, stderr }
  }

  async function queuescope(...args) {
    const { status, stdout, stderr } = await run([command, ...args])
    expect(status, stderr).toBe(0)
    return stdout
  }

  const json = async (...args) => JSON.parse(await queuescope(...args, '--json'))

  beforeAll(async () => {
    for (const folder of [prefix, home]) mkdirSync(folder)
    ;({ installed, command } = await ways[way](prefix))
    await succeed('chmod', ['-R', 'a-w', prefix])
    expect((await run(['touch', join(installed, 'probe')])).status).toBe(1)
    await queuescope('import', join(installed, 'examples/h100-one-queue-pinned.csv'), '--name', 'example')
  })

  test('holds only what it needs', async () => {
    const list = ['.', '-name', 'node_modules', '-prune', '-o', '-type', 'f', '-printf', '%P\n']
    const files = (await succeed('find', list, installed)).trim().split('\n')
    const needed = [
      /^(package\.json|LICENSE|README\.md|CHANGELOG\.md|bin\/[\w-]+\.(js|sh)|src\/main\/record\/workload\/api\.ts)$/,
      /^out\/(main|preload|renderer)\/.*(\.(c?js|css|html|woff2)|licenses\.md)$/,
      /^(native-capture|native-kernels|examples)\//,
    ]
    expect(files.filter((file) => !needed.some((pattern) => pattern.test(file)))).toEqual([])
    expect(files.filter((file) => readFileSync(join(installed, file)).includes(scratch))).toEqual([])
    expect(readFileSync(join(installed, 'out/renderer/licenses.md'), 'utf8')).toContain('## react ')
    expect(await queuescope('--version')).toBe(`${version}\n`)
  })

  test("runs a built-in workload and a user's own", async () => {
    const quickly = ['--warmup', '0', '--repeat', '1']
    const complete = { status: 'complete', checks: expect.arrayContaining([expect.objectContaining({ passed: true })]) }
    expect(await json('run', 'ping-pong', ...quickly)).toMatchObject(complete)
    await queuescope('new', 'mon modèle')
    expect(await json('run', 'mon modèle', ...quickly)).toMatchObject(complete)
  })

  test('captures a program', async () => {
    const program = join(home, 'mon programme')
    await succeed('cc', [join(source, 'test/capture/programs/pipeline.c'), '-o', program, '-l:libOpenCL.so.1'])
    expect(await queuescope('capture', '--timing', 'all', '--', program, 'serial', '1', '1', '4')).toContain('correct')
    const shown = await json('show', 'mon programme')
    expect(shown).toMatchObject({ status: 'complete', commandCount: 20, devices: [{ verdict: 'serial' }] })
  })

  test('exports each kind of file', async () => {
    const telltales = {
      html: /^<!doctype html>.*<script/is,
      pdf: /^%PDF/,
      svg: /<svg/,
      png: /^.PNG/,
      md: /single-queue/,
      csv: /start_ns/,
      json: /"ph":"X"/,
    }
    for (const { extension } of exportFormats) await queuescope('export', 'example', '-o', `résumé 1.${extension}`)
    for (const [extension, telltale] of Object.entries(telltales)) {
      expect(readFileSync(join(home, `résumé 1.${extension}`), 'latin1')).toMatch(telltale)
    }
    const [again, original] = [
      await json('import', 'résumé 1.qscope', '--name', 'again'),
      await json('show', 'example'),
    ]
    expect(again.devices).toEqual(original.devices)
  })

  test('opens the window, even in a locale that knows no accents', async () => {
    // The command starts whatever is called `electron` in that folder, so a script can add a debugging port.
    const dist = join(home, 'electron')
    mkdirSync(dist)
    writeFileSync(join(dist, 'electron'), '#!/bin/sh\nexec "$ELECTRON" "$@" --remote-debugging-port=0', { mode: 0o755 })
    const display = await startDisplay()
    onTestFinished(display.stop)
    const child = start([command, 'open', 'example'], {
      ELECTRON_OVERRIDE_DIST_PATH: dist,
      ELECTRON: windowLaunch({}).executable,
      DISPLAY: display.name,
      WAYLAND_DISPLAY: undefined,
      LC_ALL: 'C',
    })
    const exited = once(child, 'exit')
    onTestFinished(() => void child.kill())
    let said = ''
    child.stderr.on('data', (chunk) => (said += chunk))
    await eventually(() => said).toMatch(/ws:\S+\n/)
    const browser = await chromium.connectOverCDP(/ws:\S+/.exec(said)[0], patience)
    const shownText = () => browser.contexts()[0].pages()[0]?.innerText('body') ?? ''
    await eventually(shownText).toContain('share one in-order queue')
    child.kill()
    expect((await exited)[0]).toBe(0)
  })

  test.each([undefined, 'nowhere'])('says how to get Electron when its folder is %s', async (folder) => {
    const { status, stderr } = await run([command, 'open'], { DISPLAY: 'unused', ELECTRON_OVERRIDE_DIST_PATH: folder })
    expect(status).toBe(2)
    expect(stderr).toMatch(/^queuescope: The window needs Electron, .*install\.js.*ELECTRON_OVERRIDE_DIST_PATH\.\n$/)
  })

  test('gives an editor the workload types', async () => {
    const project = join(home, 'project')
    mkdirSync(join(project, 'node_modules'), { recursive: true })
    await succeed('ln', ['-s', installed, 'node_modules/queuescope'], project)
    const workload = join(project, 'workload.mts')
    cpSync(join(source, 'native-kernels/template/workload.ts'), workload)
    const tsc = [
      join(repositoryRoot, 'node_modules/.bin/tsc'),
      '--noEmit',
      '--strict',
      '--module',
      'nodenext',
      workload,
    ]
    expect(await run(tsc)).toMatchObject({ status: 0, stdout: '' })
    writeFileSync(workload, readFileSync(workload, 'utf8').replace('cl.queue(', 'cl.cue('))
    expect((await run(tsc)).stdout).toContain("Property 'cue' does not exist on type 'OpenCl'")
  })
})

test('a global install from git, which npm cannot build, says what to run instead', async () => {
  const install = succeed('npm', ['install', '--global', '--prefix', join(scratch, 'refused'), gitUrl], scratch)
  await expect(install).rejects.toThrow('Run "npm pack URL", and install its tarball.')
})

test.each(['12.22.0', '20.20.2', '22.17.1', '23.11.0'])('Node %s gets one clear line', async (old) => {
  const pretend = `data:text/javascript,Object.defineProperty(process.versions,"node",{value:"${old}"})`
  await expect(succeed(process.execPath, ['--import', pretend, 'bin/queuescope.js'], source)).rejects.toMatchObject({
    code: 2,
    stderr: `queuescope: needs Node 24, or 22.18 or a later 22; this is Node ${old}.\n`,
  })
})
