import { type BrowserWindow, Menu, type MenuItemConstructorOptions as Item } from 'electron'
import type { MenuEntry } from '../../protocol/desktop.ts'
import { channels } from '../../protocol/protocol.ts'

const isMac = process.platform === 'darwin'

/** On macOS a text field has these keys only through the menu. */
const undoing: Item[] = isMac ? [{ role: 'undo' }, { role: 'redo' }] : []

const builtIn: Record<MenuEntry['menu'], Item[]> = {
  File: [{ role: isMac ? 'close' : 'quit' }],
  Edit: [...undoing, { role: 'cut' }, { role: 'copy' }, { role: 'paste' }, { role: 'selectAll' }],
  Run: [],
  Timeline: [],
  View: [
    { role: 'zoomIn', label: 'Larger Text' },
    { role: 'zoomOut', label: 'Smaller Text' },
    { role: 'resetZoom', label: 'Normal Text' },
    { role: 'togglefullscreen' },
  ],
  Help: [],
}

/** The page handles keys itself; the menu only shows them. macOS always binds what it shows, so it gets no plain key. */
function itemOf(window: BrowserWindow, { id, name, key, enabled, checked }: MenuEntry): Item {
  const shown = isMac && !key?.includes('Mod') ? undefined : key
  return {
    id,
    label: name.replaceAll('&', '&&'),
    enabled,
    ...(checked === undefined ? {} : { type: 'checkbox', checked }),
    accelerator: shown?.replace('Mod', 'CmdOrCtrl').replace('Arrow', ''),
    registerAccelerator: false,
    // macOS passes on the keys that the page left alone, such as Command+Backspace in a dialog or a text field.
    click: (_item, _window, event) => event?.triggeredByAccelerator || window.webContents.send(channels.action, id),
  }
}

export function setMenu(window: BrowserWindow, entries: readonly MenuEntry[]): void {
  const menus = Object.entries(builtIn).flatMap(([label, last]): Item[] => {
    const groups = Map.groupBy(
      entries.filter((entry) => entry.menu === label),
      (entry) => entry.group,
    )
    const submenu = [...groups.values().map((group) => group.map((entry) => itemOf(window, entry))), last]
      .filter((group) => group.length > 0)
      .flatMap((group, index): Item[] => (index === 0 ? group : [{ type: 'separator' }, ...group]))
    return submenu.length > 0 ? [{ label: `&${label}`, submenu }] : []
  })
  const forMac: Item[] = [{ role: 'appMenu' }, ...menus.toSpliced(-1, 0, { role: 'windowMenu' })]
  Menu.setApplicationMenu(Menu.buildFromTemplate(isMac ? forMac : menus))
}
