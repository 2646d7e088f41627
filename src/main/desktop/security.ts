import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { app, type BrowserWindow, type IpcMainEvent, type IpcMainInvokeEvent, net, protocol } from 'electron'
import { session, type Session } from 'electron'
import { packageRoot } from '../paths.ts'

const scheme = 'queuescope'
const developmentServer = process.env.NODE_ENV_ELECTRON_VITE === 'development' && process.env.ELECTRON_RENDERER_URL

/** A scheme of its own, since a page on `file:` could read any file. */
export const pageUrl = developmentServer ? `${developmentServer}/` : `${scheme}://window/index.html`

const policy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  "img-src 'self' data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ')

export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme, privileges: { standard: true, secure: true } }])
}

async function serve(request: Request): Promise<Response> {
  // Parsing has resolved every `..`, and the path is never decoded, so it stays inside the folder.
  const file = join(packageRoot, 'out/renderer', new URL(request.url).pathname)
  const { body, headers } = await net.fetch(pathToFileURL(file).href)
  return new Response(body, { headers: { ...Object.fromEntries(headers), 'content-security-policy': policy } })
}

/** A session that stores nothing, grants nothing and reaches nothing but the app's own files. */
export function lockDown(): Session {
  const sealed = session.fromPartition('window')
  sealed.protocol.handle(scheme, serve)
  sealed.setPermissionRequestHandler((_contents, _permission, answer) => answer(false))
  sealed.setPermissionCheckHandler(() => false)
  sealed.setSpellCheckerEnabled(false)
  sealed.on('will-download', (event) => event.preventDefault())
  app.on('web-contents-created', (_, contents) => {
    contents.on('will-navigate', (event) => event.url === pageUrl || event.preventDefault())
    contents.on('will-attach-webview', (event) => event.preventDefault())
    contents.setWindowOpenHandler(() => ({ action: 'deny' }))
  })
  return sealed
}

export function isFromPage(window: BrowserWindow, { senderFrame }: IpcMainEvent | IpcMainInvokeEvent): boolean {
  return !window.isDestroyed() && senderFrame === window.webContents.mainFrame && senderFrame.url === pageUrl
}
