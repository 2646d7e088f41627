import { parseArgs } from 'node:util'
import { app, Menu } from 'electron'
import { serveDesktop } from '../desktop/calls.ts'
import { relayToService } from '../desktop/relay.ts'
import { lockDown, registerScheme } from '../desktop/security.ts'
import { openWindow } from '../desktop/window.ts'
import { ServiceProcess } from '../service/process.ts'

// Chromium's own switches share this command line.
const { values } = parseArgs({ options: { open: { type: 'string' } }, strict: false })

// Started first, so that it opens the library while Chromium starts.
const service = new ServiceProcess()

// Without a session bus, each menu update would look for a global menu bar and log an error.
if (!process.env.DBUS_SESSION_BUS_ADDRESS?.includes('=')) process.env.ELECTRON_FORCE_WINDOW_MENU_BAR = '1'

app.setName('Queuescope')
registerScheme()
Menu.setApplicationMenu(null)
app.on('window-all-closed', () => app.quit())
app.once('will-quit', (event) => {
  event.preventDefault()
  void service.stop().then(() => app.exit())
})

void app.whenReady().then(() => {
  const window = openWindow(lockDown())
  relayToService(window, service)
  serveDesktop(window, typeof values.open === 'string' ? values.open : null)
})
