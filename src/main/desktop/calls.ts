import { type BrowserWindow, clipboard, ipcMain, nativeTheme, shell } from 'electron'
import { type DesktopCall, type DesktopInput, desktopInputs } from '../../protocol/desktop.ts'
import { type DesktopOutputs, settingsSchema } from '../../protocol/desktop.ts'
import { channels } from '../../protocol/protocol.ts'
import { version } from '../version.ts'
import { chooseDestination, chooseFile } from './file-dialogs.ts'
import { recall, remember } from './memory.ts'
import { setMenu } from './menu.ts'
import { isFromPage } from './security.ts'

type DesktopHandlers = {
  [Name in DesktopCall]: (input: DesktopInput<Name>) => DesktopOutputs[Name] | Promise<DesktopOutputs[Name]>
}

export function serveDesktop(window: BrowserWindow, target: string | null): void {
  const handlers: DesktopHandlers = {
    start() {
      const start = { settings: recall('settings', settingsSchema), target, folder: process.cwd() }
      // A reload must not import the file again.
      target = null
      return { ...start, version }
    },
    remember(settings) {
      nativeTheme.themeSource = settings.theme
      remember('settings', settings)
    },
    setMenu: (entries) => setMenu(window, entries),
    chooseFile: (options) => chooseFile(window, options),
    chooseDestination: (options) => chooseDestination(window, options),
    showInFolder: (path) => shell.showItemInFolder(path),
    copy: (text) => clipboard.writeText(text),
  }

  ipcMain.handle(channels.desktop, (event, name: DesktopCall, input: unknown) => {
    if (!isFromPage(window, event) || !Object.hasOwn(handlers, name)) throw new Error('This call is not allowed.')
    return handlers[name](desktopInputs[name].parse(input) as never)
  })
}
