import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { _electron } from 'playwright-core'
import { windowLaunch } from '../../src/main/desktop/launch.ts'
import { buildOnce } from './build.ts'
import { patience } from './patience.ts'

export interface WindowOptions {
  /** `[RUN]` or `[FILE]`, as for `queuescope open`. */
  args?: string[]
  /** A scratch library by default. */
  library?: string
  /** Where the window's settings are kept; a scratch folder by default. */
  profile?: string
  /** Of the page, inside the frame. Null leaves it to the app. */
  size?: { width: number; height: number } | null
  theme?: 'light' | 'dark'
  env?: Record<string, string | undefined>
  switches?: string[]
}

/** A screen of its own, on which nothing else can take the focus. */
export async function startDisplay() {
  if (process.platform !== 'linux') return { name: undefined, stop() {} }
  const options = ['-displayfd', '1', '-screen', '0', '2560x1440x24', '-nolisten', 'tcp', '-noreset']
  const server = spawn('Xvfb', options, { stdio: ['ignore', 'pipe', 'ignore'] })
  function stop() {
    process.off('exit', stop)
    server.kill()
  }
  process.once('exit', stop)
  const [number] = await once(createInterface(server.stdout), 'line')
  server.stdout.destroy()
  server.unref()
  return { name: `:${number}`, stop }
}

/** Starts the built app in real Electron, as `queuescope open` does. */
export async function openWindow(options: WindowOptions = {}) {
  const { size = { width: 1280, height: 720 }, theme, switches = [] } = options
  await buildOnce()
  const folder = mkdtempSync(join(tmpdir(), 'queuescope-window-'))
  const { library = join(folder, 'library.db'), profile = folder } = options
  if (theme) writeFileSync(join(profile, 'settings.json'), JSON.stringify({ theme }))
  const display = await startDisplay()
  const { executable, args, env } = windowLaunch({ target: options.args?.[0], library })
  const launchedAt = Date.now()
  const app = await _electron.launch({
    executablePath: executable,
    args: [...args, `--user-data-dir=${profile}`, ...switches],
    env: { ...env, DISPLAY: display.name, WAYLAND_DISPLAY: undefined, XDG_SESSION_TYPE: 'x11', ...options.env },
    // Otherwise Playwright forces the light theme.
    colorScheme: null,
    ...patience,
  })
  const electron = app.process()
  const page = await app.firstWindow(patience)
  page.setDefaultTimeout(patience.timeout)
  /** What the page threw. */
  const errors: string[] = []
  page.on('pageerror', (error) => errors.push(error.stack ?? error.message))

  /** Runs an action through its native menu item, once that is enabled. */
  const act = (id: string) =>
    app.evaluate(
      async ({ Menu }, { wanted, timeout }) => {
        for (const untilMs = Date.now() + timeout; Date.now() < untilMs;) {
          const item = Menu.getApplicationMenu()?.getMenuItemById(wanted)
          if (item?.enabled) return void item.click()
          await new Promise((resolve) => setTimeout(resolve, 50))
        }
        throw new Error(`No enabled menu item ${wanted}`)
      },
      { wanted: id, ...patience },
    )

  async function resize(wanted: { width: number; height: number }) {
    await app.evaluate(async ({ BrowserWindow, Menu }, { width, height }) => {
      // The menu bar takes its height from the page.
      while (!Menu.getApplicationMenu()?.getMenuItemById('help.keys')) await new Promise((go) => setTimeout(go, 20))
      BrowserWindow.getAllWindows()[0].setContentSize(width, height)
    }, wanted)
    await page.waitForFunction(({ width }) => innerWidth === width, wanted)
  }

  await page.waitForSelector('.window')
  if (size) await resize(size)
  return {
    app,
    page,
    library,
    folder,
    errors,
    launchedAt,
    act,
    resize,
    screenshot: (path: string) => page.screenshot({ path }),
    /** Native file dialogs cannot be driven, so they answer with this path from now on. */
    answerDialogs: (path: string) =>
      app.evaluate(({ dialog }, filePath) => {
        dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [filePath] })
        dialog.showSaveDialog = async () => ({ canceled: false, filePath })
      }, path),
    /** Drags a file from outside onto the page. */
    async drop(path: string) {
      const session = await page.context().newCDPSession(page)
      const data = { items: [], files: [path], dragOperationsMask: 1 }
      const drag = (type: 'dragEnter' | 'dragOver' | 'drop') =>
        session.send('Input.dispatchDragEvent', { type, x: 600, y: 300, data })
      // A page that has only just appeared may miss a drag, so this waits for its answer, as a person would.
      while (!(await page.locator('.drop-target').isVisible())) {
        await drag('dragEnter')
        await drag('dragOver')
        await page.waitForTimeout(50)
      }
      await drag('drop')
    },
    /** Harmless on a window that has gone already. */
    async close() {
      if (electron.exitCode === null && electron.signalCode === null) await app.close()
      display.stop()
      rmSync(folder, { recursive: true, force: true })
    },
  }
}

export type TestWindow = Awaited<ReturnType<typeof openWindow>>
