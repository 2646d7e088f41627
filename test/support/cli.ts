import { spawn } from 'node:child_process'
import { join } from 'node:path'
import { afterAll, onTestFinished } from 'vitest'
import { temporaryFolder } from './scratch.ts'

export const repositoryRoot = join(import.meta.dirname, '../..')
export const cliEntry = join(repositoryRoot, 'src/main/entries/cli.ts')

// A test that fails halfway must not leave an endless recording behind. A captured program outlives a SIGKILL.
const started = []
afterAll(() => started.forEach((child) => child.kill(child.spawnargs.includes('capture') ? 'SIGINT' : 'SIGKILL')))

/** An empty folder that goes when the test ends. */
export const scratchFolder = () => temporaryFolder(onTestFinished)

/** The real command line on a library of its own, in `folder` (by default a scratch one, inside a test). */
export function commandLine(folder = scratchFolder()) {
  const db = join(folder, 'library.db')

  /** `ended` gives `{ status, signal, stdout, stderr }`; `seen` holds the output so far. */
  function start(args, { env = {}, cwd = folder, input = '', ...options } = {}) {
    const child = spawn(process.execPath, [cliEntry, ...args.map(String)], {
      cwd,
      env: { ...process.env, QUEUESCOPE_DB: db, NO_COLOR: '1', ...env },
      ...options,
    })
    started.push(child)
    const seen = { stdout: '', stderr: '' }
    for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (seen[name] += text))
    child.stdin.on('error', () => {}).end(input)
    const ended = new Promise((resolve) => child.on('close', (status, signal) => resolve({ status, signal, ...seen })))
    return { child, seen, ended }
  }

  const run = (args, options = {}) => start(args, options).ended

  /** Adds `--json`, and fails unless the command prints one document. */
  async function json(args, options = {}) {
    const { status, stdout, stderr } = await run([...args, '--json'], options)
    if (!stdout) throw new Error(`"${args.join(' ')}" printed nothing and exited with ${status}: ${stderr}`)
    return JSON.parse(stdout)
  }

  return { folder, db, start, run, json }
}
