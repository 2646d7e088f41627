import { once } from 'node:events'
import { createServer } from 'node:http'
import { expect, onTestFinished, test, vi } from 'vitest'
import { windowLaunch } from '../../src/main/desktop/launch.ts'
import { buildOnce } from '../support/build.ts'
import { commandLine } from '../support/cli.ts'
import { examplePath } from '../support/examples.ts'
import { eventually } from '../support/waiting.ts'
import { startDisplay } from '../support/window.ts'
import { descendantsOf, stillAlive, testWindow } from './support.ts'

test('the page is sealed off, and the bridge refuses what was not declared', async () => {
  const requests: string[] = []
  const server = createServer((request, response) => response.end(String(requests.push(request.url!))))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  const address = `http://127.0.0.1:${server.address().port}/`
  const { page, app } = await testWindow()

  const preferences = await app.evaluate(({ webContents }) =>
    webContents.getAllWebContents()[0].getLastWebPreferences(),
  )
  expect(preferences).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
    webSecurity: true,
  })
  const seen = await page.evaluate(async (url) => {
    const script = Object.assign(document.createElement('script'), { textContent: 'window.ran = true' })
    document.head.append(script)
    const call = (id, name, input) =>
      new Promise((resolve) => {
        queuescope.onReply((reply) => reply.id === id && resolve(reply.message))
        queuescope.send({ type: 'call', id, name, input })
      })
    return {
      node: [typeof require, typeof process],
      bridge: Object.keys(queuescope),
      inlineScript: window.ran,
      fetched: await fetch(url).then(
        () => true,
        () => false,
      ),
      opened: window.open(url),
      permission: await Notification.requestPermission(),
      unknownCall: await call(1, 'library.constructor', {}),
      badInput: await call(2, 'library.show', { run: 'one' }),
      desktop: await queuescope.desktop('toString', null).catch((error) => error.message),
    }
  }, address)
  expect(seen).toEqual({
    node: ['undefined', 'undefined'],
    bridge: ['send', 'onReply', 'desktop', 'onAction', 'pathOf'],
    inlineScript: undefined,
    fetched: false,
    opened: null,
    permission: 'denied',
    unknownCall: 'There is no call named "library.constructor".',
    badInput: expect.stringContaining('Bad input for library.show'),
    desktop: expect.stringContaining('not allowed'),
  })

  const prevented = await app.evaluate(({ webContents }, url) => {
    const [contents] = webContents.getAllWebContents()
    void contents.executeJavaScript(`location.href = ${JSON.stringify(url)}`)
    return new Promise((resolve) => contents.once('will-navigate', (event) => resolve(event.defaultPrevented)))
  }, address)
  expect(prevented).toBe(true)
  expect(requests).toEqual([])
})

test('the window outlives its service, and no key means two things', async () => {
  const { page, app, verdict, act, drop } = await testWindow({ args: [examplePath('h100-one-queue-pinned.csv')] })
  await verdict('Serial')
  await page.locator('canvas').first().waitFor()
  await act('help.keys')
  await page.locator('dialog kbd').first().waitFor()
  const keys = await page.locator('dialog kbd').allInnerTexts()
  expect(keys.length).toBeGreaterThan(30)
  expect(keys.filter((key, index) => keys.indexOf(key) !== index)).toEqual([])
  await page.keyboard.press('Escape')

  const service = await app.evaluate(() => process._getActiveHandles().find((handle) => handle.spawnfile).pid)
  process.kill(service, 'SIGKILL')
  await eventually(() => stillAlive([service])).toEqual([])
  await drop(examplePath('h100-three-queues-pinned.csv'))
  await verdict('Overlapped')
})

test('only root loses Chromium’s sandbox', () => {
  const user = vi.spyOn(process, 'getuid')
  onTestFinished(() => user.mockRestore())
  user.mockReturnValue(1000)
  expect(windowLaunch({}).args).not.toContain('--no-sandbox')
  user.mockReturnValue(0)
  expect(windowLaunch({}).args).toContain('--no-sandbox')
})

test('`open` refuses what it cannot open before it starts a window', async () => {
  const { run } = commandLine()
  const env = { DISPLAY: '', WAYLAND_DISPLAY: '' }
  const refusal = (text: string) => ({ status: 2, stderr: expect.stringContaining(text) })
  expect(await run(['open', 'nothing'], { env })).toMatchObject(refusal('There is no run "nothing"'))
  expect(await run(['lsit'], { env })).toMatchObject(refusal("unknown command 'lsit'"))
  expect(await run([], { env })).toMatchObject(refusal('no display'))
})

test('`open FILE` imports into the library of --db, and Ctrl-C leaves no process', async () => {
  await buildOnce()
  const display = await startDisplay()
  onTestFinished(display.stop)
  const cli = commandLine()
  const env = { DISPLAY: display.name, XDG_CONFIG_HOME: cli.folder }
  const { child, ended } = cli.start(['--db', 'other.db', 'open', examplePath('h100-one-queue-pinned.csv')], { env })
  onTestFinished(() => void child.kill())
  await eventually(async () => (await cli.run(['--db', 'other.db', 'list'])).stdout).toContain('h100-one-queue-pinned')
  const processes = descendantsOf(child.pid)
  child.kill('SIGINT')
  expect(await ended).toMatchObject({ status: 0, stdout: '' })
  await eventually(() => stillAlive(processes)).toEqual([])
})
