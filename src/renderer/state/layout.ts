import { useSyncExternalStore } from 'react'
import { create } from 'zustand'
import type { Settings } from '../../protocol/desktop.ts'

/** Filled from what was remembered before anything is drawn. */
export const useSettings = create<Settings>(() => ({}) as Settings)

/** Null is the first screen. */
export const usePage = create<{ page: string | null }>(() => ({ page: null }))

export const showPage = (page: string | null): void => usePage.setState({ page })

export const showPanel = (panel: string): void => useSettings.setState({ panel, panelOpen: true })

// The theme setting reaches the page as this media query, by way of Electron.
const darkness = matchMedia('(prefers-color-scheme: dark)')

function onThemeChange(listener: () => void) {
  darkness.addEventListener('change', listener)
  return () => darkness.removeEventListener('change', listener)
}

export const useDark = (): boolean => useSyncExternalStore(onThemeChange, () => darkness.matches)

/** The app's version, and the folder that it was started in. */
export const useLaunch = create(() => ({ version: '', folder: '' }))

/** Behind any other page the run stays open, but is not what the user is looking at. */
export const isRunPage = (page: string | null): boolean => page === 'timeline' || page === 'what-if'
