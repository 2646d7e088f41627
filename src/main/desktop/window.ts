import { join } from 'node:path'
import { BrowserWindow, nativeTheme, type Rectangle, screen, type Session } from 'electron'
import { z } from 'zod'
import { settingsSchema } from '../../protocol/desktop.ts'
import { palettes } from '../../core/timeline/palette.ts'
import { packageRoot } from '../paths.ts'
import { recall, remember } from './memory.ts'
import { pageUrl } from './security.ts'

const placeSchema = z
  .object({ x: z.int(), y: z.int(), width: z.int(), height: z.int(), maximized: z.boolean() })
  .nullable()
  .catch(null)

/** The screen that the window was last on may be gone. */
function ontoScreen(wanted: Rectangle): Rectangle {
  const area = screen.getDisplayMatching(wanted).workArea
  const width = Math.min(wanted.width, area.width)
  const height = Math.min(wanted.height, area.height)
  const x = Math.max(area.x, Math.min(wanted.x, area.x + area.width - width))
  const y = Math.max(area.y, Math.min(wanted.y, area.y + area.height - height))
  return { x, y, width, height }
}

export function openWindow(session: Session): BrowserWindow {
  nativeTheme.themeSource = recall('settings', settingsSchema).theme
  const place = recall('place', placeSchema)
  const { width, height } = screen.getPrimaryDisplay().workAreaSize
  const window = new BrowserWindow({
    ...(place ? ontoScreen(place) : { width: Math.min(1440, width), height: Math.min(900, height) }),
    minWidth: 900,
    minHeight: 560,
    title: 'Queuescope',
    backgroundColor: palettes[nativeTheme.shouldUseDarkColors ? 'dark' : 'light'].background,
    webPreferences: {
      session,
      preload: join(packageRoot, 'out/preload/index.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  })
  if (place?.maximized) window.maximize()
  window.on('close', () => remember('place', { ...window.getNormalBounds(), maximized: window.isMaximized() }))
  void window.loadURL(pageUrl)
  return window
}
