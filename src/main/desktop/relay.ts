import { type BrowserWindow, ipcMain } from 'electron'
import { z } from 'zod'
import { channels, type Request } from '../../protocol/protocol.ts'
import type { ServiceProcess } from '../service/process.ts'
import { isFromPage } from './security.ts'

/** The service checks each call's input against its declaration. */
const requestSchema: z.ZodType<Request> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('call'), id: z.int(), name: z.string(), input: z.unknown() }),
  z.object({ type: z.literal('cancel'), id: z.int() }),
  z.object({ type: z.literal('retain'), runs: z.array(z.int()) }),
])

export function relayToService(window: BrowserWindow, service: ServiceProcess): void {
  service.onReply = (reply) => {
    if (!window.isDestroyed()) window.webContents.send(channels.reply, reply)
  }
  ipcMain.on(channels.request, (event, message: unknown) => {
    const request = requestSchema.safeParse(message)
    if (request.success && isFromPage(window, event)) service.send(request.data)
  })
  // A page that was reloaded has forgotten its jobs, and could never stop them.
  window.webContents.on('did-navigate', () => service.cancelAll())
  window.webContents.on('render-process-gone', (_, { reason }) => {
    if (reason === 'crashed' || reason === 'oom') window.reload()
  })
}
