import { flushSync } from 'react-dom'
import type { Settings } from '../../protocol/desktop.ts'
import { Help } from '../actions/Help.tsx'
import { Palette } from '../actions/Palette.tsx'
import { type Action, useActions } from '../actions/registry.ts'
import { useLibraryActions } from '../library/actions.tsx'
import { pages, panels } from '../pages.ts'
import { useRecordActions } from '../record/actions.ts'
import { openDialog } from '../state/dialog.ts'
import { showPage, showPanel, usePage, useSettings } from '../state/layout.ts'
import { closeRun } from '../state/navigate.ts'
import { useView } from '../state/view.ts'

const themeNames: Record<Settings['theme'], string> = {
  system: 'System Theme',
  light: 'Light Theme',
  dark: 'Dark Theme',
}

function focusInSidebar(id: string): void {
  flushSync(() => useSettings.setState({ sidebarOpen: true }))
  document.getElementById(id)?.focus()
}

function useViewActions(): Omit<Action, 'menu'>[] {
  const { theme, sidebarOpen, panelOpen } = useSettings()
  const { page: shownPage } = usePage()
  const hasRun = useView(({ run, trace }) => run !== null && trace !== null)
  return [
    { id: 'page.first', name: 'First Screen', keys: ['Alt+Home'], run: () => closeRun() },
    ...pages.map(({ id, title, needsRun }, index) => ({
      id: `page.${id}`,
      name: title,
      keys: [`Mod+${index + 1}`],
      enabled: hasRun || !needsRun,
      run: () => showPage(id),
    })),
    ...panels.map(({ id, title }, index) => ({
      id: `panel.${id}`,
      name: `${title} Panel`,
      keys: [`Alt+${index + 1}`],
      enabled: hasRun,
      run() {
        flushSync(() => {
          if (shownPage !== 'timeline') showPage('timeline')
          showPanel(id)
        })
        document.querySelector<HTMLElement>('.dock [role=tab][aria-selected=true]')?.focus()
      },
    })),
    { id: 'list.focus', name: 'Go to the List of Runs', keys: ['Mod+L'], run: () => focusInSidebar('run-list') },
    { id: 'list.search', name: 'Search Runs', keys: ['Mod+Shift+F'], run: () => focusInSidebar('run-search') },
    {
      id: 'layout.sidebar',
      name: 'Show the List of Runs',
      keys: ['Mod+B'],
      checked: sidebarOpen,
      run: () => useSettings.setState({ sidebarOpen: !sidebarOpen }),
    },
    {
      id: 'layout.panel',
      name: 'Show the Panel',
      keys: ['Mod+J'],
      checked: panelOpen,
      run: () => useSettings.setState({ panelOpen: !panelOpen }),
    },
    ...Object.entries(themeNames).map(([id, name]) => ({
      id: `theme.${id}`,
      name,
      checked: theme === id,
      run: () => useSettings.setState({ theme: id as Settings['theme'] }),
    })),
  ]
}

/** Draws nothing, so that what the actions depend on redraws nothing else. */
export function WindowActions() {
  useActions([
    ...useRecordActions(),
    ...useLibraryActions(),
    ...useViewActions().map((action): Action => ({ ...action, menu: 'View' })),
    {
      id: 'help.palette',
      name: 'Command Palette…',
      menu: 'Help',
      keys: ['Mod+Shift+P', 'Mod+K'],
      run: () => openDialog(<Palette />),
    },
    { id: 'help.keys', name: 'Keys and Gestures', menu: 'Help', keys: ['?', 'F1'], run: () => openDialog(<Help />) },
  ])
  return null
}
