import { useEffect, useId } from 'react'
import { create } from 'zustand'
import type { MenuEntry } from '../../protocol/desktop.ts'
import { notifyOf } from '../state/notices.ts'

/** Something that the user can do. Keys, menus, help and the palette all come from these. */
export interface Action {
  readonly id: string
  readonly name: string
  readonly menu: MenuEntry['menu']
  readonly group?: string
  /** Such as `W`, `?`, `Shift+Enter` or `Mod+O`, where `Mod` is Ctrl, or Command on a Mac. Menus show the first. */
  readonly keys?: readonly string[]
  /** How the mouse does it, for help. */
  readonly gesture?: string
  readonly enabled?: boolean
  readonly checked?: boolean
  /** A double click or a held key does it only once. */
  readonly once?: boolean
  /** Absent for what only a gesture does. */
  run?(): unknown
}

/** By the component that offers them. These always hold the newest closures. */
const offered = new Map<string, readonly Action[]>()

/** Changes only when a name, key or state does. Run an action by its id. */
export const useActionList = create<{ actions: readonly Action[] }>(() => ({ actions: [] }))

export const currentActions = (): Action[] => [...offered.values()].flat()

const publish = () => useActionList.setState({ actions: currentActions() })

/** Offers actions while the component is mounted. */
export function useActions(actions: readonly Action[]): void {
  const owner = useId()
  const description = JSON.stringify(actions)
  useEffect(() => void offered.set(owner, actions))
  useEffect(publish, [description])
  useEffect(
    () => () => {
      offered.delete(owner)
      publish()
    },
    [owner],
  )
}

export const isRunnable = (action: Action): boolean => action.run !== undefined && action.enabled !== false

export function runAction(id: string): void {
  const action = currentActions().find((candidate) => candidate.id === id && isRunnable(candidate))
  Promise.try(() => action?.run?.()).catch(notifyOf)
}
