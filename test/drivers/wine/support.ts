import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, cpSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { join, relative } from 'node:path'
import { processesMarked } from '../../support/processes.ts'
import { buildOnce } from '../../support/build.ts'
import { repositoryRoot } from '../../support/cli.ts'
import { patience } from '../../support/waiting.ts'

const tools = join(repositoryRoot, '.tools/windows')
const driveC = join(tools, 'wine/drive_c')

/** As Windows names a path on drive C. */
export const windowsPath = (path: string) => `C:\\${relative(driveC, path).replaceAll('/', '\\')}`

const { CI: _ci, NO_COLOR: _noColor, FORCE_COLOR: _forceColor, QUEUESCOPE_DB: _db, ...inherited } = process.env
const environment = {
  ...inherited,
  DISPLAY: undefined,
  WAYLAND_DISPLAY: undefined,
  LC_ALL: 'C.UTF-8',
  WINEPREFIX: join(tools, 'wine'),
  WINEDEBUG: '-all',
  // Without its debugger, a process that crashes ends at once.
  WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe,winedbg.exe=',
}

/**
 * The built package on Windows' Node, installed and used in folders with spaces and accents. All of it lies on drive C,
 * where a path such as /proc does not lead back to Linux.
 */
export async function installOnWindows() {
  await buildOnce()
  const root = mkdtempSync(join(driveC, 'test-'))
  const [installed, folder] = [join(root, 'Programmes é/queuescope'), join(root, 'Zoë Müller/mes données')]
  for (const path of [installed, folder]) mkdirSync(path, { recursive: true })
  const shipped = ['package.json', 'bin', 'out', 'native-kernels', 'examples', 'src/main/record/workload/api.ts']
  for (const name of shipped) cpSync(join(repositoryRoot, name), join(installed, name), { recursive: true })
  symlinkSync(join(tools, 'packages/node_modules'), join(installed, 'node_modules'))

  // Wine shuts down soon after its last program, and one that starts at that moment fails. So one stays to the end.
  const keeper = spawn('wine', ['cmd'], { env: environment, cwd: driveC, stdio: ['pipe', 'pipe', 'ignore'] })
  await once(keeper.stdout, 'data')

  const started = []

  /** Its output goes to files, since Windows' Node cannot use a pipe of Linux. */
  function node(args, env = {}) {
    const files = ['out', 'err'].map((name) => join(root, `${started.length}.${name}`))
    const descriptors = files.map((file) => openSync(file, 'w'))
    const child = spawn('wine', [join(tools, 'node/node.exe'), ...args.map(String)], {
      ...patience,
      cwd: folder,
      // With a cache of its own, the driver compiles the same kernels on every machine.
      env: { ...environment, POCL_CACHE_DIR: join(root, 'kernels'), ...env },
      stdio: ['ignore', ...descriptors],
    })
    descriptors.forEach((descriptor) => closeSync(descriptor))
    const seen = () => ({ stdout: readFileSync(files[0], 'utf8'), stderr: readFileSync(files[1], 'utf8') })
    const ended = once(child, 'exit').then(([status]) => ({ status, ...seen() }))
    started.push({ child, ended })
    return { child, seen, ended }
  }

  let libraries = 0

  /** The command line on a library of its own, in the place where Windows keeps a user's data. */
  function commandLine() {
    const data = join(root, `Zoë Müller/données ${++libraries}`)
    // Wine sets these variables anew for each process that Linux starts.
    const setData = `process.env.LOCALAPPDATA = ${JSON.stringify(windowsPath(data))}`
    const script = ['--import', `data:text/javascript,${encodeURIComponent(setData)}`]
    const start = (args, env = {}) => node([...script, windowsPath(join(installed, 'bin/queuescope.js')), ...args], env)
    const run = (args, env = {}) => start(args, env).ended
    async function json(args, env = {}) {
      const { status, stdout, stderr } = await run([...args, '--json'], env)
      if (!stdout) throw new Error(`"${args.join(' ')}" printed nothing and exited with ${status}: ${stderr}`)
      return JSON.parse(stdout)
    }
    return { db: join(data, 'queuescope/Data/library.db'), start, run, json }
  }

  /** Seen from Linux, since Wine soon gives an ended process's id to another. */
  const runners = () =>
    processesMarked(`POCL_CACHE_DIR=${join(root, 'kernels')}`).filter((environ) => {
      try {
        return readFileSync(environ.replace(/environ$/, 'cmdline'), 'utf8').includes('runner.js')
      } catch {
        return false
      }
    })

  async function remove() {
    for (const { child } of started) child.kill('SIGKILL')
    keeper.stdin.end('exit\r\n')
    await Promise.all([once(keeper, 'exit'), ...started.map(({ ended }) => ended)])
    rmSync(root, { recursive: true, force: true, maxRetries: 3 })
  }

  return { folder, installed, node, commandLine, runners, remove }
}
