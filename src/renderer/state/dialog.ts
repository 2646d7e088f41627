import type { ReactNode } from 'react'
import { create } from 'zustand'

/** The window shows one dialog at a time. */
export const useDialog = create<{ dialog: ReactNode }>(() => ({ dialog: null }))

export const openDialog = (dialog: ReactNode): void => useDialog.setState({ dialog })

export const closeDialog = (): void => useDialog.setState({ dialog: null })
