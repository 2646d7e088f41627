import { bridge, desktop } from '../bridge/desktop.ts'
import { handleKey } from './keys.ts'
import { runAction, useActionList } from './registry.ts'

/** Rebuilding native menus is slow, and actions change in bursts. */
const settleMs = 100

function sendMenu(): void {
  const entries = useActionList
    .getState()
    .actions.filter((action) => action.run)
    .map(({ id, name, menu, group, keys, enabled = true, checked }) => {
      return { id, name, menu, group: group ?? id.split('.')[0], key: keys?.[0], enabled, checked }
    })
  void desktop('setMenu', entries)
}

export function connectActions(): void {
  let timer: ReturnType<typeof setTimeout> | undefined
  useActionList.subscribe(() => {
    clearTimeout(timer)
    timer = setTimeout(sendMenu, settleMs)
  })
  bridge.onAction(runAction)
  addEventListener('keydown', handleKey)
}
