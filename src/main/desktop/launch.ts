import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { accessSync, constants, existsSync, realpathSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout } from 'node:timers/promises'
import { InputError, messageOf } from '../../core/errors.ts'
import { packageRoot } from '../paths.ts'
import { withUnicodeLocale } from '../locale.ts'
import { isSandboxFailure, sandboxAdvice } from './sandbox.ts'

const appScript = join(packageRoot, 'out/main/app.js')
/** How long Electron's standard error is read after it has exited. */
const lastWordsMs = 2000

/** Outside Electron its package exports the binary's path, and downloads the binary on first use. */
export function electronPath(): string {
  const require = createRequire(appScript)
  const installer = require.resolve('electron/install.js')
  const folder = dirname(installer)
  try {
    const needsDownload = !process.env.ELECTRON_OVERRIDE_DIST_PATH && !existsSync(join(folder, 'dist'))
    if (needsDownload) accessSync(folder, constants.W_OK)
    return realpathSync(require('electron') as string)
  } catch (error) {
    throw new InputError(
      `The window needs Electron, which is missing (${messageOf(error)}). Have the install's owner run ` +
        `node "${installer}" while online, or name a folder that holds Electron in ELECTRON_OVERRIDE_DIST_PATH.`,
    )
  }
}

export interface Launch {
  readonly executable: string
  readonly args: string[]
  readonly env: Record<string, string | undefined>
}

/** How to start the window from plain Node. `target` is a run or a file to open. */
export function windowLaunch({ target, library }: { target?: string; library?: string }): Launch {
  const { ELECTRON_RUN_AS_NODE: _, ...inherited } = withUnicodeLocale(process.env)
  // Chromium refuses to sandbox itself as root, and must keep its sandbox for everyone else.
  const asRoot = process.getuid?.() === 0
  return {
    executable: electronPath(),
    args: [appScript, ...(asRoot ? ['--no-sandbox'] : []), ...(target === undefined ? [] : [`--open=${target}`])],
    env: { ...inherited, QUEUESCOPE_NODE: process.execPath, QUEUESCOPE_DB: library ?? inherited.QUEUESCOPE_DB },
  }
}

/** Resolves with the exit status once the window has closed. */
export async function runWindow(options: Parameters<typeof windowLaunch>[0]): Promise<number> {
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    throw new InputError('There is no display to open the window on. The other commands need none: see --help.')
  }
  if (!existsSync(appScript)) throw new InputError('The window has not been built. Run "npm run build" first.')
  const { executable, args, env } = windowLaunch(options)
  if (args.includes('--no-sandbox')) {
    console.error("queuescope: the window runs without Chromium's sandbox, which does not work as root.")
  }
  const child = spawn(executable, args, { env, stdio: ['ignore', 'inherit', 'pipe'] })
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill('SIGTERM'))

  // Only Chromium can tell whether it may make a sandbox, since AppArmor decides that for each program.
  let lacksSandbox = false
  const errors = createInterface({ input: child.stderr }).on('line', (line) => {
    lacksSandbox ||= isSandboxFailure(line)
    if (!lacksSandbox) console.error(line)
  })
  const allSaid = once(errors, 'close')
  const [status] = await once(child, 'exit')
  // A program that the window started, such as a file manager, may hold the pipe open.
  await Promise.race([allSaid, setTimeout(lastWordsMs, null, { ref: false })])
  child.stderr.destroy()
  if (lacksSandbox) throw new InputError(sandboxAdvice(executable))
  return status === 0 ? 0 : 1
}
